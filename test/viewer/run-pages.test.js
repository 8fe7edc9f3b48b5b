// What a run's pages show, in one page that is loaded once.
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { z } from "zod";
import { runText } from "../../src/cli/run-text.ts";
import { partsOf } from "../../src/config/certificate.ts";
import { prepare } from "../../src/config/prepare.ts";
import { solve } from "../../src/config/solve.ts";
import { defineTask } from "../../src/index.ts";
import { fot } from "../../src/methods/fot/index.ts";
import { firstOfEach } from "../../src/methods/tot/tree.ts";
import { mockModel } from "../../src/models/mock.ts";
import { byKind } from "../fot/support.js";
import { chromiumPath, launchChromium, NO_CHROMIUM } from "../support/chromium.js";
import { says, scripted } from "../support/engine.js";
import { agentModel, lookUp, QUESTION, serve, workspace } from "./support.js";

const AGENT = "react(protocol=text)";
const CHANGING = [{ ...lookUp, readOnly: false }];
const isSkipped = !chromiumPath && !process.env.CI;
const endings = [];
const errors = [];
let page;
let store;
let ask;
let seed = 0;

beforeAll(async () => {
  if (isSkipped) return;
  const atEnd = (end) => endings.unshift(end);
  const space = workspace(atEnd);
  store = space.store;
  ask = (method, model, options) => space.ask(method, model, { seed: ++seed, store: asIfByCommand(store), ...options });
  const { url } = await serve(store, undefined, atEnd, { method: AGENT, model: agentModel(), tools: CHANGING });
  const browser = await launchChromium();
  atEnd(() => browser.close());
  page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  page.on("pageerror", (error) => errors.push(error));
  await page.goto(url);
});
beforeEach(({ skip }) => skip(isSkipped, NO_CHROMIUM));
afterEach(() => expect(errors.splice(0)).toEqual([]));
afterAll(async () => {
  for (const end of endings) await end();
});

/** Only a run with a stored setup can be resumed by a command. */
function asIfByCommand(real) {
  const withSetup = (header) => ({ ...header, recipe: { folder: ".", settings: { method: header.method } } });
  return {
    ...real,
    record: (event) => real.record(event.header ? { ...event, header: withSetup(event.header) } : event),
  };
}

const visit = (hash) => page.evaluate((to) => location.assign(`#/${to}`), hash);
const card = (text) => page.locator(".card", { hasText: text });
const button = (name) => page.getByRole("button", { name, exact: true });
const link = (name) => page.getByRole("link", { name, exact: true });
const shows = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
const texts = (selector) => page.locator(selector).allTextContents();
const printed = ({ runId }) => runText(store.get(runId), store.graph(runId), "results");

/** Opens a run's graph, with all of it in view. */
async function show({ runId }) {
  await visit(`runs/${runId}`);
  await shows(".crumb", runId);
  await button("Show all").click();
}

/** Each tree of a forest thinks for a few steps, and then gives its answer from the list. */
const treesGiving = (answers) => async (cx, root) => {
  const [idea] = await cx.generate(root, { name: "idea", prompt: () => "Think.", parse: () => ["An idea."] });
  const answer = answers[root.index];
  return cx.derive(idea, "given", { answer, reply: { text: `So it is ${answer}.` } });
};

test("a vote lights the samples that won, however each wrote its answer", async () => {
  const replies = says("1/4", "1/4", "0.5", "1/4", "1/2", "0.25", "1/4", "1/2", "1/4");
  const run = await ask("self-consistency(samples=9,stop=none)", scripted(replies));
  await show(run);
  await shows(".card.folded.winning .count", "5");
  await button("Unfold all").click();
  await button("Show all").click();
  expect(await texts(".card.winning .card-text b")).toHaveLength(6);
  expect((await texts(".card.outvoted b")).sort()).toEqual(["0.5", "1/2", "1/2"]);
  expect(await texts(".tally-row.won")).toEqual(["1/46"]);
  expect(printed(run).match(/^\* +\w+ +cot/gm)).toHaveLength(6);
  expect(printed(run)).toContain("THOUGHT TEXT --store results");
});

test("a vote with no record of its winners marks none, and says so", async () => {
  const run = await ask(async (cx, problem) => {
    const samples = ["1/2", "0.5", "7"].map((answer, i) => cx.derive(problem, "guess", { answer }, i));
    const votes = [
      { answer: "1/2", count: 2 },
      { answer: "7", count: 1 },
    ];
    return cx.derive(samples, "vote", { answer: "1/2", votes, reply: { text: "1/2" } });
  }, mockModel(""));
  await show(run);
  await shows(".notice", "did not record which thoughts won");
  expect(await texts(".card.open b")).toEqual(["1/2", "0.5", "7"]);
});

