import { checkExpression } from "../../tasks/game24/rules.ts";
import type { Benchmark } from "../benchmark.ts";

export const game24Benchmark: Benchmark = {
  task: "game24",
  needsLabel: false,
  formats: [
    {
      name: "Game of 24",
      task: "game24",
      matches: (columns) => columns.includes("Rank") && columns.includes("Puzzles"),
      row: ({ Puzzles }) => ({ question: String(Puzzles ?? "") }),
    },
  ],
  grade: ({ question, answer }) => ({ correct: typeof answer === "string" && checkExpression(answer, question).pass }),
};
