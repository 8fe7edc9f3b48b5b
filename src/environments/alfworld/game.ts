import { quote } from "../../files/problem.ts";
import { type Entities, entitiesOf } from "./entities.ts";
import { changed, type Facts } from "./facts.ts";
import { atomsIn, type Formula } from "./formula.ts";
import type { Grammar, Wording } from "./grammar.ts";
import { badGame, meter } from "./limits.ts";
import type { Action, Domain, Room } from "./pddl.ts";
import { readPhrase } from "./phrase.ts";
import { conditionsOf, renderPhrase } from "./render.ts";

export type Command = Action & Wording;

/** All that stays the same throughout a game. */
export interface Game {
  readonly domain: Domain;
  readonly grammar: Grammar;
  readonly commands: readonly Command[];
  readonly entities: Entities;
  readonly start: Facts;
  readonly goal: Formula;
  /** The predicates that something reads. Changes to others are dropped, so that equal situations have equal states. */
  readonly relevant: ReadonlySet<string>;
  /** The room and the task, without TextWorld's banner. */
  readonly opening: string;
}

const BANNER = /^-= [^\n]* =-\s*/;

export function gameOf(domain: Domain, grammar: Grammar, room: Room): Game {
  const commands = domain.actions.map((action) => {
    const wording = grammar.wordings.get(action.name);
    if (!wording) throw badGame(`its grammar has no command for the action ${quote(action.name)}`);
    return { ...action, ...wording };
  });
  if (commands.length === 0) throw badGame("pddl_domain has no :action");

  const intro = readPhrase("#intro#");
  const phrases = [intro, ...commands.flatMap(({ template, feedback }) => [template, feedback])];
  const tests = commands.flatMap((one) => [one.precondition, ...one.effects.flatMap(({ conditions }) => conditions)]);
  const read = [...conditionsOf(grammar.rules, phrases), ...[room.goal, ...tests].flatMap(atomsIn)];

  const entities = entitiesOf(domain, room);
  const start = changed(new Map(), [], room.facts);
  const opening = renderPhrase(grammar.rules, { entities, facts: start, spend: meter() }, intro, new Map());
  return {
    domain,
    grammar,
    commands,
    entities,
    start,
    goal: room.goal,
    relevant: new Set(read.map(({ predicate }) => predicate)),
    opening: opening.replace(BANNER, "").trim(),
  };
}
