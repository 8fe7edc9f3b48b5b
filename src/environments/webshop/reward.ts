import type { Product } from "./catalogue.ts";
import { tokenSetRatio } from "./similarity.ts";
import { byColour, nounsOf } from "./words.ts";

/** What a purchase is scored against. */
export interface Wanted {
  /** The product that the goal was written for. */
  readonly product: Product;
  readonly attributes: readonly string[];
  readonly options: readonly string[];
  readonly ceiling: number;
}

const SIMILAR_ABOVE = 85;

/** WebShop's reward: the share of attributes, options and price that are met, scaled by the kind of product. */
export function reward(wanted: Wanted, bought: Product, chosen: readonly string[]): number {
  const met = [
    ...wanted.attributes.map((attribute) => hasAttribute(bought, attribute)),
    ...wanted.options.map((option) => chosen.some((value) => isSimilar(byColour(value), byColour(option)))),
    bought.cost <= wanted.ceiling,
  ];
  return (met.filter(Boolean).length / met.length) * kindMatch(wanted.product, bought);
}

function hasAttribute({ attributes, title, bullets, description }: Product, attribute: string): boolean {
  if (attributes.some((own) => isSimilar(own, attribute))) return true;
  return [title, bullets.join(" "), description].some((text) => text.toLowerCase().includes(attribute));
}

function isSimilar(a: string, b: string): boolean {
  // The ratio drops all but ASCII, as the original's does, and would then find a value unlike itself.
  return a === b || tokenSetRatio(a, b) > SIMILAR_ABOVE;
}

function kindMatch(wanted: Product, bought: Product): number {
  const nouns = nounsOf(wanted.title);
  const overlap = nouns.length > 0 ? countShared(nouns, nounsOf(bought.title)) / nouns.length : 0.2;
  if (overlap === 0) return 0;
  if (overlap < 0.1) return 0.1;
  const sameQuery = wanted.query !== "" && wanted.query === bought.query;
  return overlap > 0.2 || sameQuery || countShared(wanted.categories, bought.categories) >= 2 ? 1 : 0.5;
}

function countShared(a: readonly string[], b: readonly string[]): number {
  const others = new Set(b);
  return new Set(a.filter((one) => others.has(one))).size;
}
