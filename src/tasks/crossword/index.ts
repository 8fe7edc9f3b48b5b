import type { Path, Proposal, TreePrompt } from "../../methods/tot/hints.ts";
import { defineTask } from "../define.ts";
import { gridAnswer } from "./answer.ts";
import { BLANK, boardOf, checkMove, cluesOf, rowsOf, wordsOf } from "./board.ts";
import { examples, instructions, proposePrompt, valuePrompt } from "./prompts.ts";

const LOW = 0.1;
const CONFIDENCE = new Map(Object.entries({ certain: 1, high: 0.5, medium: 0.2, low: LOW }));
/** Room for a clue and a remark. The pattern would be slow on a line that runs on. */
const LONGEST_GUESS = 500;
const GUESS = /\b([hv][1-5])[.:)] *(?:[^\n]*: *)?([a-z]{5}) *(?:\((\w+)[^)\n]*\)[^\n]*)?$/gm;

/** A 5 by 5 crossword. It has no check, because only the solution could tell a right grid from a full one. */
export const crossword = defineTask({
  name: "crossword",
  answer: gridAnswer,
  instructions,
  examples,
  validate: cluesOf,
  tree: {
    search: "dfs",
    step: "propose",
    order: "proposed",
    depth: 10,
    proposals: 8,
    branches: 3,
    visits: 100,
    next: ({ question, steps }) => proposePrompt(cluesOf(question), boardOf(steps)),
    read: readGuesses,
    move: checkMove,
    key: ({ steps }) => boardOf(steps),
    value: clueQuestions,
    done: ({ steps }) => !boardOf(steps).includes(BLANK),
    finish: ({ steps }) => rowsOf(boardOf(steps)).join(" "),
  },
});

function readGuesses(reply: string): Proposal[] {
  const lines = reply
    .toLowerCase()
    .replace(/[*`\r]/g, "")
    .split("\n");
  const guesses = lines.filter((line) => line.length <= LONGEST_GUESS).flatMap((line) => [...line.matchAll(GUESS)]);
  return guesses.map(([, slot, word, confidence = ""]) => ({
    step: `${slot}. ${word}`,
    weight: CONFIDENCE.get(confidence) ?? LOW,
  }));
}

/** One question for each slot that has at least two letters. One letter rules out too little. */
function clueQuestions({ question, steps }: Path): TreePrompt[] {
  const patterns = wordsOf(boardOf(steps));
  return cluesOf(question).flatMap((clue, i) => {
    const pattern = patterns[i] ?? "";
    return pattern.replaceAll(BLANK, "").length >= 2 ? [valuePrompt(clue, pattern)] : [];
  });
}
