import type { Trajectory } from "../core/environment.ts";
import type { Example, Task } from "../core/task.ts";
import { wikipedia } from "../environments/wikipedia/environment.ts";
import type { WikipediaOptions } from "../environments/wikipedia/options.ts";
import { wikiOf } from "../environments/wikipedia/wiki.ts";
import { defineTask } from "./define.ts";

export const VERDICTS = ["SUPPORTS", "REFUTES", "NOT ENOUGH INFO"] as const;
type Verdict = (typeof VERDICTS)[number];

const FALSE = "The Rubik's Cube was invented by a Spaniard.";
const UNKNOWN = "Thor Heyerdahl was afraid of spiders.";
const TRUE = "The warship Vasa sank in the 17th century.";

const TRAJECTORIES: readonly Trajectory[] = [
  {
    opening: FALSE,
    steps: [
      {
        thought: "I need to know who invented it.",
        action: "search[Rubik's Cube]",
        observation: "The Rubik's Cube is a puzzle, invented in 1974 by the Hungarian architect Ernő Rubik.",
      },
      { thought: "The inventor is Hungarian, not Spanish, so the claim is false.", action: "finish[REFUTES]" },
    ],
  },
  {
    opening: UNKNOWN,
    steps: [
      {
        thought: "I need his page.",
        action: "search[Thor Heyerdahl]",
        observation: "Thor Heyerdahl was a Norwegian explorer. He sailed the raft Kon-Tiki to Polynesia in 1947.",
      },
      { thought: "That says nothing of spiders.", action: "lookup[spider]", observation: "No more results." },
      { thought: "The page does not say either way.", action: "finish[NOT ENOUGH INFO]" },
    ],
  },
  {
    opening: TRUE,
    steps: [
      {
        thought: "I need the year in which it sank.",
        action: "search[Vasa]",
        observation: "Could not find Vasa. Similar: ['House of Vasa', 'Vasa (ship)'].",
      },
      {
        thought: "The second title is the ship.",
        action: "search[Vasa (ship)]",
        observation: "Vasa is a Swedish warship that sank in 1628.",
      },
      { thought: "1628 is in the 17th century, so the claim is true.", action: "finish[SUPPORTS]" },
    ],
  },
];

const EXAMPLES: readonly Example<Verdict>[] = [
  { question: FALSE, reasoning: "Its inventor, Ernő Rubik, is Hungarian, so the claim is false.", answer: "REFUTES" },
  {
    question: UNKNOWN,
    reasoning: "He was a Norwegian explorer. I know of nothing that says whether he feared spiders.",
    answer: "NOT ENOUGH INFO",
  },
  { question: TRUE, reasoning: "Vasa sank in 1628, which is in the 17th century.", answer: "SUPPORTS" },
];

/** Claims to be checked against Wikipedia. Only an agent needs the options. */
export function fever(options: WikipediaOptions = {}): Task<Verdict> {
  return defineTask({
    name: "fever",
    answer: VERDICTS,
    instructions:
      "Check the claim. Answer SUPPORTS if the facts show it to be true, REFUTES if they show it to be false, and NOT ENOUGH INFO if they show neither.",
    examples: EXAMPLES,
    environment: wikipedia(wikiOf("fever", options), { steps: 5, examples: TRAJECTORIES, labels: VERDICTS }),
  });
}
