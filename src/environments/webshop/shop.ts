import type { Choices, Detail, Listing, Page } from "./page.ts";

/** A product, the search that led to it, and the options chosen so far. */
export interface Selection {
  readonly query: string;
  readonly asin: string;
  readonly choices: Choices;
}

/** The pages of a shop for one goal. It is stateless, since the episode's state holds the current page. */
export interface Shop {
  instruction(signal: AbortSignal): Promise<string>;
  results(query: string, signal: AbortSignal): Promise<Page>;
  item(selection: Selection, signal: AbortSignal): Promise<{ page: Page; listing: Listing }>;
  detail(selection: Selection, detail: Detail, signal: AbortSignal): Promise<Page>;
  /** The reward, from 0 to 1. Null where there is no goal to score against. */
  buy(selection: Selection, signal: AbortSignal): Promise<number | null>;
}

/** How an episode came out. */
export type Purchase = {
  readonly asin: string;
  readonly title: string;
  readonly price: string;
  readonly options: Choices;
  readonly reward: number | null;
};
