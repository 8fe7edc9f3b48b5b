import type { Fact } from "./facts.ts";
import { type Effect, type Formula, readEffects, readFormula, readParameters, type Variable } from "./formula.ts";
import { badGame } from "./limits.ts";
import { asList, asWord, type Expression, readExpression, shown, typedNames } from "./s-expression.ts";

export interface Action {
  readonly name: string;
  readonly parameters: readonly Variable[];
  readonly precondition: Formula;
  readonly effects: readonly Effect[];
}

/** The PDDL domain: the types and actions that every room shares. */
export interface Domain {
  /** The parent of each type. */
  readonly types: ReadonlyMap<string, string>;
  readonly constants: Room["objects"];
  readonly actions: readonly Action[];
}

/** The PDDL problem: a room's objects, its first facts and its goal. */
export interface Room {
  readonly objects: readonly { readonly name: string; readonly type: string }[];
  readonly facts: readonly Fact[];
  readonly goal: Formula;
}

export function readDomain(text: string): Domain {
  const sections = sectionsOf(text, "pddl_domain");
  const [derived] = sections(":derived");
  if (derived) throw badGame(`it derives ${shown(derived[0])}, and derived predicates are not supported`);
  const actions = sections(":action").map(actionOf);
  const names = new Set<string>();
  for (const { name } of actions) {
    if (names.has(name)) throw badGame(`pddl_domain has two actions named ${shown(name)}`);
    names.add(name);
  }
  return {
    types: new Map(typedNames(sections(":types").flat()).map(({ name, type }) => [name, type])),
    constants: typedNames(sections(":constants").flat()),
    actions,
  };
}

export function readRoom(text: string): Room {
  const sections = sectionsOf(text, "pddl_problem");
  const goal = sections(":goal")[0]?.[0];
  if (goal === undefined) throw badGame("pddl_problem has no :goal");
  const stated = sections(":init").flat().map(asList);
  // Costs and negated facts are not stored, since whatever is absent is false.
  const facts = stated.filter(([head]) => head !== "=" && head !== "not");
  return {
    objects: typedNames(sections(":objects").flat()),
    facts: facts.map(([predicate, ...ids]) => [asWord(predicate), ...ids.map(asWord)]),
    goal: readFormula(goal, []),
  };
}

function sectionsOf(text: string, field: string) {
  const sections = readExpression(text, field).slice(1).map(asList);
  return (keyword: string) => sections.filter(([head]) => head === keyword).map((section) => section.slice(1));
}

function actionOf([name, ...fields]: readonly Expression[]): Action {
  const field = (keyword: string) => (fields.includes(keyword) ? asList(fields[fields.indexOf(keyword) + 1]) : []);
  const parameters = readParameters(field(":parameters"));
  return {
    name: asWord(name),
    parameters,
    precondition: readFormula(field(":precondition"), parameters),
    effects: readEffects(field(":effect"), parameters),
  };
}
