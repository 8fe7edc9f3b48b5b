import { problemFor } from "../../config/problem.ts";
import { choicesOf } from "../../config/resolve.ts";
import { untilAborted } from "../../core/abort.ts";
import type { Turn, World } from "../../core/environment.ts";
import { asCoppiceError, CoppiceError } from "../../core/errors.ts";
import { questionOf, type Task } from "../../core/task.ts";
import { printable, textOfAnswer } from "../format.ts";
import { EXIT, interruption } from "../interrupt.ts";
import { lineReader } from "../line-reader.ts";
import { readProblem } from "../read-problem.ts";
import { setUpReading } from "../setup.ts";

interface PlayFlags {
  readonly question?: string;
  readonly json?: boolean;
}

const WIKIPEDIA = /^wikipedia(?=\(|$)/;
/** For an environment that can be wandered with no goal. */
const NO_QUESTION = "Look around.";

export default async function playCommand(name: string, flags: PlayFlags, file?: string): Promise<number> {
  const isCorpus = name === "wikipedia" && file !== undefined;
  const task = await taskOf(isCorpus ? `wikipedia(corpus=${JSON.stringify(file)})` : name);
  const { environment } = task;
  if (!environment) {
    const advice = "Play wikipedia, hotpotqa, fever, alfworld, webshop, or a module whose task has one.";
    throw new CoppiceError("input", `The task ${name} has no environment. ${advice}`);
  }
  const source = isCorpus ? undefined : file;
  const hasProblem = source !== undefined || flags.question !== undefined;
  if (!hasProblem && environment.load) {
    throw new CoppiceError("input", `${name} needs something to play. Give its FILE, or --question TEXT.`);
  }
  if (source === "-") throw new CoppiceError("input", "Standard input holds your actions. Name a file.");
  const problem = problemFor(task, hasProblem ? await readProblem(flags.question, source, true) : NO_QUESTION);
  const world = environment.open(questionOf(problem), problem.world);
  if (process.stdin.isTTY) process.stderr.write(`${printable(world.instructions)}\n\nCtrl-D leaves.\n\n`);

  const signal = interruption();
  try {
    const last = await play(world, hasProblem ? questionOf(problem) : "", flags, signal);
    return last.done && last.answer === undefined && last.said === undefined ? EXIT.noAnswer : EXIT.done;
  } catch (error) {
    if (signal.aborted) return EXIT.interrupted;
    throw asCoppiceError(error, "provider");
  }
}

/** Wikipedia is the environment of HotpotQA, and takes the same options. */
async function taskOf(name: string): Promise<Task> {
  const { folder } = await setUpReading({});
  const { task } = await choicesOf({ folder, objects: {}, settings: { task: name.replace(WIKIPEDIA, "hotpotqa") } });
  return task as Task;
}

/** Gives the last turn. A person has no limit of steps. */
async function play(world: World<unknown>, question: string, { json }: PlayFlags, signal: AbortSignal) {
  const show = json ? showJson : showText;
  let turn = await untilAborted(signal, () => world.start(signal));
  show({ ...turn, observation: turn.observation || question });
  const lines = lineReader();
  try {
    while (!turn.done) {
      const action = (await untilAborted(signal, () => lines.ask("> ")))?.trim();
      if (action === undefined) break;
      if (action === "") continue;
      const { state } = turn;
      turn = await untilAborted(signal, () => world.step(state, action, signal));
      show(turn, action);
    }
    return turn;
  } finally {
    lines.close();
  }
}

function showJson({ observation, fault, done = false, said, answer = said }: Turn<unknown>, action?: string): void {
  process.stdout.write(`${JSON.stringify({ action, observation, fault, done, answer })}\n`);
}

function showText({ observation, done, said, answer = said }: Turn<unknown>, action?: string): void {
  // A terminal has shown the action already.
  const echo = action !== undefined && !process.stdin.isTTY && `> ${action}`;
  const ending =
    done && `The episode is over${answer === undefined ? ", with no answer." : `: ${textOfAnswer(answer)}`}`;
  for (const text of [echo, observation, ending]) if (text) process.stdout.write(`${printable(text)}\n`);
}
