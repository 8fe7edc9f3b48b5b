import { quote } from "../../files/problem.ts";
import type { Atom } from "./formula.ts";
import { badGame, LIMITS } from "./limits.ts";

/** Text with gaps, as a grammar writes its commands and replies. */
export type Phrase = readonly Piece[];

export type Piece =
  | string
  /** `#name#` */
  | { readonly kind: "rule"; readonly name: string }
  /** `{a + b or c}`: the first sum that is not empty. */
  | { readonly kind: "value"; readonly sums: readonly (readonly Operand[])[] }
  /** `{item | query}`, once for each match. In square brackets, they make a list in English. */
  | { readonly kind: "each"; readonly item: Piece; readonly query: readonly Atom[]; readonly isList: boolean };

export type Operand = string | { readonly variable: string; readonly attribute: string };

const PIECE = /#([^#\n]+)#|\[\{([^{}]*)\}\]|\{([^{}]*)\}|[^#[{]+|./gs;
const TOKEN = /'[^']*'|"[^"]*"|[\w.]+|\S/g;
const ATTRIBUTE = /^(\w+)(?:\.(name|id|indefinite|definite))?$/;
const ATOM = /^([\w-]+) ?\(([^()]*)\)$/;

export function readPhrase(text: string): Phrase {
  return [...text.matchAll(PIECE)].map(([whole, name, list, gap]): Piece => {
    if (name !== undefined) return { kind: "rule", name };
    const inside = list ?? gap;
    if (inside === undefined) return whole.replaceAll("\\n", "\n");
    const bar = inside.indexOf("|");
    if (bar < 0) return itemOf(inside);
    const query = readQuery(inside.slice(bar + 1));
    return { kind: "each", item: itemOf(inside.slice(0, bar)), query, isList: list !== undefined };
  });
}

/** Reads `p(a:type, b) & q(b)`. Every argument is a variable. */
export function readQuery(text: string): Atom[] {
  if (text.split(/[&,]/).length > LIMITS.formula) throw badGame(`${quote(text)} has over ${LIMITS.formula} parts`);
  return text.split("&").map((part) => {
    const [, predicate, list = ""] = ATOM.exec(part.trim().toLowerCase()) ?? [];
    if (!predicate) throw badGame(`its grammar has ${quote(part.trim())} where a condition such as p(x:type) belongs`);
    const terms = (list.trim() ? list.split(",") : []).map((term) => {
      const [name = "", type = "object"] = term.split(":").map((word) => word.trim());
      return { name, type };
    });
    return { kind: "atom", predicate, terms };
  });
}

/** TextWorld hands these to Python. Here they are read as names, quoted text, `+` and `or`, and all else is refused. */
function itemOf(text: string): Piece {
  const name = /^#([^#]+)#$/.exec(text.trim())?.[1];
  if (name) return { kind: "rule", name };
  const refused = () => badGame(`its grammar computes ${quote(text)}, but may only use names, text, "+" and "or"`);
  const tokens = text.match(TOKEN) ?? [];
  if (tokens.length % 2 === 0) throw refused();
  const sums: Operand[][] = [[]];
  for (const [i, token] of tokens.entries()) {
    const operand = i % 2 === 0 ? operandOf(token) : undefined;
    if (operand !== undefined) sums.at(-1)?.push(operand);
    else if (i % 2 === 0 || !["+", "or"].includes(token)) throw refused();
    else if (token === "or") sums.push([]);
  }
  return { kind: "value", sums };
}

function operandOf(token: string): Operand | undefined {
  if (/^['"]./s.test(token)) return token.slice(1, -1);
  const [, variable, attribute = "name"] = ATTRIBUTE.exec(token) ?? [];
  return variable === undefined ? undefined : { variable: variable.toLowerCase(), attribute };
}
