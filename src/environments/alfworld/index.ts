import type { Environment, World } from "../../core/environment.ts";
import { examplesFor } from "./examples.ts";
import { asSource, readGame, type Source, sourceIn, taskOf } from "./file.ts";
import type { Game } from "./game.ts";
import { guidedPlay } from "./guidance.ts";
import { admissible, play, START, type State } from "./play.ts";
import { commandGrammar, instructionsFor } from "./prompts.ts";

const GAMES_KEPT = 16;

/** Plays ALFWorld's `game.tw-pddl` files, by the rules and in the words that each file holds. */
export function alfworldEnvironment(): Environment<State> {
  let recent: readonly { readonly source: Source; readonly game: Game }[] = [];

  /** A game is opened by the checks before a run, and then by every tree and sample in it. */
  function gameFor(source: Source): Game {
    const entry = recent.find((kept) => isSame(kept.source, source)) ?? { source, game: readGame(source) };
    recent = [entry, ...recent.filter((kept) => kept !== entry)].slice(0, GAMES_KEPT);
    return entry.game;
  }

  return {
    thoughts: "sparse",
    steps: 49,
    load(text) {
      const source = sourceIn(text);
      return { question: taskOf(gameFor(source)), world: source };
    },
    open: (question, world) => worldOf(gameFor(world === undefined ? sourceIn(question) : asSource(world))),
  };
}

function worldOf(game: Game): World<State> {
  const grammar = commandGrammar(game);
  return {
    instructions: instructionsFor(game),
    examples: (style) => examplesFor(game, style),
    grammar: () => grammar,
    start: () => ({ state: START, observation: game.opening }),
    step: (state, action) => play(game, state, action),
    guided: {
      thoughts: "dense",
      examples: (style) => examplesFor(game, style === "reasoning" ? "guided" : style),
      actions: (state) => admissible(game, state),
      step: (state, action) => guidedPlay(game, state, action),
    },
  };
}

function isSame(a: Source, b: Source): boolean {
  return a.pddl_problem === b.pddl_problem && a.grammar === b.grammar && a.pddl_domain === b.pddl_domain;
}
