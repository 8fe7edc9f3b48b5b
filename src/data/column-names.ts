import { nearest } from "../core/suggest.ts";
import { problem, quote, quoteAll } from "../files/problem.ts";

/** "Expected Answer", "expected_answer" and a second copy, "expected_answer (2)", are one name. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/ \(\d+\)$|[\s_:*-]/g, "");
}

export function named(columns: readonly string[], tiers: readonly (readonly string[])[]): string[] {
  const found = tiers.map((names) => columns.filter((column) => names.includes(plainName(column))));
  return found.find((matches) => matches.length > 0) ?? [];
}

export function findColumn(name: string, columns: readonly string[], flag: string, wanted: string): string {
  if (columns.includes(wanted)) return wanted;
  const [match, ...others] = named(columns, [[plainName(wanted)]]);
  if (match !== undefined && others.length === 0) return match;
  const guess = match ?? nearest(wanted, columns);
  const hint = guess === undefined ? "" : ` Did you mean ${quote(guess)}?`;
  throw problem(name, `${flag} names ${quote(wanted)}, which is not a column.${hint} It has ${quoteAll(columns)}.`);
}
