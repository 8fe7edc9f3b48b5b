import {
  add,
  divide,
  equal,
  exactDecimal,
  inexact,
  multiply,
  type Num,
  negate,
  power,
  rational,
  Unreadable,
} from "./arithmetic.ts";
import { absolute, binomial, E, FUNCTIONS, factorial, floor, logarithm } from "./functions.ts";
import { isLetter, isNumber, spell, type Tokens } from "./tokens.ts";
import { unknownFunctionAt, variableAt } from "./variables.ts";

/** An expression's value at one of the points that give values to its variables. */
export type Formula = (point: number) => Num;

const CONSTANTS = new Map([
  ["\\pi", inexact(Math.PI)],
  ["e", E],
  ["i", inexact(0, 1)],
]);
const GREEK = /^\\(?:alpha|beta|gamma|delta|(?:var)?(?:epsilon|phi|theta)|lambda|mu|rho|sigma|tau|omega|psi|ell)$/;
const OPENS_FACTOR = /^(?:[({[]|\\(?:frac|sqrt|binom|lfloor|lceil|pi))$/;
const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "{": "}", "[": "]" };
const DEEPEST = 60;

const constant =
  (value: Num): Formula =>
  () =>
    value;
const unary =
  (apply: (x: Num) => Num, x: Formula): Formula =>
  (point) =>
    apply(x(point));
const binary =
  (apply: (x: Num, y: Num) => Num, x: Formula, y: Formula): Formula =>
  (point) =>
    apply(x(point), y(point));
const folded =
  (apply: (x: Num, y: Num) => Num, parts: Formula[]): Formula =>
  (point) =>
    parts.map((part) => part(point)).reduce(apply);
const reciprocal = (x: Num) => divide(rational(1), x);
const isFunction = (token = "") => token.startsWith("\\") && FUNCTIONS.has(token.slice(1));
const isVariable = (token = "") => isLetter(token) || GREEK.test(token);

export function hasVariables(tokens: Tokens): boolean {
  return tokens.some((token, index) => isVariable(token) && (!CONSTANTS.has(token) || tokens[index + 1] === "_"));
}

/** A recursive-descent parser for one arithmetic expression. Throws `Unreadable` for anything else. */
export function parseExpression(source: Tokens): Formula {
  const tokens = [...source];
  let at = 0;
  let depth = 0;
  let openBars = 0;

  const peek = () => tokens[at] ?? "";
  const next = () => tokens[at++] ?? "";
  const accept = (token: string) => peek() === token && Boolean(next());

  function until(closer: string): Formula {
    const inner = sum();
    if (!accept(closer)) throw new Unreadable();
    return inner;
  }

  function sum(): Formula {
    const terms = [product()];
    while (peek() === "+" || peek() === "-") terms.push(product());
    return folded(add, terms);
  }

  function startsFactor(): boolean {
    const token = peek();
    // Two numbers side by side are not a product.
    if (isNumber(token)) return !isNumber(tokens[at - 1]);
    return isVariable(token) || isFunction(token) || OPENS_FACTOR.test(token) || (token === "|" && openBars === 0);
  }

  function product(): Formula {
    const factors = [signed(raised)];
    for (;;) {
      if (accept("*")) factors.push(signed(raised));
      else if (accept("/")) factors.push(unary(reciprocal, signed(raised)));
      else if (startsFactor()) factors.push(raised());
      else return folded(multiply, factors);
    }
  }

  function signed(operand: () => Formula): Formula {
    let negative = false;
    while (peek() === "+" || peek() === "-") negative = negative !== (next() === "-");
    return negative ? unary(negate, operand()) : operand();
  }

  function raised(): Formula {
    if (++depth > DEEPEST) throw new Unreadable();
    let value = atom();
    if (accept("!")) value = unary(factorial, value);
    if (accept("°")) value = binary(multiply, value, constant(inexact(Math.PI / 180)));
    if (accept("^")) value = binary(power, value, signed(raised));
    depth--;
    return value;
  }

  /** A command's argument. Without braces it is one character, as in `\frac12`. */
  function argument(): Formula {
    const token = peek();
    if (/^\d\d/.test(token)) tokens.splice(at, 1, token.charAt(0), token.slice(1));
    return nested();
  }

  function nested(): Formula {
    if (++depth > DEEPEST) throw new Unreadable();
    const value = atom();
    depth--;
    return value;
  }

  function atom(): Formula {
    const token = next();
    if (isNumber(token)) return constant(rational(exactDecimal(token.toLowerCase())));
    if (Object.hasOwn(CLOSERS, token)) return until(CLOSERS[token] ?? "");
    if (isFunction(token)) return application(token.slice(1));
    if (isVariable(token) || token === "\\pi") return symbol(token);
    if (token === "\\frac") return binary(divide, argument(), argument());
    if (token === "\\binom") return binary(binomial, argument(), argument());
    if (token === "\\lfloor") return unary(floor, until("\\rfloor"));
    if (token === "\\lceil") return unary((x) => negate(floor(negate(x))), until("\\rceil"));
    if (token === "\\sqrt") {
      const index = accept("[") ? until("]") : constant(rational(2));
      return binary(power, nested(), unary(reciprocal, index));
    }
    if (token !== "|") throw new Unreadable();
    openBars++;
    const inner = until("|");
    openBars--;
    return unary(absolute, inner);
  }

  function symbol(letter: string): Formula {
    const name = accept("_") ? `${letter}_${subscript()}` : letter;
    const known = CONSTANTS.get(name);
    if (known) return constant(known);
    // Any other letter before a bracket multiplies it, unless the bracket holds a lone number or letter, as in P(2).
    const isCall = peek() === "(" && (/^[fg]$/.test(letter) || tokens[at + 2] === ")");
    if (!isCall) return (point) => variableAt(name, point);
    const inner = nested();
    return (point) => unknownFunctionAt(name, inner(point), point);
  }

  function subscript(): string {
    if (!accept("{")) return next();
    const end = tokens.indexOf("}", at);
    if (end < 0) throw new Unreadable();
    const name = spell(tokens.slice(at, end));
    at = end + 1;
    return name;
  }

  /** `\sin^2 x`, `\sin^{-1} x`, `\log_2 8`, `\sin 2x \cos x`. */
  function application(name: string): Formula {
    const base = name === "log" && accept("_") ? argument() : undefined;
    const exponent = accept("^") ? argument() : undefined;
    const isInverse = exponent !== undefined && equal(exponent(0), rational(-1));
    const apply = FUNCTIONS.get(isInverse ? `arc${name}` : name);
    if (!apply) throw new Unreadable();
    const isBracketed = peek() === "(" || peek() === "{";
    const factors = [isBracketed ? nested() : signed(raised)];
    while (!isBracketed && (isVariable(peek()) || peek() === "\\pi")) factors.push(raised());
    const inner = folded(multiply, factors);
    const value = base ? binary(logarithm, inner, base) : unary(apply, inner);
    return exponent && !isInverse ? binary(power, value, exponent) : value;
  }

  const formula = sum();
  if (at < tokens.length) throw new Unreadable();
  return formula;
}
