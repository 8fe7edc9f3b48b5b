import { asciiSigns, bare, singleBackslashes } from "../text.ts";
import { Unreadable } from "./arithmetic.ts";
import { FUNCTIONS } from "./functions.ts";

/** Numbers, single letters, signs, `\commands`, and words, which begin with a double quote. */
export type Tokens = readonly string[];

const SIGNS = new Map(
  Object.entries({
    "*": "\\cdot \\times \\ast × · ⋅",
    "/": "\\div ÷ ⁄",
    "^": "**",
    "±": "\\pm +/-",
    "∓": "\\mp",
    "<": "\\lt",
    ">": "\\gt",
    "≤": "\\le \\leq \\leqslant <= ⩽",
    "≥": "\\ge \\geq \\geqslant >= ⩾",
    "≠": "\\ne \\neq !=",
    "≈": "\\approx",
    "∈": "\\in",
    "∪": "\\cup",
    "∖": "\\setminus \\backslash",
    "∞": "\\infty inf infinity",
    "∅": "\\emptyset \\varnothing",
    "|": "\\vert \\lvert \\rvert \\mid",
    "(": "\\langle ⟨",
    ")": "\\rangle ⟩",
    "%": "\\%",
    "\\{": "\\lbrace",
    "\\}": "\\rbrace",
    "\\pi": "π pi",
    "\\sqrt": "√ sqrt",
    "\\frac": "\\dfrac \\tfrac \\cfrac",
    "\\binom": "\\dbinom \\tbinom",
    "\\theta": "θ",
    "\\alpha": "α",
    "\\beta": "β",
  }).flatMap(([sign, spellings]) => spellings.split(" ").map((spelling) => [spelling, sign] as const)),
);
const KNOWN_COMMANDS = [...SIGNS.keys(), ...SIGNS.values(), ...[...FUNCTIONS.keys()].map((name) => `\\${name}`)]
  .filter((name) => /^\\[a-z]/.test(name))
  .sort((a, b) => b.length - a.length);

const TOKEN =
  /\\(?:text(?:bf|it|rm|normal|sf)?|mbox|mathrm|operatorname) ?\{([^{}]*)\}|\\(?:begin|end)\{\w+\}|\\[a-zA-Z]+|\\.|(?:\d+\.?\d*|\.\d+)(?:[eE](?:-|\+(?=\d\d))?\d{1,3}(?!\d))?|[a-zA-Z]+|\*\*|[<>!]=|\+\/-|\S/gu;
const SHORT_UNIT = /^(?:[ckm]m|kg|ft|lbs?|oz|mph|min|hrs?|deg|pct|sq|day)$/;
const SUPERSCRIPTS = /[⁻⁰¹²³⁴-⁹]+/g;
/** "(B) 12" is option B, when no other option follows. */
const OPTION = /^(?:\\text\w*\{ ?)?\(([A-E])\)[ }](?!.*\([A-E]\))/;
const ASIDE = /(?<=\S) ?\((?:\\approx|≈|approx)[^()]*\)$/;
const MOST_TOKENS = 2_000;
const DEEPEST = 40;

export const isNumber = (token = ""): boolean => /^\.?\d/.test(token);
export const isLetter = (token = ""): boolean => /^[a-zA-Z]$/.test(token);
export const isWord = (token = ""): boolean => token.length > 1 && token.startsWith('"');

