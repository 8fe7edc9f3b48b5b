import type { Trajectory } from "../../core/environment.ts";
import { clickable, type ShopState } from "./navigation.ts";
import { itemPage, type Listing, render, resultsPage, startPage } from "./page.ts";

export const INSTRUCTIONS = `You are in an online shop. Buy the one product that best fits the instruction: the right kind of thing, with the features and options asked for, under the price limit.
There are two actions:
search[words]: Finds products. It works only on the page with the [Search] button.
click[text]: Clicks a product id, an option or a button. Copy the text exactly from between the brackets on the page.
On a product's page, click each option that the instruction asks for, then click[Buy Now]. Only the first page of results can be seen. You have few steps, and a near match is worth more than buying nothing.`;

const UMBRELLA: Listing = {
  asin: "X0UMB00417",
  title: "Squallproof Folding Umbrella, Windproof, Automatic Open",
  price: "$18.5",
  options: [
    ["color", ["black", "mustard", "teal"]],
    ["size", ["38 inch", "46 inch"]],
  ],
};
const FOUND: readonly Listing[] = [
  { asin: "X0UMB00952", title: "Fairway Windproof Golf Umbrella, 62 Inch", price: "$41.0", options: [] },
  UMBRELLA,
  { asin: "X0STD00233", title: "Hallway Umbrella Stand with Drip Tray", price: "$24.99", options: [] },
];

export const EXAMPLE: Trajectory = {
  opening: render(
    startPage("i need a windproof folding umbrella in teal, 46 inch, and price lower than 30.00 dollars"),
  ),
  steps: [
    { action: "search[windproof folding umbrella]", observation: render(resultsPage(FOUND.length, FOUND)) },
    {
      thought: "X0UMB00952 costs too much and X0STD00233 is a stand. X0UMB00417 folds, is windproof and is under 30.",
      action: "click[X0UMB00417]",
      observation: render(itemPage(UMBRELLA)),
    },
    {
      thought: "It comes in teal and in 46 inch. I choose both, then buy.",
      action: "click[teal]",
      observation: "You have clicked teal.",
    },
    { action: "click[46 inch]", observation: "You have clicked 46 inch." },
    { action: "click[Buy Now]" },
  ],
};

/** A search on the start page, and elsewhere a click on something in view. */
export function grammar(place: ShopState): string {
  const targets = [...new Set(clickable(place))].map((target) => JSON.stringify(target));
  if (targets.length > 0) return `action ::= "click[" (${targets.join(" | ")}) "]"`;
  return String.raw`action ::= "search[" [^\n\x5B\x5D]{1,150} "]"`;
}
