import type { Turn } from "../../core/environment.ts";
import { changed, difference, type Fact, type Facts, keyOf, undone } from "./facts.ts";
import { anyOf } from "./formula.ts";
import type { Command, Game } from "./game.ts";
import { meter } from "./limits.ts";
import { type Binding, factOf, holds, matches, type Situation } from "./query.ts";
import { renderPhrase } from "./render.ts";
import { namesIn } from "./template.ts";

/** How the facts differ from those at the start. Each is a predicate and names, joined by commas, in sorted order. */
export type State = { readonly added: readonly string[]; readonly removed: readonly string[] };

/** A command that applies, and the facts after it. */
interface Outcome {
  readonly typed: string;
  readonly observation: string;
  readonly facts: Facts;
}

export const START: State = { added: [], removed: [] };
/** The answer of a game that is won. One that is not has none. */
export const WON = "won";

export function play(game: Game, state: State, action: string): Turn<State> {
  const text = action.trim();
  const situation = { entities: game.entities, facts: factsOf(game, state), spend: meter() };
  let fault: Turn["fault"] = "malformed";
  for (const command of game.commands) {
    const names = namesIn(text, command);
    if (!names) continue;
    fault = "nothing";
    for (const { typed, observation, facts } of outcomes(game, situation, command, names)) {
      if (typed !== text) continue;
      const isWon = holds({ ...situation, facts }, [game.goal], new Map());
      return { state: stateOf(game, facts), observation, ...(isWon && { done: true, answer: WON }) };
    }
  }
  return { state, observation: "Nothing happens.", fault };
}

/** The commands that would change something. They are among those that ALFWorld publishes as admissible. */
export function admissible(game: Game, state: State): string[] {
  const facts = factsOf(game, state);
  const all = game.commands.flatMap((command) => [
    ...outcomes(game, { entities: game.entities, facts, spend: meter() }, command, new Map()),
  ]);
  const changing = all.filter((one) => difference(one.facts, facts).length + difference(facts, one.facts).length > 0);
  return [...new Set(changing.map(({ typed }) => typed))].sort();
}

/** Each way in which a command applies, with these names for some of its parameters. */
export function* outcomes(
  game: Game,
  situation: Situation,
  command: Command,
  names: ReadonlyMap<string, string>,
): Generator<Outcome> {
  const { rules } = game.grammar;
  // No entity has the empty id, so an unknown name matches nothing.
  const given = new Map([...names].map(([parameter, name]) => [parameter, game.entities.idOf(name) ?? ""]));
  for (const binding of matches(situation, [command.precondition, ...anyOf(command.parameters)], given)) {
    const facts = applied(game, situation, command, binding);
    if (!facts) continue;
    const typed = renderPhrase(rules, situation, command.template, binding);
    yield { typed, facts, observation: renderPhrase(rules, { ...situation, facts }, command.feedback, binding) };
  }
}

function applied({ relevant }: Game, situation: Situation, { effects }: Command, binding: Binding): Facts | undefined {
  const factsThat = (adds: boolean) =>
    effects
      .filter((effect) => effect.adds === adds)
      .flatMap(({ conditions, atom }) => [...matches(situation, conditions, binding)].map((all) => factOf(atom, all)));
  const [added, deleted] = [factsThat(true), factsThat(false)];
  const kept = new Set(added.map(keyOf));
  const removed = deleted.filter((fact) => !kept.has(keyOf(fact)));
  // TextWorld's planner drops an action that only puts back what it takes away, such as going to where one stands.
  if (deleted.length > 0 && removed.length === 0 && added.length === deleted.length) return undefined;

  const gone = [...removed, ...added.map(undone)].filter(([predicate]) => relevant.has(predicate));
  const come = [...added, ...removed.map(undone)].filter(([predicate]) => relevant.has(predicate));
  situation.spend(situation.facts.size);
  for (const predicate of new Set([...gone, ...come].map(([name]) => name))) {
    situation.spend(situation.facts.get(predicate)?.size);
  }
  return changed(situation.facts, gone, come);
}

export function stateOf({ start, entities }: Game, facts: Facts): State {
  const written = ([predicate, ...ids]: Fact) => [predicate, ...ids.map(entities.nameOf)].join(",");
  return { added: difference(facts, start).map(written).sort(), removed: difference(start, facts).map(written).sort() };
}

function factsOf({ start, entities }: Game, { added, removed }: State): Facts {
  const read = (text: string): Fact => {
    const [predicate = "", ...names] = text.split(",");
    return [predicate, ...names.map((name) => entities.idOf(name) ?? name)];
  };
  return changed(start, removed.map(read), added.map(read));
}
