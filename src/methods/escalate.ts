import { z } from "zod";
import type { Context } from "../core/method.ts";
import type { Solution } from "../core/result.ts";
import type { Problem } from "../core/task.ts";
import type { Thought } from "../core/thought.ts";
import { cot } from "./chain.ts";
import { defineMethod, option } from "./define.ts";
import { checkJudge, PERFECT } from "./judges.ts";
import { selfConsistency } from "./self-consistency.ts";

const options = z.object({
  /** The stronger model. With neither this nor `fallback`, a doubtful answer becomes no answer. */
  model: option.model.optional(),
  /** What runs first, on the run's own model. */
  method: option.method.default(selfConsistency({ samples: 3, stop: "none", check: false })),
  /** The least agreement that is accepted. */
  agreement: option.share.default(1),
  /** What runs on a doubtful answer. The default is `cot`, or `method` again where that is an agent. */
  fallback: option.method.optional(),
});

/** Keeps the cheap answer when it agrees with itself and passes the check. Otherwise it asks a stronger model. */
export const escalate = defineMethod({
  name: "escalate",
  options,
  traits: () => ({}),
  async run(cx, problem, { method, model, fallback, agreement }) {
    const cheap = await cx.run(method, problem);
    if (cx.stopped) return cheap;
    const doubt = await findDoubt(cx, problem.value, cheap, agreement);
    if (doubt === undefined) return cheap;
    if (model === undefined && fallback === undefined) {
      cx.warn(`No answer is given, because ${doubt}.`);
      return undefined;
    }
    const stronger = await cx.with({ model });
    const second = await stronger.run(fallback ?? (method.acts ? method : cot()), problem);
    if (!second && cx.stopped) return cheap;
    if (!second) {
      cx.warn(`No answer is given, because ${doubt} and ${stronger.model.name} gave none.`);
      return undefined;
    }
    if (cheap) cx.prune([cheap], `Escalated, because ${doubt}.`);
    const decision = `Escalated to ${stronger.model.name}, because ${doubt}.`;
    return cx.derive(cheap ? [second, cheap] : second, "escalate", { ...second.value, decision });
  },
});

async function findDoubt(cx: Context, problem: Problem, cheap: Thought<Solution> | undefined, least: number) {
  if (!cheap) return "the first attempt gave no answer";
  const { agreement = 1, votes } = cheap.value;
  if (votes?.length === 1 && votes[0]?.count === 1) return "only one sample gave an answer";
  if (agreement < least) return `agreement was ${Math.round(agreement * 100)}%, under ${Math.round(least * 100)}%`;
  const check = checkJudge(cx.task, problem);
  const [score] = check ? await cx.score([cheap], check) : [];
  if (score) return score.value < PERFECT ? "the first answer failed the task's check" : undefined;
  // A vote or a forest with no agreement is a pick among samples that all differ, and may contradict each other.
  const picked = (cheap.step === "vote" || cheap.value.decidedBy === "expert") && cheap.value.agreement === undefined;
  return picked && least > 0 ? "the samples were prose whose agreement cannot be measured" : undefined;
}
