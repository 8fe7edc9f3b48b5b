import { z } from "zod";
import { CoppiceError } from "../../core/errors.ts";
import { parseStrictly } from "../../core/json.ts";
import { quote } from "../../files/problem.ts";
import { type Game, gameOf } from "./game.ts";
import { readGrammar } from "./grammar.ts";
import { badGame } from "./limits.ts";
import { readDomain, readRoom } from "./pddl.ts";

/** A game's `walkthrough` is its solution, so it is never read. */
const source = z.object({ pddl_domain: z.string(), pddl_problem: z.string(), grammar: z.string() });
export type Source = z.output<typeof source>;

export function sourceIn(text: string): Source {
  if (!text.trimStart().startsWith("{")) {
    throw new CoppiceError(
      "input",
      `ALFWorld plays a game file, and ${quote(text)} is not the text of one. Give --file game.tw-pddl; "coppice data pull alfworld" fetches the games.`,
    );
  }
  const json = parseStrictly(text.trim());
  if (json === undefined) throw badGame("it is not valid JSON, and may be cut short");
  return asSource(json);
}

export function asSource(json: unknown): Source {
  const { data, error } = source.safeParse(json);
  if (data) return data;
  throw badGame(`it lacks the text of ${error.issues.map(({ path }) => path[0] ?? "a game").join(" and ")}`);
}

export function readGame({ pddl_domain, pddl_problem, grammar }: Source): Game {
  return gameOf(readDomain(pddl_domain), readGrammar(grammar), readRoom(pddl_problem));
}

/** The last line of the opening, which sets the task. */
export function taskOf({ opening }: Game): string {
  const line = opening.slice(opening.lastIndexOf("\n") + 1);
  if (!line) throw badGame("its opening text is empty");
  return line;
}
