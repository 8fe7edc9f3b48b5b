import { termsOf } from "./terms.ts";

/** BM25's usual constants: how soon a repeated term stops counting, and how much length counts against an item. */
const [K1, B] = [1.2, 0.75];

export interface Match<T> {
  readonly item: T;
  /** The cosine, above 0 and up to 1. */
  readonly similarity: number;
}

/** The items that hold one term, and the term's weight in each. */
interface Postings {
  readonly items: number[];
  readonly weights: number[];
}

/**
 * Indexes items for search by TF-IDF cosine: raw counts, idf = ln((1 + items) / (1 + items with the term)) + 1, and
 * vectors of unit length. A search gives the nearest first, with ties in the order given.
 */
export function tfIdf<T>(
  items: readonly T[],
  textOf: (item: T) => string,
): (query: string, count: number) => Match<T>[] {
  const index = indexOf(items, textOf);
  const idf = (postings: Postings) => Math.log((1 + items.length) / (1 + postings.items.length)) + 1;
  const squares = new Float64Array(items.length);
  for (const postings of index.values()) {
    const rarity = idf(postings);
    for (const [i, at] of postings.items.entries()) {
      squares[at] = (squares[at] ?? 0) + ((postings.weights[i] ?? 0) * rarity) ** 2;
    }
  }
  const lengths = squares.map(Math.sqrt);

  return (query, count) => {
    const products = new Float64Array(items.length);
    let square = 0;
    for (const [term, times] of countTerms(query)) {
      const postings = index.get(term);
      if (!postings) continue;
      const rarity = idf(postings);
      square += (times * rarity) ** 2;
      addTo(products, postings, times * rarity * rarity);
    }
    return highest(products, lengths, count).map(({ at, value }) => ({
      item: items[at] as T,
      similarity: value / Math.sqrt(square),
    }));
  };
}

/** Indexes items for search by Okapi BM25, which ranks passages of prose better than a cosine does. */
export function bm25<T>(items: readonly T[], textOf: (item: T) => string): (query: string, count: number) => T[] {
  const index = indexOf(items, textOf);
  const lengths = new Float64Array(items.length);
  for (const postings of index.values()) addTo(lengths, postings, 1);
  const mean = lengths.reduce((sum, length) => sum + length, 0) / items.length;
  for (const { items: holders, weights } of index.values()) {
    for (const [i, count] of weights.entries()) {
      weights[i] = count / (count + K1 * (1 - B + (B * (lengths[holders[i] ?? 0] ?? 0)) / mean));
    }
  }
  lengths.fill(1);

  return (query, count) => {
    const scores = new Float64Array(items.length);
    for (const term of new Set(termsOf(query))) {
      const postings = index.get(term);
      const held = postings?.items.length ?? 0;
      if (postings) addTo(scores, postings, Math.log(1 + (items.length - held + 0.5) / (held + 0.5)));
    }
    return highest(scores, lengths, count).map(({ at }) => items[at] as T);
  };
}

function indexOf<T>(items: readonly T[], textOf: (item: T) => string): Map<string, Postings> {
  const index = new Map<string, Postings>();
  for (const [at, item] of items.entries()) {
    for (const [term, count] of countTerms(textOf(item))) {
      const postings = index.get(term) ?? { items: [], weights: [] };
      if (postings.items.length === 0) index.set(term, postings);
      postings.items.push(at);
      postings.weights.push(count);
    }
  }
  return index;
}

function countTerms(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const term of termsOf(text)) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}

function addTo(products: Float64Array, { items, weights }: Postings, factor: number): void {
  for (let i = 0; i < items.length; i++) {
    const at = items[i] ?? 0;
    products[at] = (products[at] ?? 0) + (weights[i] ?? 0) * factor;
  }
}

/** One pass, since sorting every item would take longer than the search. */
function highest(products: Float64Array, lengths: Float64Array, count: number) {
  const best: { at: number; value: number }[] = [];
  let floor = 0;
  for (let at = 0; at < products.length; at++) {
    const value = (products[at] ?? 0) / (lengths[at] || 1);
    if (value <= floor) continue;
    best.splice(best.findLastIndex((other) => other.value >= value) + 1, 0, { at, value });
    if (best.length > count) best.pop();
    if (best.length === count) floor = best.at(-1)?.value ?? 0;
  }
  return best;
}
