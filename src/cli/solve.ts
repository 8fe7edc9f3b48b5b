import { problemFor } from "../catalog/problem.ts";
import { prepare, seedOf } from "../catalog/solve.ts";
import type { JsonObject } from "../core/json.ts";
import type { Summary } from "../core/result.ts";
import { newRunId, type RunOptions, run } from "../core/run.ts";
import { duration, printable, printJson, resumeCommand, spending, textOfAnswer } from "./format.ts";
import { EXIT, interruption } from "./interrupt.ts";
import { readProblem } from "./read-problem.ts";
import { runProgress } from "./run-progress.ts";
import { choicesOf, type Flags, recipeOf, type Setup, setUp, storeOf } from "./setup.ts";
import { statusLine } from "./status-line.ts";

/** Time starts again on resume. Under any other limit, a run would stop again where it did. */
const RAISE = { calls: " --max-calls N", tokens: " --max-tokens N", cost: " --max-cost USD", time: "" };

export async function solveCommand(question: string | undefined, flags: Flags & { file?: string }): Promise<number> {
  const setup = await setUp(flags);
  const prepared = await prepare(await choicesOf(setup));
  const problem = problemFor(prepared.task, await readProblem(question, flags.file));
  const runId = newRunId();
  const store = storeOf(setup);
  try {
    return await watch(
      { ...prepared, problem, runId, seed: setup.settings.seed ?? seedOf(runId), store },
      setup,
      flags,
    );
  } finally {
    store.close();
  }
}

/** Runs with progress on standard error, and prints the result. Resolves to the exit code. */
export async function watch(options: RunOptions, setup: Setup, flags: Flags): Promise<number> {
  // Which weights `local` means depends on what is on disk, and that can change before a resume.
  const { model } = setup.settings;
  const pinned = model === "local" || (model === undefined && !setup.objects.model) ? options.model.name : model;
  const recipe = recipeOf({ ...setup, settings: { ...setup.settings, model: pinned } }) as unknown as JsonObject;
  const line = statusLine();
  try {
    const { graph: _graph, ...summary } = await run({
      ...options,
      recipe,
      signal: interruption(),
      onEvent: runProgress(line),
    });
    line.close();
    return printSummary(summary, flags, flags.store ?? process.env.COPPICE_STORE);
  } finally {
    line.close();
  }
}

function printSummary(summary: Summary, flags: Flags, store: string | undefined): number {
  const { runId, status, reason, limit, answer, usage, seconds, oracle } = summary;
  // A schema may allow null as an answer.
  const hasAnswer = summary.thought !== undefined;
  const lines = [reason, `${spending(usage)}, ${duration(seconds)}.`];
  if (oracle) lines.push("An oracle steered this run: its scorer works out the true answer.");
  if (["stopped", "interrupted", "failed"].includes(status))
    lines.push(`To continue: ${resumeCommand(runId, store)}${limit ? RAISE[limit] : ""}`);
  process.stderr.write(`${printable(lines.join("\n"))}\n`);
  if (flags.json) printJson(summary);
  else if (hasAnswer) process.stdout.write(`${printable(textOfAnswer(answer))}\n`);
  if (status === "interrupted") return EXIT.interrupted;
  if (summary.error === "input") return EXIT.badInput;
  return !hasAnswer || status === "failed" ? EXIT.noAnswer : EXIT.done;
}
