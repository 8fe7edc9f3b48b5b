import { existsSync } from "node:fs";
import { readJson } from "../../config/file.ts";
import { CoppiceError } from "../../core/errors.ts";
import { groupBy, isRecord, type Json, type JsonObject, parseStrictly, stringOrJson } from "../../core/json.ts";
import { openTable } from "../../data/table.ts";
import { problem } from "../../files/problem.ts";
import type { RunStore, StoredJob } from "../../store/types.ts";
import type { Grade } from "../benchmark.ts";
import type { Report } from "../report.ts";

/** One row of an evaluation, under one method. */
export interface Line {
  readonly id: string;
  readonly question: string;
  readonly label: Json;
  readonly answer: Json;
  /** Absent when the row failed or was not run. */
  readonly grade?: Grade;
  readonly runId: string | null;
}

/** One of two evaluations that are compared. */
export interface Side extends Pick<Report, "rankedBy"> {
  readonly name: string;
  /** Without the baselines, where those are known. */
  readonly methods: ReadonlyMap<string, readonly Line[]>;
}

const NEEDED = ["id", "question", "label", "method", "model", "answer", "correct"];

/** `source` is a stored evaluation's id or report, the file of its `--json`, or the file of its `--out`. */
export async function readSide(source: string | Pick<Report, "runId">, store: () => RunStore): Promise<Side> {
  const isFile = typeof source === "string" && (existsSync(source) || /[./\\]/.test(source));
  if (isFile && !/\.json$/i.test(source)) return fromFile(source);
  if (isFile && !existsSync(source)) throw problem(source, "there is no such file.");
  const id = typeof source === "string" && !isFile ? source : Object(isFile ? readJson(source) : source).runId;
  if (typeof id === "string") return fromStore(id, store());
  throw new CoppiceError("input", "Name each evaluation by its id, its report, or the file that its --out wrote.");
}

function fromStore(id: string, store: RunStore): Side {
  const { runId, kind, result } = store.get(id) as StoredJob;
  if (kind !== "eval") throw new CoppiceError("input", `${runId} is a ${kind}. Only evaluations can be compared.`);
  if (!result) throw new CoppiceError("input", `${runId} has not ended. Wait for it, or resume it.`);
  if (!store.jobRows.table(runId)) {
    const advice = `"coppice resume ${runId}" adds them from the stored replies.`;
    throw new CoppiceError("input", `An earlier version stored ${runId} without its rows' grades. ${advice}`);
  }
  const { methods, rankedBy } = result as unknown as Report;
  const byMethod = groupBy([...store.jobRows.all(runId)], ({ method }) => method);
  const linesOf = (name: string) =>
    (byMethod.get(name) ?? []).map(({ id, question, label = null, answer, correct, metrics, runId }): Line => {
      return {
        id,
        question,
        label,
        answer: answer as Json,
        runId,
        ...(correct !== undefined && { grade: { correct, metrics } }),
      };
    });
  const asked = methods.filter(({ baselineFor }) => baselineFor === undefined);
  return { name: runId, rankedBy, methods: new Map(asked.map(({ name }) => [name, linesOf(name)])) };
}

async function fromFile(path: string): Promise<Side> {
  const table = await openTable(path);
  const missing = NEEDED.find((column) => !table.columns.includes(column));
  if (missing) throw problem(path, `there is no "${missing}" column. Name a file that "coppice eval --out" wrote.`);
  const rows: JsonObject[] = [];
  for await (const { fields } of table.records()) rows.push(fields);
  const hasOneModel = new Set(rows.map(({ model }) => model)).size === 1;
  const byMethod = groupBy(rows, ({ method, model }) => (hasOneModel ? `${method}` : `${method} on ${model}`));
  // A cell holds every value as text, and text that a spreadsheet would run has an apostrophe before it.
  const cell = (value: Json = null) =>
    typeof value === "string" && table.separator ? value.replace(/^'(?=[=+@-])/, "") : value;
  const lineOf = (row: JsonObject): Line => {
    const correct = String(row.correct).toLowerCase();
    const metrics = typeof row.metrics === "string" ? parseStrictly(row.metrics) : row.metrics;
    const grade = { correct: correct === "true", ...(isRecord(metrics) && { metrics: metrics as Grade["metrics"] }) };
    return {
      id: stringOrJson(cell(row.id)),
      question: stringOrJson(cell(row.question)),
      label: cell(row.label),
      answer: cell(row.answer),
      runId: row.runId ? String(row.runId) : null,
      ...(["true", "false"].includes(correct) && { grade }),
    };
  };
  return { name: path, methods: new Map([...byMethod].map(([name, lines]) => [name, lines.map(lineOf)])) };
}
