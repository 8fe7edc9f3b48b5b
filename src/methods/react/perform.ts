import { readArguments } from "../../answers/tool-arguments.ts";
import type { Move, Observed, Turn, World } from "../../core/environment.ts";
import { messageOf } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import { questionOf } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import type { Effect } from "../../core/tool.ts";
import type { Scene } from "./episode.ts";
import { actionFor, clipped, inputFor, splitCall, toolEffect, toolFor } from "./tool-call.ts";

type Result = Thought<Observed>;

/** One action of a move, and where it stands. */
interface Deed {
  /** What its result descends from. */
  readonly from: Thought;
  readonly index: number;
  readonly action: string;
}

export function begin({ cx }: Scene, world: World<unknown>, problem: Thought): Promise<Result | undefined> {
  return cx.act(
    problem,
    worldEffect("start", "", async (signal) => world.start(signal)),
  );
}

/** Carries out a move. It gives nothing when the run has to wait or stop, or the environment has failed. */
export async function perform(scene: Scene, move: Thought<Move>, state: unknown): Promise<Result[] | undefined> {
  const { action, calls, final } = move.value;
  if (final !== undefined) {
    const deed = { from: move, index: 0, action: final };
    if (!scene.answers) return [malformed(scene, deed, "The task is not done yet. Take an action.")];
    return [await answer(scene, deed, final)];
  }
  if (calls === undefined) {
    if (action === undefined) return [];
    const result = await take(scene, { from: move, index: 0, action }, state);
    return result && [result];
  }

  const deeds = calls.map((call, index) => ({ from: move, index, action: actionFor(scene, call) }));
  const reads = ({ action }: Deed) => toolFor(scene.tools, action)?.readOnly;
  const results: (Result | undefined)[] = [];
  if (deeds.every(reads)) results.push(...(await Promise.all(deeds.map((deed) => take(scene, deed, state)))));
  else {
    for (const deed of deeds) {
      results.push(await take(scene, deed, stateAfter(results, state)));
      if (!results.at(-1) || results.at(-1)?.value.done) break;
    }
  }
  return results.every((result) => result !== undefined) ? results : undefined;
}

/** A tool's result has no state, and an environment's can be 0 or null. */
export function stateAfter(results: readonly (Result | undefined)[], before: unknown): unknown {
  const latest = results.findLast((one) => one?.value.state !== undefined);
  return latest ? latest.value.state : before;
}

async function take(scene: Scene, deed: Deed, state: unknown): Promise<Result | undefined> {
  const { cx, world, tools, observationCharacters } = scene;
  const { name, written } = splitCall(deed.action);
  const tool = toolFor(tools, deed.action);
  if (tool) {
    let input: Json;
    try {
      input = await inputFor(tool, written);
    } catch (error) {
      return malformed(scene, deed, `That is no input for ${tool.name}. ${messageOf(error)}`);
    }
    return cx.act(deed.from, toolEffect(tool, input, observationCharacters), deed.index);
  }
  if (world) return inWorld(scene, world, deed, state);
  if (name.toLowerCase() === "finish" && written) {
    const said = namedAnswer(scene, written) ?? written;
    // A label marks one line as the answer, and here the brackets have marked them all.
    const isOpen = cx.task.answer.kind === "auto" && said.includes("\n");
    return answer(scene, deed, isOpen ? said : `Answer: ${said}`);
  }
  const names = [...tools.map((one) => one.name), ...(scene.protocol === "native" ? [] : ["finish"])];
  const form =
    scene.protocol === "native"
      ? 'Call one, or give your answer after "Answer:".'
      : "Write its name, then its input in square brackets.";
  return malformed(scene, deed, `That is not an action. The actions are: ${names.join(", ")}. ${form}`);
}

/** The value in `finish(answer="…")`, unless the task's own answer has a field of that name. */
function namedAnswer({ cx }: Scene, written: string): string | undefined {
  const { answer, ...others } = readArguments(written, { properties: { answer: {} } }) ?? {};
  const isOwnField = "answer" in Object(cx.task.answer.schema?.properties);
  if (answer === undefined || isOwnField || Object.keys(others).length > 0) return undefined;
  return typeof answer === "string" ? answer : JSON.stringify(answer);
}

async function inWorld(scene: Scene, world: World<unknown>, deed: Deed, state: unknown) {
  // Models start a line with a capital, but "SELECT" and "Nf3" mean theirs.
  const capital = scene.protocol === "paper" ? /^./ : /^[A-Z](?=[a-z]+\b)/;
  const action = deed.action.replace(capital, (letter) => letter.toLowerCase());
  const effect = worldEffect("step", action, async (signal) => {
    const turn = await world.step(state, action, signal);
    return { ...turn, observation: clipped(turn.observation, scene.observationCharacters) };
  });
  const result = await scene.cx.act(deed.from, effect, deed.index);
  const said = result?.value.said;
  return result && said !== undefined ? answer(scene, { ...deed, from: result }, `Answer: ${said}`) : result;
}

/** Reads the agent's answer as the task's kind. One that does not fit goes back to it, except under the paper's rules. */
async function answer(scene: Scene, deed: Deed, text: string): Promise<Result> {
  const { cx, problem, protocol } = scene;
  const reading = await cx.task.answer.read(text, questionOf(problem));
  if ("error" in reading && protocol !== "paper") return malformed(scene, deed, reading.error);
  const end = { action: deed.action, observation: "", done: true, said: text };
  if ("error" in reading) return cx.derive<Observed>(deed.from, "finish", end);
  // Prose is kept whole, and the label that was put before it is no part of it.
  const prose = reading.answer === text ? text.replace(/^Answer: /, "") : undefined;
  const found = { said: prose ?? text, answer: prose ?? (reading.answer as Json) };
  return cx.derive<Observed>(deed.from, "finish", { ...end, ...found });
}

function malformed(scene: Scene, { from, index, action }: Deed, advice: string): Result {
  const observation = clipped(advice, scene.observationCharacters);
  return scene.cx.derive<Observed>(from, "malformed", { action, observation, fault: "malformed" }, index);
}

function worldEffect(name: string, action: string, turn: (signal: AbortSignal) => Promise<Turn<unknown>>) {
  return {
    name,
    input: action,
    repeatable: true,
    perform: async ({ signal }) => ({ action, ...(await turn(signal)) }),
  } satisfies Effect<Observed>;
}
