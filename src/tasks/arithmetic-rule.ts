import Fraction from "fraction.js";
import type { Fault } from "../methods/correction/hints.ts";
import { evaluate, plainSigns } from "./game24/arithmetic.ts";

const NUMBER = String.raw`(?:\d{1,3}(?:,\d{3}){1,9}|\d{1,30})(?:\.\d{1,30})?`;
/** Before these a number is not a whole result, as in "= 2 * 9", "= 3x" or "= 1.2 million". */
const GOES_ON = String.raw`[\w(!{:]|[.,]\d|,\\!|\$? *(?:[-−–+*/×÷·⋅^%(√π\d\p{No}]|\\[a-z%]|[b-z]\b|remainder|with a remainder|mod\b|percent|thousand|[mb]illion)`;
/** Before these an equation is being tried or denied. */
const DOUBTED = String.raw`\$?(?:\?|(?:,? which)? is (?:false|not|wrong|impossible|undefined|a contradiction))`;
/** Plain arithmetic and its claimed result. */
const SUM = new RegExp(
  String.raw`(?<sum>[$(\d](?:[-+*/×÷()$ \d]|[.,](?=\d)|\\times|\\cdot|\\div){2,200})= *\$?(?<claimed>-?(?:${NUMBER}))(?!${GOES_ON}|${DOUBTED})`,
  "giu",
);
/** Arithmetic stands alone at the start of a line, or after an equals sign, punctuation or a word. */
const OPENING = /(?:^|\n|[=;] *|(?<!\d):|[.,:] +|\\[([] *|\b[a-z]{2,} +)$/i;
/** After these, the numbers are part of a longer expression, or are names, as in "days 1-3". */
const OPERATOR =
  /(?:\\[a-z]+|\b(?:of|times|plus|minus|by|over|than|twice|half|mod|log|ln|sin|cos|tan|sqrt|from|days?|weeks?)) +$/i;
/** But "a total of" takes no share of what follows. */
const NAMED_AMOUNT = /\ban? (?:total|sum|cost|price|profit|loss|distance) of +$/i;
/** There, a true equation can look false. */
const OTHER_ARITHMETIC =
  /\bmod(?:ulo)?\b|\\[pb]mod|\\equiv|\bbase[- ]|\b(?:binary|octal|hexadecimal|clock)\b|o'clock|\b[ap]\.m\.|\d ?[ap]m\b/i;
/** A result that is off by one of these factors is likelier in another unit than wrong: "3 * 20 = 1 hour". */
const CONVERSIONS = [7, 12, 24, 60, 100, 1000, 3600];

/** Flags a line whose arithmetic looks wrong. Only the model knows what the line meant, so nothing is rewritten. */
export function flagArithmetic(text: string, { question }: { question: string }): Fault | undefined {
  const slip = OTHER_ARITHMETIC.test(`${question}\n${text}`) ? undefined : firstSlip(text);
  return slip === undefined
    ? undefined
    : { cause: `As plain arithmetic, ${slip}. If the line means something else, keep it.` };
}

function firstSlip(text: string): string | undefined {
  for (const match of text.matchAll(SUM)) {
    const { sum = "", claimed = "" } = match.groups ?? {};
    const lead = text.slice(Math.max(0, match.index - 40), match.index);
    if (!OPENING.test(lead) || OPERATOR.test(lead.replace(NAMED_AMOUNT, ""))) continue;
    const plain = plainSigns(sum).replace(/,(?=\d{3})/g, "");
    const slip = slipIn(plain.trim(), claimed);
    // In much of the world, 1.200 is twelve hundred.
    const ungrouped = (written: string) => written.replace(/(?<=[1-9]\d*)\.(?=\d{3}(?!\d))/g, "");
    if (slip && slipIn(ungrouped(plain), ungrouped(claimed))) return slip;
  }
  return undefined;
}

function slipIn(sum: string, claimed: string): string | undefined {
  try {
    const { value, numbers } = evaluate(sum);
    // A result may be rounded or cut off, to as many places as it shows.
    const places = claimed.split(".")[1]?.length ?? 0;
    const result = new Fraction(claimed.replaceAll(",", ""));
    const error = value.sub(result).abs();
    const isClose = error.equals(0) || (error.mul(10n ** BigInt(places)).lt(1) && !value.round(places).equals(value));
    const isConverted = CONVERSIONS.some((by) => value.mul(by).equals(result) || value.div(by).equals(result));
    // In "2/5 = 40 students", the fraction is a share of something.
    const isShare = /^\d+ *\/ *\d+ *$/.test(sum) && value.lt(1) && result.gt(1);
    if (numbers.length < 2 || isClose || isConverted || isShare) return undefined;
    const decimal = value.round(6).equals(value) ? value.toString() : undefined;
    return `${sum} is ${decimal ?? value.toFraction()}, not ${claimed}`;
  } catch (error) {
    // Any other error means that this was not plain arithmetic.
    return /by zero/.test(String(error)) ? `${sum} divides by zero` : undefined;
  }
}
