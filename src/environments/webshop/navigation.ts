import type { Turn } from "../../core/environment.ts";
import {
  BACK,
  BUY,
  type Choices,
  DETAIL_BUTTONS,
  DETAILS,
  type Listing,
  linksOf,
  PREVIOUS,
  render,
  SHOWN_RESULTS,
  startPage,
} from "./page.ts";
import type { Purchase, Selection, Shop } from "./shop.ts";

interface AtProduct {
  readonly page: "item" | "detail";
  readonly query: string;
  readonly listing: Listing;
  readonly choices: Choices;
}

/** Where the shopper is. */
export type ShopState =
  | { readonly page: "start" | "done" }
  | { readonly page: "results"; readonly query: string; readonly asins: readonly string[] }
  | AtProduct;

type Outcome = Promise<Turn<ShopState>>;

const ACTION = /^(search|click)\[(.*)\]$/;
const INVALID = "Invalid action!";

export async function enter(shop: Shop, signal: AbortSignal): Outcome {
  return { state: { page: "start" }, observation: render(startPage(await shop.instruction(signal))) };
}

export async function navigate(shop: Shop, place: ShopState, action: string, signal: AbortSignal): Outcome {
  const [, verb, target = ""] = ACTION.exec(action.trim()) ?? [];
  if (!verb) return { state: place, observation: INVALID, fault: "malformed" };
  const canSearch = place.page === "start" && /[\p{L}\p{N}]/u.test(target);
  const turn = verb === "click" ? click(shop, place, target, signal) : canSearch && results(shop, target, signal);
  return turn || { state: place, observation: INVALID, fault: "nothing" };
}

/** The visible targets that can be clicked on this page. */
export function clickable(place: ShopState): string[] {
  switch (place.page) {
    case "results":
      return [...place.asins.slice(0, SHOWN_RESULTS), BACK];
    case "item":
      return [...place.listing.options.flatMap(([, values]) => values), ...DETAIL_BUTTONS, BUY, PREVIOUS, BACK];
    case "detail":
      return [PREVIOUS, BACK];
    default:
      return [];
  }
}

function click(
  shop: Shop,
  place: ShopState,
  target: string,
  signal: AbortSignal,
): Outcome | Turn<ShopState> | undefined {
  if (!("query" in place)) return undefined;
  if (target === BACK) return enter(shop, signal);
  if (place.page === "results") {
    const selection = { query: place.query, asin: target, choices: {} };
    return place.asins.includes(target) ? item(shop, selection, signal) : undefined;
  }
  if (place.page === "detail") return target === PREVIOUS ? item(shop, selectionAt(place), signal) : undefined;

  if (target === PREVIOUS) return results(shop, place.query, signal);
  if (target === BUY) return buy(shop, place, signal);
  const detail = DETAILS.find((name) => name === target);
  if (!detail) return choose(place, target);
  const state = { ...place, page: "detail" } as const;
  return shop.detail(selectionAt(place), detail, signal).then((page) => ({ state, observation: render(page) }));
}

async function results(shop: Shop, query: string, signal: AbortSignal): Outcome {
  const page = await shop.results(query, signal);
  const asins = linksOf(page);
  const turn = { state: { page: "results", query, asins }, observation: render(page) } as const;
  return asins.length > 0 ? turn : { ...turn, fault: "nothing" };
}

async function item(shop: Shop, selection: Selection, signal: AbortSignal): Outcome {
  const { query, choices } = selection;
  const { page, listing } = await shop.item(selection, signal);
  return { state: { page: "item", query, listing, choices }, observation: render(page, choices) };
}

/** A value that two groups share goes to the later one, as it does in the paper's code. */
function choose(place: AtProduct, value: string): Turn<ShopState> | undefined {
  const [group] = place.listing.options.findLast(([, values]) => values.includes(value)) ?? [];
  if (group === undefined) return undefined;
  const choices = { ...place.choices, [group]: value };
  return { state: { ...place, choices }, observation: `You have clicked ${value}.` };
}

async function buy(shop: Shop, place: AtProduct, signal: AbortSignal): Outcome {
  const { asin, title, price } = place.listing;
  const reward = await shop.buy(selectionAt(place), signal);
  const answer: Purchase = { asin, title, price, options: place.choices, reward };
  // The original shows the reward here, where a judge or a later attempt would read it.
  return { state: { page: "done" }, observation: `You bought ${title}.`, done: true, answer };
}

function selectionAt({ query, listing, choices }: AtProduct): Selection {
  return { query, asin: listing.asin, choices };
}
