import { basename, dirname, join } from "node:path";
import { messageOf } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import { isRecord, parseStrictly } from "../core/json.ts";
import { readGame, sourceIn, taskOf } from "../environments/alfworld/file.ts";
import { isSlicedOrMovable, taskTypeOf } from "../environments/alfworld/task-type.ts";
import { problem } from "../files/problem.ts";
import { readWholeText } from "../files/text.ts";
import type { RowFormat, Table } from "./types.ts";

export const TYPE_COLUMN = "task_type";

export const GAME_FORMAT: RowFormat = {
  name: "ALFWorld",
  task: "alfworld",
  matches: () => true,
  row: ({ question }) => ({ question: String(question) }),
};

export function isGame(path: string): boolean {
  return path.toLowerCase().endsWith(".tw-pddl");
}

/** A row for each game that ALFWorld's own loader would keep. */
export function openGames(folder: string, files: readonly string[]): Table {
  return gamesTable(folder, files, { selects: true });
}

/** A game that is asked for by name is played, whatever it is. */
export function openGame(path: string): Table {
  return gamesTable(dirname(path), [basename(path)], { selects: false });
}

function gamesTable(folder: string, files: readonly string[], { selects }: { selects: boolean }): Table {
  // Rows are read several times, but a game need be parsed only once, and not at all past --limit.
  const known = new Map<string, JsonObject | undefined>();
  return {
    columns: ["id", TYPE_COLUMN, "question"],
    format: GAME_FORMAT,
    groupBy: TYPE_COLUMN,
    place: ({ line }) => join(folder, files[line - 1] ?? ""),
    skipped() {
      const count = [...known.values()].filter((fields) => !fields).length;
      return count > 0
        ? `${count.toLocaleString("en-US")} ${count === 1 ? "game" : "games"} skipped: sliced, movable or not marked solvable`
        : undefined;
    },
    async *records() {
      for (const [at, file] of files.entries()) {
        const source = await readWholeText(join(folder, file));
        if (!known.has(file)) known.set(file, fieldsOf(folder, file, source, selects));
        const fields = known.get(file);
        if (fields) yield { line: at + 1, fields, source };
      }
    },
  };
}

/** Gives nothing for a game that is skipped. */
function fieldsOf(folder: string, file: string, text: string, selects: boolean): JsonObject | undefined {
  try {
    const json = parseStrictly(text);
    // These are passed over unread, since the reason why ALFWorld leaves one out may be that it is broken.
    const isUnwanted =
      isRecord(json) && "pddl_problem" in json && (json.solvable !== true || /movable|Sliced/.test(file));
    if (selects && isUnwanted) return undefined;
    const game = readGame(sourceIn(text));
    if (selects && isSlicedOrMovable(game.goal)) return undefined;
    return { id: file.replace(/\/game\.tw-pddl$/, ""), [TYPE_COLUMN]: taskTypeOf(game.goal), question: taskOf(game) };
  } catch (error) {
    throw problem(join(folder, file), messageOf(error));
  }
}
