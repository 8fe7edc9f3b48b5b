import { closeSync, existsSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { choicesOf } from "../../config/resolve.ts";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import { collectTrainingData, reportOf, type TrainingData, type TrainingDataOptions } from "../../eval/export/index.ts";
import { readingOf } from "../../eval/job/data.ts";
import { badOutput, checkOutput } from "../../eval/output/paths.ts";
import type { RunStore } from "../../store/index.ts";
import type { Flags } from "../flags.ts";
import { plural, printable, printJson, table } from "../format.ts";
import { EXIT } from "../interrupt.ts";
import { printParts } from "../print-parts.ts";
import { setUpAgain, withStore } from "../setup.ts";
import { graderOf, type StoredJobSetup } from "../watch-job.ts";

interface ExportFlags
  extends Pick<Flags, "store" | "json">,
    Pick<TrainingDataOptions, "method" | "testShare" | "format"> {
  readonly out?: string;
  readonly force?: boolean;
}

/** Each is read from the store as it is written, so that an export of any size fits in memory. */
type Line = () => object;
type Exported = TrainingData<Line>;
type Files = Map<string, readonly Line[]>;

export default function exportCommand(id: string, flags: ExportFlags): Promise<number> {
  const { out, method, testShare, format, force = false, json } = flags;
  if (json && !out) throw new CoppiceError("input", "--json prints the summary, so give --out for the data.");
  return withStore({ store: flags.store }, async (store) => {
    const source = await sourceOf(store, id);
    const data = await collectTrainingData(id, { ...source, store, method, testShare, format }, (_, reread) => reread);
    const names = data.methods.map(({ name }) => name);
    if (names.length > 1 && (out === undefined || isFile(out))) {
      const advice = "Choose one with --method, or give --out DIR for a file each.";
      throw new CoppiceError("input", `This evaluation has several methods: ${names.join(", ")}. ${advice}`);
    }
    const isEmpty = data.methods.every(({ train }) => train.length === 0);
    const files: Files = out === undefined || isEmpty ? new Map() : filesOf(data, out);
    for (const path of files.keys()) {
      if (checkOutput("--out", path, source.data) && !force) {
        throw badOutput("--out", path, "the file exists. Name another, or add --force.");
      }
    }
    for (const [path, lines] of files) write(path, lines);
    if (out === undefined) await printParts(jsonLines(data.methods[0]?.train ?? []));
    process.stderr.write(`${printable(summaryText(data, files, isEmpty))}\n`);
    if (json) printJson({ methods: countsOf(data), heldOut: data.heldOut.length, files: [...files.keys()] });
    return isEmpty ? EXIT.noAnswer : EXIT.done;
  });
}

/** The evaluation's rows, task and grader, found again from its stored setup. */
async function sourceOf(store: RunStore, id: string) {
  const { runId } = reportOf(store, id);
  const { folder, settings = {}, data, flags = {} }: Partial<StoredJobSetup> = store.get(runId).header.recipe ?? {};
  if (folder === undefined || data === undefined) {
    const call = `trainingData("${runId}", { store, data })`;
    throw new CoppiceError("input", `${runId} was started from code. Export it there: ${call}.`);
  }
  const setup = await setUpAgain({ folder, settings: { task: settings.task } }, {});
  // Only the task, so that no tool's server is started.
  const { task } = await choicesOf({ ...setup, objects: { task: setup.objects.task } });
  const path = resolve(setup.folder, data);
  // What is not a path may be the name of a public set.
  return { data: existsSync(path) ? path : data, task, grade: await graderOf({ setup, flags }), ...readingOf(flags) };
}

function isFile(out: string): boolean {
  return /\.jsonl$/i.test(out);
}

function filesOf({ methods, heldOut }: Exported, out: string): Files {
  const beside = (name: string) => out.replace(/\.jsonl$/i, `.${name}.jsonl`);
  const files: Files = new Map();
  for (const { name, train, test } of methods) {
    const plain = name
      .replaceAll(/[^\w.]+/g, "-")
      .replace(/-$/, "")
      .slice(0, 200);
    let stem = plain;
    for (let copy = 2; files.has(join(out, `${stem}.train.jsonl`)); copy++) stem = `${plain}-${copy}`;
    if (train.length === 0) continue;
    files.set(isFile(out) ? out : join(out, `${stem}.train.jsonl`), train);
    files.set(isFile(out) ? beside("test") : join(out, `${stem}.test.jsonl`), test);
  }
  // An empty file is still written, so that none is left over from an export with another split.
  return files.set(
    isFile(out) ? beside("held-out") : join(out, "held-out.jsonl"),
    heldOut.map((row) => () => row),
  );
}

function* jsonLines(lines: readonly Line[]): Generator<string> {
  for (const line of lines) yield `${JSON.stringify(line())}\n`;
}

function write(path: string, lines: readonly Line[]): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    const file = openSync(path, "w");
    for (const line of jsonLines(lines)) writeFileSync(file, line);
    closeSync(file);
  } catch (error) {
    throw new CoppiceError("store", `Could not write ${path}: ${messageOf(error)}`, { cause: error });
  }
}

function countsOf({ methods }: Exported) {
  return methods.map(({ name, train, test, skipped }) => ({ name, train: train.length, test: test.length, skipped }));
}

function summaryText(data: Exported, files: Files, isEmpty: boolean): string {
  const counts = countsOf(data);
  const rows = counts.map(({ name, train, test, skipped }) => [name, ...[train, test, skipped].map(String)]);
  const lines = [
    table([["METHOD", "TRAIN", "TEST", "SKIPPED"], ...rows]),
    counts.some(({ skipped }) => skipped > 0) &&
      "Skipped rows were correct, but not by one chain or one chat that the agent ended itself.",
    isEmpty && "There is nothing to train on, so nothing was written.",
    !isEmpty && `Held out: ${plural(data.heldOut.length, "question")}.${files.size > 0 ? "" : " --out writes them."}`,
    ...[...files.keys()].map((path) => `Wrote ${path}`),
  ];
  return lines.filter(Boolean).join("\n");
}
