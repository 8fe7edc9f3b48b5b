import { withoutThinking } from "../../answers/reading/reply.ts";
import type { AnswerType } from "../../core/task.ts";
import { countOf } from "../../methods/got/graph/shapes.ts";
import type { GraphSettings, GraphStep } from "../../methods/got/hints.ts";
import { chunks } from "../../methods/got/split.ts";
import { turns } from "../../methods/prompts.ts";

/** The length of the lists that the paper's graphs start from. */
const CHUNK = 16;
/** llama.cpp writes out every repetition, and refuses a grammar with thousands. */
const LONGEST_GRAMMAR = 1000;
const NUMBER = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;

export type List = readonly number[];

export const written = (list: List): string => `[${list.join(", ")}]`;

/** The numbers in a text that holds nothing else. */
export function numbersIn(text: string): number[] | undefined {
  const numbers: number[] = [];
  for (const word of text.match(/[^\s,;]+/g) ?? []) {
    const value = Number(word);
    if (!NUMBER.test(word) || Math.abs(value) > Number.MAX_SAFE_INTEGER) return undefined;
    numbers.push(value || 0);
  }
  return numbers;
}

/** What stands between each pair of square brackets or braces: its numbers, or `undefined` if it holds anything else. */
export function bracketsIn(text: string): (number[] | undefined)[] {
  return [...text.matchAll(/\[([^[\]{}]*)\]|\{([^[\]{}]*)\}/g)].map(([, square, curly]) =>
    numbersIn((square ?? curly ?? "").replaceAll(/["'\\]/g, "")),
  );
}

/** The first list after the last "Answer:", or else the last list. The empty list is a list. */
export function readList(reply: string): number[] | undefined {
  const sections = withoutThinking(reply).split(/\banswer\W{0,3}:/i);
  const end = sections.at(-1) ?? "";
  const lists = bracketsIn(end);
  if (lists.length > 0) return sections.length > 1 ? lists[0] : lists.findLast((list) => list !== undefined);
  const bare = numbersIn(end.replace(/^[\s*_]+|\.\s*$/g, ""));
  return bare?.length ? bare : undefined;
}

export function listAnswer(same: (a: List, b: List) => boolean): AnswerType<List> {
  return {
    kind: "list",
    format: 'End your reply with a line that has "Answer:" and then the whole list in square brackets.',
    read(text) {
      const answer = readList(text);
      return answer ? { answer } : { error: "The reply holds no list of numbers in square brackets." };
    },
    write: (answer) => `Answer: ${written(answer)}`,
    same,
  };
}

export const sameList = (a: List, b: List): boolean => a.length === b.length && a.every((value, i) => value === b[i]);

/** For each value, how many more times it is in `given` than in `wanted`. */
export function surplus(given: List, wanted: List): Map<number, number> {
  const counts = new Map<number, number>();
  for (const value of given) counts.set(value, (counts.get(value) ?? 0) + 1);
  for (const value of wanted) counts.set(value, (counts.get(value) ?? 0) - 1);
  return counts;
}

export function differences(given: List, wanted: List): number {
  return [...surplus(given, wanted).values()].reduce((sum, count) => sum + Math.abs(count), 0);
}

/** A list of numbers like those of `source`. It may be wrong in any way, but it cannot run on. */
function listGrammar(source: List, root = "list"): string | undefined {
  const most = Math.ceil(source.length * 1.25) + 2;
  if (most > LONGEST_GRAMMAR || source.some((value) => String(value).includes("e"))) return undefined;
  const digits = Math.max(1, ...source.map((value) => String(Math.abs(value)).length));
  const sign = source.some((value) => value < 0) ? '"-"? ' : "";
  const fraction = source.every(Number.isInteger) ? "" : ` ("." [0-9]{1,${digits}})?`;
  return [
    `root ::= ${root}`,
    `list ::= "[" (number more{0,${most}})? "]"`,
    'more ::= ", " number',
    `number ::= ${sign}[0-9]{1,${digits}}${fraction}`,
  ].join("\n");
}

/** A request for one list. The example comes first, so that every call of a step has the same prefix. */
export function listRequest(example: readonly [string, string], asked: string, source: List) {
  return { messages: [...turns(example), { role: "user" as const, content: asked }], grammar: listGrammar(source) };
}

type InputOf = (chunk: List, input: string) => string;

/** Has the model cut a list into chunks. `listOf` finds the list in an input, and `inputOf` makes an input of a chunk. */
export function cutStep(listOf: (input: string) => List, inputOf: InputOf, size = CHUNK): GraphStep<List> {
  const ask = (list: List, most: number, count: number) =>
    `Cut this list, in order, into ${count} lists of up to ${most} numbers. Write one on each line, and nothing else.\n${written(list)}`;
  return {
    prompt({ input }) {
      const list = listOf(input);
      const count = Math.ceil(list.length / size);
      const example = [ask([4, 9, 1, 1, 7, 0, 3, 8], 4, 2), "[4, 9, 1, 1]\n[7, 0, 3, 8]"] as const;
      const grammar = listGrammar(list, `list ("\\n" list){${Math.max(1, count - 1)}}`);
      return { ...listRequest(example, ask(list, size, count), list), grammar };
    },
    parse: ({ text }, { input }) =>
      bracketsIn(text)
        .filter((chunk) => chunk !== undefined)
        .filter((chunk) => chunk.length > 0)
        .map((chunk, i) => ({ input: inputOf(chunk, input), parts: [i + 1] })),
  };
}

export function chunksOf(list: List, parts: GraphSettings["parts"], task: string): List[] {
  const count = countOf(parts, task);
  return list.length === 0 ? [list] : chunks(list, count ? Math.ceil(list.length / count) : CHUNK);
}

/** The model's cut of a list stands if it keeps every number. */
export function cutByModel(cut: readonly List[], listOf: (input: string) => List, inputOf: InputOf) {
  return {
    step: cutStep(listOf, inputOf, cut[0]?.length),
    whole: (pieces: readonly string[]) => differences(pieces.flatMap(listOf), cut.flat()) === 0,
  };
}
