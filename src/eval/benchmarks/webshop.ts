import type { Benchmark } from "../benchmark.ts";

export const webshopBenchmark: Benchmark = { task: "webshop", needsLabel: false, grade: () => ({ correct: false }) };
