import { CoppiceError } from "../../core/errors.ts";
import { quote } from "../../files/problem.ts";
import type { Product } from "./catalogue.ts";
import type { Goal } from "./goal.ts";
import { detailPage, itemPage, type Listing, resultsPage } from "./page.ts";
import { withCeiling } from "./prices.ts";
import { reward } from "./reward.ts";
import type { SearchIndex } from "./search-index.ts";
import type { Shop } from "./shop.ts";

const PAGE_SIZE = 10;

/** A shop in this process. With no goal, the shopper follows `question` and gets no reward. */
export function nativeShop(index: SearchIndex, question: string, goal: Goal | undefined): Shop {
  function productAt(asin: string): Product {
    const product = index.products.get(asin);
    if (product) return product;
    const advice =
      "Name the catalogue that the goal was written for, with webshop(catalogue=FILE), or remove the goal.";
    throw new CoppiceError("input", `There is no product ${quote(asin)} in ${index.name}. ${advice}`);
  }

  const wanted = goal && {
    product: productAt(goal.asin),
    attributes: goal.instruction_attributes,
    options: goal.instruction_options,
    ...withCeiling(goal, productAt(goal.asin).cost),
  };

  return {
    instruction: async () => wanted?.instruction ?? question,
    async results(query) {
      const hits = index.search(query);
      return resultsPage(hits.length, hits.slice(0, PAGE_SIZE).map(productAt));
    },
    async item({ asin }) {
      // The listing goes into the state, so it holds only what the page shows.
      const { title, price, options } = productAt(asin);
      const listing: Listing = { asin, title, price, options };
      return { page: itemPage(listing), listing };
    },
    async detail({ asin }, detail) {
      const { description, bullets, attributes } = productAt(asin);
      return detailPage({ Description: [description], Features: bullets, Reviews: [], Attributes: attributes }[detail]);
    },
    buy: async ({ asin, choices }) => (wanted ? reward(wanted, productAt(asin), Object.values(choices)) : null),
  };
}
