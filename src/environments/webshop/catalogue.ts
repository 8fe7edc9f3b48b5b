import { z } from "zod";
import { problem, quote } from "../../files/problem.ts";
import type { Listing, OptionGroups } from "./page.ts";
import { priceWithin } from "./prices.ts";

export interface Product extends Listing {
  /** What is charged, which lies within the range that `price` shows. */
  readonly cost: number;
  readonly description: string;
  readonly bullets: readonly string[];
  readonly attributes: readonly string[];
  /** The search with which the catalogue's makers found it. */
  readonly query: string;
  readonly categories: readonly string[];
}

/** The contents of a file, and its name for messages. */
export interface Source {
  readonly name: string;
  readonly value: unknown;
}

const UNPRICED = 100;

const text = z
  .string()
  .nullish()
  .transform((value) => value?.trim() ?? "");
const values = z.array(z.object({ value: z.string() })).nullable();

const entrySchema = z.object({
  asin: z.string().min(1),
  name: z.string(),
  full_description: text,
  small_description: z.union([z.array(text), text]).optional(),
  pricing: z.union([z.number().min(0), text]).optional(),
  customization_options: z.union([z.record(z.string(), values), z.literal("")]).nullish(),
  query: text,
  product_category: text,
});
const attributesSchema = z.record(z.string(), z.object({ attributes: z.array(z.string()).optional() }));

type Entry = z.output<typeof entrySchema>;

/** Products by id, from WebShop's product and attribute formats. */
export function readCatalogue(products: Source, attributes?: Source): Map<string, Product> {
  if (!Array.isArray(products.value)) {
    throw problem(products.name, 'a catalogue is a list of products, each with "asin" and "name".');
  }
  const tags = attributes ? checked(attributesSchema, attributes, 'ids mapped to { "attributes": […] }') : {};
  const catalogue = new Map<string, Product>();
  for (const [at, value] of products.value.entries()) {
    // The published catalogue has rows whose id is missing, which Python wrote as "nan".
    if (value?.asin === "nan" || catalogue.has(value?.asin)) continue;
    const name = `${products.name}, product ${at + 1}`;
    const entry = checked(entrySchema, { name, value }, "a product in WebShop's format");
    catalogue.set(entry.asin, productOf(name, entry, tags[entry.asin]?.attributes ?? []));
  }
  if (catalogue.size === 0) throw problem(products.name, 'there are no products with an "asin".');
  return catalogue;
}

function checked<T>(schema: z.ZodType<T>, { name, value }: Source, what: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const where = issue?.path.length ? ` at ${quote(issue.path.join("."))}` : "";
  throw problem(name, `this should be ${what}, but is not${where} (${issue?.message}).`);
}

function productOf(place: string, entry: Entry, attributes: readonly string[]): Product {
  const { asin, name, full_description, small_description = "", pricing = "", query, product_category } = entry;
  const prices = pricesIn(place, pricing);
  const [low = UNPRICED, high = low] = prices;
  return {
    asin,
    title: oneLine(name),
    price: (prices.length > 1 ? [low, high] : [low]).map((amount) => `$${asFloat(amount)}`).join(" to "),
    cost: priceWithin(asin, low, high),
    options: optionsOf(entry),
    description: full_description,
    bullets: [small_description].flat(),
    attributes,
    query: query.toLowerCase(),
    categories: product_category.split("›").flatMap((part) => part.trim() || []),
  };
}

function pricesIn(place: string, pricing: string | number): number[] {
  if (typeof pricing === "number") return [pricing];
  const written = [...pricing.matchAll(/\$\s*(\d+(?:,\d{3})*(?:\.\d+)?)(?![.,]?\d)/g)];
  const amounts = written.map(([, amount = ""]) => Number(amount.replaceAll(",", "")));
  if (pricing && (amounts.length === 0 || amounts.includes(Infinity))) {
    throw problem(place, `the pricing ${quote(pricing)} is no price. Write it as "$12.50" or "$8.00 - $12.50".`);
  }
  return amounts;
}

/** An action is one line, so an option with a line break could never be clicked. */
function oneLine(value: string): string {
  return value.trim().replace(/\s/g, " ");
}

function optionsOf({ customization_options }: Entry): OptionGroups {
  return Object.entries(customization_options || {}).flatMap(([group, choices]) => {
    const names = (choices ?? []).map(({ value }) => oneLine(value).replaceAll("/", " | ").toLowerCase());
    return names.length > 0 ? [[group.toLowerCase(), names] as const] : [];
  });
}

/** A number as the original's Python prints it, where 100 is "100.0". */
export function asFloat(value: number): string {
  return Number.isInteger(value) ? value.toFixed(1) : String(value);
}
