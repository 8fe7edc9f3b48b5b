import { hasMarker, lastMarked, searchable } from "./markers.ts";
import { asciiSigns, bare, escapeRegExp, linesOf, sentencesOf, textKey, withoutEmphasis } from "./text.ts";

const NEGATED = /(?:\b(?:not|never|no|non|neither|nor|hardly|cannot|than)|n't)(?: \p{L}+){0,2}[ -]["'(]?$/iu;
/** A longer label counts only when it is the whole phrase. It may come from a question, and would not fit in a pattern. */
const LONGEST_SOUGHT = 2_000;
const HEADING = /^[#> -]*(?:[\p{L} ]{1,30}:)?/u;

/** The one label that a reply settles on. A label that is denied, or only part of a word, does not count. */
export function readLabel<Label extends string>(reply: string, labels: readonly Label[]): Label | undefined {
  const text = searchable(reply);
  const exact = (phrase: string) => exactLabel(phrase, labels);
  const within = (phrase: string) => exact(phrase) ?? onlyLabel(phrase, labels);
  const marked = lastMarked(text, (found) => within(found.text));
  if (marked !== undefined || hasMarker(text)) return marked;

  const lines = linesOf(text).map(withoutEmphasis);
  const alone = (line = "") => exact(line) ?? exact(line.replace(HEADING, ""));
  const last = lines.at(-1) ?? "";
  const opening = lines[0]?.split(/[.,!] /, 1)[0];
  return alone(last) ?? alone(opening) ?? within(sentencesOf(last).at(-1) ?? "") ?? onlyLabel(lines.join("\n"), labels);
}

function exactLabel<Label extends string>(phrase: string, labels: readonly Label[]): Label | undefined {
  const key = textKey(phrase);
  return labels.find((label) => label === bare(phrase)) ?? labels.find((label) => textKey(label) === key);
}

function onlyLabel<Label extends string>(phrase: string, labels: readonly Label[]): Label | undefined {
  const named = new Set<Label>();
  let text = phrase;
  const sought = labels.filter((label) => label.length <= LONGEST_SOUGHT);
  // Longest first, so that "very positive" is not also read as "positive".
  for (const label of sought.toSorted((a, b) => b.length - a.length)) {
    const words = escapeRegExp(asciiSigns(label)).replace(/(?<=\p{L})[ _-](?=\p{L})/gu, "[ _-]");
    // The label "A" is not the article "a".
    const pattern = new RegExp(
      `(?<![\\p{L}\\p{N}])${words}(?![\\p{L}\\p{N}+#]|\\.\\d)`,
      label.length > 1 ? "giu" : "gu",
    );
    text = text.replace(pattern, (match: string, at: number, whole: string) => {
      const isDeterminer = /^no$/i.test(match) && /^ \p{L}/u.test(whole.slice(at + 2, at + 4));
      if (!isDeterminer && !NEGATED.test(whole.slice(Math.max(0, at - 40), at))) named.add(label);
      return "…";
    });
  }
  return named.size === 1 ? [...named][0] : undefined;
}
