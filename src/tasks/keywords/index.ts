import { CoppiceError } from "../../core/errors.ts";
import type { AnswerType } from "../../core/task.ts";
import { defineTask } from "../define.ts";
import { type Counts, countCountries, countErrors, readCounts, written } from "./counts.ts";
import { addsUp, keywordsGraph } from "./graph.ts";
import { PASSAGE, steps } from "./prompts.ts";

const counts: AnswerType<Counts> = {
  kind: "counts",
  format: 'End your reply with a line that has "Answer:" and then one JSON object from each country to its count.',
  read(text) {
    const answer = readCounts(text);
    return answer ? { answer } : { error: "The reply holds no JSON object of counts." };
  },
  write: (answer) => `Answer: ${written(answer)}`,
  same: (a, b) => countErrors(a, b) === 0,
};

export const keywords = defineTask({
  name: "keywords",
  answer: counts,
  instructions: "Count how often each country is named in the passage. Words such as French do not count.",
  examples: [{ question: PASSAGE, reasoning: "Mentions: Chile, Nepal, Nepal", answer: { Chile: 1, Nepal: 2 } }],
  validate(question) {
    if (/\p{L}/u.test(question)) return;
    throw new CoppiceError("input", `The keywords task needs a passage of text, not "${question.slice(0, 80)}".`);
  },
  check(answer, question) {
    const errors = countErrors(answer, countCountries(question));
    // To name them would hand the model the answer.
    return { score: 1 / (1 + errors), feedback: errors > 0 ? `In all, the counts are out by ${errors}.` : "" };
  },
  oracle: true,
  tree: { step: "refine" },
  graph: { steps, scorers: { sum: addsUp }, build: keywordsGraph },
});
