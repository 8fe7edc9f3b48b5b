import MiniSearch from "minisearch";
import { openJson, readMembers } from "../../files/json.ts";
import { problem } from "../../files/problem.ts";
import { openText } from "../../files/text.ts";
import { type Product, readCatalogue, type Source } from "./catalogue.ts";
import { SAMPLE_ATTRIBUTES, SAMPLE_PRODUCTS } from "./sample-products.ts";
import { isContentWord, wordsOf } from "./words.ts";

const LIMIT = {
  megabytes: 256,
  advice: "The native shop holds it in memory. Use a part of it, or the original server with url=.",
};

/** A catalogue with its search index, which every shopper shares. */
export interface SearchIndex {
  readonly name: string;
  readonly products: ReadonlyMap<string, Product>;
  /** The ids of the best hits, best first. */
  search(query: string): string[];
}

const MOST_HITS = 50;
const LONGEST_QUERY = 1000;
const BUILT_IN = "the built-in catalogue";

export async function openSearchIndex(
  catalogue: string | undefined,
  attributes: string | undefined,
): Promise<SearchIndex> {
  const products =
    catalogue === undefined
      ? readCatalogue({ name: BUILT_IN, value: SAMPLE_PRODUCTS }, { name: BUILT_IN, value: SAMPLE_ATTRIBUTES })
      : readCatalogue(
          await readShopFile(catalogue),
          attributes === undefined ? undefined : await readShopFile(attributes),
        );

  const index = new MiniSearch({ fields: ["text"], tokenize: wordsOf, processTerm: termOf });
  for (const product of products.values()) index.add({ id: product.asin, text: indexedText(product) });
  return {
    name: catalogue ?? BUILT_IN,
    products,
    search: (query) =>
      index
        .search(query.slice(0, LONGEST_QUERY))
        .slice(0, MOST_HITS)
        .map(({ id }) => id),
  };
}

/** The fields that the original indexes. */
function indexedText({ title, description, bullets, options }: Product): string {
  return [title, description, bullets[0], ...options.flat(2)].join(" ");
}

/** A plural finds its singular. */
function termOf(word: string): string | undefined {
  return isContentWord(word) ? word.replace(/(?<=..[^s])s$/, "") : undefined;
}

/** Products as a list, whether the file is one or is JSON Lines, or attributes as an object. */
async function readShopFile(path: string): Promise<Source> {
  const file = await openText(path, LIMIT);
  if (file.head.trim() === "") throw problem(path, "the file is empty.");
  const json = await openJson(file);
  if (json.shape === "object") {
    const members = await readMembers(json);
    return { name: path, value: "asin" in members ? [members] : members };
  }
  const products: unknown[] = [];
  for await (const { value } of json.parts()) products.push(value);
  return { name: path, value: products };
}
