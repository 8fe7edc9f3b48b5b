import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { withCeiling } from "../../src/environments/webshop/prices.ts";
import { SAMPLE_GOALS } from "../../src/environments/webshop/sample-goals.ts";
import { evaluate } from "../../src/eval/index.ts";
import { solve } from "../../src/index.ts";
import { askForAnswer } from "../../src/methods/answer-step.ts";
import { webshop } from "../../src/tasks/webshop/index.ts";
import { mockModel } from "../../src/testing.ts";
import { project } from "../support/command.js";
import { fileWith, play, shopper } from "./support.js";

const GOALS = fileURLToPath(new URL("../../examples/webshop-goals.jsonl", import.meta.url));
const BOTTLE = ["search[steel water bottles]", "click[C0BOT07919]"];
const values = (...names) => names.map((value) => ({ value, image: null }));
const shop = (products, attributes) =>
  webshop({ catalogue: fileWith("items.json", products), attributes: attributes && fileWith("ins.json", attributes) });

describe("the built-in shop", () => {
  test.each(SAMPLE_GOALS.map((goal, i) => [`sample_${i}`, goal]))("%s can be won", async (name, goal) => {
    const clicks = [goal.asin, ...goal.instruction_options, "Buy Now"].map((target) => `click[${target}]`);
    const turns = await play(webshop(), name, `search[${goal.instruction}]`, ...clicks);
    expect(turns[1].observation).toContain(goal.asin);
    expect(turns.at(-1).answer.reward).toBe(1);
  });

  test("its goals are those of the example file", () => {
    expect(readFileSync(GOALS, "utf8").trim().split("\n").map(JSON.parse)).toEqual(SAMPLE_GOALS);
  });

  test("an illegal action changes nothing", async () => {
    const illegal = ["search[tea]", "click[Next >]", "click[buy now]", "click[Olive]", "buy", "click[olive"];
    const [, , item, ...turns] = await play(webshop(), "sample_0", ...BOTTLE, ...illegal);
    expect(turns.map(({ fault }) => fault)).toEqual([...Array(4).fill("nothing"), "malformed", "malformed"]);
    for (const turn of turns) expect(turn).toMatchObject({ state: item.state, observation: "Invalid action!" });
  });

  test("an option replaces its group's, outlasts a detail page, and is dropped with the product", async () => {
    const chosen = [...BOTTLE, "click[navy]", "click[32 oz]", "click[olive]", "click[Description]", "click[< Prev]"];
    const kept = await play(webshop(), "sample_0", ...chosen, "click[Buy Now]");
    expect(kept.at(-3).observation).toContain("Double walls");
    expect(kept.at(-1).answer.options).toEqual({ color: "olive", size: "32 oz" });
    const left = await play(webshop(), "sample_0", ...chosen, "click[< Prev]", BOTTLE[1], "click[Buy Now]");
    expect(left.at(-1).answer).toEqual({ ...kept.at(-1).answer, options: {}, reward: 3 / 5 });
  });

  test("the grammar allows what the page does", async () => {
    const { grammar } = webshop().environment.open("anything", {});
    const [start, results, item] = (await play(webshop(), "sample_0", ...BOTTLE)).map(({ state }) => grammar(state));
    expect(start).toMatch(/^action ::= "search\["/);
    expect(results).toMatch(/^action ::= "click\[" \("C0BOT07919" \| "\w+" \| "\w+" \| "Back to Search"\) "\]"$/);
    expect(item).toMatch(/"olive" .* "Buy Now"/);
  });

  test("a typed instruction ends in a purchase with no reward", async () => {
    const { answer } = await solve("a white dimmable desk lamp", { task: "webshop", model: shopper() });
    expect(answer).toMatchObject({ asin: "C0LAM74227", options: { color: "white" }, reward: null });
  });

  test.each(["self-consistency(method=react,samples=3)", "fot(tree=react,size=2)"])(
    "%s shops in copies",
    async (method) => {
      const { answer } = await solve("sample_8", { task: "webshop", method, model: shopper() });
      expect(answer).toMatchObject({ options: { color: "white" }, reward: 1 });
    },
  );

  test.each(["best-of(method=react,samples=2)", "fot(tree=react,size=2)", "self-consistency(method=react,samples=2)"])(
    "under %s, the reward changes no request and shows in no evidence",
    async (method) => {
      async function shopFor(instruction_options) {
        const model = shopper();
        const goal = JSON.stringify({ ...SAMPLE_GOALS[8], instruction_options });
        const { answer, reply, evidence } = await solve(goal, { task: "webshop", method, model, seed: 1 });
        const requests = new Set(model.calls.map(({ request }) => JSON.stringify(request)));
        return { reward: answer.reward, seen: { reply, evidence, requests } };
      }
      const [met, missed] = [await shopFor(["white"]), await shopFor(["black"])];
      expect(missed.reward).toBeLessThan(met.reward);
      expect(missed.seen).toEqual(met.seen);
    },
  );

  test("the model sees nothing of a goal but its instruction", async () => {
    const model = shopper();
    const goal = { ...SAMPLE_GOALS[8], instruction_attributes: ["hidden wish"], instruction_options: ["hidden hue"] };
    const { answer } = await solve(JSON.stringify(goal), { task: "webshop", model });
    expect(answer.reward).toBe(1 / 3);
    expect(JSON.stringify(model.calls.map(({ request }) => request))).not.toContain("hidden");
    expect(JSON.stringify(model.calls[0].request)).not.toContain(goal.asin);
  });

  test.each([
    ["sample_10", "sample_0 to sample_9"],
    ['{"asin": "A", "instruction": "x"}', "instruction_attributes"],
    ['{"asin": ', "not valid JSON"],
  ])("the problem %s is refused", async (problem, message) => {
    await expect(play(webshop(), problem)).rejects.toThrow(message);
  });
});

