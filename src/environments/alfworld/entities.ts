import { quote } from "../../files/problem.ts";
import { badGame, LIMITS } from "./limits.ts";
import type { Domain, Room } from "./pddl.ts";

/** All that a game's facts are about: objects, receptacles, locations, the player and the kinds of entity. */
export interface Entities {
  /** What the player calls it, such as `drawer 2`. */
  nameOf(id: string): string;
  idOf(name: string): string | undefined;
  ofType(type: string): ReadonlySet<string>;
}

const SEPARATOR = "_bar_";
const NONE: ReadonlySet<string> = new Set();

export function entitiesOf(domain: Domain, room: Room): Entities {
  const mentioned = new Set(room.facts.flatMap(([, ...ids]) => ids));
  const byType = new Map([["object", new Set(mentioned)]]);
  for (const { name, type } of [...domain.constants, ...room.objects]) {
    for (const wider of supertypes(type, domain)) byType.set(wider, (byType.get(wider) ?? new Set<string>()).add(name));
  }
  const names = displayNames(mentioned);
  const ids = new Map([...(byType.get("object") ?? [])].map((id) => [names.get(id) ?? id, id]));
  return {
    nameOf: (id) => names.get(id) ?? id,
    idOf: (name) => ids.get(name),
    ofType: (type) => byType.get(type) ?? NONE,
  };
}

/** ALFWorld counts down through the sorted ids of each kind, so the last is number 1. */
function displayNames(ids: ReadonlySet<string>): Map<string, string> {
  const counts = new Map<string, number>();
  const names = new Map<string, string>();
  const placed = [...ids].filter((id) => id.includes(SEPARATOR));
  for (const id of placed.sort().reverse()) {
    const kind = id.slice(0, id.indexOf(SEPARATOR)) + (id.includes("basin") ? "basin" : "");
    const count = (counts.get(kind) ?? 0) + 1;
    counts.set(kind, count);
    names.set(id, `${kind} ${count}`);
  }
  return names;
}

function supertypes(type: string, { types }: Domain): string[] {
  const line = ["object"];
  for (let next = type; next !== "object"; next = types.get(next) ?? "object") {
    if (line.push(next) > LIMITS.depth) throw badGame(`the parents of the type ${quote(type)} never reach "object"`);
  }
  return line;
}
