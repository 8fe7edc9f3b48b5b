import { linesOf } from "../../answers/text.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { MoveResult, Path } from "../../methods/tot/hints.ts";

export const SIZE = 5;
export const BLANK = "_";
/** Five across, then five down. */
export const SLOTS = ["h1", "h2", "h3", "h4", "h5", "v1", "v2", "v3", "v4", "v5"];

const MOVE = /^([hv][1-5])\. ([a-z]{5})$/i;
const SLOT_LABEL = /^([hv][1-5])[.:)]\s*/i;

/** A board is its 25 letters by row, in capitals. */
export type Board = string;

/** The ten clues of a puzzle, in the order of `SLOTS`. Lines may name their slots, and then come in any order. */
export function cluesOf(question: string): string[] {
  const lines = linesOf(question).map((line) => line.trim());
  const inSlot = (slot: string) => lines.find((line) => SLOT_LABEL.exec(line)?.[1]?.toLowerCase() === slot);
  const isLabelled = lines.some((line) => SLOT_LABEL.test(line));
  const clues = isLabelled ? SLOTS.map((slot) => inSlot(slot)?.replace(SLOT_LABEL, "") ?? "") : lines;
  const missing = SLOTS.find((_, i) => !clues[i]);
  if (lines.length === SLOTS.length && !missing) return clues;
  const fault = lines.length === SLOTS.length ? `no clue for ${missing}` : `${lines.length}`;
  throw new CoppiceError(
    "input",
    `A crossword is ten lines: the clues h1 to h5 (across), then v1 to v5 (down), such as "h1. A fragrance". This one has ${fault}.`,
  );
}

export function writeClues(clues: readonly string[]): string {
  return clues.map((clue, i) => `${SLOTS[i]}. ${clue}`).join("\n");
}

/** What stands in each slot, blanks included. */
export function wordsOf(board: Board): string[] {
  return SLOTS.map((slot) =>
    cellsOf(slot)
      .map((cell) => board[cell] ?? BLANK)
      .join(""),
  );
}

export function rowsOf(board: Board): string[] {
  return wordsOf(board).slice(0, SIZE);
}

/** The board after moves such as "h2. motor". A later word overwrites an earlier one. */
export function boardOf(steps: readonly string[]): Board {
  const letters = Array<string>(SIZE * SIZE).fill(BLANK);
  for (const step of steps) {
    const [, slot, word] = MOVE.exec(step) ?? [];
    if (!slot || !word) continue;
    for (const [i, cell] of cellsOf(slot.toLowerCase()).entries()) letters[cell] = word.charAt(i).toUpperCase();
  }
  return letters.join("");
}

/** A word must agree with the letters on the board, and add to them. */
export function checkMove(step: string, { steps }: Path): MoveResult {
  if (!MOVE.test(step)) return { error: "A move is a slot and a word of five letters." };
  const before = boardOf(steps);
  const after = boardOf([...steps, step]);
  if (after === before) return { error: "That word is on the board already." };
  const overwrites = [...before].some((letter, cell) => letter !== BLANK && letter !== after[cell]);
  return overwrites ? { error: "That word does not fit the letters on the board." } : true;
}

function cellsOf(slot: string): number[] {
  const line = Number(slot[1]) - 1;
  return Array.from({ length: SIZE }, (_, i) => (slot[0] === "h" ? line * SIZE + i : i * SIZE + line));
}
