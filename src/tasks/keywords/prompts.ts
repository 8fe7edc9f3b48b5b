import type { ModelRequest } from "../../core/model.ts";
import type { GraphStep, State } from "../../methods/got/hints.ts";
import { found } from "../../methods/judges.ts";
import { turns } from "../../methods/prompts.ts";
import { type Counts, readCounts, written } from "./counts.ts";

const toCount = (text: string) =>
  `List each mention of a country in the passage, in order. Then count them as JSON.\nPassage: ${text.trim()}`;
const toCountBriefly = (text: string) => `Count each country that is named. Write only JSON.\nSentence: ${text.trim()}`;
const toMerge = (all: readonly Counts[]) => `Add up these counts. Write only JSON.\n${all.map(written).join("\n")}`;
const toCorrect = (all: readonly Counts[], attempt: Counts) =>
  `The attempt should be the sum of these counts, but is not. Write only the correct JSON.\n${all.map(written).join("\n")}\nAttempt: ${written(attempt)}`;
const toCut = (text: string, count: number) =>
  `Copy the text word for word as ${count} lines of about equal length. Break only between sentences.\nText: ${text.replaceAll(/\s+/g, " ").trim()}`;

function request(
  examples: readonly (readonly [string, string])[],
  content: string,
  names: number,
  root = "counts",
): ModelRequest {
  const most = Math.min(names + 2, 500);
  const grammar = [
    `root ::= ${root}`,
    `mentions ::= "Mentions: " name another{0,${most}} "\\n"`,
    'another ::= ", " name',
    `counts ::= "{" (count more{0,${most}})? "}"`,
    'more ::= ", " count',
    String.raw`count ::= "\"" name "\": " [0-9]{1,4}`,
    "name ::= [A-Za-z] [A-Za-z .'-]{1,40}",
  ].join("\n");
  return { messages: [...turns(...examples), { role: "user", content }], grammar };
}

/** No passage names more countries than it has capitals. */
const capitals = (text: string): number => text.match(/\b[A-Z]/g)?.length ?? 0;
const namesIn = (all: readonly Counts[]): number => all.flatMap(Object.keys).length;
const counted = (text: string) => found(readCounts(text)).map((answer) => ({ answer }));

/** As in the paper, a lone input is added to an empty map. */
function addends(inputs: readonly State<Counts>[]): Counts[] {
  const all = inputs.map(({ answer = {} }) => answer);
  return all.length > 1 ? all : [...all, {}];
}

export const PASSAGE = "Ana flew from Chile to Nepal. She liked Nepal, but missed the bread of Lisbon.";
const TWO: readonly Counts[] = [
  { Chile: 1, Nepal: 2 },
  { Nepal: 1, Ghana: 3 },
];
const SUM = '{"Chile": 1, "Nepal": 3, "Ghana": 3}';

export const steps = {
  count: {
    prompt: ({ input }) =>
      request(
        [[toCount(PASSAGE), 'Mentions: Chile, Nepal, Nepal\n{"Chile": 1, "Nepal": 2}']],
        toCount(input),
        capitals(input),
        "mentions counts",
      ),
    parse: ({ text }) => counted(text),
  },
  countSentence: {
    prompt: ({ input }) =>
      request(
        [
          [toCountBriefly("Ana took the night train home."), "{}"],
          [toCountBriefly("Tea from Nepal sells better in Chile than in Nepal."), '{"Nepal": 2, "Chile": 1}'],
        ],
        toCountBriefly(input),
        capitals(input),
      ),
    parse: ({ text }) => counted(text),
  },
  merge: {
    prompt: (_, inputs) => request([[toMerge(TWO), SUM]], toMerge(addends(inputs)), namesIn(addends(inputs))),
    parse({ text }, _, inputs) {
      const input = inputs.map((one) => one.input).join("\n");
      return counted(text).map((update) => ({ ...update, input, merged: addends(inputs) }));
    },
  },
  correct: {
    prompt: ({ merged = [] }, [attempt]) =>
      request(
        [[toCorrect(TWO, { Chile: 1, Nepal: 2 }), SUM]],
        toCorrect(merged, attempt?.answer ?? {}),
        namesIn(merged),
      ),
    parse: ({ text }) => counted(text),
  },
} satisfies Record<string, GraphStep<Counts>>;

export function cutStep(count: number): GraphStep<Counts> {
  const example = [toCut(PASSAGE, 2), PASSAGE.replace(". ", ".\n")] as const;
  return {
    prompt: ({ input }) => ({
      messages: [...turns(example), { role: "user", content: toCut(input, count) }],
      grammar: `root ::= line ("\\n" line){0,${Math.min(count, 500) - 1}}\nline ::= [^\\n]{1,1000}`,
    }),
    parse: ({ text }) =>
      text
        .split("\n")
        .filter((line) => line.trim() !== "")
        .map((input, i) => ({ input, parts: [i + 1] })),
  };
}
