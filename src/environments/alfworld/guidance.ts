import type { Turn } from "../../core/environment.ts";
import { taskOf } from "./file.ts";
import type { Game } from "./game.ts";
import { admissible, play, type State } from "./play.ts";

const MOST_SUGGESTED = 12;
const TREATED = new Map([
  ["isclean", "clean"],
  ["ishot", "hot"],
  ["iscool", "cool"],
]);

/** A turn that restates the task and the progress so far, and after a command that did nothing, says which would work. */
export function guidedPlay(game: Game, state: State, action: string): Turn<State> {
  const turn = play(game, state, action);
  const status = statusOf(game, turn.state);
  if (!turn.fault) return { ...turn, status, observation: withOptions(game, turn.state, turn.observation) };
  const here = admissible(game, state).filter((command) => !command.startsWith("go to "));
  const ways = [...here.slice(0, MOST_SUGGESTED), "go to another place"];
  return { ...turn, status, observation: `${turn.observation} Here you can: ${ways.join(", ")}.` };
}

/**
 * Adds the commands, right or wrong, that apply to an object which the task names and the player has not yet moved. A small
 * model overlooks that object in a list. Putting it down applies nearly everywhere, and is only a temptation.
 */
export function withOptions(game: Game, state: State, observation: string): string {
  const { ofType, nameOf } = game.entities;
  const words = taskOf(game).split(/\W+/);
  const isMoved = (name: string) => state.added.some((fact) => fact.startsWith(`inreceptacle,${name},`));
  const things = [...ofType("object")].filter((id) => !ofType("receptacle").has(id)).map(nameOf);
  const named = things.filter((name) => words.some((word) => name.startsWith(`${word} `)) && !isMoved(name));
  const options = admissible(game, state).filter(
    (command) => !/^(?:put|move) /.test(command) && named.some((name) => `${command} `.includes(` ${name} `)),
  );
  return options.length > 0
    ? `${observation}\nYou could: ${options.slice(0, MOST_SUGGESTED).join(", ")}.`
    : observation;
}

/** What the player has done that lasts, what the command `inventory` would tell, and the task. */
export function statusOf(game: Game, { added }: State): string {
  const facts = added.map((fact) => fact.split(","));
  const described = (object = "") => {
    const made = facts.flatMap(([predicate = "", name]) => (name === object && TREATED.get(predicate)) || []);
    return made.length > 0 ? `${object} (now ${made.join(" and ")})` : object;
  };
  const about = (wanted: string) => facts.filter(([predicate]) => predicate === wanted);
  const put = about("inreceptacle").map(([, object, place]) => `You left ${described(object)} at ${place}. `);
  const held = about("holds").map((fact) => described(fact.at(-1)));
  return `${put.join("")}You carry ${held.join(" and ") || "nothing"}. ${taskOf(game).replace(/^[^:]*: /, "Goal: ")}`;
}
