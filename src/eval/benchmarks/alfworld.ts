import type { Benchmark } from "../benchmark.ts";

export const alfworldBenchmark: Benchmark = { task: "alfworld", needsLabel: false, grade: () => ({ correct: false }) };
