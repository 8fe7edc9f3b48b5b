import { CoppiceError } from "../core/errors.ts";

export const MAX_PROBLEM_BYTES = 2 * 1024 * 1024;
const SHOWN = 60;

/** For example `tickets.csv, line 7: the "answer" column is empty.` */
export function problem(place: string, cause: string): CoppiceError {
  return new CoppiceError("input", `${place}: ${cause}`);
}

export function atLine(path: string, line: number): string {
  return `${path}, line ${line}`;
}

/** A user's value, short enough for a message and with no control characters. */
export function quote(value: unknown): string {
  const text = typeof value === "string" ? value : String(JSON.stringify(value));
  return JSON.stringify(text.length > SHOWN ? `${text.slice(0, SHOWN)}…` : text);
}

export function quoteAll(values: readonly string[]): string {
  return values.slice(0, 20).map(quote).join(", ") + (values.length > 20 ? ", …" : "");
}
