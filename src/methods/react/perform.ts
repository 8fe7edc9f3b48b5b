import { readQuestion } from "../../answers/reading/question.ts";
import { readArguments } from "../../answers/tool-calls/tool-arguments.ts";
import type { Move, Observed, Turn, World } from "../../core/environment.ts";
import { messageOf } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import { stringOrJson } from "../../core/json.ts";
import { questionOf } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import type { Effect } from "../../core/tool.ts";
import type { Episode } from "./episode.ts";
import { actionFor, clipped, inputFor, splitCall, toolEffect, toolFor } from "./tool-call.ts";

type Result = Thought<Observed>;

/** One action of a move, and where it stands. */
interface Invocation {
  /** What its result descends from. */
  readonly from: Thought;
  readonly index: number;
  readonly action: string;
}

export function begin({ cx }: Episode, world: World<unknown>, problem: Thought): Promise<Result | undefined> {
  return cx.act(
    problem,
    worldEffect("start", "", async (signal) => world.start(signal)),
  );
}

/** Carries out a move. It gives nothing when the run has to wait or stop, or the environment has failed. */
export async function perform(episode: Episode, move: Thought<Move>, state: unknown): Promise<Result[] | undefined> {
  const { action, calls, final } = move.value;
  if (final !== undefined) {
    const invocation = { from: move, index: 0, action: final };
    if (!episode.answers) return [malformed(episode, invocation, "The task is not done yet. Take an action.")];
    return [await answer(episode, invocation, final)];
  }
  if (calls === undefined) {
    if (action === undefined) return [];
    const result = await take(episode, { from: move, index: 0, action }, state);
    return result && [result];
  }

  const invocations = calls.map((call, index) => ({ from: move, index, action: actionFor(episode, call) }));
  const reads = ({ action }: Invocation) => toolFor(episode.tools, action)?.readOnly;
  const results: (Result | undefined)[] = [];
  if (invocations.every(reads))
    results.push(...(await Promise.all(invocations.map((invocation) => take(episode, invocation, state)))));
  else {
    for (const invocation of invocations) {
      results.push(await take(episode, invocation, stateAfter(results, state)));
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

async function take(episode: Episode, invocation: Invocation, state: unknown): Promise<Result | undefined> {
  const { cx, world, tools, observationCharacters } = episode;
  const { name, written } = splitCall(invocation.action);
  const tool = toolFor(tools, invocation.action);
  if (tool) {
    let input: Json;
    try {
      input = await inputFor(tool, written);
    } catch (error) {
      return malformed(episode, invocation, `That is no input for ${tool.name}. ${messageOf(error)}`);
    }
    return cx.act(invocation.from, toolEffect(tool, input, observationCharacters), invocation.index);
  }
  if (world) return inWorld(episode, world, invocation, state);
  if (name.toLowerCase() === "finish" && written) {
    const said = namedAnswer(episode, written) ?? written;
    // A label marks one line as the answer, and here the brackets have marked them all.
    const isOpen = cx.task.answer.kind === "auto" && said.includes("\n");
    return answer(episode, invocation, isOpen ? said : `Answer: ${said}`);
  }
  const names = [...tools.map((one) => one.name), ...(episode.protocol === "native" ? [] : ["finish"])];
  const form =
    episode.protocol === "native"
      ? 'Call one, or give your answer after "Answer:".'
      : "Write its name, then its input in square brackets.";
  return malformed(episode, invocation, `That is not an action. The actions are: ${names.join(", ")}. ${form}`);
}

/** The value in `finish(answer="…")`, unless the task's own answer has a field of that name. */
function namedAnswer({ cx }: Episode, written: string): string | undefined {
  const { answer, ...others } = readArguments(written, { properties: { answer: {} } }) ?? {};
  const isOwnField = "answer" in Object(cx.task.answer.schema?.properties);
  if (answer === undefined || isOwnField || Object.keys(others).length > 0) return undefined;
  return stringOrJson(answer);
}

async function inWorld(episode: Episode, world: World<unknown>, invocation: Invocation, state: unknown) {
  // Models start a line with a capital, but "SELECT" and "Nf3" mean theirs.
  const capital = episode.protocol === "paper" ? /^./ : /^[A-Z](?=[a-z]+\b)/;
  const action = invocation.action.replace(capital, (letter) => letter.toLowerCase());
  const effect = worldEffect("step", action, async (signal) => {
    const turn = await world.step(state, action, signal);
    return { ...turn, observation: clipped(turn.observation, episode.observationCharacters) };
  });
  const result = await episode.cx.act(invocation.from, effect, invocation.index);
  const said = result?.value.said;
  return result && said !== undefined ? answer(episode, { ...invocation, from: result }, `Answer: ${said}`) : result;
}

/** Reads the agent's answer as the task's kind. One that does not fit goes back to it, except under the paper's rules. */
async function answer(episode: Episode, invocation: Invocation, text: string): Promise<Result> {
  const { cx, problem, protocol } = episode;
  const reading = await cx.task.answer.read(text, questionOf(problem));
  if ("error" in reading && protocol !== "paper") return malformed(episode, invocation, reading.error);
  const end = { action: invocation.action, observation: "", done: true, said: text };
  if ("error" in reading) return cx.derive<Observed>(invocation.from, "finish", end);
  if (protocol === "text" && isYesOrNoToWhich(episode, reading.answer)) {
    return malformed(episode, invocation, "The question does not ask for yes or no. Answer with what it asks for.");
  }
  // Prose is kept whole, and the label that was put before it is no part of it.
  const bare = text.replace(/^Answer: /, "");
  const isWhole = reading.answer === text || (reading.answer === bare && cx.task.answer.isOpen?.(bare));
  const prose = isWhole ? bare : undefined;
  const found = { said: prose ?? text, answer: prose ?? (reading.answer as Json) };
  return cx.derive<Observed>(invocation.from, "finish", { ...end, ...found });
}

/** A small model that has just confirmed a fact often finishes with "yes". */
function isYesOrNoToWhich({ cx, problem }: Episode, answer: unknown): boolean {
  const { ask, wants } = readQuestion(questionOf(problem));
  const isOpen = cx.task.answer.kind === "auto" || cx.task.answer.kind === "text";
  return isOpen && wants !== "yes-or-no" && /^(?:which|who|where)\b/.test(ask) && /^(?:yes|no)$/i.test(String(answer));
}

function malformed(episode: Episode, { from, index, action }: Invocation, advice: string): Result {
  const observation = clipped(advice, episode.observationCharacters);
  return episode.cx.derive<Observed>(from, "malformed", { action, observation, fault: "malformed" }, index);
}

function worldEffect(name: string, action: string, turn: (signal: AbortSignal) => Promise<Turn<unknown>>) {
  return {
    name,
    input: action,
    repeatable: true,
    perform: async ({ signal }) => ({ action, ...(await turn(signal)) }),
  } satisfies Effect<Observed>;
}
