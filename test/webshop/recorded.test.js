import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { asFloat } from "../../src/environments/webshop/catalogue.ts";
import { readPage } from "../../src/environments/webshop/html.ts";
import { enter, navigate } from "../../src/environments/webshop/navigation.ts";
import { itemPage, linksOf, listingOf, render, resultsPage } from "../../src/environments/webshop/page.ts";
import { reward } from "../../src/environments/webshop/reward.ts";
import { evaluate } from "../../src/eval/index.ts";
import { webshop } from "../../src/tasks/webshop/index.ts";
import { mockModel } from "../../src/testing.ts";
import { dataPath, dataTest } from "../support/shared.js";
import { signal } from "./support.js";

const read = (name) => readFileSync(dataPath(`webshop/${name}`), "utf8");
const lines = (name) => read(name).trim().split("\n").map(JSON.parse);
const episodes = () => lines("react-trajectories-500.jsonl");
const actionsOf = ({ steps }) => steps.filter(({ action }) => !action.startsWith("think"));

function listings() {
  const products = lines("products-seen-in-trajectories.jsonl");
  return new Map(products.map((one) => [one.asin, { ...one, options: Object.entries(one.options ?? {}) }]));
}

/** Plays an episode by our rules. From the recording come only each search's hits, the products and the reward. */
async function replay(episode, products) {
  const steps = actionsOf(episode);
  const shop = {
    instruction: async () => episode.question,
    async results(query) {
      const { observation } = steps.find((step) => step.action === `search[${query}]` && step.observation[0] !== "I");
      const hits = [...observation.matchAll(/^\[(\w{10})\] $/gm)].map(([, asin]) => products.get(asin));
      return resultsPage(50, hits);
    },
    item: async ({ asin }) => ({ page: itemPage(products.get(asin)), listing: products.get(asin) }),
    buy: async () => episode.reward,
  };
  const turns = [await enter(shop, signal)];
  for (const { action } of steps) turns.push(await navigate(shop, turns.at(-1).state, action, signal));
  return turns;
}

dataTest(
  "the recorded run, replayed through the loop, gives 179 of 500 and a score of 63.8",
  async () => {
    const recorded = episodes();
    const task = webshop();
    const open = (question, { session }) => ({
      ...task.environment.open(question, {}),
      start: () => ({ state: 0, observation: `<${session}>${recorded[session].initial_observation}` }),
      step(state, action) {
        const { bought, reward } = recorded[session];
        const steps = actionsOf(recorded[session]);
        if (action !== steps[state].action) throw new Error(`Session ${session} strayed to ${action}`);
        const answer = { asin: "", title: "", price: "", options: {}, reward };
        const end = bought && state === steps.length - 1 && { done: true, answer };
        return { state: state + 1, observation: steps[state].observation, ...end };
      },
    });
    const model = mockModel(({ prompt }) => {
      const [, session, episode] = /^<(\d+)>(.*)/ms.exec(prompt);
      // The recorded replies were cut at the authors' token limit already, so the mock must not cut them again.
      return { text: recorded[session].steps[episode.split("\nAction:").length - 2].action, outputTokens: 1 };
    });
    const { methods } = await evaluate(
      recorded.map(({ session }) => ({ session })),
      {
        task: { ...task, environment: { ...task.environment, open } },
        methods: ["react(protocol=paper)"],
        model,
        baseline: false,
      },
    );
    expect(methods[0]).toMatchObject({ n: 500, correct: 179, failed: 0, unanswered: 35 });
    expect(methods[0].metrics.score.mean).toBeCloseTo(63.798, 2);
    expect(model.calls).toHaveLength(3437);
  },
  120_000,
);

dataTest("our pages and rules give every recorded observation, but for the empty pages that a # caused", async () => {
  const products = listings();
  const differences = [];
  let compared = 0;
  for (const episode of episodes()) {
    const recorded = [{ observation: episode.initial_observation }, ...actionsOf(episode)];
    const turns = await replay(episode, products);
    compared += turns.length;
    const shown = turns.map(({ observation, answer }) =>
      answer ? `Your score (min 0.0, max 1.0): ${asFloat(answer.reward)}` : observation,
    );
    differences.push(...recorded.filter(({ observation }, i) => observation !== shown[i]));
  }
  expect(compared).toBe(2848);
  expect(differences.map(({ observation }) => observation)).toEqual(Array(7).fill(""));
});

dataTest("pages saved from the original server are read", () => {
  const [results, item, description, features] = [
    "results_ws",
    "item_page_ws",
    "item_page_ws_desc",
    "item_page_ws_feat",
  ].map((name) => readPage(read(`html/${name}.html`)));
  expect(results.instruction).toMatch(/^i want .* 50\.00 dollars$/);
  expect(linksOf(results.page)).toHaveLength(10);
  expect(render(results.page)).toMatch(
    /^\n\[Back to Search\] \nPage 1 \(Total results: 50\) \n\[Next >\] (\n\[\w{10}\] \n.+ \n\$.+ ){3}$/,
  );
  const listing = listingOf("A", item.page);
  expect(listing.options.map(([group, values]) => [group, values.length])).toEqual([
    ["color", 3],
    ["size", 5],
  ]);
  expect(item.page).toEqual(itemPage(listing));
  expect([description.page.length, features.page.length]).toEqual([2 + 1, 2 + 8]);
});

// The goals' attributes and categories were not recorded. They are granted, and so is the price.
dataTest("on the first 100 goals, our reward agrees with the recorded full rewards and zeros", async () => {
  const [products, recorded] = [listings(), episodes()];
  const product = (title) => ({ title, cost: 0, query: "same", categories: [] });
  const rows = [];
  for (const [i, { key }] of JSON.parse(read("webshop.fixed100.json")).entries()) {
    if (!recorded[i].score_page_seen) continue;
    const { title, options } = (await replay(recorded[i], products)).at(-1).answer;
    const wanted = { product: product(key.name), attributes: [], options: key.goal_options, ceiling: 0 };
    rows.push({ theirs: recorded[i].reward, ours: reward(wanted, product(title), Object.values(options)) });
  }
  expect(rows).toHaveLength(94);
  expect(rows.filter(({ theirs }) => theirs === 1).map(({ ours }) => ours)).toEqual(Array(33).fill(1));
  expect(rows.filter(({ theirs }) => theirs === 0).map(({ ours }) => ours)).toEqual([0, 0]);
  expect(rows.filter(({ ours }) => ours === 0)).toHaveLength(2);
});
