import { jsonrepair } from "jsonrepair";
import { DEEPEST_JSON, isLongInteger, isTooDeep, LITERAL, parseStrictly } from "../../core/json.ts";

const MOST_CANDIDATES = 50;
/** On a run of stray quotes, jsonrepair takes quadratic time. */
const LONGEST_MENDED = 50_000;

/** The objects and arrays that stand in a text, outermost only, the last one first. */
export function jsonValues(text: string): unknown[] {
  return bracketed(text)
    .slice(-MOST_CANDIDATES)
    .reverse()
    .map(parseLeniently)
    .filter((value) => value !== undefined && !isTooDeep(value));
}

/** JSON in which each long integer that `isNumber` picks has no quotes, as the model wrote it. */
export function withBareIntegers(json: string, isNumber: (digits: string) => boolean): string {
  return json.replace(LITERAL, (literal: string, at: number) => {
    const digits = literal.slice(1, -1);
    const isValue = literal.startsWith('"') && json[at + literal.length] !== ":";
    return isValue && isLongInteger(digits) && isNumber(digits) ? digits : literal;
  });
}

/** Mends quotes, commas and comments. jsonrepair would also make JSON of "[see above]", so the start must look right. */
function parseLeniently(text: string): unknown {
  // Models break lines inside their strings, which JSON forbids.
  const value = parseStrictly(text) ?? parseStrictly(text.replace(LITERAL, (one) => one.replaceAll("\n", "\\n")));
  if (value !== undefined || text.length > LONGEST_MENDED) return value;
  if (!/^(?:\{\s*(?:["'“]|\/[/*]|[\w$]+\s*:)|\[\s*(?:["'“{[]|-?[\d.]+\s*,))/.test(text)) return undefined;
  // Mending would take the comma of 1,200 for the end of the number.
  if (/["\w]: ?-?\d{1,3},\d+\s*[.,}]/.test(text.replace(LITERAL, (one) => (one.startsWith('"') ? '""' : one))))
    return undefined;
  try {
    return parseStrictly(jsonrepair(text));
  } catch {
    return undefined;
  }
}

/** Balanced spans. A value that is cut short gives none, and nor do its parts: they are not the answer. */
function bracketed(text: string): string[] {
  const spans: string[] = [];
  const opening = /[{[]/g;
  let unclosed = 0;
  for (let match = opening.exec(text); match && unclosed < MOST_CANDIDATES; match = opening.exec(text)) {
    const end = closingBracket(text, match.index);
    if (end >= 0) {
      spans.push(text.slice(match.index, end + 1));
      opening.lastIndex = end + 1;
    } else if (/^[{[]\s*["{[]/.test(text.slice(match.index, match.index + 100))) {
      return [];
    } else {
      unclosed++;
    }
  }
  return spans;
}

function closingBracket(text: string, start: number): number {
  let depth = 0;
  let quote = "";
  let previous = "";
  for (let at = start; at < text.length && depth <= DEEPEST_JSON; at++) {
    const sign = text.charAt(at);
    if (quote) {
      if (sign === "\\") at++;
      else if (sign === quote) quote = "";
    } else if ((sign === '"' || sign === "'") && "{[,:".includes(previous)) quote = sign;
    else if (sign === "{" || sign === "[") depth++;
    else if ((sign === "}" || sign === "]") && --depth === 0) return at;
    if (sign.trim()) previous = sign;
  }
  return -1;
}