/** Drops what only changes how a formula looks: delimiters, sizes, spacing, fonts and currency. */
export function plain(formula: string): string {
  const text = singleBackslashes(asciiSigns(formula))
    .replace(/\s+/g, " ")
    .replace(/(?<=\d)(?:,\\! ?| ?\{, ?\} ?|\\,)(?=\d{3}(?!\d))/g, "")
    .replace(/(?<=\d)\{,\}(?=\d)/g, ".")
    .replace(/\\\\(?:\[\w{1,6}\])?|\\[,;:! ()[\]]|\\q?quad|~/g, (space) => (space.startsWith("\\\\") ? "\\\\ " : " "))
    .replace(/\\(?:left|right|[bB]igg?[lr]?)(?![a-z])\.?|\\(?:display|text)style|\\?\$|[€£¥₹]/g, "")
    .replace(/\\(?=[-\d])/g, " ")
    .replace(/\\(?:mathbf|boldsymbol|bm|vec) ?\{([a-zA-Z])\}/g, "$1")
    .replace(/(?<=\d)(?:\^\{?(?:\\(?:text|mathrm)\{)?(?:st|nd|rd|th)\}{0,2}|(?:st|nd|rd|th)\b)/g, " ")
    .replace(/\\(?:boxed|fbox|mathbf|mathit|boldsymbol|bm)(?![a-z])/g, "")
    .replace(/\^ ?(?:\\circ|\{ ?\\circ ?\})|\\(?:text)?degree|º/g, "°")
    .replace(/\\mathbb ?(?:\{R\}|R)/g, "ℝ")
    .replace(/(\\begin\{array\}) ?\{[lcr| ]*\}/g, "$1")
    .replace(SUPERSCRIPTS, (digits) => `^{${digits.normalize("NFKC").replace("−", "-")}}`)
    .replace(/[₀-₉]+/g, (digits) => `_{${digits.normalize("NFKC")}}`)
    .replace(/[¼-¾⅐-⅞]/g, (sign) => `\\frac{${sign.normalize("NFKC").replace("⁄", "}{")}}`)
    .replaceAll("∛", "\\sqrt[3]");
  const spaced = bare(text.replace(/ +/g, " "));
  return OPTION.exec(spaced)?.[1] ?? spaced.replace(ASIDE, "");
}

export function tokenize(text: string, inText = false): string[] {
  const tokens = [...text.matchAll(TOKEN)].flatMap(([token, words], index, all): string[] => {
    if (words !== undefined) return tokenize(words, true);
    const sign = SIGNS.get(token);
    if (sign !== undefined) return [sign];
    if (/^[a-zA-Z]/.test(token)) return letters(token, inText, all[index - 1]?.[0]);
    return /^\\[a-z]+$/.test(token) ? command(token) : [isNumber(token) ? token.replace(/\.$/, "") : token];
  });
  if (tokens.length > MOST_TOKENS) throw new Unreadable();
  return tokens;
}

/** Text with its spaces removed runs a command into the next letter, as in `\cotx`. */
function command(token: string): string[] {
  const known = KNOWN_COMMANDS.find((name) => token.startsWith(name));
  if (known === undefined || token.length - known.length > 1 || /^\\(?:int|cdots|neg)$/.test(token)) return [token];
  return [SIGNS.get(known) ?? known, ...token.slice(known.length)];
}

/** A short run of letters is a product of variables, and a long one a word. */
function letters(run: string, inText: boolean, previous?: string): string[] {
  if (run === "and" || run === "or") return [run];
  if (FUNCTIONS.has(run) && !(inText && run === "sec")) return [`\\${run}`];
  const isUnit = SHORT_UNIT.test(run) && previous !== undefined;
  const isProduct = run.length < 4 || /^(?:[A-Z]+|abcd|wxyz|xyzw)$/.test(run);
  return (inText ? /^[ei]$/.test(run) : isProduct && !isUnit) ? [...run] : [`"${run}`];
}

/** The text of some tokens, in one spelling. */
export function spell(tokens: Tokens): string {
  return tokens
    .map((token, index) => (isNumber(token) && isNumber(tokens[index - 1]) ? ` ${token}` : token.replace(/^"/, "")))
    .join("");
}

/** Any bracket closes any other, since an interval may be half open. */
function nesting(token: string): number {
  if (/^(?:[([{]|\\\{|\\begin\{.*)$/.test(token)) return 1;
  return /^(?:[)\]}]|\\\}|\\end\{.*)$/.test(token) ? -1 : 0;
}

/** Cuts at the separators that are inside no bracket. */
export function split(tokens: Tokens, separators: readonly string[]): { parts: Tokens[]; between: string[] } {
  const parts: string[][] = [[]];
  const between: string[] = [];
  let depth = 0;
  for (const token of tokens) {
    depth += nesting(token);
    if (depth > DEEPEST) throw new Unreadable();
    if (depth === 0 && separators.includes(token)) {
      between.push(token);
      parts.push([]);
    } else {
      parts.at(-1)?.push(token);
    }
  }
  return { parts, between };
}

/** Whether the first token is a bracket that the last one closes. */
export function isEnclosed(tokens: Tokens): boolean {
  let depth = 0;
  const closes = tokens.findIndex((token) => {
    depth += nesting(token);
    return depth <= 0;
  });
  return closes > 0 && closes === tokens.length - 1;
}
