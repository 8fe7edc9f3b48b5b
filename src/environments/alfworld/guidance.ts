import type { Turn } from "../../core/environment.ts";
import { taskOf } from "./file.ts";
import type { Game } from "./game.ts";
import { admissible, play, type State } from "./play.ts";

const MOST_SUGGESTED = 12;

/** A turn that restates the task and the inventory, and after a command that did nothing, says which would work. */
export function guidedPlay(game: Game, state: State, action: string): Turn<State> {
  const turn = play(game, state, action);
  const status = statusOf(game, turn.state);
  if (!turn.fault) return { ...turn, status };
  const here = admissible(game, state).filter((command) => !command.startsWith("go to "));
  const ways = [...here.slice(0, MOST_SUGGESTED), "go to another place"];
  return { ...turn, status, observation: `${turn.observation} Here you can: ${ways.join(", ")}.` };
}

/** What the command `inventory` would tell, and the task. */
export function statusOf(game: Game, { added }: State): string {
  const held = added.filter((fact) => fact.startsWith("holds,")).map((fact) => fact.split(",").at(-1));
  return `You carry ${held.join(" and ") || "nothing"}. ${taskOf(game).replace(/^[^:]*: /, "Goal: ")}`;
}
