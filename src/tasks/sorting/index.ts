import { defineTask } from "../define.ts";
import { sortingGraph } from "./graph.ts";
import { listAnswer, sameList } from "./lists.ts";
import { checkSorting, listIn } from "./problem.ts";
import { steps } from "./prompts.ts";

export const sorting = defineTask({
  name: "sorting",
  answer: listAnswer(sameList),
  instructions: "Sort the list of numbers in ascending order. Keep every repeat.",
  examples: [
    {
      question: "[4, 0, 7, 4, 2, 9, 0, 4]",
      reasoning:
        "The first half, sorted, is 0, 4, 4, 7.\nThe second half, sorted, is 0, 2, 4, 9.\nNow I merge the two.",
      answer: [0, 0, 2, 4, 4, 4, 7, 9],
    },
  ],
  validate: (question) => void listIn(question),
  check: checkSorting,
  tree: { step: "refine" },
  graph: { steps, build: sortingGraph },
});
