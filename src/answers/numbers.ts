import { Fraction } from "fraction.js";
import { isUnit, SCALES } from "./math/units.ts";
import { bare, linesOf, withoutEmphasis } from "./text.ts";

const GROUPED = String.raw`[1-9]\d{0,2}(?:(?:,\d{2})*(?:,\d{3})+|(?: \d{3})+|(?:'\d{3})+)(?!\d)`;
const EUROPEAN = String.raw`\d{1,3}(?:\.\d{3})+,\d+|[1-9]\d{0,2}(?:\.\d{3}){2,}|0,\d+|\d+,\d{1,2}(?![,\d])`;
const DECIMAL = String.raw`(?:(?:${GROUPED}|\d+)(?:\.\d+)?|\.\d+)(?:e[-+]?\d{1,3}(?!\d))?`;
const NUMBER = new RegExp(
  String.raw`(?<![\dA-Za-z_^]|\d[.,:/]|[_^]\{|\^\{?-)(?<minus>(?<![)\]}])-)?(?:\p{Sc} ?)?(?<innerMinus>-)?` +
    String.raw`(?:(?:(?<whole>\d+) )?(?<top>\d+) ?/ ?(?<bottom>\d+)|(?<european>${EUROPEAN})|(?<decimal>${DECIMAL}))` +
    String.raw`(?![.:/]?\d)(?: (?<scale>${Object.keys(SCALES).join("|")})\b)?`,
  "gu",
);
const ONES =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const LONGEST = 2_000;

interface Found {
  readonly value: string;
  readonly before: string;
  readonly after: string;
}

/** The number that a phrase is, apart from currency and units: `$1,200.50`, `18 dollars`, `3/4`, `twelve`. */
export function plainNumber(phrase: string): string | undefined {
  if (phrase.length > LONGEST) return undefined;
  const text = bare(withoutLatex(phrase));
  const [found] = numbersIn(text);
  if (!found) return spelled(text);
  const leads = /^(?:about|approximately|roughly|exactly|[≈~=+]|usd|eur|gbp|us|rs\.?)? ?$/i.test(found.before);
  const unit = found.after.replace(/^ ?(?:\p{Sc}|%|°[CF]?)/u, "");
  return leads && (unit === "" || isUnit(unit)) ? found.value : undefined;
}

/** The number that a marked phrase gives as its answer, in "18 (9 eggs at $2)" or "She makes $18 in 3 days". */
export function statedNumber(phrase: string, question = ""): string | undefined {
  const whole = withoutLatex(phrase.slice(0, LONGEST));
  const plain = plainNumber(whole);
  if (plain !== undefined) return plain;
  const claim = whole.replace(/(?<=\S) \([^()]*\)|,? (?:not|because|since|which)\b.*/g, "");
  const result = claim.slice(claim.lastIndexOf("=") + 1).trim();
  const found = numbersIn(result);
  if (found.some(isOperand) || /\d,? (?:or|to) \$?\d|^not\b|^-?\d+(?:, -?\d+|(?:, ?-?\d+){2,})$/.test(result))
    return undefined;
  if (found[0]?.before === "") return found[0].value;
  const given = new Set(numbersIn(question.slice(-LONGEST)).map(({ value }) => value));
  return (found.findLast(({ value }) => !given.has(value)) ?? found.at(-1))?.value;
}

/** The last number on the last line of a reply that marks no answer. */
export function closingNumber(text: string): string | undefined {
  const line = withoutLatex((linesOf(text).at(-1) ?? "").slice(-LONGEST));
  const last = numbersIn(line.replace(/^(?:step )?\d+[.):] (?=\D)/i, "")).at(-1);
  if (!last) return spelled(bare(line));
  return isOperand(last) ? undefined : last.value;
}

