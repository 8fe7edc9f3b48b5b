import { CoppiceError } from "../../core/errors.ts";
import type { AnswerType } from "../../core/task.ts";
import { anyOf, claimOf, HEDGE, isForeign, NEGATION } from "../reading/wording.ts";
import { asciiSigns, bare, countWords, escapeRegExp, linesOf, sentencesOf, textKey, withoutEmphasis } from "../text.ts";
import { type Found, shortAnswer } from "./short.ts";

const HEADING = /^[#> -]*(?:[\p{L} ]{1,30}:)?/u;
const INTRODUCES = new RegExp(
  `(?:^|'s|${anyOf("is, are, was, be, as, (?:belongs?|related|relates|goes|it|this) (?:to|in), under, about, concerns, seems, sounds, has, expresses")})(?: (?:an?|the|very|quite|overall|clearly|definitely|mostly|mainly|primarily|strongly))* ?["']?$`,
  "iu",
);
/** Words after a label that do not make it another class. */
const FOLLOWS = new RegExp(
  `^["']?(?:[- ]related)?(?: ${anyOf(`issue, question, problem, matter, request, inquiry, ticket, team, department, category,
    class, label, sentiment, tone, review, message, email, one, overall`)})?\\.?$`,
  "iu",
);
const LONGEST_SENTENCE = 2_000;

/** One of a fixed set of labels, spelled as the task spells it. A class that is not on the list is no vote. */
export function labelAnswer(labels: readonly string[]): AnswerType<string> {
  if (labels.length === 0 || labels.some((label) => typeof label !== "string" || label.trim() === "")) {
    throw new CoppiceError(
      "input",
      'The task\'s "answer" list needs one or more labels, each a string with text in it.',
    );
  }
  const listed = labels.map((label) => JSON.stringify(label)).join(", ");
  const exact = exactLabel(labels);

  function labelIn(phrase: string): Found {
    const text = phrase.replace(/\\text\w*\{([^{}]*)\}/, "$1").replace(/^\[(.+)\]$/, "$1");
    const claim = claimOf(text, / [-—(]|[;:] /);
    const isNarrowed = claim !== undefined && namesAnother(text.slice(claim.length), exact(claim));
    const answer = exact(text) ?? (claim === undefined || isNarrowed ? undefined : (exact(claim) ?? inSentence(claim)));
    if (answer !== undefined) return { answer };
    return countWords(text) <= 4 && !isForeign(text) ? "none" : undefined;
  }

  function namesAnother(aside: string, label: string | undefined): boolean {
    const others = countWords(aside) <= 5 ? labelsIn(aside, labels) : [];
    return others.some((other) => other.label !== label && !NEGATION.test(other.before));
  }

  function inSentence(sentence: string): string | undefined {
    const [named, ...others] = sentence.length > LONGEST_SENTENCE ? [] : labelsIn(sentence, labels);
    if (!named || others.some(({ label }) => label !== named.label)) return undefined;
    const { label, before, after } = named;
    const isPlain = INTRODUCES.test(before) && FOLLOWS.test(after) && !NEGATION.test(before) && !HEDGE.test(before);
    return isPlain ? label : undefined;
  }

  return shortAnswer({
    kind: "label",
    labels: () => labels,
    isClosed: true,
    format: `End your reply with a line that starts with "Answer:" and gives exactly one of these: ${listed}.`,
    missing: `The reply names no single label. End with a line that has "Answer:" and one of: ${listed}.`,
    marked({ text, by }, { reply }) {
      const found = labelIn(text);
      // A reply in another language may have translated the label.
      return found === "none" && (by === "phrase" || isForeign(reply) || !/answer|box/i.test(reply))
        ? "unclear"
        : found;
    },
    unmarked({ reply }) {
      const lines = linesOf(reply).map(withoutEmphasis);
      const [first = reply, last = first] = [lines[0], lines.at(-1)];
      const places = [last, last.replace(HEADING, ""), sentencesOf(last).at(-1) ?? ""];
      if (claimOf(`${first}. ${last}`) !== undefined) places.push(first, first.replace(HEADING, ""));
      const found = places.map((place) => labelIn(bare(place)));
      const isAlone = lines.length <= 1 && !last.includes(":");
      return found.find((one) => typeof one === "object") ?? (isAlone ? found[0] : undefined);
    },
    same: (a, b) => a === b,
  });
}

/** Finds the label that a phrase is, whatever its case and punctuation, unless two labels differ only in those. */
export function exactLabel<Label extends string>(labels: readonly Label[]): (phrase: string) => Label | undefined {
  const byKey = new Map<string, Label | undefined>();
  for (const label of new Set(labels)) byKey.set(textKey(label), byKey.has(textKey(label)) ? undefined : label);
  return (phrase) => labels.find((label) => label === phrase || label === bare(phrase)) ?? byKey.get(textKey(phrase));
}

/** Each place where a label stands as whole words, longest label first, so that "very positive" is not also "positive". */
export function labelsIn<Label extends string>(phrase: string, labels: readonly Label[]) {
  const found: { label: Label; before: string; after: string }[] = [];
  let text = phrase;
  for (const label of labels.filter(({ length }) => length <= phrase.length).sort((a, b) => b.length - a.length)) {
    const words = escapeRegExp(asciiSigns(label)).replace(/(?<=\p{L})[ _-](?=\p{L})/gu, "[ _-]");
    // The label "A" is not the article "a".
    const flags = label.length > 1 ? "giu" : "gu";
    const pattern = new RegExp(`(?<![\\p{L}\\p{N}_])${words}(?![\\p{L}\\p{N}_+#]|\\.\\d)`, flags);
    text = text.replace(pattern, (match: string, at: number, whole: string) => {
      const end = at + match.length;
      found.push({ label, before: whole.slice(Math.max(0, at - 200), at), after: whole.slice(end, end + 200) });
      return "…";
    });
  }
  return found;
}
