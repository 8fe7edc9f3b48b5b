import { problemFor } from "../../config/problem.ts";
import { CoppiceError } from "../../core/errors.ts";
import { digest, type Json } from "../../core/json.ts";
import { rootId } from "../../core/run.ts";
import { refuseUnknown, unknownName } from "../../core/suggest.ts";
import { inputOf, type Row } from "../../data/types.ts";
import type { RunStore, StoredSolve } from "../../store/types.ts";
import type { Grader } from "../benchmark.ts";
import type { EvaluateOptions } from "../evaluate.ts";
import { gradeByType } from "../grade.ts";
import { openData, READING, type Reading } from "../job/data.ts";
import type { Data } from "../job/options.ts";
import type { MethodResult, Report } from "../report.ts";
import { exampleOf, FORMATS, type Format, type TrainingExample } from "./chat-format.ts";
import { transcriptOf } from "./transcript.ts";

const OPTIONS = ["store", "data", "task", "grade", "method", "testShare", "format", ...READING];

/** The store holds no label, so the rows, the task and the grader are given again, as they were to `evaluate`. */
export interface TrainingDataOptions extends Pick<EvaluateOptions, "task" | "grade">, Reading {
  readonly store: RunStore;
  readonly data: Data;
  /** One method's name or spec in the report. The default is each that was asked for. */
  readonly method?: string;
  /** The share of questions to hold out. The default is 0.1. */
  readonly testShare?: number;
  readonly format?: Format;
}

interface ExportedMethod<Example> {
  readonly name: string;
  readonly train: readonly Example[];
  readonly test: readonly Example[];
  /** Correct rows whose answer came from no single chain or finished episode. */
  readonly skipped: number;
}

export interface TrainingData<Example = TrainingExample> {
  readonly methods: readonly ExportedMethod<Example>[];
  /** Every question that is held out, whether or not a method got it right, as rows for `evaluate`. */
  readonly heldOut: readonly { readonly id: string; readonly question: string; readonly answer?: Json }[];
}

/** The correct trajectories of a stored evaluation, as chats to fine-tune on. It makes no call. */
export function trainingData(id: string, options: TrainingDataOptions): Promise<TrainingData> {
  return collectTrainingData(id, options, (example) => example);
}

/** `keep` is also given a way to read an example again, for a caller that cannot hold them all. */
export async function collectTrainingData<Example>(
  id: string,
  options: TrainingDataOptions,
  keep: (example: TrainingExample, reread: () => TrainingExample) => Example,
): Promise<TrainingData<Example>> {
  checkOptions(options);
  const { store, data, task: named, grade, method, testShare = 0.1, format = "openai", ...reading } = options;
  const report = reportOf(store, id);
  const chosen = methodsOf(report, method);
  const { dataset, task, benchmark } = await openData(data, { task: named }, { labelled: true, ...reading });
  if (dataset.fingerprint !== report.data.fingerprint || task.name !== report.task) {
    const what =
      task.name === report.task ? `The rows of ${dataset.name} are not those` : `${task.name} is not the task`;
    throw new CoppiceError("input", `${what} that ${report.runId} evaluated. Restore that, or evaluate again.`);
  }
  const grader: Grader = grade ?? ((attempt) => benchmark?.grade(attempt) ?? gradeByType(task.answer, attempt));

  const rootOf = (row: Row) => rootId(problemFor(task, inputOf(row)), report.seed);
  // Rows with the same question were one run.
  const ranks = new Map<string, string>();
  for await (const row of dataset.rows()) if (!row.fault) ranks.set(rootOf(row), digest(row.question));
  const heldOut = holdOut(ranks, testShare);
  const listed = store.list({ parent: report.runId });
  const runOf = (runId: string) => store.get(runId) as StoredSolve;

  const methods = chosen.map(({ name, method, model }) => {
    const own = listed.filter((run) => run.method === method && run.model === model && run.answer !== null);
    const runs = new Map(own.map((run) => [runOf(run.runId).header.root, run]));
    return { runs, found: { name, train: [] as Example[], test: [] as Example[], skipped: 0 } };
  });

  function exampleReader(runId: string) {
    return () => {
      const transcript = transcriptOf(store, runOf(runId), task);
      return transcript && exampleOf(transcript, format);
    };
  }

  const questions: TrainingData["heldOut"][number][] = [];
  for await (const row of dataset.rows()) {
    if (row.fault) continue;
    const root = rootOf(row);
    if (!ranks.delete(root)) continue;
    const { id, question, label, alternatives } = row;
    // As JSON text, a conversation is read as one again.
    const asked = row.messages ? JSON.stringify(row.messages) : question;
    if (heldOut.has(root)) questions.push({ id, question: asked, answer: label });
    for (const { runs, found } of methods) {
      const run = runs.get(root);
      if (run?.status !== "answered" && run?.status !== "stopped") continue;
      const given = await grader({
        question,
        label,
        alternatives,
        answer: run.answer,
        unit: runOf(run.runId).summary?.unit,
      });
      if (!(typeof given === "boolean" ? given : given.correct)) continue;
      const read = exampleReader(run.runId);
      const example = read();
      if (example) found[heldOut.has(root) ? "test" : "train"].push(keep(example, read as () => TrainingExample));
      else found.skipped++;
    }
  }
  return { methods: methods.map(({ found }) => found), heldOut: questions };
}

function checkOptions(options: TrainingDataOptions): void {
  if (typeof options?.store?.graph !== "function" || options.data === undefined) {
    throw new CoppiceError("input", "An export needs the evaluation's store and its rows: { store, data }.");
  }
  refuseUnknown("option of trainingData", Object.keys(options), OPTIONS);
  const { format = "openai", testShare = 0 } = options;
  if (!FORMATS.includes(format)) throw unknownName("format", format, FORMATS);
  if (!(testShare >= 0 && testShare < 1)) {
    throw new CoppiceError("input", `--test-share (testShare) is from 0 to under 1, such as 0.1, not ${testShare}.`);
  }
}

export function reportOf(store: RunStore, id: string): Report {
  const stored = store.get(id);
  const { runId, kind } = stored;
  if (kind !== "eval") {
    throw new CoppiceError("input", `${runId} is a ${kind}, so nothing says what was correct. Export an evaluation.`);
  }
  if (!stored.result) throw new CoppiceError("input", `${runId} has not ended. Wait for it, or resume it.`);
  return stored.result as unknown as Report;
}

function methodsOf({ methods }: Report, wanted: string | undefined): MethodResult[] {
  if (wanted === undefined) return methods.filter(({ baselineFor }) => baselineFor === undefined);
  const named = methods.filter(({ name, method }) => name === wanted || method === wanted);
  // "react" is enough for "react(steps=5)".
  const found = named.length > 0 ? named : methods.filter(({ method }) => method.startsWith(`${wanted}(`));
  if (found.length > 0) return found;
  const names = methods.map(({ name }) => name);
  throw unknownName("method of this evaluation", wanted, names);
}

/** Goes by the questions alone, so that no method, result, seed or order of rows changes the split. */
function holdOut(ranks: ReadonlyMap<string, string>, share: number): Set<string> {
  const count = share === 0 ? 0 : Math.min(ranks.size - 1, Math.max(1, Math.round(share * ranks.size)));
  const ranked = [...ranks].sort(([, a], [, b]) => (a < b ? -1 : 1));
  return new Set(ranked.slice(0, count).map(([root]) => root));
}
