import { exactDecimal, isExact, type Num, negate, rational } from "../../answers/math/arithmetic.ts";
import { factorial } from "../../answers/math/functions.ts";
import { CONSTANTS, OPERATIONS, OPERATORS } from "./operations.ts";

const TOKEN = /(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3}(?!\d))?|[a-z]+|\*\*|\S/gu;
const SPELLINGS = new Map(Object.entries({ "**": "^", "×": "*", "·": "*", "÷": "/", "−": "-", π: "pi" }));
const DEEPEST = 60;

/**
 * Works out one expression. The parser of answers guesses at what a writer meant, which a calculator must not do, so
 * this one refuses whatever is ambiguous and tells the model why.
 */
export function calculate(expression: string): { value: Num; approximate: boolean } {
  const tokens = tokensOf(expression);
  let at = 0;
  let depth = 0;
  // Floating-point parts can cancel, and leave what looks exact.
  let approximate = false;

  function noted(value: Num): Num {
    approximate ||= !isExact(value);
    return value;
  }

  function accept<Token extends string>(...wanted: Token[]): Token | undefined {
    const found = wanted.find((token) => token === tokens[at]);
    if (found) at++;
    return found;
  }

  function expected(what: string): Error {
    return new Error(`expected ${what}, but found ${at < tokens.length ? `"${tokens[at]}"` : "the end"}.`);
  }

  function chain(operand: () => Num, ...signs: (keyof typeof OPERATORS)[]): Num {
    let value = operand();
    for (let sign = accept(...signs); sign; sign = accept(...signs)) value = noted(OPERATORS[sign](value, operand()));
    return value;
  }

  const sum = (): Num => chain(product, "+", "-");
  const product = (): Num => chain(signed, "*", "/", "%");

  function signed(): Num {
    if (++depth > DEEPEST) throw new Error(`it is nested more than ${DEEPEST} deep.`);
    const sign = accept("+", "-");
    const value = sign ? signed() : raised();
    depth--;
    return sign === "-" ? negate(value) : value;
  }

  function raised(): Num {
    const value = noted(atom());
    const base = accept("!") ? factorial(value) : value;
    return accept("^") ? noted(OPERATORS["^"](base, signed())) : base;
  }

  function atom(): Num {
    if (accept("(")) return closed(sum());
    const token = tokens[at] ?? "";
    if (!/^(?:\.?\d|[a-z])/.test(token)) throw expected("a number");
    at++;
    return /^[a-z]/.test(token) ? (CONSTANTS.get(token) ?? call(token)) : rational(exactDecimal(token));
  }

  function call(name: string): Num {
    const operation = OPERATIONS.get(name);
    if (!operation) {
      const known = [...CONSTANTS.keys(), ...OPERATIONS.keys()].join(", ");
      throw new Error(`"${name}" is unknown. Leave out units and variables. The names are: ${known}.`);
    }
    if (!accept("(")) throw expected(`"(" after ${name}`);
    const before = approximate;
    const values: [Num, ...Num[]] = [sum()];
    while (accept(",")) values.push(sum());
    if (values.length > operation.most) throw new Error(`${name} does not take ${values.length} arguments.`);
    if (operation.rounds) approximate = before;
    return operation.apply(...closed(values));
  }

  function closed<T>(inside: T): T {
    if (!accept(")")) throw expected('an operator or ")"');
    return inside;
  }

  const value = sum();
  if (at < tokens.length) throw expected("an operator");
  return { value, approximate };
}

function tokensOf(expression: string): string[] {
  if (/\d,\d{3}(?!\d)/.test(expression)) {
    throw new Error("write numbers with no commas, and put a space after a comma between arguments.");
  }
  // 100 + 10% is 110 to some and 100.1 to others.
  if (/%(?!\s*[\d(])/.test(expression)) throw new Error("% is the remainder. Write 15% of 80 as 0.15 * 80.");
  const text = expression.toLowerCase().trimEnd().replace(/=$/, "");
  return (text.match(TOKEN) ?? []).map((token) => SPELLINGS.get(token) ?? token);
}
