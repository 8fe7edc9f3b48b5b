const DIGIT = /\p{Nd}/u;

/** Unicode lays out every script's digits as a run from zero to nine. */
function digitValue(digit: string): string {
  const code = digit.codePointAt(0) ?? 0;
  let zero = code;
  while (DIGIT.test(String.fromCodePoint(zero - 1))) zero--;
  return String((code - zero) % 10);
}

/** Other scripts' digits, full-width forms and typographic signs in ASCII. Superscripts stay, as they carry meaning. */
export function asciiSigns(text: string): string {
  if (!/[^\n -~]/.test(text)) return text;
  return text
    .replace(/[！-～]/g, (sign) => sign.normalize("NFKC"))
    .replace(/(?![0-9])\p{Nd}/gu, digitValue)
    .replace(/[−‐‑–]/g, "-")
    .replaceAll("٫", ".")
    .replaceAll("٬", ",")
    .replaceAll("’", "'")
    .replace(/[\u200b\ufeff\r]/g, "")
    .replace(/[\p{Zs}\t]/gu, " ");
}

const WRAPPERS = [["**"], ["__"], ["*"], ["_"], ["`"], ['"'], ["'"], ["“", "”"], ["「", "」"]];

/** LaTeX that was escaped for JSON once too often has every backslash doubled. */
export function singleBackslashes(text: string): string {
  return /\\\\[a-z]{2}/.test(text) && !/(?<!\\)\\[a-z]/i.test(text) ? text.replaceAll("\\\\", "\\") : text;
}

/** A phrase without the emphasis, quotes and full stop around it. */
export function bare(phrase: string): string {
  let text = phrase.trim();
  for (let layer = 0; layer < 4; layer++) {
    // The stop of "p.m." or "U.S." belongs to the word.
    if (!/(?:\b\p{L}\.){2}$|\.\.$/u.test(text.slice(-6))) text = text.replace(/[.。,;]$/, "").trimEnd();
    for (const [open = "", close = open] of WRAPPERS) {
      const inner = text.slice(open.length, -close.length);
      if (inner && text.startsWith(open) && text.endsWith(close) && !inner.includes(close)) text = inner.trim();
    }
  }
  return text;
}

/** Drops bold and code marks, but not the `**` of a power. */
export function withoutEmphasis(text: string): string {
  return text.replace(/(?<![\w)])\*\*|\*\*(?![\w(])|`/g, "");
}

/** A phrase without the punctuation, spacing and leading article that do not change what it names. */
export function plainWords(text: string): string {
  const phrase = bare(asciiSigns(text)).normalize("NFC").replace(/\s+/g, " ");
  // In an address, a path or code, every sign counts.
  if (/[@/\\=<>{}[\]|*^$%#~]/.test(phrase)) return phrase;
  const words = phrase
    .replace(/(?<=\b\p{Lu})\. (?=\p{Lu}\.)/gu, ".")
    .replace(/^(?:[Tt]he|[Aa]n?|THE) (?=\p{L}{2})(?!and |or )/u, "")
    .replace(/(?<=(?<![\p{L}\d])\p{L})\.(?=\p{L}(?!\p{L}))|(?<=\p{L})[.!?]+(?= |$)|["“”`]|(?<=\p{L})'(?![('])/gu, "")
    .replace(/(?<=\p{L})[-_](?=\p{L})|(?<=\p{L})[,;:](?= )|(?<=\d)(?=\p{L})/gu, " ")
    .replace(/ +/g, " ");
  return words.trim() || phrase;
}

/** Equal for two short texts that differ only in case, spacing, punctuation or a leading article. */
export function textKey(text: string): string {
  return plainWords(text).toLowerCase();
}

/** Counts words of prose. Numbers, symbols and LaTeX commands are not words. */
export function countWords(text: string): number {
  const spaced = text.match(/(?<![\\\p{L}{])\p{L}{2,}/gu)?.length ?? 0;
  const unspaced = text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu)?.length ?? 0;
  return spaced + Math.floor(unspaced / 2);
}

/** Whether a text is too long, or too much of a sentence, for another sample to repeat it. */
export function isProse(text: string): boolean {
  const words = countWords(text);
  return words > 8 || text.trim().includes("\n") || (words > 4 && /[.!?。]$/.test(text));
}

/** The lines that say something: a closing `\]` or a rule does not. */
export function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && !/^\\end\{[\w*]+\}\W*$/.test(line));
}

export function sentencesOf(line: string): string[] {
  return line.split(/(?<=(?<!\b\p{L}|\b(?:Mr|Mrs|Ms|Dr|St))[.!?。]) +(?=\p{Lu})/u);
}

export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}
