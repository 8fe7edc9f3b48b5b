import { readItems } from "../../answers/reading/judgements.ts";
import { defineTask } from "../define.ts";
import { checkMove, expressionOf, isMove, numbersLeft } from "./moves.ts";
import { examples, instructions, proposePrompt, valuePrompt } from "./prompts.ts";
import { lastMove, repairMove } from "./repair.ts";
import { checkExpression, expressionAnswer, puzzleOf, TARGET } from "./rules.ts";

/** Make 24 from four numbers. The model makes all three moves. Code checks them, and joins them into an expression. */
export const game24 = defineTask({
  name: "game24",
  answer: expressionAnswer,
  instructions,
  examples,
  validate: puzzleOf,
  check: checkExpression,
  repair: repairMove,
  tree: {
    step: "propose",
    depth: 3,
    branches: 12,
    opinions: 3,
    beam: 5,
    // As in the paper, a state that is called impossible stays while the beam has room.
    threshold: 0,
    visits: 50,
    next: (path) => proposePrompt(numbersLeft(path)),
    read: (reply) => readItems(reply).filter(isMove),
    move: checkMove,
    key: (path) => numbersLeft(path).join(" "),
    score(path) {
      const left = numbersLeft(path);
      return left.length > 1 ? undefined : Number(left[0] === String(TARGET));
    },
    value: (path) => valuePrompt(numbersLeft(path)),
    lastMove,
    finish: expressionOf,
  },
});
