import type { Citation, Passage } from "../../core/knowledge.ts";
import { termsOf } from "../../files/terms.ts";
import { unitsOf } from "../got/split.ts";

/** Fewer words than this may stand in a sentence, or in a reply, by chance. */
const DISTINCTIVE_WORDS = 4;
/** So many words in a row are a copy, though what leads up to them is the model's own. */
const COPIED_WORDS = 10;
/** A line that starts so is a heading, a table's row or a list's item. Other line breaks are only wrapping. */
const OWN_LINE = /\n\s*\n|\n(?=\s*(?:[#|•*-]|\d+[.)]\s))|(?<=^[#|].*)\n/m;

const wordsOf = (text: string) => ` ${termsOf(text).join(" ")} `;

/** All that can be cited: each sentence and each row of a table, as the passage has it. */
export function quotablesIn(passages: readonly Passage[]): Citation[] {
  return passages.flatMap(({ text, file, page }) =>
    text
      .split(OWN_LINE)
      .flatMap((line) => (line.startsWith("|") ? line : unitsOf(line, "sentences")))
      .map((sentence) => sentence.replace(/\s+/g, " ").trim())
      .filter((quote) => termsOf(quote).length > 0)
      .map((quote) => ({ ...(file !== undefined && { file }), ...(page !== undefined && { page }), quote })),
  );
}

/**
 * Those that a reply copies, whole or in part, whatever its case and punctuation. A citation's words and place come
 * from the passage and never from the reply, so nothing invented can be among them.
 */
export function copiedIn(reply: string, quotables: readonly Citation[]): Citation[] {
  const whole = wordsOf(reply);
  const pieces = reply.split(/\n|["“”]|\.{3}|…/).flatMap((line) => [line, ...unitsOf(line, "sentences")].map(wordsOf));
  const isDistinctive = (words: string) => words.trim().split(" ").length >= DISTINCTIVE_WORDS;
  const known = quotables.map((citation) => ({ citation, words: wordsOf(citation.quote) }));
  const exact = known.filter(({ words }) => (isDistinctive(words) ? whole : pieces).includes(words));
  const partial = pieces
    .filter((piece) => isDistinctive(piece) && !exact.some(({ words }) => words.includes(piece)))
    .map((piece) => known.filter(({ words }) => words.includes(piece) || endsAlike(piece, words)))
    // A part that fits several sentences cites none of them.
    .filter((fitting) => new Set(fitting.map(({ words }) => words)).size === 1);
  const found = [...exact, ...partial.flat()].map(({ citation }) => [JSON.stringify(citation), citation] as const);
  return [...new Map(found).values()];
}

/** A small model often starts a quotation in its own words. One with a number that the sentence lacks is no copy. */
function endsAlike(piece: string, sentence: string): boolean {
  const words = piece.trim().split(" ");
  const has = (some: string) => sentence.includes(` ${some} `);
  const numbers = words.filter((word) => /\d/.test(word));
  return words.length > COPIED_WORDS && has(words.slice(-COPIED_WORDS).join(" ")) && numbers.every(has);
}
