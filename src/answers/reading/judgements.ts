import { exactLabel, labelsIn } from "../kinds/label.ts";
import { countWords, linesOf, sentencesOf, withoutEmphasis } from "../text.ts";
import { markedAnswers } from "./markers.ts";
import { searchable, withoutThinking } from "./reply.ts";

const DENIED = /(?:\b(?:not|never|no|non|neither|nor|hardly|cannot|than)|n't)(?: \p{L}+){0,2}[ -]["'(]?$/iu;

/** The one verdict that a judge settles on. A verdict only ranks thoughts, so it is read more freely than an answer. */
export function readLabel<Label extends string>(reply: string, labels: readonly Label[]): Label | undefined {
  const exact = exactLabel(labels);
  function within(phrase = ""): Label | undefined {
    const named = labelsIn(phrase, labels).filter(
      ({ label, before, after }) => !DENIED.test(before) && !(/^no$/i.test(label) && /^ \p{L}/u.test(after)),
    );
    return exact(phrase) ?? (new Set(named.map(({ label }) => label)).size === 1 ? named[0]?.label : undefined);
  }
  const text = searchable(reply);
  const marked = markedAnswers(text).find(({ by }) => by !== "phrase");
  if (marked) return within(marked.text);
  const lines = linesOf(text).map(withoutEmphasis);
  const alone = (line = "") => exact(line) ?? exact(line.replace(/^[#> -]*(?:[\p{L} ]{1,30}:)?/u, ""));
  const last = lines.at(-1) ?? "";
  const opening = lines[0]?.split(/[.,!] /, 1)[0];
  return alone(last) ?? alone(opening) ?? within(sentencesOf(last).at(-1)) ?? within(lines.join("\n"));
}

const NUMBER = String.raw`(?<![\w.])-?\d+(?:\.\d+)?(?!\w|\.\d)`;
const RANGE = new RegExp(
  String.raw`between ${NUMBER} and ${NUMBER}|(?<![\w.])\d+(?: ?- ?| to )\d+|\b\d+[- ]point scale|\b(?:where|with) \d+ (?:is|being|means)[^,.:]*|\bscale of \d+(?! ?-| to)`,
  "gi",
);
const RATING = new RegExp(String.raw`(${NUMBER})(?: ?(?:/|out of) ?(\d+))?`, "gi");
const RATING_ALONE = /^\W*\d(?:[\d.]*\d)?(?: ?\/ ?\d+)?\W*$/;
const RATED = /\b(?:score|rating|grade|rated?|give)\b(?: (?:is|of|it|this|an?|as))*[ :="[(]*$/i;
/** A number that counts or names something else, as in "step 2" or "3 errors". */
const COUNTED = /\b(?:step|line|candidate|option|attempt) \d|\d (?!points?\b|stars?\b|because\b)[a-z]|=/i;

/** The rating that a judge gives, from `min` to `max`. The scale that it quotes is not a rating. */
export function readRating(reply: string, min: number, max: number): number | undefined {
  const text = withoutEmphasis(searchable(reply)).replace(RANGE, " ");
  const [marked] = markedAnswers(text).filter((found) => /^\W*\d/.test(found.text) && found.by === "label");
  const all = [...text.matchAll(RATING)];
  const named = all.filter((match) => RATED.test(text.slice(Math.max(0, match.index - 40), match.index)));
  const fractions = all.filter((match) => Number(match[2]) === max);
  const lines = linesOf(text);
  const alone = [lines.at(-1), lines[0]].filter((line) => RATING_ALONE.test(line ?? ""));
  const rating =
    named.at(-1) ??
    fractions.at(-1) ??
    [...(alone[0] ?? marked?.text ?? "").matchAll(RATING)][0] ??
    (all.length === 1 && countWords(text) <= 12 && !COUNTED.test(text) ? all[0] : undefined);
  if (!rating || (rating[2] !== undefined && Number(rating[2]) !== max)) return undefined;
  const value = Number(rating[1]);
  return value >= min && value <= max ? value : undefined;
}

const CANDIDATE = "(?:candidate|option|choice|response|reply|solution|answer|passage|plan|number|no\\.)";
const INDEX = String.raw`[ #[("]{0,8}(-?\d+)(?!\w|\.\d)`;
const VERDICTS = new RegExp(
  String.raw`\b(?:best|winner|pick|choose|select|prefer|choice(?=:)|answer(?=:| is)|most [a-z]+)(?: ${CANDIDATE}| one)?(?: is:?|:)? {0,8}${CANDIDATE}?${INDEX}` +
    String.raw`|${CANDIDATE}${INDEX}\]? is (?:clearly )?(?:the )?(?:best|better|most|winner)|\\boxed\{(\d+)\}`,
  "gi",
);
const MENTIONS = new RegExp(`(?:${CANDIDATE}|#)${INDEX}`, "gi");

/** The zero-based index of the candidate that a judge picks, from a list that was numbered from 1. */
export function readPick(reply: string, count: number): number | undefined {
  const text = withoutEmphasis(searchable(reply)).replace(/:\s+/g, ": ");
  const lines = linesOf(text);
  const numbers = (pattern: RegExp, within: string) =>
    [...within.matchAll(pattern)].map((match) => Number(match.slice(1).join("")));
  const only = (found: number[]) => (new Set(found).size === 1 ? found[0] : undefined);
  const alone = (line = "") => numbers(/^[^\w-]*(\d+)\W*$/g, line)[0];
  const last = lines.at(-1) ?? "";
  const picked =
    alone(last) ??
    numbers(VERDICTS, text).at(-1) ??
    alone(lines[0]) ??
    (/\b(?:not|wrong|incorrect|worst)\b/i.test(last) ? undefined : only(numbers(MENTIONS, text)));
  return picked !== undefined && picked >= 1 && picked <= count ? picked - 1 : undefined;
}

const BULLET = /^(\s*)(?:[-*+•–]|\(?\d{1,3}[.)])\s+(.*)/;
const CHATTER = /^(?:sure|certainly|of course|okay|hello|hi|here (?:are|is)|(?:i )?hope|let me know|good luck)\b|:$/i;

/** The distinct items of a list, without greeting or sign-off. With no bullets or numbers, each line is an item. */
export function readItems(reply: string): string[] {
  const lines = withoutThinking(reply)
    .split(/\r?\n/)
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && !line.trimStart().startsWith("```"));
  const items = lines.some((line) => BULLET.test(line))
    ? bulleted(lines)
    : lines.filter((line) => !CHATTER.test(line.trim()));
  const distinct = new Map<string, string>();
  for (const item of items.map((line) => withoutEmphasis(line).trim())) {
    const key = item.toLowerCase().replace(/\s+/g, " ").replace(/\.$/, "");
    if (!distinct.has(key)) distinct.set(key, item);
  }
  return [...distinct.values()];
}

/** A line that is indented under an item belongs to it. */
function bulleted(lines: readonly string[]): string[] {
  const items: string[] = [];
  let margin = Number.POSITIVE_INFINITY;
  for (const line of lines) {
    const indent = line.length - line.trimStart().length;
    const item = BULLET.exec(line)?.[2];
    if (indent > margin + 1) {
      items.push(`${items.pop()} ${line.trim()}`);
    } else if (item !== undefined) {
      items.push(item);
      margin = indent;
    }
  }
  return items;
}
