const MIXED =
  /(?<![\w.^_}]|[\^_/] |\\[a-z]+ )(\d+)(?: ?\\[dtc]?frac ?(?:\{(\d+)\}|(\d)) ?(?:\{(\d+)\}|(\d))| (\d+)\/(\d+))(?![\d^.])/g;
const REPEATING = /(?<!\d)(\d*)\.(\d*) ?\\(?:overline|bar) ?(?:\{(\d+)\}|(\d))/g;
const GROUPED = /(?<![\d.]|\d,)[1-9]\d{0,2}(?:,\d{3})+(?!\d|,\d)/g;
const SPACED = /(?<![\d.^_]|\d )[1-9]\d{0,2}(?: \d{3})+(?!\d| \d)/g;

/** Rewrites mixed numbers and repeating decimals as ordinary arithmetic. */
export function withPlainNumbers(text: string): string {
  return text
    .replace(SPACED, (digits) => digits.replaceAll(" ", ""))
    .replace(MIXED, (written: string, whole: string, ...groups: (string | undefined)[]) => {
      const [top, bottom] = groups.slice(0, 6).filter((digits) => digits !== undefined);
      return Number(top) < Number(bottom) ? `{${whole}+${top}/${bottom}}` : written;
    })
    .replace(REPEATING, (_, whole: string, fixed: string, braced?: string, single?: string) => {
      const cycle = braced ?? single ?? "";
      return `{0${whole}.${fixed}0+${cycle}/${"9".repeat(cycle.length)}${"0".repeat(fixed.length)}}`;
    });
}

/**
 * The ways to read a text's commas, the likeliest first. "12,102" is a number and perhaps a list, "1,000" only a
 * number, and "(12,102)" only a pair.
 */
export function commaReadings(text: string): string[] {
  const isInBrackets = /[([]|\\\{/.test(text) && !text.includes(", ");
  const joined = text.replace(GROUPED, (digits) =>
    isInBrackets && !digits.includes(",0") ? digits : digits.replaceAll(",", ""),
  );
  return joined === text || /,0\d\d/.test(text) ? [joined] : [joined, text];
}

/** A formula between its delimiters. Bounded, or each bracket that is never closed would be searched from to the end. */
export const FORMULA = /\$\$([^$]+)\$\$|(?<!\\)\$((?:\\\$|[^$])+)\$(?!\d)|\\\((.{1,1000}?)\\\)|\\\[(.{1,1000}?)\\\]/gs;

export function wordsOutsideFormulas(text: string): number {
  const outside = text.replace(FORMULA, " ").replace(/\\(?:text\w*|mbox|mathrm|begin|end) ?\{[^{}]*\}/g, " ");
  const words = outside.match(/(?<![\\\p{L}])(?:\p{L}{3,}|is|so|of|be|it|we|to)(?!\p{L})|\p{Lo}/giu) ?? [];
  const isMath = (word: string) => /^(?:and|sqrt|(?:arc)?(?:sin|cos|tan)|cot|sec|csc|log|exp|inf|abc|xyz)$/.test(word);
  return words.filter((word) => !isMath(word)).length;
}
