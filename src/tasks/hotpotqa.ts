import { textAnswer } from "../answers/kinds/text.ts";
import { bare } from "../answers/text.ts";
import type { Trajectory } from "../core/environment.ts";
import type { AnswerType, Example, Task } from "../core/task.ts";
import { wikipedia } from "../environments/wikipedia/environment.ts";
import type { WikipediaOptions } from "../environments/wikipedia/options.ts";
import { wikiOf } from "../environments/wikipedia/wiki.ts";
import { defineTask } from "./define.ts";

const BRIDGE = "In which country was the architect of the Sydney Opera House born?";
const COMPARISON = "Which is deeper, Lake Titicaca or Lake Baikal?";
const YES_OR_NO = "Are the Ebro and the Tiber in the same country?";
const DETAIL = "In what year was the warship Vasa salvaged?";

const TRAJECTORIES: readonly Trajectory[] = [
  {
    opening: BRIDGE,
    steps: [
      {
        thought: "I need two facts: who the architect was, and then where he was born.",
        action: "search[Sydney Opera House]",
        observation: "The Sydney Opera House is an arts centre in Australia. It was designed by Jørn Utzon.",
      },
      {
        thought: "It asks for a country. So far I have only the architect, Jørn Utzon, so I open his page.",
        action: "search[Jørn Utzon]",
        observation: "Jørn Utzon (1918–2008) was an architect, born in Copenhagen, Denmark.",
      },
      {
        thought: "It asks for a country. He was born in Copenhagen, Denmark, so that is Denmark.",
        action: "finish[Denmark]",
      },
    ],
  },
  {
    opening: DETAIL,
    steps: [
      {
        thought: "I need the ship's page.",
        action: "search[Vasa]",
        observation: "Could not find Vasa. Similar: ['House of Vasa', 'Vasa (ship)'].",
      },
      {
        thought: "It asks for a year. I have none yet, and the second title is the ship.",
        action: "search[Vasa (ship)]",
        observation: "Vasa is a Swedish warship that sank in 1628.",
      },
      {
        thought: "It asks for a year. 1628 is when it sank, so I still need the year of the salvage.",
        action: "lookup[salvaged]",
        observation: "(Result 1 / 1) The hull was salvaged in 1961.",
      },
      { thought: "It asks for a year. The hull was salvaged in 1961.", action: "finish[1961]" },
    ],
  },
  {
    opening: COMPARISON,
    steps: [
      {
        thought: "I need the depth of each lake.",
        action: "search[Lake Titicaca]",
        observation: "Lake Titicaca lies in the Andes. It is about 280 m deep.",
      },
      {
        thought: "It asks for the deeper lake. Titicaca is 280 m deep, and I still need Baikal.",
        action: "search[Lake Baikal]",
        observation: "Lake Baikal lies in Siberia. It is 1,642 m deep.",
      },
      {
        thought: "It asks for the deeper lake. Baikal's 1,642 m is more than Titicaca's 280 m, so Baikal is deeper.",
        action: "finish[Lake Baikal]",
      },
    ],
  },
  {
    opening: YES_OR_NO,
    steps: [
      {
        thought: "I need the country of each river.",
        action: "search[Ebro]",
        observation: "The Ebro flows through Spain.",
      },
      {
        thought: "It asks for yes or no. The Ebro is in Spain, and I still need the Tiber.",
        action: "search[Tiber]",
        observation: "The Tiber is a river of Italy.",
      },
      {
        thought: "It asks for yes or no. The Ebro is in Spain and the Tiber in Italy, which differ.",
        action: "finish[no]",
      },
    ],
  },
];

const EXAMPLES: readonly Example<string>[] = [
  {
    question: BRIDGE,
    reasoning: "Its architect was Jørn Utzon. He was born in Copenhagen, Denmark.",
    answer: "Denmark",
  },
  { question: DETAIL, reasoning: "Vasa sank in 1628, and its hull was salvaged in 1961.", answer: "1961" },
  {
    question: COMPARISON,
    reasoning: "Titicaca is about 280 m deep and Baikal 1,642 m, so Baikal is deeper.",
    answer: "Lake Baikal",
  },
  { question: YES_OR_NO, reasoning: "The Ebro is in Spain, and the Tiber in Italy.", answer: "no" },
];

/** Exact match tells "1861–65" from "1861-65", so a closing line with nothing but the answer is kept as it is spelt. */
const spanAnswer: AnswerType<string> = {
  ...textAnswer,
  async read(reply, question) {
    const reading = await textAnswer.read(reply, question);
    const span = /(?:^|\n)Answer: ([^\n*`\\<]{1,200})$/.exec(reply.trimEnd())?.[1];
    const isAlone = span !== undefined && !/\.$| (?:because|since) /.test(span);
    return isAlone && "answer" in reading ? { answer: bare(span) } : reading;
  },
};

/** Questions whose answers take two pages of Wikipedia. Only an agent needs the options. */
export function hotpotqa(options: WikipediaOptions = {}): Task<string> {
  return defineTask({
    name: "hotpotqa",
    answer: spanAnswer,
    instructions: "Answer the question. An answer is a name, a date, a number or a few words, or else yes or no.",
    examples: EXAMPLES,
    environment: wikipedia(wikiOf("hotpotqa", options), { steps: 7, examples: TRAJECTORIES }),
  });
}
