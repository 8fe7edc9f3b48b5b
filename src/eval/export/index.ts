import { problemFor } from "../../config/problem.ts";
import { CoppiceError } from "../../core/errors.ts";
import { digest, type Json } from "../../core/json.ts";
import { rootId } from "../../core/run.ts";
import { unknownName } from "../../core/suggest.ts";
import type { RunStore, StoredSolve } from "../../store/types.ts";
import type { Grader } from "../benchmark.ts";
import type { Row } from "../data/dataset.ts";
import type { EvaluateOptions } from "../evaluate.ts";
import { gradeByType } from "../grade.ts";
import { openData } from "../job/data.ts";
import type { Data } from "../job/options.ts";
import type { MethodResult, Report } from "../report.ts";
import { exampleOf, FORMATS, type Format, type TrainingExample } from "./chat-format.ts";
import { transcriptOf } from "./transcript.ts";

const READING = ["limit", "offset", "questionColumn", "answerColumn", "groupBy", "decimal"] as const;
const OPTIONS = ["store", "data", "task", "grade", "method", "testShare", "format", ...READING];

/** The store holds no label, so the rows, the task and the grader are given again, as they were to `evaluate`. */
export interface TrainingDataOptions extends Pick<EvaluateOptions, "task" | "grade" | (typeof READING)[number]> {
  readonly store: RunStore;
  readonly data: Data;
  /** One method's name or spec in the report. The default is each that was asked for. */
  readonly method?: string;
  /** The share of questions to hold out. The default is 0.1. */
  readonly testShare?: number;
  readonly format?: Format;
}

interface ExportedMethod {
  readonly name: string;
  readonly train: readonly TrainingExample[];
  readonly test: readonly TrainingExample[];
  /** Correct rows whose answer came from no single chain or finished episode. */
  readonly skipped: number;
}

export interface TrainingData {
  readonly methods: readonly ExportedMethod[];
  /** Every question that is held out, whether or not a method got it right, as rows for `evaluate`. */
  readonly heldOut: readonly { readonly id: string; readonly question: string; readonly answer?: Json }[];
}

/** The correct trajectories of a stored evaluation, as chats to fine-tune on. It makes no call. */
export async function trainingData(id: string, options: TrainingDataOptions): Promise<TrainingData> {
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

  // Rows with the same question were one run.
  const rows = new Map<string, Row>();
  for await (const row of dataset.rows()) {
    const root = rootId(problemFor(task, row.question), report.seed);
    if (!rows.has(root)) rows.set(root, row);
  }
  const heldOut = holdOut([...rows.values()], testShare);
  const listed = store.list({ parent: report.runId });

  async function exported({ name, method, model }: MethodResult): Promise<ExportedMethod> {
    const own = listed.filter((run) => run.method === method && run.model === model && run.answer !== null);
    const runs = new Map(own.map(({ runId }) => store.get(runId) as StoredSolve).map((run) => [run.header.root, run]));
    const found = { name, train: [] as TrainingExample[], test: [] as TrainingExample[], skipped: 0 };
    for (const [root, row] of rows) {
      const run = runs.get(root);
      if (run?.status !== "answered" && run?.status !== "stopped") continue;
      const given = await grader({
        question: row.question,
        label: row.label,
        alternatives: row.alternatives,
        answer: run.answer,
      });
      if (!(typeof given === "boolean" ? given : given.correct)) continue;
      // The paper's protocol is one running text, with no turns.
      const transcript = /\bprotocol=paper\b/.test(method) ? undefined : transcriptOf(store, run, task);
      if (transcript) found[heldOut.has(row) ? "test" : "train"].push(exampleOf(transcript, format));
      else found.skipped++;
    }
    return found;
  }

  const methods: ExportedMethod[] = [];
  for (const one of chosen) methods.push(await exported(one));
  const questions = [...rows.values()].filter((row) => heldOut.has(row));
  return { methods, heldOut: questions.map(({ id, question, label }) => ({ id, question, answer: label })) };
}

function checkOptions(options: TrainingDataOptions): void {
  if (typeof options?.store?.graph !== "function" || options.data === undefined) {
    throw new CoppiceError("input", "An export needs the evaluation's store and its rows: { store, data }.");
  }
  const stray = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (stray) throw unknownName("option of trainingData", stray, OPTIONS);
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
function holdOut(rows: readonly Row[], share: number): Set<Row> {
  const count = share === 0 ? 0 : Math.min(rows.length - 1, Math.max(1, Math.round(share * rows.length)));
  const ranked = rows.map((row) => ({ row, rank: digest(row.question) })).sort((a, b) => (a.rank < b.rank ? -1 : 1));
  return new Set(ranked.slice(0, count).map(({ row }) => row));
}
