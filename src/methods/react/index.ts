import { z } from "zod";
import { CoppiceError } from "../../core/errors.ts";
import type { Context } from "../../core/method.ts";
import type { Solution } from "../../core/result.ts";
import type { Problem } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { defineMethod } from "../define.ts";
import type { Traits } from "../traits.ts";
import { concluded, finished } from "./ending.ts";
import { type Exchange, episodeOf, type History, toolsFor } from "./episode.ts";
import { nextMove } from "./move.ts";
import { begin, perform, stateAfter } from "./perform.ts";
import { actOptions, reactOptions, type Settings } from "./settings.ts";
import { whyStuck, withLoopWarning } from "./stuck.ts";

const GUIDED = "The agent had the environment's list of the actions that apply. protocol=paper plays without it.";

/** ReAct: think, act, observe, until the answer is found or the game is won. */
export const react = defineMethod({
  name: "react",
  options: z.object(reactOptions),
  traits: agentTraits,
  run: runAgent,
});

/** The same with no thoughts. */
export const act = defineMethod({
  name: "act",
  options: z.object(actOptions),
  traits: agentTraits,
  run: (cx, problem, settings) => runAgent(cx, problem, { ...settings, thoughts: "none" }),
});

export function agentTraits(settings: Settings): Traits {
  return {
    acts: true,
    stepwise: true,
    repeats: settings.steps,
    // These reach the operator's tools, or leave out part of the conversation.
    operatorOnly: ["tools", "multiply", "protocol"],
    validate(setup) {
      toolsFor(setup, settings);
      if (!setup.hasCallerTools) return;
      throw new CoppiceError(
        "input",
        "An agent runs its own tools, and cannot hand a call back to the caller. Use a vote.",
      );
    },
  };
}

export async function runAgent(
  outer: Context,
  problem: Thought<Problem>,
  settings: Settings,
): Promise<Thought<Solution> | undefined> {
  // A context of its own, so that calls which the caller lost, or was refused, are not taken for the agent's.
  const cx = await outer.with({});
  const episode = episodeOf(cx, problem.value, settings);
  const concludes = settings.conclude && episode.answers && episode.protocol !== "paper";
  const watchesForLoops = episode.protocol !== "paper";
  const { forest } = cx.extensions;
  if (forest) forest.acted = true;
  if (episode.world?.actions && episode.protocol !== "paper") cx.warn(GUIDED);

  const start = episode.world && (await begin(episode, episode.world, problem));
  if (episode.world && !start) return undefined;
  const exchanges: Exchange[] = [];
  const opening = start?.value.observation ?? "";
  let state = start?.value.state;
  let last: readonly Thought[] = [start ?? problem];
  let why: string | undefined;

  while (why === undefined) {
    const history: History = { examples: episode.examples, opening, exchanges, skipped: 0, state };
    const move = await nextMove(episode, history, last, concludes);
    if (cx.lost > 0) return undefined;
    if (!move) {
      why = cx.stopped ? "The agent ran out of budget." : "The model refused to go on.";
      break;
    }
    const results = await perform(episode, move, state);
    if (!results) return undefined;
    last = results.length > 0 ? results : [move];
    const exchange = { move: move.value, observed: results.map(({ value }) => value) };
    state = stateAfter(results, state);
    exchanges.push(watchesForLoops ? withLoopWarning(exchange, exchanges) : exchange);

    const end = results.find(({ value }) => value.done);
    if (end) return finished(episode, end, exchanges);
    if (watchesForLoops) why = whyStuck(exchanges);
    if (exchanges.length >= episode.steps) why ??= `The agent reached its limit of steps, which is ${episode.steps}.`;
  }

  const answer = concludes ? await concluded(episode, last, exchanges, why) : undefined;
  if (!answer && !cx.stopped) cx.warn(why);
  return answer;
}
