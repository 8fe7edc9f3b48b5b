import type { Benchmark } from "../benchmark.ts";

export const feverBenchmark: Benchmark = { task: "fever", needsLabel: false, grade: () => ({ correct: false }) };
