import { intersectionErrors, posed } from "../../tasks/intersection/problem.ts";
import type { Benchmark } from "../benchmark.ts";
import { COUNT } from "../measures.ts";
import { isList, listCell } from "./sorting.ts";

export const intersectionBenchmark: Benchmark = {
  task: "intersection",
  needsLabel: false,
  main: { name: "errors", better: "lower", rightWhen: "it has no error" },
  ranges: { errors: COUNT },
  formats: [
    {
      name: "the Graph of Thoughts intersection set",
      task: "intersection",
      matches: (columns) => ["SET1", "SET2", "INTERSECTION"].every((name) => columns.includes(name)),
      row: (fields) => ({
        question: posed(listCell(fields.SET1, "SET1"), listCell(fields.SET2, "SET2")),
        label: listCell(fields.INTERSECTION, "INTERSECTION"),
      }),
    },
  ],
  grade({ question, answer }) {
    const errors = intersectionErrors(isList(answer) ? answer : [], question);
    return { correct: isList(answer) && errors === 0, metrics: { errors } };
  },
};
