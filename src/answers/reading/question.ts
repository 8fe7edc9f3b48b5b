import { memo } from "../memo.ts";
import { anyOf, isForeign } from "./wording.ts";

const pattern = (words: string) => new RegExp(anyOf(words), "iu");

const WRITING = new RegExp(
  `(?:^|[.?!:,] |\\n|please |you |me |to |and )${anyOf("write, compose, draft, create, generate, implement, tell me, give me")}[^.?\\n]{0,60}` +
    anyOf(`(?:poem|haiku|limerick|sonnet|song|story|joke|essay|paragraph|article|e-?mail|letter(?! of)|post|speech|slogan)s?,
      (?:summary|function(?! of| as)|program|script|(?<!(?:country|zip|area|postal|colou?r|error|status|airport) )code|class|query|recipe|plan)s?`) +
    `|^(?:please )?${anyOf("summari[sz]e, rewrite, refactor, proofread")}`,
  "iu",
);
const EXPLAINING =
  /(?:^|[.?!] )(?:please )?(?:why|explain|describe|discuss|compare|tell me about|how (?:do|does|can|should))\b/i;
const COUNTING = new RegExp(
  `多少|几[个岁天]|何[個人本枚]|いくつ|いくら|몇|얼마|कितन|${anyOf(`how many, wie ?viele?, cu[aá]nt[oa]s?, combien, quant[oiae]s?,
    hoeveel, сколько, berapa, kaç, ngapi, كم`)}`,
  "iu",
);
const MEASURES = `sum, product, total, value, difference, average, mean, remainder, area, perimeter, volume, probability,
  percentage, cost, price, number, profit, age, speed`;
const MEASURING = new RegExp(
  String.raw`\bwhat(?:'s| is| was| will be) [-$(]*\d|\d ?[-+*/×] ?\d+ ?(?:= ?)?\??$|` +
    anyOf(`how (?:much|old|far|long|fast|tall|high|heavy), calculate, compute, evaluate, what (?:percent(?:age)?|fraction),
      what (?:do|does|will|would) [^?\\n]{1,80} (?:cost|come to|add up to)`) +
    String.raw`|\b(?:what(?:'s| is| was| are| will be)|find) (?:the|\w+'s|his|her|their) (?:\w+ )?${anyOf(MEASURES)}`,
  "iu",
);
const GIVES_NUMBERS = new RegExp(
  `\\d|${anyOf("two, three, four, five, six, seven, eight, nine, ten, twelve, twice, half, dozen")}`,
  "iu",
);
const YES_OR_NO =
  /(?:^|[.?!:] |\n)(?:is|are|was|were|do|does|did|can|could|will|would|has|have)\b[^.?\n]*\?\s*$|\byes or no\b/i;
const AMOUNT = pattern(`${MEASURES}, how, amount, rate, ratio, fee, balance, weight, length, height, distance, score`);
const IDENTIFIER =
  pattern(`which, when, date, version, release, build, section, chapter, clause, verse, code, id, zip, pin,
  (?:order|phone|account|serial|part|invoice|room|flight|model) number`);
const IN_ORDER =
  pattern(`sort(?:ed)?, rank(?:ed)?, arrange, respectively, in (?:(?!any)\\w+ ){0,2}order(?! to| for), order the(?:se)?,
  (?:least|smallest|greatest|largest|first) to (?:greatest|largest|least|smallest|last), next \\w+ (?:terms|numbers), (?:smallest|largest|lowest|highest|oldest|newest) first, first\\W+second`);
const ANY_ORDER = pattern(
  "in any order, solve(?=[^]*=), solutions, roots, zeros, (?:all|possible) (?:\\w+ )?values, all that apply",
);
const SHOWS_CODE = /```|\bdef \w+\(|\bfunction\b ?\w*\(|\b(?:print|log)\(/;
const RUNS_CODE = pattern("outputs?, prints?, printed, returns?(?=\\?), returned, evaluates? to");

/** What a question plainly says about its answer. Where it says nothing, reading keeps more and equality joins less. */
export interface Question {
  readonly text: string;
  /** The sentence that asks, in lower case. */
  readonly ask: string;
  readonly wants: "writing" | "number" | "yes-or-no" | "explanation" | "output" | undefined;
  /** Whether digits are an amount, as 2.50 is, or a name, as version 3.10 is. */
  readonly digits: "amount" | "name" | undefined;
  /** Whether the order of a list is part of the answer. */
  readonly order: "matters" | "any" | undefined;
  readonly isForeign: boolean;
}

export function readQuestion(question = ""): Question {
  // The request stands before or after a long document, not inside it.
  return analyse(question.length > 2_000 ? `${question.slice(0, 500)}\n${question.slice(-1_500)}` : question.trim());
}

const analyse = memo((text): Question => {
  const ask = text.split(/(?<=[.?!])\s+(?=\p{Lu})/u).findLast((sentence) => sentence.includes("?")) ?? text;
  const wants = wantedBy(text, ask);
  const isName = wants !== "number" && IDENTIFIER.test(ask);
  return {
    text,
    ask: ask.toLowerCase(),
    wants,
    digits: isName ? "name" : wants === "number" || /\d/.test(text) || AMOUNT.test(ask) ? "amount" : undefined,
    order: IN_ORDER.test(text) ? "matters" : ANY_ORDER.test(text) ? "any" : undefined,
    isForeign: isForeign(text),
  };
});

function wantedBy(text: string, ask: string): Question["wants"] {
  const isNumeric = COUNTING.test(ask) || (MEASURING.test(ask) && GIVES_NUMBERS.test(text));
  if (WRITING.test(text) && !(ask.includes("?") && isNumeric)) return "writing";
  if (isNumeric && !/\bshould (?:i|we)\b|^(?:why|how (?:do|can) (?:i|you|we))\b/i.test(ask)) return "number";
  if (EXPLAINING.test(text)) return "explanation";
  const isRequest = /^(?:can|could|will|would) you\b/i.test(ask) || / or (?!no\b|not\b)/.test(ask);
  if (YES_OR_NO.test(text) && !isRequest) return "yes-or-no";
  return SHOWS_CODE.test(text) && RUNS_CODE.test(text) ? "output" : undefined;
}

/** Whether the question has this word, give or take a plural. */
export function mentions(text: string, word: string): boolean {
  return text.toLowerCase().includes(word.toLowerCase().replace(/(?<=...)(?:ies|es|s|y)$/, ""));
}
