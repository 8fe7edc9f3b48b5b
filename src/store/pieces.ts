import { hash } from "node:crypto";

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

/** The values that `items` stand for. Throws a SyntaxError where they are damaged. */
export function* unpack<T extends object>(items: Iterable<Item<T>>): Generator<T> {
  const pieces: (string | number[])[] = [];
  function textOf(number: number, below: number): string {
    const piece = number < below ? pieces[number] : undefined;
    if (piece === undefined) throw new SyntaxError(`Piece ${number} is missing.`);
    return typeof piece === "string" ? piece : piece.map((part) => textOf(part, number)).join("");
  }
  for (const item of items) {
    if (typeof item === "string" || Array.isArray(item)) pieces.push(item);
    else yield typeof item === "number" ? JSON.parse(textOf(item, pieces.length)) : item;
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
