import type { Json } from "../../core/json.ts";
import type { Solution } from "../../core/result.ts";
import type { Row } from "../../data/dataset.ts";
import type { GradedTrial } from "../graded-trial.ts";
import type { Variant } from "../job/trial.ts";
import type { RowStatus } from "../report.ts";
import type { Layout } from "./earlier-output.ts";

/** One row under one method: a line of `eval --out`. */
export type EvaluatedRow = {
  readonly id: string;
  readonly group: string | null;
  readonly question: string;
  readonly label: Json;
  readonly method: string;
  readonly model: string;
  readonly status: RowStatus;
  readonly answer: unknown;
  /** What an answer in bare digits counts or measures, where the model said. */
  readonly unit?: string;
  /** Null when the row failed or was not run. */
  readonly correct: boolean | null;
  readonly agreement: number | null;
  readonly metrics: Readonly<Record<string, number>> | null;
  readonly oracle: boolean;
  readonly calls: number;
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly costUsd: number | null;
  readonly seconds: number;
  readonly reason: string | null;
  readonly runId: string | null;
  /** Under a tuned recipe, and only in JSON. */
  readonly accepted?: boolean;
  readonly confidence?: number | null;
  /** Under `cite`, and only in JSON. */
  readonly citations?: Solution["citations"];
  /** What settled a forest's answer. */
  readonly decidedBy: NonNullable<Solution["decidedBy"]> | null;
};

const COLUMNS: readonly (keyof EvaluatedRow)[] = [
  "id",
  "group",
  "question",
  "label",
  "method",
  "model",
  "status",
  "answer",
  "correct",
  "agreement",
  "metrics",
  "oracle",
  "calls",
  "inputTokens",
  "outputTokens",
  "costUsd",
  "seconds",
  "reason",
  "runId",
  "decidedBy",
  "unit",
];

export const EVALUATED_LAYOUT: Layout = {
  columns: COLUMNS,
  question: ["question"],
  identity: ["id", "group", "question", "label"],
  variant: ["method", "model"],
  incidental: ["calls", "inputTokens", "outputTokens", "costUsd", "seconds", "runId"],
  status: "status",
  answerCells: (answer) => ({ answer }),
  runId: "runId",
  // A wrong or missing answer is as much a result as a right one.
  ranks: [["answered", "failed-check", "no-answer", "stopped"]],
};

export function evaluatedRow(
  { id, group, question, shown, label }: Row,
  variant: Variant,
  trial: GradedTrial,
): EvaluatedRow {
  const { status, answer, agreement, oracle, seconds, reason, runId, grade } = trial;
  const { calls, inputTokens, outputTokens, costUsd } = trial.usage;
  return {
    id,
    group: group ?? null,
    question: shown ?? question,
    label: label ?? null,
    method: variant.spec,
    model: variant.model.name,
    status,
    answer,
    unit: trial.unit,
    correct: grade?.correct ?? null,
    agreement,
    accepted: trial.accepted,
    confidence: trial.confidence,
    metrics: grade?.metrics && Object.keys(grade.metrics).length > 0 ? grade.metrics : null,
    oracle,
    calls,
    inputTokens,
    outputTokens,
    costUsd,
    seconds,
    reason: reason ?? null,
    runId,
    decidedBy: trial.decidedBy ?? null,
    ...(trial.citations && { citations: trial.citations }),
  };
}
