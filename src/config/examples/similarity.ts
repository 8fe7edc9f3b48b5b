import { termsOf } from "../../files/terms.ts";

/** A text as it is compared: its letter groups by TF-IDF, and any vector of its meaning. Each has unit length. */
export interface Point {
  readonly groups: readonly number[];
  readonly weights: readonly number[];
  readonly vector?: Float32Array;
}

/** The rest goes to letters, which catch names, codes and other languages that the encoder has not seen. */
const MEANING = 0.9;
const RIDGE = 0.1;

/** Compares any text with these, whose letter groups decide how rare each is. */
export function textSpace(texts: readonly string[]) {
  const ids = new Map<string, number>();
  const counts: number[] = [];
  for (const text of texts) {
    for (const group of letterGroups(text)) {
      const id = ids.get(group) ?? ids.size;
      ids.set(group, id);
      counts[id] = (counts[id] ?? 0) + 1;
    }
  }
  const rarity = (id = -1) => Math.log((1 + texts.length) / (1 + (counts[id] ?? 0))) + 1;
  const scattered = new Float32Array(ids.size);

  return {
    pointOf(text: string, vector?: Float32Array): Point {
      const all = [...letterGroups(text)].map((group) => ids.get(group));
      const length = Math.sqrt(all.reduce((sum: number, id) => sum + rarity(id) ** 2, 0));
      const groups = all.filter((id) => id !== undefined);
      return { groups, weights: groups.map((id) => rarity(id) / length), vector };
    },

    /** How like `point` each of the others is, from 0 to 1. It is cubed, so that only near texts count for much. */
    similarities(point: Point, others: readonly Point[]): number[] {
      for (const [i, id] of point.groups.entries()) scattered[id] = point.weights[i] ?? 0;
      const found = others.map(({ groups, weights, vector }) => {
        let letters = 0;
        for (let i = 0; i < groups.length; i++) letters += (scattered[groups[i] ?? 0] ?? 0) * (weights[i] ?? 0);
        if (!vector || !point.vector) return letters ** 2;
        return Math.max(0, MEANING * dot(point.vector, vector) + (1 - MEANING) * letters) ** 3;
      });
      for (const id of point.groups) scattered[id] = 0;
      return found;
    },
  };
}

/** Each word, and each run of three or four letters in it, so that "cancelled" and "cancle" are near "cancel". */
function letterGroups(text: string): Set<string> {
  const groups = new Set<string>();
  for (const term of termsOf(text)) {
    const word = ` ${term} `;
    groups.add(word);
    for (const size of [3, 4]) for (let at = 0; at + size <= word.length; at++) groups.add(word.slice(at, at + size));
  }
  return groups;
}

function dot(a: ArrayLike<number>, b: ArrayLike<number>, length = a.length): number {
  let sum = 0;
  for (let i = 0; i < length; i++) sum += (a[i] ?? 0) * (b[i] ?? 0);
  return sum;
}

/**
 * The weight of each neighbour in a kernel ridge regression, by Cholesky's method. Unlike a plain vote, it counts near
 * copies of one row about once. Row i of `among` holds neighbour i's similarity to neighbours 0 to i.
 */
export function ridgeWeights(among: readonly (readonly number[])[], toQuestion: readonly number[]): number[] {
  const lower: number[][] = [];
  const weights: number[] = [];
  for (const [i, similarities] of among.entries()) {
    const row: number[] = [];
    for (const [j, above] of lower.entries()) row[j] = ((similarities[j] ?? 0) - dot(row, above, j)) / (above[j] ?? 1);
    const pivot = Math.sqrt(Math.max(RIDGE, (similarities[i] ?? 0) + RIDGE - dot(row, row)));
    weights[i] = ((toQuestion[i] ?? 0) - dot(row, weights)) / pivot;
    lower.push([...row, pivot]);
  }
  for (const [i, row] of [...lower.entries()].reverse()) {
    const weight = (weights[i] ?? 0) / (row[i] ?? 1);
    weights[i] = weight;
    for (let j = 0; j < i; j++) weights[j] = (weights[j] ?? 0) - weight * (row[j] ?? 0);
  }
  return weights;
}
