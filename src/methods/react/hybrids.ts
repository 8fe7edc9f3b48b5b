import { z } from "zod";
import { CoppiceError } from "../../core/errors.ts";
import type { Context } from "../../core/method.ts";
import type { Solution } from "../../core/result.ts";
import { mustBePlayed } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { defineMethod, option } from "../define.ts";
import { selfConsistency } from "../self-consistency.ts";
import type { Traits } from "../traits.ts";
import { agentTraits, runAgent } from "./index.ts";
import { reactOptions } from "./settings.ts";

const { conclude: _conclude, ...agentOptions } = reactOptions;
const options = z.object({
  ...agentOptions,
  /** How many chains vote. */
  samples: option.count.default(21),
});

/** Acts first, and votes only when the agent gives no answer. */
export const reactThenSc = defineMethod({
  name: "react-then-sc",
  options,
  traits,
  async run(cx, problem, { samples, ...settings }) {
    const acted = await runAgent(cx, problem, { ...settings, conclude: false });
    if (acted || cx.stopped || cx.lost > 0) return acted;
    const voted = await cx.run(selfConsistency({ samples, stop: "none" }), problem);
    return voted && backedOff(cx, [{ ...voted, value: { ...voted.value, evidence: [] } }], "The agent gave no answer.");
  },
});

/** Votes first, and acts only when the commonest answer has fewer than half of the samples. */
export const scThenReact = defineMethod({
  name: "sc-then-react",
  options,
  traits,
  async run(cx, problem, { samples, ...settings }) {
    const voted = await cx.run(selfConsistency({ samples, stop: "none" }), problem);
    const count = Math.round((voted?.value.agreement ?? 0) * samples);
    if (count >= samples / 2 || cx.stopped) return voted;
    const doubt = `The vote's winner had ${count} of ${samples} samples`;
    const lostVotes = cx.lost;
    const acted = await runAgent(cx, problem, { ...settings, conclude: false });
    if (acted) return backedOff(cx, voted ? [acted, voted] : [acted], `${doubt}.`);
    if (!voted || cx.lost > lostVotes) return undefined;
    const weak = { ...voted, value: { ...voted.value, evidence: [] } };
    return backedOff(cx, [weak], `${doubt}, but the agent gave no answer, so it stands.`);
  },
});

function traits({ samples, ...settings }: z.output<typeof options>): Traits {
  const agent = agentTraits({ ...settings, conclude: false });
  return {
    ...agent,
    repeats: samples,
    validate(setup) {
      if (mustBePlayed(setup.task)) {
        const reason = `${setup.task.name} can only be played, so a vote cannot stand in for the agent.`;
        throw new CoppiceError("input", `${reason} Use react.`);
      }
      agent.validate?.(setup);
    },
  };
}

function backedOff(cx: Context, from: readonly [Thought<Solution>, ...Thought[]], why: string): Thought<Solution> {
  const [{ value }] = from;
  const outcome = cx.derive(from, "back-off", { ...value, decision: `${why} ${value.decision}` });
  return cx.choose(outcome, from, [from[0]]);
}
