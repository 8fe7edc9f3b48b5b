import { readFile } from "node:fs/promises";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { toProblem, validateProblem } from "../catalog/problem.ts";
import { prepare, seedOf } from "../catalog/solve.ts";
import { CoppiceError, messageOf } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import type { Summary } from "../core/result.ts";
import { newRunId, type RunOptions, run } from "../core/run.ts";
import { narrowEncoding, wideEncoding } from "../eval/data/encoding.ts";
import { duration, printable, printJson, resumeCommand, spending, textOfAnswer } from "./format.ts";
import { EXIT, interruption } from "./interrupt.ts";
import { runProgress } from "./run-progress.ts";
import { choicesOf, type Flags, recipeOf, type Setup, setUp, storeOf } from "./setup.ts";
import { statusLine } from "./status-line.ts";

export async function solveCommand(question: string | undefined, flags: Flags & { file?: string }): Promise<number> {
  const setup = await setUp(flags);
  const prepared = await prepare(await choicesOf(setup));
  const problem = toProblem(await readProblem(question, flags.file));
  validateProblem(prepared.task, problem);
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
    return printSummary(summary, flags);
  } finally {
    line.close();
  }
}

export function printSummary(summary: Summary, flags: Flags): number {
  const { runId, status, reason, answer, usage, seconds, oracle } = summary;
  const lines = [reason, `${spending(usage)}, ${duration(seconds)}.`];
  if (oracle) lines.push("An oracle steered this run: its scorer works out the true answer.");
  if (["stopped", "interrupted", "failed"].includes(status))
    lines.push(`To continue: ${resumeCommand(runId, flags.store)}`);
  process.stderr.write(`${printable(lines.join("\n"))}\n`);
  if (flags.json) printJson(summary);
  else if (answer !== null) process.stdout.write(`${printable(textOfAnswer(answer))}\n`);
  if (status === "interrupted") return EXIT.interrupted;
  if (summary.error === "input") return EXIT.badInput;
  return answer === null || status === "failed" ? EXIT.noAnswer : EXIT.done;
}

async function readProblem(question: string | undefined, file: string | undefined): Promise<string> {
  if (file !== undefined && file !== "-") {
    const bytes = await readFile(file).catch((error) => {
      throw new CoppiceError("input", `Could not read ${file}: ${messageOf(error)}`);
    });
    return [await decode(bytes, file), question].filter(Boolean).join("\n\n");
  }
  if (file === undefined && question !== undefined && question !== "-") return question;
  if (process.stdin.isTTY && file === undefined && question === undefined) {
    throw new CoppiceError(
      "input",
      'Give a question: coppice solve "What is 17 times 23?", or --file, or standard input.',
    );
  }
  const piped = await decode(await buffer(process.stdin), "standard input");
  return [piped, question !== "-" && question].filter(Boolean).join("\n\n");
}

async function decode(bytes: Buffer, source: string): Promise<string> {
  const encoding = wideEncoding(source, bytes) ?? (await narrowEncoding(source, Readable.from([bytes])));
  return new TextDecoder(encoding).decode(bytes).replaceAll("\r\n", "\n").trim();
}
