import { memo } from "../memo.ts";
import { searchable } from "../reading/reply.ts";
import { anyOf, claimOf, HEDGE, isForeign, NEGATION } from "../reading/wording.ts";
import { bare, countWords, escapeRegExp, linesOf, sentencesOf, withoutEmphasis } from "../text.ts";
import { samePhrase } from "../values/phrase.ts";
import { type Found, type Setting, shortAnswer } from "./short.ts";

const OPTION = /(?:^|\s)\(?([A-Za-z])[).:] /g;
const HAS_PARTS = /\b(?:answer (?:both|each|all)|(?:both|all|each|two|three|four) parts?)\b/i;
const PART = /\?$|^(?:what|how|find|compute|calculate|explain|show|prove)\b/i;
/** A letter that names an option. "A" and "I" before a word are words. */
const LETTER =
  /[([]([A-Za-z])[)\]]|(?<=^|[,;] ?|and |or |[Oo]ption )([a-z])(?=[).:,]|$| and | or )|(?<![\w'°-])(?![AI] (?!and\b|or\b|is\b)[a-z])([A-Z])(?![\w'+#]|-\w)/g;
const INTRODUCES = new RegExp(
  `(?:^|[:…]|${anyOf("options?, choices?, letter, is, are, be, pick, choose, select, with, so, therefore, thus, both")})\\W*$`,
  "iu",
);
const REJECTS = /^ ?(?:is|are) (?:not|wrong|incorrect|false)|^ ?(?:is|does|can)n't/;
const RIVAL =
  /(?:^|[,;/\n]|\b(?:and|[Oo]r|maybe|possibly|perhaps|also|but|be|pick|is))\W*(?:option )?[A-Z](?![\w'])(?! (?!is also|or\b|and\b)[a-z])|\bor \W?…/;
const EXCLUDES = /\b(?:rule out|eliminate|exclude|reject)\b|\b(?:but|than)\W*$/;

export const choiceAnswer = shortAnswer({
  kind: "choice",
  labels: (question) => [...optionsOf(question).keys()],
  isClosed: true,
  format: 'End your reply with a line that starts with "Answer:" and gives only the letter of the right option.',
  missing: 'The reply picks no single option. End with a line that has "Answer:" and one option\'s letter.',
  marked({ text, by }, setting) {
    const found = single(choicesIn(text, setting));
    // A box that names no option belongs to the working.
    return by === "box" && found === "unclear" ? undefined : found;
  },
  unmarked: (setting) => single(closingChoices(setting)),
  same: (a, b) => bare(a).toUpperCase() === bare(b).toUpperCase(),
});

function single(found: Found): Found {
  return typeof found === "object" && found.answer.length > 1 ? "none" : found;
}

/** A question's lettered options, by capital letter. Empty unless it has an A and a B, and when they are its parts. */
export const optionsOf = memo((question): ReadonlyMap<string, string> => {
  const text = withoutEmphasis(searchable(question, question));
  const nextLetter = (count: number) => String.fromCharCode(65 + count);
  let run: RegExpExecArray[] = [];
  let found = run;
  for (const match of text.matchAll(OPTION)) {
    const letter = match[1]?.toUpperCase();
    if (letter === "A") run = [match];
    else if (letter === nextLetter(run.length)) run.push(match);
    if (run.length >= 2) found = run;
  }
  const texts = found.map((match, i) =>
    bare(text.slice(match.index + match[0].length, found[i + 1]?.index).split("\n", 1)[0] ?? ""),
  );
  const stem = text.slice(0, found[0]?.index);
  const areParts = HAS_PARTS.test(stem) || (texts.every((one) => PART.test(one)) && !/\bwhich\b/i.test(stem));
  return new Map(areParts ? [] : texts.map((option, i) => [nextLetter(i), option]));
});

/** The options that an unmarked reply picks: in its last line, or else by opening with one. */
export function closingChoices(setting: Setting): Found {
  const lines = linesOf(setting.reply).map((line) => withoutEmphasis(line).replace(/^- /, ""));
  const leads = (line = "") => /^(?:option )?\(?[A-Z](?:[).:]|$)/i.test(line);
  // A reply that goes through the options one by one has not picked the last of them.
  if (lines.filter(leads).length > 1 && leads(lines.at(-1))) return "unclear";
  const last = lines.at(-1) ?? "";
  const places = [
    leads(last) ? last : sentencesOf(last).at(-1),
    lines.filter(leads).length === 1 && leads(lines[0]) && lines[0],
  ];
  // An opening letter is the answer, and what follows it the explanation, unless that ends on a letter too.
  if (places[1] && String(places[0]).search(LETTER) < 0) places.reverse();
  const readable = places
    .filter((place) => typeof place === "string")
    .filter((place) => leads(place) || !isForeign(place));
  // With no letter, a reply that speaks of several options may only be describing the last.
  const isSurvey = withoutOptions(last, optionsOf(setting.asked)).quoted.length > 1;
  if (isSurvey && sentencesOf(last).length > 1 && sentencesOf(last).at(-1)?.search(LETTER) === -1) return "unclear";
  return readable.map((place) => choicesIn(place, setting)).find((found) => found !== undefined);
}

/** The letters that a phrase picks, as "B" or "A, C". Alternatives pick none. */
export function choicesIn(phrase: string, { asked, question }: Setting): Found {
  const options = optionsOf(asked);
  const spelt = (text: string) => [...options].filter(([, one]) => one && samePhrase(bare(text), one, question));
  const text = bare(withoutEmphasis(phrase).replace(/\\(?:text|math)\w*|[{}$]|\\[()]|^\[(?=")|"\]$|"/g, "")).slice(
    0,
    2_000,
  );
  const [, lead, rest = ""] = /^(?:option |choice )?[([]?([A-Z])(?:[)\].:,-]+ ?| - | \(|$)(.*)/is.exec(text) ?? [];
  const letter = lead?.toUpperCase() ?? "";
  const isOffered = (one: string) => options.size === 0 || options.has(one);
  if (lead && isOffered(letter) && (rest === "" || spelt(rest).some(([one]) => one === letter)))
    return { answer: letter };
  const [only, another] = [...new Set([...spelt(phrase), ...spelt(text)].map(([one]) => one))];
  if (only && !another) return { answer: only };
  if (lead && rest === "") return "none";
  if (lead && isOffered(lead) && !text.startsWith(`${lead},`) && isExplanation(rest, letter, options))
    return { answer: letter };

  const claim = claimOf(/^[A-Z]{2,9}$/.test(text) && question.order === "any" ? [...text].join(", ") : text);
  if (claim === undefined) return "none";
  const { words, quoted } = withoutOptions(claim, options);
  const named = [...words.matchAll(LETTER)].filter((match) => isOffered(match.slice(1).join("").toUpperCase()));
  const letters = [...new Set(named.map((match) => match.slice(1).join("").toUpperCase()))];
  const picked = letters.length > 0 ? letters : quoted;
  if (picked.length === 0) return undefined;
  const start = named[0]?.index ?? words.indexOf("…");
  const [before, after] = [words.slice(0, start), words.slice(start + (named[0]?.[0].length ?? 1))];
  if (
    [HEDGE, NEGATION].some((doubt) => doubt.test(before) && !doubt.test(question.ask)) ||
    /\bnot \W*$/.test(before) ||
    REJECTS.test(after) ||
    EXCLUDES.test(before)
  )
    return "unclear";
  if (quoted.some((one) => !picked.includes(one))) return /\bor\b/.test(after) ? "none" : "unclear";
  if (picked.length === 1) {
    const isPlain = letters.length > 0 ? INTRODUCES.test(before) : !isForeign(claim);
    const isHedged = /^\W*or\b/.test(after) || (HEDGE.test(after) && countWords(after) <= 3);
    return isPlain && !isHedged ? { answer: picked.join("") } : "unclear";
  }
  const between = after.replace(LETTER, "").replace(/\b(?:and|options?|are|correct)\b/gi, "");
  if (/\bor\b|\//.test(between)) return "none";
  const isList = INTRODUCES.test(before) && !/[\p{L}\d]/u.test(between);
  return isList ? { answer: (question.order === "matters" ? picked : picked.toSorted()).join(", ") } : "unclear";
}

/** Whether the words after an option's letter only explain it, and neither add another option nor contradict it. */
function isExplanation(rest: string, letter: string, options: ReadonlyMap<string, string>): boolean {
  if (
    /^(?:both|neither|all of|none of)\b/i.test(options.get(letter) ?? "") &&
    /^(?:both|neither|all|none)\b/i.test(rest)
  )
    return true;
  const { words, quoted } = withoutOptions(rest, options);
  const namesOther = /^\W*…(?! ?[-+×*/=])/.test(words)
    ? quoted[0] !== letter || /… ?(?:,|or|and|\/) ?…/.test(words)
    : false;
  const opening = words
    .replace(/^[\W…]*/, "")
    .split(" ", 2)
    .join(" ");
  return (
    !namesOther &&
    !RIVAL.test(words) &&
    !HEDGE.test(opening.split(" ")[0] ?? "") &&
    !/^(?:or|is|are|not sure)\b/i.test(opening)
  );
}

/** The phrase with each option's own words blanked, longest first, and the letters of those that it held. */
function withoutOptions(phrase: string, options: ReadonlyMap<string, string>) {
  let words = phrase;
  const quoted: { letter: string; at: number }[] = [];
  const sought = [...options].filter(([, option]) => option.length <= 2_000 && !/^[A-Z]?$/i.test(option));
  for (const [letter, option] of sought.sort(([, a], [, b]) => b.length - a.length)) {
    const pattern = new RegExp(`(?<![\\p{L}\\d.-])${escapeRegExp(option)}(?![\\p{L}\\d]|[.,]\\d)`, "giu");
    const at = words.search(pattern);
    if (at >= 0 && !/\bnot $/.test(words.slice(0, at))) quoted.push({ letter, at: phrase.search(pattern) });
    words = words.replace(pattern, "…");
  }
  return { words, quoted: quoted.sort((a, b) => a.at - b.at).map(({ letter }) => letter) };
}
