import type { Benchmark } from "../benchmark.ts";

export const hotpotqaBenchmark: Benchmark = { task: "hotpotqa", needsLabel: false, grade: () => ({ correct: false }) };