test("a vote on objects has a tally for each field", async () => {
  const task = defineTask({ answer: z.object({ team: z.enum(["billing", "shipping"]), refund: z.number() }) });
  const objects = [
    ["billing", 20],
    ["shipping", 20],
    ["billing", 20],
    ["billing", 35],
    ["shipping", 20],
  ].map(([team, refund]) => JSON.stringify({ team, refund }));
  const run = await ask("self-consistency(samples=5,stop=none)", scripted(objects), { task });
  await show(run);
  expect(await texts(".card .tally-row")).toEqual(["team: billing3/5", "refund: 204/5"]);
  expect(await page.locator(".card.outvoted").count()).toBe(3);
  await card("vote").click();
  await shows(".field-tally", "refund204351");
  expect(printed(run)).toMatch(/Field +team: billing ×3, shipping ×2/);
});

test("in a forest that the expert settled, the trees that gave its pick win, and its card names that answer", async () => {
  const tree = treesGiving(["8", "8", "12", "8", "12", "7"]);
  const run = await ask(
    fot({ size: 6, stop: "none", correct: false, tree, decide: "expert" }),
    byKind({ expert: "Right.\nBest: 2" }),
  );
  await show(run);
  expect((await texts(".card.folded.winning .card-top .clip")).sort()).toEqual(["tree 3", "tree 5"]);
  expect(await page.locator(".card.folded.outvoted").count()).toBe(4);
  expect(await texts(".card.kind-pick .card-text")).toEqual(["12Picked candidate 2 of 3."]);
  expect(await texts(".tally-row.won")).toEqual(["122"]);

  await show(await ask(fot({ size: 6, stop: "none", correct: false, tree }), mockModel("Answer: 12")));
  expect((await texts(".card.winning .card-top .clip")).sort()).toEqual([
    "cot",
    "decision",
    "expert",
    "problem",
    "tree 3",
    "tree 5",
  ]);
});

test("a default forest opens in text that can be read, and counts its judges' calls once", async () => {
  const model = byKind({
    sample: ({ seed }) => `Idea ${seed % 3}.\nAnswer: 12`,
    value: "Verdict: sure",
    rate: "Score: 9",
    answer: "Answer: 12",
  });
  await visit(`runs/${(await ask("fot", model)).runId}`);
  await page.locator(".facts").getByText("fot", { exact: true }).waitFor();
  await card("decision").waitFor();
  const pixels = () => card("decision").evaluate((one) => (13.5 * one.getBoundingClientRect().width) / one.offsetWidth);
  expect(await pixels()).toBeGreaterThan(11);
  const run = await ask("fot(tree=tot)", model);
  await visit(`runs/${run.runId}`);
  await shows(".facts", "tree=tot");
  await button("Unfold all").click();
  expect(await pixels()).toBeGreaterThan(11);
  const judged = new Set(
    store.graph(run.runId).thoughts.flatMap((one) => (one.operation === "score" && one.call) || []),
  );
  expect(judged.size).toBeLessThan(run.cards.filter(({ kind }) => kind === "judge").length);
  await shows("button", `Judges' calls ${judged.size}`);
});

test("each score has its judge's name, and a pruned duplicate its reason", async () => {
  const run = await ask(async (cx, problem) => {
    const twins = [0, 1].map((i) => cx.derive(problem, "step", { answer: "12", reply: { text: "12" } }, i));
    const kept = firstOfEach(cx, twins, ({ value }) => value.answer);
    await cx.score(kept, { name: "value", score: () => 20 });
    return cx.best(kept, { name: "check", score: () => 1 });
  }, mockModel(""));
  await show(run);
  expect(await texts(".score")).toEqual(["check 1", "value 20"]);
  await page.locator(".card.pruned").click();
  await shows(".inspector .why", "It repeats another state");
  expect(printed(run)).toMatch(/check 1, value 20.*\n- .*It repeats another state/);
});

