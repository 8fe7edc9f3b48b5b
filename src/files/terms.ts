/** Scripts that put no space between words, and Korean, whose particles join the word before them. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}`;
const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
const RUNS = new RegExp(`[${UNSPACED}]+|[^${UNSPACED}]+`, "gu");
const WORD = /[\p{L}\p{M}\p{N}]+/gu;

/** A text's words in lower case. Where spaces do not mark words, each pair of neighbouring characters is a term. */
export function termsOf(text: string): string[] {
  const plain = text.normalize("NFKC").toLowerCase();
  const words = plain.match(WORD) ?? [];
  if (!HAS_UNSPACED.test(plain)) return words;
  return words.flatMap((word) => word.match(RUNS) ?? []).flatMap((run) => (HAS_UNSPACED.test(run) ? pairs(run) : run));
}

function pairs(run: string): string[] {
  const characters = [...run];
  return characters.length === 1 ? characters : characters.slice(1).map((next, i) => characters[i] + next);
}
