import { CoppiceError } from "../../core/errors.ts";
import { unknownName } from "../../core/suggest.ts";
import type { Task } from "../../core/task.ts";
import { sizeOf } from "./fit.ts";
import type { SplitUnit } from "./hints.ts";

/** From coarse to fine. */
export const UNITS = ["paragraphs", "lines", "sentences", "words"] as const satisfies readonly SplitUnit[];

const ENDS: Readonly<Record<SplitUnit, RegExp>> = {
  paragraphs: /\n\s*\n/g,
  lines: /\n+/g,
  sentences: /(?<!\b(?:Mrs?|Ms|Dr|St|Prof|vs|e\.g|i\.e|[A-Z]))[.!?]["'”’)]*\s+|[。！？]\s*/g,
  words: /\s+/g,
};

/** The units of a text, each with the space that follows it, so that together they are the text. */
export function unitsOf(text: string, unit: SplitUnit): string[] {
  const ends = [...text.matchAll(ENDS[unit])].map((match) => match.index + match[0].length);
  return [0, ...ends].map((start, i) => text.slice(start, ends[i])).filter(Boolean);
}

/** The same, with any unit that is larger than `room` cut at finer places. */
export function unitsWithin(text: string, unit: SplitUnit | undefined, room: number): string[] {
  if (unit === undefined) return chunks([...text], Math.max(1, Math.floor(room / 4))).map((signs) => signs.join(""));
  const finer = UNITS[UNITS.indexOf(unit) + 1];
  return unitsOf(text, unit).flatMap((one) => (sizeOf(one) <= room ? [one] : unitsWithin(one, finer, room)));
}

/** Neighbours in groups that are each as full as `room` allows. */
export function pack<T>(items: readonly T[], size: (item: T) => number, room: number): T[][] {
  const groups: T[][] = [];
  let used = Infinity;
  for (const item of items) {
    const needed = size(item);
    if (used + needed > room) {
      groups.push([]);
      used = 0;
    }
    groups.at(-1)?.push(item);
    used += needed;
  }
  return groups;
}

export function splitText(text: string, unit: SplitUnit, room: number): string[] {
  if (sizeOf(text) <= room) return [text];
  const pieces = pack(unitsWithin(text, unit, room), sizeOf, room).map((units) => units.join(""));
  return pieces.filter((piece) => piece.trim() !== "");
}

/** The task's own pieces. One that is too large is cut again. */
export function splitByTask({ graph, name }: Task, text: string, room: number): string[] {
  const { split = "paragraphs" } = graph ?? {};
  if (typeof split !== "function") {
    if (!UNITS.includes(split)) throw unknownName(`split for the task ${name}:`, String(split), UNITS);
    return splitText(text, split, room);
  }
  const pieces = split(text);
  if (!Array.isArray(pieces) || pieces.some((piece) => typeof piece !== "string")) {
    throw new CoppiceError("input", `The split of the task ${name} must return a list of strings.`);
  }
  const filled = pieces.filter((piece) => piece.trim() !== "");
  return (filled.length > 0 ? filled : [text]).flatMap((piece) => splitText(piece, "paragraphs", room));
}

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}