test("the results of two calls in one turn come in the calls' order, each with its call", async () => {
  const tools = ["weather", "clock"].map((name) => ({ ...lookUp, name, run: () => `From the ${name}.` }));
  const toolCalls = tools.map(({ name }) => ({ id: name, name, arguments: '{"animal":"cat"}' }));
  const model = mockModel(({ prompt }) => (prompt.startsWith("From") ? "Answer: 12" : { text: "Both.", toolCalls }));
  const run = await ask("react", model, { tools });
  await visit(`runs/${run.runId}/transcript`);
  await shows(".line-answer", "12");
  expect(await texts(".line-observation .said")).toEqual([
    'weather[{"animal":"cat"}]From the weather.',
    'clock[{"animal":"cat"}]From the clock.',
  ]);
  expect(printed(run)).toMatch(/Observation +weather\[.*→ From the weather.\n +Observation +clock\[/);
});

test("a stopped run's answer is not green, and after a resume the timeline adds up to the run", async () => {
  const model = mockModel(({ random }) => ({ text: "Answer: 12", outputTokens: random < 0.5 ? 20 : 3000 }), {
    price: { input: 1, output: 2 },
    replyTokens: 4000,
  });
  const method = "self-consistency(samples=8,stop=none)";
  const stopped = await ask(method, model, { seed: 100, budget: { tokens: 5000 } });
  await show(stopped);
  await shows(".outcome.provisional", "Best so far12");
  await shows(".graph.provisional .card.final", "best so far");
  await shows(".notice", `coppice resume ${stopped.runId} --max-tokens N --store results`);
  expect(await page.locator(".card.failed").count()).toBe(0);
  expect(printed(stopped)).toMatch(/^Best so far +12/m);

  const { usage, unused } = await ask(method, model, { seed: 100, runId: stopped.runId });
  expect(unused).toMatchObject([{ name: "earlier attempts" }]);
  await visit("");
  await visit(`runs/${stopped.runId}/timeline`);
  await shows(".outcome.answered", "12");
  const [calls, tokens, cost] = await texts("tfoot .figure");
  expect(Number(calls)).toBe(usage.calls);
  expect(await texts(".facts span")).toEqual(expect.arrayContaining([`${tokens} tokens`, cost]));
});

test("under a tuned recipe, an answer has its confidence, and is green only when it is accepted", async () => {
  const method = "self-consistency(samples=3,stop=none)";
  for (const [answers, selector, text] of [
    [says(12), ".outcome.answered", "Accepted answerconfidence 97%12"],
    [says(12, 8, 12), ".outcome.provisional", "Needs reviewconfidence 50%12"],
  ]) {
    const choices = { method, model: scripted(answers) };
    const bands = [
      { from: -1, rows: 5, confidence: 0.5 },
      { from: 0.9, rows: 50, confidence: 0.97 },
    ];
    const tunedFor = partsOf(choices, await prepare(choices));
    const acceptance = { maxError: 0.1, risk: 0.1, threshold: 0.9, prefersShort: false, bands, tunedFor };
    await show(await ask(method, choices.model, { acceptance }));
    await shows(selector, text);
  }
});

test("an answer from documents shows its citations, or that it has none", async () => {
  const citing = (citations) => async (cx, problem) =>
    cx.derive(problem, "cite", { answer: "12", reply: { text: "12" }, citations });
  const citations = [
    { file: "cats.pdf", page: 3, quote: "A cat has <i>four</i> legs." },
    { file: "sums.md", quote: "Three fours are twelve." },
  ];
  await show(await ask(citing([]), mockModel("")));
  await shows(".notice", "nothing in the documents supports this answer");
  await show(await ask(citing(citations), mockModel("")));
  expect(await texts(".sources li")).toEqual([
    "A cat has <i>four</i> legs. cats.pdf, page 3",
    "Three fours are twelve. sums.md",
  ]);
});

test("a call that waits for approval is no failure, and the commands that decide it name the store", async () => {
  const run = await ask(AGENT, agentModel(), { tools: [{ ...lookUp, requireApproval: true }] });
  await show(run);
  await shows(".card.waiting", "It waits for approval");
  expect(await page.locator(".card.failed").count()).toBe(0);
  await shows(".notice", `coppice resume ${run.runId} --approve --store results`);
  const fromCode = await ask(AGENT, agentModel(), { store, tools: [{ ...lookUp, requireApproval: true }] });
  await show(fromCode);
  await shows(".notice", `solve(…, { store, runId: "${fromCode.runId}" })`);
});

test("a download, a wait to retry and a silent endpoint are each shown", async () => {
  const { promise: reply, resolve: answer } = withResolvers();
  const { promise: asked, resolve: hear } = withResolvers();
  const mock = mockModel(() => reply);
  function sample(request, options) {
    hear(options.onProgress);
    return mock.sample(request, options);
  }
  const solving = solve(QUESTION, { method: "cot", model: { ...mock, sample }, store, seed: ++seed, runId: "slow" });
  endings.unshift(() => answer("") ?? solving);
  const report = await asked;
  await visit("runs/slow");
  await page.clock.setSystemTime(Date.now() + 120_000);
  await shows(".notice", /No reply for 2 min.*1 call under way/);
  await page.clock.setSystemTime(Date.now());
  report({ stage: "download", message: "Downloading tiny", done: 30e6, total: 120e6 });
  await shows(".notice", /Downloading tiny.*30 of 120 MB/);
  report({ stage: "retry", message: "It is rate limited. Trying again in 20 s." });
  await shows(".notice", "Trying again in 20 s.");
  answer("Answer: 12");
  await shows(".outcome.answered", "12");
  expect(await page.locator(".notice").count()).toBe(0);
});

function withResolvers() {
  let resolve;
  const promise = new Promise((given) => {
    resolve = given;
  });
  return { promise, resolve };
}

test("a long question is found by its last word, and when its run failed it is asked again whole", async () => {
  const question = `${"Count the legs. ".repeat(200)}Mind the Ünicorn.`;
  const run = await ask("io", scripted([new Error("The line is down.")]), { question });
  await visit("?search=üNICORN");
  await expect.poll(() => texts(".runs tbody .status"), { timeout: 30_000 }).toEqual(["failed"]);
  await page.locator(".runs a").click();
  await shows(".notice", `coppice resume ${run.runId} --store results`);
  await link("Ask again").click();
  expect(await page.getByLabel("Question").inputValue()).toBe(question);
  expect(await page.getByLabel("Method").inputValue()).toBe("io");
  await button("Ask").click();
  await shows(".outcome.answered", "12");
  await page.goBack();
  expect(await page.getByLabel("Question").inputValue()).toBe(question);
});

test("typed text outlasts leaving a card, Back and a reload", async () => {
  const run = await ask("cot", mockModel("Answer: 12"));
  await show(run);
  await card("cot").click();
  await button("Edit and continue").click();
  await page.getByLabel("New text").fill("Half a thought");
  await card("problem").click();
  await card("cot").click();
  await link("Ask a question").click();
  await page.getByLabel("Question").fill("Half a question");
  await page.goBack();
  await page.reload();
  expect(await page.getByLabel("New text").inputValue()).toBe("Half a thought");
  await button("Discard").click();
  await link("Ask a question").click();
  expect(await page.getByLabel("Question").inputValue()).toBe("Half a question");
});

test("Back finds the list scrolled, and the graph unfolded and moved, as they were", async () => {
  await ask("self-consistency(samples=24,stop=none)", mockModel("Answer: 12"), { question: "A wide vote." });
  for (let i = 0; i < 25; i++) await ask("io", mockModel("Answer: 12"));
  await link("Runs").click();
  await link("A wide vote.").scrollIntoViewIfNeeded();
  const scrolled = () => page.locator(".sheet").evaluate(({ scrollTop }) => scrollTop);
  await link("A wide vote.").hover();
  const top = await scrolled();
  expect(top).toBeGreaterThan(100);
  await link("A wide vote.").click();
  await page.locator(".card.folded").click();
  await button("Zoom out").click();
  const place = await page.locator(".cards").getAttribute("style");
  await page.goBack();
  await link("A wide vote.").waitFor();
  expect(await scrolled()).toBe(top);
  await page.goForward();
  expect(await page.locator(".cards").getAttribute("style")).toBe(place);
  expect(await page.locator(".card.folded").count()).toBe(0);
});

test("an agent's edit says what follows it, and one of several steps is refused", async () => {
  const run = await ask(AGENT, agentModel(), { tools: CHANGING });
  async function edit(words, action) {
    await visit(`runs/${run.runId}/transcript?thought=${run.episodes[0][0].thought}`);
    await button("Edit and continue").or(button("Discard")).waitFor();
    if (await button("Edit and continue").count()) await button("Edit and continue").click();
    await shows(".wording .notice", "called look. That is not undone");
    await page.getByLabel("New text").fill(words);
    await page.getByLabel(action ? "Do this next" : "The model chooses").check();
    if (action) await page.getByLabel("Action", { exact: true }).fill(action);
    await button("Run on from here").click();
  }

  await edit("Try both.", "Action: look[dog]\nAction: look[fox]");
  await shows(".notice.bad", "more than one step");
  await edit("Try dogs.");
  await shows(".side .card", "by a person");
  const { thoughts } = store.graph(store.list({ limit: 1 })[0].runId);
  expect(thoughts.find((one) => one.edit).value).toEqual({ thought: "Try dogs." });
});
