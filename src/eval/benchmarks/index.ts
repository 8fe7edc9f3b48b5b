import type { Benchmark } from "../benchmark.ts";
import { alfworldBenchmark } from "./alfworld.ts";
import { intersectionBenchmark, keywordsBenchmark, sortingBenchmark } from "./counted-errors.ts";
import { crosswordBenchmark } from "./crossword.ts";
import { feverBenchmark } from "./fever.ts";
import { game24Benchmark } from "./game24.ts";
import { hotpotqaBenchmark } from "./hotpotqa.ts";
import { mergeBenchmark } from "./merge.ts";
import { webshopBenchmark } from "./webshop.ts";
import { writingBenchmark } from "./writing.ts";

/** Tasks with a grader of their own. Any other task is graded by its kind of answer. */
export const BENCHMARKS: readonly Benchmark[] = [
  game24Benchmark,
  crosswordBenchmark,
  writingBenchmark,
  sortingBenchmark,
  intersectionBenchmark,
  keywordsBenchmark,
  mergeBenchmark,
  webshopBenchmark,
  alfworldBenchmark,
  feverBenchmark,
  hotpotqaBenchmark,
];
