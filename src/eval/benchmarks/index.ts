import type { Benchmark } from "../benchmark.ts";

/** Tasks with a grader of their own. Any other task is graded by its kind of answer. */
export const BENCHMARKS: readonly Benchmark[] = [];
