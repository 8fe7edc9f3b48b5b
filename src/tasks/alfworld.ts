import type { AnswerType, Task } from "../core/task.ts";
import { alfworldEnvironment } from "../environments/alfworld/index.ts";

/** Only the game can say that it is won, so no reply is ever read as an answer. */
const outcome: AnswerType<string> = {
  kind: "outcome",
  format: "There is no answer to give: the game ends when its task is done.",
  read: () => ({ error: "A game is won by playing it, not by saying so." }),
  write: (answer) => `The game is ${answer}.`,
  same: (a, b) => a === b,
};

/** A household task in a text game. The problem is the text of a `game.tw-pddl` file, and a win's answer is "won". */
export const alfworld: Task<string> = { name: "alfworld", answer: outcome, environment: alfworldEnvironment() };
