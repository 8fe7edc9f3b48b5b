import { CoppiceError } from "../../core/errors.ts";
import type { Context, Method } from "../../core/method.ts";
import type { Solution } from "../../core/result.ts";
import { mustBePlayed } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { defineMethod, option } from "../define.ts";
import { checkPairing, type Pairing, validated } from "../pairing.ts";
import { selfConsistency } from "../self-consistency.ts";
import { agent } from "./index.ts";
import { reactOptions, type Settings } from "./settings.ts";

const { conclude: _conclude, ...agentOptions } = reactOptions;
const options = {
  ...agentOptions,
  /** How many chains vote. */
  samples: option.count.default(21),
};

/** Acts first, and votes only when the agent gives no answer. */
export const reactThenSc = defineMethod("react-then-sc", options, ({ samples, ...settings }) =>
  hybrid(settings, async (cx, problem) => {
    const acted = await agent({ ...settings, conclude: false })(cx, problem);
    if (acted || cx.stopped || cx.lost > 0) return acted;
    const voted = await cx.run(selfConsistency({ samples, stop: "none" }), problem);
    return voted && backedOff(cx, [{ ...voted, value: { ...voted.value, evidence: [] } }], "The agent gave no answer.");
  }),
);

/** Votes first, and acts only when the commonest answer has fewer than half of the samples. */
export const scThenReact = defineMethod("sc-then-react", options, ({ samples, ...settings }) =>
  hybrid(settings, async (cx, problem) => {
    const voted = await cx.run(selfConsistency({ samples, stop: "none" }), problem);
    const count = voted?.value.votes?.[0]?.count ?? 0;
    if (count >= samples / 2 || cx.stopped) return voted;
    const doubt = `The vote's winner had ${count} of ${samples} samples`;
    const lostVotes = cx.lost;
    const acted = await agent({ ...settings, conclude: false })(cx, problem);
    if (acted) return backedOff(cx, voted ? [acted, voted] : [acted], `${doubt}.`);
    if (!voted || cx.lost > lostVotes) return undefined;
    const weak = { ...voted, value: { ...voted.value, evidence: [] } };
    return backedOff(cx, [weak], `${doubt}, but the agent gave no answer, so it stands.`);
  }),
);

function hybrid(settings: Omit<Settings, "conclude">, method: Method): Method {
  function validate(pairing: Pairing): void {
    const { task } = pairing;
    if (mustBePlayed(task)) {
      throw new CoppiceError(
        "input",
        `${task.name} can only be played, so a vote cannot stand in for the agent. Use react.`,
      );
    }
    checkPairing(agent({ ...settings, conclude: false }), pairing);
  }
  return Object.assign(validated(validate, method), { acts: true });
}

function backedOff(cx: Context, from: readonly [Thought<Solution>, ...Thought[]], why: string): Thought<Solution> {
  const [{ value }] = from;
  return cx.derive(from, "back-off", { ...value, decision: `${why} ${value.decision}` });
}
