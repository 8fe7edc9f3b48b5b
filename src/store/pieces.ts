import { hash } from "node:crypto";
import { changedMeanwhile } from "./errors.ts";
import type { Rereadable } from "./log.ts";

/**
 * Stores repeated text once. A long JSON text is cut where its content says so, which cuts a document in the same places
 * wherever it turns up. Pieces are numbered, and runs of numbers are grouped in the same way until one number is left,
 * so a prompt costs little more than what is new in it.
 *
 * In the stream of items, a string or an array of piece numbers defines the next piece, an object is a value, and a
 * number stands for the value whose JSON text is that piece.
 */
export type Item<T extends object> = T | string | number[] | number;

/** Shorter texts are written as they are: cutting them would cost more than it saves. */
const SHORT = 768;
const MIN_PIECE = 64;
const MAX_PIECE = 2048;
const MAX_GROUP = 32;
/** Bounds the memory of a long run. What is forgotten is merely stored once more. */
const REMEMBERED = 200_000;
/** Past this, a reader forgets its pieces, and reads their rows again as it needs them. */
const HELD_CHARACTERS = 8_000_000;

/** Returns a function that takes the JSON text of an object, and emits the JSON text of the items that stand for it. */
export function packer(emit: (item: string) => void): (json: string) => void {
  const known = new Map<string, number>();
  let count = 0;

  function define(piece: string | number[]): number {
    const item = JSON.stringify(piece);
    const key = hash("sha256", item, "base64");
    const number = known.get(key);
    if (number !== undefined) return number;
    if (known.size >= REMEMBERED) known.clear();
    known.set(key, count);
    emit(item);
    return count++;
  }

  return (json) => {
    if (json.length < SHORT) return emit(json);
    let numbers = cut(json).map(define);
    while (numbers.length > 1) numbers = group(numbers).map(define);
    emit(String(numbers[0]));
  };
}

const isPiece = (item: Item<object>): item is string | number[] => typeof item === "string" || Array.isArray(item);

/** The values that rows of items stand for. Throws a SyntaxError where they are damaged. */
export function* unpack<T extends object>(
  rows: Iterable<readonly Item<T>[]>,
  rowAt: (index: number) => readonly Item<T>[],
): Generator<Rereadable<T>> {
  /** The number of each row's first piece. */
  const firsts: number[] = [];
  const held = new Map<number, (string | number[])[]>();
  let characters = 0;
  let count = 0;

  function hold(index: number, row: readonly Item<T>[]) {
    const pieces = row.filter(isPiece);
    if (characters > HELD_CHARACTERS) {
      held.clear();
      characters = 0;
    }
    for (const piece of pieces) characters += piece.length;
    held.set(index, pieces);
    return pieces;
  }

  function rowOf(number: number): number {
    let [low, high] = [0, firsts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((firsts[middle] as number) <= number) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  function textOf(number: number, below: number): string {
    const index = rowOf(number);
    const pieces = held.get(index) ?? hold(index, rowAt(index));
    const piece = number < below ? pieces[number - (firsts[index] as number)] : undefined;
    if (piece === undefined) throw new SyntaxError(`Piece ${number} is missing.`);
    return typeof piece === "string" ? piece : piece.map((part) => textOf(part, number)).join("");
  }

  function rereader(number: number, length: number): () => T {
    return () => {
      try {
        const text = textOf(number, count);
        if (text.length === length) return JSON.parse(text);
      } catch (error) {
        if (!(error instanceof SyntaxError)) throw error;
      }
      throw changedMeanwhile();
    };
  }

  for (const row of rows) {
    hold(firsts.push(count) - 1, row);
    for (const item of row) {
      if (isPiece(item)) count++;
      else if (typeof item === "number") {
        const text = textOf(item, count);
        yield { value: JSON.parse(text), characters: text.length, reread: rereader(item, text.length) };
      } else yield { value: item, characters: 0, reread: () => item };
    }
  }
}

/** Spreads a small number over the top bits. */
const scatter = (number: number): number => Math.imul(number + 1, 0x9e3779b1);

/** Cuts where a rolling hash of the last 32 characters starts with seven zero bits: about every 200 characters. */
function cut(text: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  let rolling = 0;
  for (let end = 1; end <= text.length; end++) {
    rolling = ((rolling << 1) + scatter(text.charCodeAt(end - 1))) | 0;
    const length = end - start;
    if ((rolling >>> 25 === 0 && length >= MIN_PIECE) || length === MAX_PIECE || end === text.length) {
      pieces.push(text.slice(start, end));
      start = end;
    }
  }
  return pieces;
}

/** Ends a group after about one number in eight. Every group but the last has two or more, so the list shrinks. */
function group(numbers: readonly number[]): number[][] {
  const groups: number[][] = [];
  let open: number[] = [];
  for (const number of numbers) {
    open.push(number);
    if ((scatter(number) >>> 29 === 0 && open.length > 1) || open.length === MAX_GROUP) {
      groups.push(open);
      open = [];
    }
  }
  return open.length > 0 ? [...groups, open] : groups;
}
