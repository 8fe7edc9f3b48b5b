import { TYPE_COLUMN } from "../../data/games.ts";
import { WON } from "../../environments/alfworld/play.ts";
import { TASK_TYPES } from "../../environments/alfworld/task-type.ts";
import type { Benchmark } from "../benchmark.ts";

export const alfworldBenchmark: Benchmark = {
  task: "alfworld",
  needsLabel: false,
  groups: { column: TYPE_COLUMN, order: TASK_TYPES },
  grade: ({ answer }) => ({ correct: answer === WON }),
};
