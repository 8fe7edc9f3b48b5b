import { quote } from "../../files/problem.ts";
import { badGame, LIMITS } from "./limits.ts";

export type Expression = string | readonly Expression[];

/** The one bracketed form of a PDDL text, in lower case. Commas are blanks: the published domain has a stray one. */
export function readExpression(text: string, field: string): readonly Expression[] {
  const outer: Expression[][] = [];
  let list: Expression[] = [];
  for (const token of text.toLowerCase().match(/;.*|[()]|[^\s(),;]+/g) ?? []) {
    if (token === "(") {
      if (outer.push(list) > LIMITS.depth) throw badGame(`${field} nests brackets more than ${LIMITS.depth} deep`);
      list = [];
    } else if (token === ")") {
      const parent = outer.pop();
      if (!parent) throw badGame(`${field} closes a bracket that it never opened`);
      parent.push(list);
      list = parent;
    } else if (!token.startsWith(";")) {
      if (token.length > LIMITS.word) throw badGame(`${field} has a word of more than ${LIMITS.word} characters`);
      list.push(token);
    }
  }
  if (outer.length > 0) throw badGame(`${field} ends with a bracket still open`);
  const [form] = list;
  if (list.length !== 1 || typeof form !== "object" || form[0] !== "define") {
    throw badGame(`${field} is not one (define …) form`);
  }
  return form;
}

export function asList(expression: Expression | undefined): readonly Expression[] {
  if (typeof expression === "object") return expression;
  throw badGame(`its PDDL has ${shown(expression)} where a list in brackets belongs`);
}

export function asWord(expression: Expression | undefined): string {
  if (typeof expression === "string") return expression;
  throw badGame(`its PDDL has ${shown(expression)} where a name belongs`);
}

/** Reads `a b - type c`, in which a name with no type is an `object`. */
export function typedNames(list: readonly Expression[]): { name: string; type: string }[] {
  const words = list.map(asWord);
  const typed: { name: string; type: string }[] = [];
  let type = "object";
  for (let i = words.length - 1; i >= 0; i--) {
    if (words[i - 1] === "-") type = asWord(words[i--]);
    else typed.push({ name: asWord(words[i]), type });
  }
  return typed.reverse();
}

export function shown(expression: Expression | undefined): string {
  return expression === undefined ? "nothing" : quote(written(expression));
}

function written(expression: Expression): string {
  return typeof expression === "string" ? expression : `(${expression.map(written).join(" ")})`;
}
