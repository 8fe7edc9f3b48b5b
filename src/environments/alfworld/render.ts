import { quote } from "../../files/problem.ts";
import { type Atom, variablesIn } from "./formula.ts";
import type { Rules } from "./grammar.ts";
import { badGame, LIMITS } from "./limits.ts";
import type { Operand, Phrase, Piece } from "./phrase.ts";
import { type Binding, holds, matches, type Situation } from "./query.ts";

/** The rules that join a list. */
const LIST = { empty: "list_empty", between: "list_separator", last: "list_last_separator" };

/** Fills in a phrase. */
export function renderPhrase(rules: Rules, situation: Situation, phrase: Phrase, given: Binding): string {
  const { entities, spend } = situation;
  let text = "";

  function write(piece: Piece, binding: Binding, depth: number): void {
    spend();
    if (depth > LIMITS.depth) throw tooDeep();
    if (typeof piece === "string") append(piece);
    else if (piece.kind === "rule") expand(piece.name, binding, depth);
    else if (piece.kind === "value") {
      const sums = piece.sums.map((sum) => sum.map((operand) => textOf(operand, binding)));
      for (const part of sums.find((sum) => sum.some(Boolean)) ?? []) append(part);
    } else {
      const items = sortedMatches(situation, piece.query, binding);
      if (piece.isList && items.length === 0) expand(LIST.empty, binding, depth);
      for (const [i, item] of items.entries()) {
        if (piece.isList && i > 0) expand(i === items.length - 1 ? LIST.last : LIST.between, binding, depth);
        write(piece.item, item, depth);
      }
    }
  }

  function expand(name: string, binding: Binding, depth: number): void {
    const chosen = alternativesOf(rules, name).find(({ condition }) => holds(situation, condition, binding));
    if (!chosen) throw badGame(`no alternative of the rule ${quote(name)} applies`);
    for (const piece of chosen.phrase) write(piece, binding, depth + 1);
  }

  function textOf(operand: Operand, binding: Binding): string {
    spend();
    if (typeof operand === "string") return operand;
    const id = binding.get(operand.variable);
    if (id === undefined) throw badGame(`its grammar names ${quote(operand.variable)}, which stands for nothing`);
    return { id, indefinite: "a", definite: "the" }[operand.attribute] ?? entities.nameOf(id);
  }

  function append(part: string): void {
    text += part;
    if (text.length > LIMITS.text) throw badGame(`it replies with more than ${LIMITS.text} characters`);
  }

  for (const piece of phrase) write(piece, given, 0);
  return text;
}

/** Every condition that these phrases can test. A missing or endless rule is found here, and not in mid-game. */
export function conditionsOf(rules: Rules, phrases: readonly Phrase[]): Atom[] {
  const conditions: (readonly Atom[])[] = [];
  const finished = new Set<string>();

  function visit(piece: Piece, path: readonly string[]): void {
    if (typeof piece === "string" || piece.kind === "value") return;
    if (piece.kind === "each") {
      conditions.push(piece.query);
      visit(piece.item, path);
      const joints = piece.isList ? Object.values(LIST).filter((name) => rules.has(name)) : [];
      for (const name of joints) visit({ kind: "rule", name }, path);
    } else if (!finished.has(piece.name)) {
      if (path.includes(piece.name)) throw badGame(`the rule ${quote(piece.name)} expands into itself`);
      if (path.length > LIMITS.depth) throw tooDeep();
      for (const { condition, phrase } of alternativesOf(rules, piece.name)) {
        conditions.push(condition);
        for (const inner of phrase) visit(inner, [...path, piece.name]);
      }
      finished.add(piece.name);
    }
  }

  for (const piece of phrases.flat()) visit(piece, []);
  return conditions.flat();
}

/** In the order of their ids, which is why `drawer 2` is listed before `drawer 1`. */
function sortedMatches(situation: Situation, query: readonly Atom[], binding: Binding): Binding[] {
  const variables = variablesIn(query);
  const keyed = [...matches(situation, query, binding)].map((match) => {
    return { match, key: variables.map(({ name }) => match.get(name)).join(" ") };
  });
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ match }) => match);
}

function alternativesOf(rules: Rules, name: string) {
  const alternatives = rules.get(name);
  if (!alternatives) throw badGame(`its grammar has no rule ${quote(name)}`);
  return alternatives;
}

function tooDeep(): Error {
  return badGame(`the rules of its grammar nest more than ${LIMITS.depth} deep`);
}
