import { z } from "zod";
import { CoppiceError } from "../core/errors.ts";
import type { Solution } from "../core/result.ts";
import { io } from "./chain.ts";
import { defineMethod, option } from "./define.ts";
import { type MethodSetup, traitsOf } from "./traits.ts";

type Probabilities = Readonly<Record<string, number>>;

/** Added to the model's probabilities, so that however sure it is, it cannot rule a label out. */
const DOUBT = 0.1;
const NO_EXAMPLES = "nearest answers from labelled rows. Give --examples FILE (examples).";

const options = z.object({
  /** What is asked when the labelled rows leave doubt. */
  method: option.method.default(io({ temperature: 0 })),
  /** No call is made when the labelled rows give one label this probability. At 0 none ever is, and at 1 one always is. */
  sure: option.share.default(0.9),
});

/** Picks a label by those of the nearest labelled rows, and where they leave doubt, by the model's opinion too. */
export const nearest = defineMethod({
  name: "nearest",
  options,
  traits: ({ method }) => ({
    wraps: true,
    stepwise: true,
    validate,
    baseline: traitsOf(method).baseline === "chain" ? "less" : undefined,
  }),
  async run(cx, problem, { method, sure }) {
    const prior = cx.task.neighbours?.probabilities();
    if (!prior) throw new CoppiceError("input", NO_EXAMPLES);
    const solution = (weights: Probabilities, decision: string): Solution => {
      const probabilities = normalised(weights);
      const answer = Object.keys(weights).reduce((a, b) => ((weights[b] ?? 0) > (weights[a] ?? 0) ? b : a));
      return { answer, reply: { text: cx.task.answer.write(answer), probabilities }, decision };
    };
    const alone = cx.derive(problem, "nearest", solution(prior, "By the labels of the nearest labelled rows."));
    if (sure < 1 && Math.max(...Object.values(prior)) >= sure) return alone;

    const asked = await method(cx, problem);
    // A call that was refused or lost is to be made again, and must not pass for the model's silence.
    if (!asked) return cx.stopped || cx.lost > 0 ? undefined : alone;
    const opinion = opinionOf(asked.value);
    const both = Object.entries(prior).map(([label, share]) => [label, share * (DOUBT + (opinion.get(label) ?? 0))]);
    const decision = `By the nearest labelled rows, which point to ${alone.value.answer}, and the model, which says ${asked.value.answer}.`;
    return cx.derive([alone, asked], "weigh", solution(Object.fromEntries(both), decision));
  },
});

function validate({ task, hasExamples }: MethodSetup): void {
  if (hasExamples === false) throw new CoppiceError("input", NO_EXAMPLES);
  if (task.answer.kind === "label") return;
  const advice =
    "Give a task whose answer is a list of labels, or use another method, which is shown the examples too.";
  throw new CoppiceError("input", `nearest picks one of a fixed set of labels, and this task has none. ${advice}`);
}

/** The model's own probabilities, or else the shares of its votes. */
function opinionOf({ answer, reply, votes = [{ answer, count: 1 }] }: Solution): Map<string, number> {
  const counts = Object.fromEntries(votes.map((vote) => [String(vote.answer), vote.count]));
  return new Map(Object.entries(reply.probabilities ?? normalised(counts)));
}

/** Likeliest first. */
function normalised(weights: Probabilities): Probabilities {
  const total = Object.values(weights).reduce((sum, weight) => sum + weight, 0);
  const ranked = Object.entries(weights).sort((a, b) => b[1] - a[1]);
  return Object.fromEntries(ranked.map(([label, weight]) => [label, Number((weight / total).toPrecision(12))]));
}
