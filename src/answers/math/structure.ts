import { Unreadable } from "./arithmetic.ts";
import { allBut, interval, nameOf, RELATION_SIGNS, relationOf, solutionsOf } from "./relations.ts";
import { readScalar, sameScalar } from "./scalar.ts";
import { isEnclosed, isWord, spell, split, type Tokens } from "./tokens.ts";
import type { Value } from "./value.ts";

const REAL_LINE = /^(?:ℝ|allrealnumbers|allreals)$/i;
const MATRIX = /^\\begin\{(?:[pbB]?matrix|smallmatrix|array)\}$/;
const LONGEST_FACTOR = 20;
const MOST_PLUS_MINUS = 3;

/** Reads an answer from the outside in: lists, then relations, unions and brackets, down to scalars. */
export function readValue(tokens: Tokens): Value {
  const { parts, between } = split(tokens, [",", ";", "and", "or"]);
  const items = parts
    .filter((part) => part.length > 0)
    .flatMap(bothSigns)
    .map(readStatement);
  const [first] = items;
  if (!first) throw new Unreadable();
  if (items.length === 1) return first;
  const areRanges = items.every((item) => item.name === first.name && item.kind === "tuple" && isRange(item, between));
  return areRanges ? { kind: "union", items: items.map(unnamed), name: first.name } : { kind: "list", items };
}

/** `x < 1 or x > 3` is a union. `(1, 2) or (3, 4)` may be two points, unless one end is infinite or closed. */
function isRange(item: Value & { kind: "tuple" }, between: readonly string[]): boolean {
  if (!between.includes("or")) return false;
  const isEndless = item.items.some((end) => end.kind === "scalar" && end.text.includes("∞"));
  return item.relation !== undefined || isEndless || item.brackets !== "()";
}

function unnamed(value: Value): Value {
  return { ...value, name: undefined, relation: undefined };
}

/** `1 ± √2` is two values. Signs vary freely, unless a ∓ ties them together. */
function bothSigns(tokens: Tokens): Tokens[] {
  const count = tokens.filter((token) => token === "±").length;
  const inSet = tokens.includes("\\{") || (tokens[0] === "{" && isEnclosed(tokens));
  if (count === 0 || inSet) return [tokens];
  if (count > MOST_PLUS_MINUS) throw new Unreadable();
  if (!tokens.includes("∓")) return ["+", "-"].flatMap((sign) => bothSigns(tokens.with(tokens.indexOf("±"), sign)));
  const choose = (upper: string, lower: string) =>
    tokens.map((token) => (token === "±" ? upper : token === "∓" ? lower : token));
  return [choose("+", "-"), choose("-", "+")];
}

function readStatement(tokens: Tokens): Value {
  const { parts, between } = split(tokens, RELATION_SIGNS);
  // In "x = 1/3 ≈ 0.33" the approximation adds nothing.
  if (between.at(-1) === "≈" && (between.length > 1 || nameOf(parts[0]) === undefined)) {
    parts.pop();
    between.pop();
  }
  const [left = [], right = []] = [parts[0], parts.at(-1)];
  if (between.length === 0) return readUnion(left);

  const signs = between.map((sign) => (sign === "≈" ? "=" : sign));
  const relation = relationOf(parts, signs);
  const name = nameOf(left);
  if (signs.every((sign) => sign === "=" || sign === "∈")) {
    // In "x = y = 1" the middle is a second unknown, not a step of the working.
    const namesOthers = parts.slice(1, -1).some((part) => nameOf(part) !== undefined);
    if (name !== undefined && !namesOthers) return { ...readUnion(right), name, relation };
    const [previous, last] = relation.sides.slice(-2);
    if (!previous?.isConstant || !last) return relation;
    if (signs.length === 1 && nameOf(right)) return { ...previous, name: nameOf(right), relation };
    // Working that ends in a true sum, such as "m + n = 5 + 24 = 29", stands for its result.
    return last.isConstant && sameScalar(previous, last) ? last : relation;
  }
  const bounded = parts.map(nameOf).find((found) => found !== undefined);
  const solutions = bounded === undefined ? undefined : solutionsOf(relation);
  return solutions ? { ...solutions, name: bounded, relation } : relation;
}

function readUnion(tokens: Tokens): Value {
  const { parts } = split(tokens, ["∪", ...(/[)\]]U[([]/.test(spell(tokens)) ? ["U"] : [])]);
  if (parts.length > 1) return { kind: "union", items: parts.map(readTerm) };
  const [whole = [], removed, ...others] = split(tokens, ["∖", "-"]).parts;
  if (removed && others.length === 0 && REAL_LINE.test(spell(whole))) {
    const points = readTerm(removed);
    return (points.kind === "set" && allBut(points.items)) || readScalar(tokens);
  }
  return readTerm(tokens);
}

function readTerm(tokens: Tokens): Value {
  const text = spell(tokens);
  if (REAL_LINE.test(text)) return interval(undefined, "()", undefined);
  if (text === "∅" || text === "\\{\\}") return { kind: "set", items: [] };
  if (/^(?:\+∞|Infinity)$/.test(text)) return readScalar(["∞"]);
  if (isEnclosed(tokens)) return readEnclosed(tokens);
  const begin = tokens.findIndex((token) => MATRIX.test(token));
  if (begin > 0 && isEnclosed(tokens.slice(begin)))
    return readMatrix(tokens.slice(begin + 1, -1), tokens.slice(0, begin));
  const { parts } = split(tokens, [":"]);
  // "4:30 pm" and "4:05" are times.
  const isRatio = parts.length > 1 && !tokens.some((token) => isWord(token) || /^0\d/.test(token)) && !/m$/i.test(text);
  return isRatio ? { kind: "tuple", brackets: "::", items: parts.map(readScalar) } : readScalar(tokens);
}

function readEnclosed(tokens: Tokens): Value {
  const [open = "", close = ""] = [tokens[0], tokens.at(-1)];
  const inner = tokens.slice(1, -1);
  if (MATRIX.test(open)) return readMatrix(inner);
  if (open.startsWith("\\begin")) return readScalar(tokens);
  if (open === "\\{") return readSet(inner);
  const { parts } = split(inner, [",", ";"]);
  if (open === "{") return parts.length > 1 ? readSet(inner) : readValue(inner);
  if (parts.length > 1) return { kind: "tuple", brackets: open + close, items: parts.map(readStatement) };
  return ["()", "[]"].includes(open + close) ? readStatement(inner) : readScalar(tokens);
}

function readSet(inner: Tokens): Value {
  const [variable = [], condition, ...others] = split(inner, ["|", ":"]).parts;
  const isBuilder = condition && others.length === 0 && /^[a-z](?:∈ℝ)?$/.test(spell(variable));
  if (isBuilder) return unnamed(readValue(condition));
  return { kind: "set", items: split(inner, [",", ";"]).parts.flatMap(bothSigns).map(readStatement) };
}

function readMatrix(inner: Tokens, factor: Tokens = []): Value {
  if (factor.length > LONGEST_FACTOR || split(factor.slice(1), ["+", "-"]).between.length > 0) throw new Unreadable();
  const scaled = (cell: Tokens) => readScalar(factor.length > 0 ? [...factor, "{", ...cell, "}"] : cell);
  const rows = split(inner, ["\\\\"])
    .parts.filter((row) => row.length > 0)
    .map((row) => split(row, ["&"]).parts);
  const columns = rows[0]?.length ?? 0;
  if (rows.some((row) => row.length !== columns)) throw new Unreadable();
  return { kind: "matrix", columns, items: rows.flat().map(scaled) };
}
