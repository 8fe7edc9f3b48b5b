export { openKnowledge } from "../config/knowledge-files.ts";
export { type BatchOptions, type BatchRow, type BatchSummary, batch } from "./batch.ts";
export type { Attempt, Grade } from "./benchmark.ts";
export { type EvaluateOptions, evaluate } from "./evaluate.ts";
export { type TrainingData, type TrainingDataOptions, trainingData } from "./export/index.ts";
export { groundTruth } from "./ground-truth.ts";
export type { JobProgress } from "./job/options.ts";
export type { EvaluatedRow } from "./output/evaluated-row.ts";
export type { Comparison, MethodResult, Report } from "./report.ts";