/** In `2\sqrt{3}` or `4 + 5`, no one number is the answer. */
function isOperand({ before, after }: Found): boolean {
  return /(?:[\d)] ?[-+*×÷/]|\\[a-z]+ ?[{[]?|√) ?$/.test(before.slice(-30)) || /^ ?(?:[\^√π]|\\[a-z]|pi\b)/.test(after);
}

function withoutLatex(phrase: string): string {
  return withoutEmphasis(phrase)
    .replace(/,\\! ?| ?\{, ?\} ?/g, ",")
    .replace(/\^ ?\{?\\circ\}?/g, "°")
    .replace(/\\(?:text\w*|mathrm|mathbf|mbox) ?\{([^{}]*)\}/g, " $1")
    .replace(/(?<=\d) ?(?=\\[dt]?frac)/g, " ")
    .replace(/\\[dt]?frac ?(?:\{(-?\d+)\}|(\d)) ?(?:\{(\d+)\}|(\d))/g, "$1$2/$3$4")
    .replace(/(?<=\d) ?(?:\\times|\\cdot|[×x*]) ?10\^\{?(-?\d+)\}?/g, "e$1")
    .replace(/[¼-¾⅐-⅞]/g, (sign) => ` ${sign.normalize("NFKC").replace("⁄", "/")}`)
    .replace(/\\?\$|\\[()[\]!]/g, "")
    .replaceAll("\\%", "%")
    .replaceAll("\\approx", "≈")
    .replace(/(?:\s|\\[,; ])+/g, " ")
    .trim();
}

function numbersIn(text: string): Found[] {
  return [...text.matchAll(NUMBER)].flatMap((match) => {
    const { minus, innerMinus, whole, top, bottom, european, decimal, scale } = match.groups ?? {};
    if (bottom !== undefined && BigInt(bottom) === 0n) return [];
    const size =
      top !== undefined && bottom !== undefined
        ? new Fraction(BigInt(top), BigInt(bottom)).add(BigInt(whole ?? 0))
        : exactDecimal(european?.replaceAll(".", "").replace(",", ".") ?? decimal?.replace(/[, ']/g, "") ?? "");
    const value = size.mul(SCALES[scale ?? ""] ?? 1).mul(minus || innerMinus ? -1 : 1);
    const before = text.slice(0, match.index);
    return [{ value: written(value), before, after: text.slice(match.index + match[0].length) }];
  });
}

/** The exact value of digits such as `12.50` or `1.5e-3`. */
export function exactDecimal(digits: string): Fraction {
  const [mantissa = "", exponent = "0"] = digits.split("e");
  const [whole, decimals = ""] = mantissa.split(".");
  const shift = BigInt(Number(exponent) - decimals.length);
  const integer = BigInt(`${whole}${decimals}`);
  return shift < 0n ? new Fraction(integer, 10n ** -shift) : new Fraction(integer * 10n ** shift, 1n);
}

/** A decimal where one ends, and otherwise a fraction in lowest terms. */
function written({ s, n, d }: Fraction): string {
  const sign = s < 0n && n !== 0n ? "-" : "";
  if (d === 1n) return `${sign}${n}`;
  const places = d.toString(2).length;
  const scaled = n * 10n ** BigInt(places);
  if (scaled % d !== 0n) return `${sign}${n}/${d}`;
  const digits = String(scaled / d).padStart(places + 1, "0");
  return `${sign}${digits.slice(0, -places)}.${digits.slice(-places).replace(/0+$/, "")}`;
}

/** Zero to ninety-nine in English words. */
function spelled(text: string): string | undefined {
  const [first = "", second, ...rest] = text.toLowerCase().split(/[- ]/);
  if (second === undefined && ONES.includes(first)) return String(ONES.indexOf(first));
  const ones = second === undefined ? 0 : ONES.indexOf(second);
  if (!TENS.includes(first) || ones < 0 || ones > 9 || rest.length > 0) return undefined;
  return String(20 + 10 * TENS.indexOf(first) + ones);
}
