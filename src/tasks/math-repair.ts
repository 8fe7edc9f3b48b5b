import Fraction from "fraction.js";
import type { Fault } from "../core/forest-hints.ts";
import { evaluate, plainSigns } from "./game24/arithmetic.ts";

const NUMBER = String.raw`\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?`;
/** Plain arithmetic and its claimed result. The result must stand alone: in "= 2 * 9" or "= 3x" it is not one. */
const SUM = new RegExp(
  String.raw`(?<sum>[$(\d](?:[-+*/×÷()$ \d]|[.,](?=\d)|\\times|\\cdot|\\div){2,200})= *\$?(?<claimed>-?(?:${NUMBER}))(?![\w(!^%{:/]|[.,]\d| *(?:[-+*/×÷·^%(]|\\[a-z]|x\b|\d|r\b|remainder|with a remainder|mod\b|percent))`,
  "gi",
);
/** Arithmetic stands alone at the start of a line, or after an equals sign, punctuation or a word. */
const OPENING = /(?:^|\n|[=:;] *|[.,] +|\\[([] *|\b[a-z]{2,} +)$/i;
/** After these, the numbers are part of a longer expression. */
const OPERATOR = /(?:\\[a-z]+|\b(?:of|times|plus|minus|by|over|than|twice|half|mod|log|ln|sin|cos|tan|sqrt)) +$/i;
/** There, a true equation can look false. */
const OTHER_ARITHMETIC = /\bmod(?:ulo)?\b|\\[pb]mod|\\equiv|\bbase[- ]|\bbinary\b|o'clock|\b[ap]\.m\./i;
const MOST_REPAIRS = 20;

interface Slip {
  readonly cause: string;
  /** Where the wrong result starts. */
  readonly at: number;
  readonly claimed: string;
  readonly right?: string;
}

/** Finds wrong arithmetic or a division by zero, and carries the right result through the rest of the text. */
export function repairArithmetic(
  text: string,
  { question, steps = [] }: { question: string; steps?: readonly string[] },
) {
  if (OTHER_ARITHMETIC.test(`${question}\n${text}`)) return undefined;
  const first = firstSlip(text);
  if (!first) return undefined;
  const fault: Fault = { cause: first.cause };
  let repaired = text;
  for (let i = 0; i < MOST_REPAIRS; i++) {
    const slip = firstSlip(repaired);
    if (!slip) return { ...fault, repaired };
    const wrong = new RegExp(String.raw`(?<![\d.]|\d,)${slip.claimed.replace(".", "\\.")}(?![.,]?\d)`, "g");
    const [before, after] = [repaired.slice(0, slip.at), repaired.slice(slip.at)];
    // Where the wrong number also means something else, code cannot tell which of its later uses to change.
    const ambiguous =
      [question, ...steps, before].join("\n").search(wrong) >= 0 && (after.match(wrong)?.length ?? 0) > 1;
    if (slip.right === undefined || ambiguous) return fault;
    repaired = before + after.replace(wrong, slip.right);
  }
  return fault;
}

function firstSlip(text: string): Slip | undefined {
  for (const match of text.matchAll(SUM)) {
    const { sum = "", claimed = "" } = match.groups ?? {};
    const lead = text.slice(Math.max(0, match.index - 40), match.index);
    if (!OPENING.test(lead) || OPERATOR.test(lead)) continue;
    const at = match.index + match[0].length - claimed.length;
    const slip = slipIn(
      plainSigns(sum)
        .replace(/,(?=\d{3})/g, "")
        .trim(),
      claimed,
    );
    if (slip) return { ...slip, at, claimed };
  }
  return undefined;
}

function slipIn(sum: string, claimed: string): Pick<Slip, "cause" | "right"> | undefined {
  try {
    const { value, numbers } = evaluate(sum);
    // A result may be rounded or cut off, to as many places as it shows.
    const places = claimed.split(".")[1]?.length ?? 0;
    const error = value.sub(new Fraction(claimed.replaceAll(",", ""))).abs();
    const isClose = error.equals(0) || (error.mul(10n ** BigInt(places)).lt(1) && !value.round(places).equals(value));
    if (numbers.length < 2 || isClose) return undefined;
    const right = value.round(6).equals(value) ? value.toString() : undefined;
    return { cause: `${sum} is ${right ?? value.toFraction()}, not ${claimed}.`, right };
  } catch (error) {
    // Any other error means that this was not plain arithmetic.
    return /by zero/.test(String(error)) ? { cause: `${sum} divides by zero.` } : undefined;
  }
}