describe("a catalogue", () => {
  test("is read by the original's rules", async () => {
    const options = { Size: values(" S/M "), Gone: null };
    const task = shop([
      { asin: "nan", name: "mug" },
      { asin: "A", name: "mug mug", pricing: "$1,200.00 - $1,300.50", customization_options: options },
      { asin: "A", name: "mug again" },
      { asin: "B", name: "big tall mug", pricing: "", customization_options: "", small_description: "One bullet" },
    ]);
    const [, results, item] = await play(task, "a mug", "search[mugs]", "click[A]");
    expect(results.observation).toContain("(Total results: 2)");
    expect(results.observation).toContain("\nbig tall mug \n$100.0 ");
    expect(item.observation).toContain("\nsize [s | m]\nmug mug \nPrice: $1200.0 to $1300.5 ");
  });

  test("keeps a product whose id is long", async () => {
    const turns = await play(
      shop([{ asin: "MUG-2024-0001", name: "mug" }]),
      "a mug",
      "search[mug]",
      "click[MUG-2024-0001]",
    );
    expect(turns.at(-1).state.listing.asin).toBe("MUG-2024-0001");
  });

  test("is searched and clicked however its text was encoded", async () => {
    const task = shop([{ asin: "A", name: "Cafe\u0301 mug", customization_options: { size: values("extra\nlarge") } }]);
    const turns = await play(task, "a mug", "search[caf\u00e9]", "click[A]", "click[extra large]");
    expect(turns.at(-1).state.choices).toEqual({ size: "extra large" });
  });

  test("gives 50 hits, of which ten can be clicked and three are shown", async () => {
    const task = shop(Array.from({ length: 60 }, (_, i) => ({ asin: `A${i}`, name: "mug" })));
    const [, { observation, state }] = await play(task, "a mug", "search[mug]");
    expect(observation).toContain("Total results: 50");
    expect([observation.match(/\[A\d+\]/g).length, state.asins.length]).toEqual([3, 10]);
  });

  test.each([
    ["", "the file is empty"],
    ["[{", "not valid JSON"],
    [{ A: { attributes: [] } }, "a list of products"],
    [[{ asin: "A" }], /product 1: .*"name"/],
    [[{ asin: "A", name: "mug", pricing: "$12,50" }], "is no price"],
    [[{ asin: "A", name: "mug", pricing: `$${"9".repeat(400)}` }], "is no price"],
    ['{"asin": "A", "name": "mug"}\n\n{"asin": "B",}', /line 3: this is not valid JSON/],
  ])("%j is refused", async (products, message) => {
    await expect(play(shop(products), "a mug")).rejects.toThrow(message);
  });

  test("that lacks a goal's product says so", async () => {
    await expect(play(shop([{ asin: "A", name: "mug" }]), "sample_0")).rejects.toThrow('no product "C0BOT07919"');
  });

  test("that is not there has an id, and is refused when it is opened", async () => {
    const task = webshop({ catalogue: `${fileWith("items.json", "[]")}/items.json` });
    expect(task.environment.id).toMatch(/^webshop:/);
    await expect(play(task, "a mug")).rejects.toMatchObject({ code: "input" });
  });

  test("may be JSON Lines, and has another id once it changes", async () => {
    const catalogue = fileWith("items.jsonl", '{"asin":"A","name":"mug"}\n{"asin":"B","name":"mug"}\n');
    const { id } = webshop({ catalogue }).environment;
    expect((await play(webshop({ catalogue }), "a mug", "search[mug]"))[1].state.asins).toEqual(["A", "B"]);
    expect(webshop({ catalogue }).environment.id).toBe(id);
    writeFileSync(catalogue, "");
    expect(webshop({ catalogue }).environment.id).not.toBe(id);
  });
});

