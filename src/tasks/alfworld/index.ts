import { alfworldEnvironment } from "../../environments/alfworld/index.ts";
import { defineTask } from "../define.ts";

/** A household task in a text game. The problem is the text of a `game.tw-pddl` file, and a win's answer is "won". */
export const alfworld = defineTask({ name: "alfworld", environment: alfworldEnvironment() });
