import type { Entities } from "./entities.ts";
import { type Fact, type Facts, isTrue } from "./facts.ts";
import { type Atom, anyOf, type Formula, type Term, variablesIn } from "./formula.ts";
import type { Meter } from "./limits.ts";

/** The id that each variable stands for. */
export type Binding = ReadonlyMap<string, string>;

export interface Situation {
  readonly entities: Entities;
  readonly facts: Facts;
  readonly spend: Meter;
}

/** Every extension of `binding` under which all of the formulas hold, by backtracking. One may come twice. */
export function* matches(situation: Situation, formulas: readonly Formula[], binding: Binding): Generator<Binding> {
  situation.spend(1 + formulas.length + binding.size);
  const costs = formulas.map((formula) => costOf(formula, binding));
  const cheapest = costs.indexOf(Math.min(...costs));
  const first = formulas[cheapest];
  const rest = formulas.toSpliced(cheapest, 1);
  if (!first) yield binding;
  else if (first.kind === "and") yield* matches(situation, [...first.parts, ...rest], binding);
  else for (const wider of matchesOfOne(situation, first, binding)) yield* matches(situation, rest, wider);
}

export function holds(situation: Situation, formulas: readonly Formula[], binding: Binding): boolean {
  return !matches(situation, formulas, binding).next().done;
}

/** The fact that an atom stands for, once its variables are bound. */
export function factOf({ predicate, terms }: Atom, binding: Binding): Fact {
  return [predicate, ...terms.map((term) => idOf(term, binding) ?? "")];
}

/** Tests come first, then the atoms with fewest unknowns. Trying every entity of a type is the last resort. */
function costOf(formula: Formula, binding: Binding): number {
  const unknown = (terms: readonly Term[]) => terms.filter((term) => idOf(term, binding) === undefined).length;
  switch (formula.kind) {
    case "and":
      return -1;
    case "atom":
      return unknown(formula.terms) * (formula.predicate === "=" ? 100 : 1);
    case "or":
      return 10;
    case "not":
      return unknown(formula.free) * 100;
    case "any":
      return unknown([formula.variable]) * 100;
  }
}

function* matchesOfOne(situation: Situation, formula: Formula, binding: Binding): Generator<Binding> {
  if (formula.kind === "atom") yield* matchesOfAtom(situation, formula, binding);
  else if (formula.kind === "not") {
    const unknown = formula.free.filter(({ name }) => !binding.has(name));
    for (const full of matches(situation, anyOf(unknown), binding)) {
      if (!holds(situation, [formula.part], full)) yield full;
    }
  } else if (formula.kind === "any") {
    const { name, type } = formula.variable;
    const candidates = situation.entities.ofType(type);
    const known = binding.get(name);
    if (known === undefined) for (const id of candidates) yield new Map(binding).set(name, id);
    else if (candidates.has(known)) yield binding;
  } else for (const part of formula.parts) yield* matches(situation, [part], binding);
}

function* matchesOfAtom(situation: Situation, atom: Atom, binding: Binding): Generator<Binding> {
  const { facts, entities, spend } = situation;
  const unknown = variablesIn([atom]).filter(({ name }) => !binding.has(name));
  if (atom.predicate === "=") {
    for (const full of matches(situation, anyOf(unknown), binding)) {
      const [, left, right] = factOf(atom, full);
      if (left === right) yield full;
    }
  } else if (unknown.length === 0) {
    if (isTrue(facts, factOf(atom, binding))) yield binding;
  } else {
    const known = atom.terms.map((term) => idOf(term, binding));
    for (const fact of facts.get(atom.predicate)?.values() ?? []) {
      spend(known.length);
      if (fact.length !== known.length + 1 || known.some((id, i) => id !== undefined && id !== fact[i + 1])) continue;
      const wider = unified(atom, fact, binding, entities);
      if (wider) yield wider;
    }
  }
}

function unified({ terms }: Atom, [, ...ids]: Fact, binding: Binding, entities: Entities): Binding | undefined {
  const wider = new Map(binding);
  for (const [i, id] of ids.entries()) {
    const term = terms[i];
    if (typeof term !== "object") continue;
    if (!wider.has(term.name) && entities.ofType(term.type).has(id)) wider.set(term.name, id);
    if (wider.get(term.name) !== id) return undefined;
  }
  return wider;
}

function idOf(term: Term, binding: Binding): string | undefined {
  return typeof term === "string" ? term : binding.get(term.name);
}
