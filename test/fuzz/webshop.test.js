import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readPage, readReward } from "../../src/environments/webshop/html.ts";
import { clickable } from "../../src/environments/webshop/navigation.ts";
import { listingOf } from "../../src/environments/webshop/page.ts";
import { webshop } from "../../src/tasks/webshop/index.ts";
import { fuzz, mutated } from "../support/fuzz.js";
import { fileWith, play, signal } from "../webshop/support.js";

const MUG = {
  asin: "MUG001",
  name: "Enamel Camp Mug",
  pricing: "$8.00 - $1,200.50",
  small_description: ["Dishwasher safe"],
  customization_options: { Color: [{ value: "Red/Blue" }], Size: null },
  product_category: "Home › Mugs",
};
const GOAL = {
  asin: "MUG001",
  instruction: "a blue mug.",
  instruction_attributes: ["safe"],
  instruction_options: ["blue"],
};
const ACTIONS = [
  "search[mug]",
  "click[MUG001]",
  "click[red | blue]",
  "click[Features]",
  "click[< Prev]",
  "click[Buy Now]",
];
const PAGE = `<!DOCTYPE html><html><head><style>a{}</style></head><body><h4>Instruction: <br>a mug &amp; lid</h4>
  <button>&lt; Prev</button><!-- c --><h4>color</h5><input type="radio"><label>red</label><a class="product-link">M1</a>
  <h2>Mug</h2><h4>Price: $8.0</h4><h3 id="reward">Score<pre>0.5</pre></h3></body></html>`;

const shop = () => webshop({ catalogue: fileWith("items.json", [MUG]) });
const withField = (valid) =>
  fc
    .tuple(fc.constantFrom(...Object.keys(valid)), fc.oneof(fc.jsonValue(), mutated([MUG.pricing])))
    .map(([field, value]) => JSON.stringify({ ...valid, [field]: value }));

/** Gives the reward, or the refusal. */
async function buy(task, goal) {
  const turns = await play(task, goal, ...ACTIONS).catch((error) => error);
  if (turns instanceof Error) expect(turns, turns.stack).toMatchObject({ name: "CoppiceError", code: "input" });
  else expect(Math.abs((turns.at(-1).answer?.reward ?? 0) - 0.5)).toBeLessThanOrEqual(0.5);
  return turns instanceof Error ? turns.message : turns.at(-1).answer?.reward;
}

function read(html) {
  const { page = [] } = readPage(html) ?? {};
  expect(page.filter(({ text }) => !text.trim())).toEqual([]);
  expect(listingOf("M1", page)?.asin ?? "M1").toBe("M1");
  expect(Math.abs((readReward(html) ?? 0) - 0.5)).toBeLessThanOrEqual(0.5);
}

test("a damaged catalogue or attribute file is shopped in, or refused as bad input", async () => {
  const tags = JSON.stringify({ MUG001: { attributes: ["safe"] } });
  const files = { catalogue: fileWith("items.json", [MUG]), attributes: fileWith("tags.json", tags) };
  expect(await buy(webshop(files), GOAL)).toBe(1);
  const layouts = [JSON.stringify([MUG], null, 1), `${JSON.stringify(MUG)}\n{"asin": "B", "name": "Pot"}`];
  const pairs = fc.oneof(
    fc.tuple(fc.oneof(mutated(layouts), withField(MUG), fc.json()), fc.constant(tags)),
    fc.tuple(fc.constantFrom(...layouts), fc.oneof(mutated([tags]), fc.json())),
  );
  const property = fc.asyncProperty(pairs, async ([products, attributes]) => {
    writeFileSync(files.catalogue, products);
    writeFileSync(files.attributes, attributes);
    await buy(webshop(files), GOAL);
  });
  await fuzz(property, 120);
});

test("so is a damaged goal", () => {
  const task = shop();
  const goals = fc.oneof(mutated([JSON.stringify(GOAL), "fixed_7", "sample_3"]), withField(GOAL), fc.string());
  return fuzz(fc.asyncProperty(goals, async (goal) => void (await buy(task, goal))));
});

test("any action is answered, an invalid one changes nothing, and whatever is offered can be clicked", async () => {
  const task = shop();
  const world = task.environment.open("a mug");
  const states = (await play(task, "a mug", ...ACTIONS)).map(({ state }) => state);
  const actions = fc.oneof(mutated([...ACTIONS, "search[constructor]"]), fc.string({ unit: "binary" }));
  const property = fc.asyncProperty(fc.constantFrom(...states), actions, fc.nat(), async (state, action, n) => {
    const turn = await world.step(state, action, signal);
    if (turn.observation === "Invalid action!") expect(turn.state).toEqual(state);
    const offered = clickable(state);
    const click = await world.step(state, `click[${offered[n % offered.length]}]`, signal);
    expect(click.fault).toBe(offered.length > 0 ? undefined : "nothing");
  });
  await fuzz(property, 500);
});

test("any HTML is a page, or is none", () => {
  expect(listingOf("M1", readPage(PAGE).page)).toMatchObject({ price: "$8.0", options: [["color", ["red"]]] });
  fuzz(fc.property(fc.oneof(mutated([PAGE]), fc.string()), read), 500);
});

test.each(["<div>", "</b>", "<div></b>", "<a ", '<a b="', "<!--", "<script>", "&", " "])(
  "a page with a long run of %j is read or refused",
  (piece) => {
    for (const count of [9000, 200_000]) read(PAGE.replace("0.5", piece.repeat(count)));
  },
);

test("long goals, searches and titles end, and their errors are short", async () => {
  const name = Array.from({ length: 20_000 }, (_, i) => i.toString(36)).join(" ");
  const task = webshop({ catalogue: fileWith("items.json", [{ ...MUG, name: `mug ${name}` }]) });
  expect(await buy(task, { ...GOAL, instruction: `${".".repeat(1e6)}x` })).toBe(1);
  expect((await buy(task, { ...GOAL, instruction_options: Array(5000).fill(0) })).length).toBeLessThan(1000);
  expect(await buy(task, "[".repeat(1e5) + "]".repeat(1e5))).toMatch("needs correcting");
  expect((await play(task, "a mug", `search[${"mug ".repeat(250_000)}]`))[1].state.asins).toEqual(["MUG001"]);
});
