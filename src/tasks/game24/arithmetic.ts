import Fraction from "fraction.js";
import { asciiSigns } from "../../answers/text.ts";

interface Evaluated {
  readonly value: Fraction;
  /** Every number in the expression, as written. */
  readonly numbers: readonly string[];
}

/** Far longer than any answer, and short enough that nesting cannot overflow the stack. */
const LONGEST = 500;

/** The signs that models write, Unicode and LaTeX among them, as + - * / and round brackets. */
export function plainSigns(text: string): string {
  return asciiSigns(text)
    .replace(/\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}/g, "(($1) / ($2))")
    .replace(/\\times|\\cdot|[×·⋅]|(?<=[\d)] ?)x(?= ?[\d(])/g, "*")
    .replace(/\\div|÷/g, "/")
    .replace(/\\left|\\right|\\[()[\]]|[$`]/g, "")
    .replaceAll("[", "(")
    .replaceAll("]", ")");
}

export function apply(a: Fraction, sign: string, b: Fraction): Fraction {
  if (sign === "+") return a.add(b);
  if (sign === "-") return a.sub(b);
  if (sign === "*") return a.mul(b);
  if (b.equals(0)) throw new Error("It divides by zero.");
  return a.div(b);
}

/** Works out + - * / and brackets in exact fractions. It throws, with the reason, on anything else. */
export function evaluate(expression: string): Evaluated {
  if (expression.length > LONGEST) throw new Error(`It is longer than ${LONGEST} characters.`);
  const tokens = expression.match(/\d+(?:\.\d+)?|\S/g) ?? [];
  const numbers: string[] = [];
  let at = 0;
  const take = (...wanted: string[]) => (wanted.includes(tokens[at] ?? "") ? tokens[at++] : undefined);
  const misplaced = () =>
    new Error(at < tokens.length ? `It has "${tokens[at]}" where that cannot stand.` : "It ends too soon.");

  function sum(): Fraction {
    let value = product();
    for (let sign = take("+", "-"); sign; sign = take("+", "-")) value = apply(value, sign, product());
    return value;
  }

  function product(): Fraction {
    let value = factor();
    for (let sign = take("*", "/"); sign; sign = take("*", "/")) value = apply(value, sign, factor());
    return value;
  }

  function factor(): Fraction {
    if (take("-")) return factor().neg();
    if (take("(")) {
      const value = sum();
      if (!take(")")) throw misplaced();
      return value;
    }
    const number = tokens[at];
    if (!number || !/^\d/.test(number)) throw misplaced();
    at++;
    numbers.push(number);
    return new Fraction(number);
  }

  const value = sum();
  if (at < tokens.length) throw misplaced();
  return { value, numbers };
}