describe("the reward", () => {
  const name = "alpha beta gamma delta epsilon zeta eta theta iota kappa mug";
  const target = { asin: "GOAL", name, query: "Mugs", product_category: "Home › Kitchen › Mugs" };
  const goal = { asin: "GOAL", instruction: "x", instruction_attributes: ["leak proof"], price_upper: 20 };

  async function rewardFor(bought, { wanted = [], chosen = [], attributes = ["proof, leak"] } = {}) {
    const customization_options = { option: values(...chosen) };
    const product = {
      asin: "B",
      name,
      pricing: "$20",
      small_description: ["findme"],
      customization_options,
      ...bought,
    };
    const clicks = ["B", ...chosen, "Buy Now"].map((one) => `click[${one}]`);
    const task = shop([target, product], { B: { attributes } });
    return (await play(task, { ...goal, instruction_options: wanted }, "search[findme]", ...clicks)).at(-1).answer
      .reward;
  }

  test.each([
    ["everything met", 1, {}],
    ["a price over the ceiling", 1 / 2, { pricing: "$20.01" }],
    ["a missing attribute", 1 / 2, {}, { attributes: ["rust proof"] }],
    ["an attribute in the description", 1, { full_description: "LEAK PROOF lid" }, { attributes: [] }],
    ["an option not chosen", 2 / 3, {}, { wanted: ["large"] }],
    ["another shade of the colour", 1, {}, { wanted: ["sky blue"], chosen: ["a04-blue floral"] }],
    ["a colour inside another word", 2 / 3, {}, { wanted: ["standard"], chosen: ["titanium"] }],
    ["no noun shared", 0, { name: "sock", query: "mugs" }],
    ["under a tenth of the nouns", 0.1, { name: "mug", query: "mugs" }],
    ["under a fifth of the nouns", 0.5, { name: "alpha mug", product_category: "Home › Garden" }],
    ["few nouns and the same query", 1, { name: "alpha mug", query: "mugs " }],
    ["few nouns and two categories", 1, { name: "alpha mug", product_category: "Kitchen › Home" }],
    ["over a fifth of the nouns", 1, { name: "alpha beta mug" }],
  ])("for %s is %d", async (_name, expected, ...purchase) => {
    expect(await rewardFor(purchase[0], purchase[1])).toBe(expected);
  });

  test("a ceiling is the larger of two of the next four tens", () => {
    const ceilings = Array.from(
      { length: 600 },
      (_, i) => withCeiling({ asin: `A${i}`, instruction: "x." }, 20).ceiling,
    );
    const shares = [40, 50, 60].map((one) => ceilings.filter((other) => other === one).length / 100);
    expect(shares.map(Math.round)).toEqual([1, 2, 3]);
    const goal = { asin: "A", instruction: "x." };
    expect(withCeiling(goal, 975)).toEqual({ instruction: "x, and price lower than 990.00 dollars", ceiling: 990 });
    expect(withCeiling(goal, 980)).toEqual({ instruction: "x", ceiling: Infinity });
    const instruction = "x, and price lower than 15.00 dollars";
    expect(withCeiling({ ...goal, instruction }, 9)).toEqual({ instruction, ceiling: 15 });
  });
});

describe("eval", () => {
  test("a score is 100 times the mean reward, and an episode with no purchase has none", async () => {
    const rows = [SAMPLE_GOALS[0], SAMPLE_GOALS[9]];
    const methods = ["act", "act(steps=2)"];
    const report = await evaluate(rows, { methods, model: shopper(() => false), baseline: false });
    expect(report.methods).toMatchObject([
      { n: 2, correct: 1, metrics: { score: { mean: 80 } } },
      { n: 2, unanswered: 2, metrics: { score: { mean: 0, n: 2 } } },
    ]);
  });

  test("a model cannot write its own reward", async () => {
    const model = mockModel('Answer: {"asin":"A","title":"t","price":"$1","options":{},"reward":1}');
    const justAsk = (cx, problem) => askForAnswer(cx, problem, { name: "ask" });
    const { methods } = await evaluate([SAMPLE_GOALS[0]], { methods: [justAsk], model });
    expect(model.calls.length).toBeGreaterThan(0);
    expect(methods.map(({ metrics }) => metrics.score.mean)).toEqual(methods.map(() => 0));
  });

  test("goals load from a sheet", async () => {
    const sheet =
      'asin,instruction,instruction_attributes,instruction_options\nC0LAM74227,dimmable lamp,"[""dimmable""]",\n';
    const { methods } = await evaluate(fileWith("goals.csv", sheet), { methods: ["act"], model: shopper() });
    expect(methods[0].correct).toBe(1);
  });

  test("a plain instruction is never reported as a score of 0", async () => {
    const run = evaluate([{ question: "a desk lamp" }], { task: "webshop", methods: ["act"], model: shopper() });
    const outcome = await run.then(JSON.stringify, ({ message }) => message);
    expect(outcome).toContain("no goal to score a purchase against");
  });

  test("one command gives the paper's table", async () => {
    const mock = shopper();
    const reply = ({ messages }) => mock.sample({ messages }, { seeds: [0] })[0].then(({ text }) => text);
    const { coppice, model } = await project(reply);
    const { code, stdout } = await coppice([
      "eval",
      GOALS,
      "--method",
      "act",
      "--method",
      "react",
      "--skip-baseline",
      ...model,
    ]);
    expect(code).toBe(0);
    expect(stdout).toMatch(/score/);
    expect(stdout).toMatch(/^act .*90\.0%/m);
    expect(stdout).toMatch(/^react .*90\.0%/m);
  }, 60_000);
});
