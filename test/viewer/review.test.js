// The pages of batches and evaluations, in one browser.
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { writeXlsx } from "hucre/xlsx";
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { partsOf } from "../../src/config/certificate.ts";
import { prepare } from "../../src/config/prepare.ts";
import { batch, evaluate, tune } from "../../src/eval/index.ts";
import { readWorkbook } from "../../src/eval/output/workbook.ts";
import { defineTask } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { openStore } from "../../src/store/index.ts";
import { folder as newFolder } from "../eval/support.js";
import { chromiumPath, launchChromium, NO_CHROMIUM } from "../support/chromium.js";
import { project } from "../support/command.js";
import { scripted } from "../support/engine.js";
import { serve, workspace } from "./support.js";

const TEAMS = ["billing", "sales", "support"];
const VOTE = "self-consistency(samples=3,stop=none)";
const isSkipped = !chromiumPath && !process.env.CI;
const endings = [];
const errors = [];
let page;
let store;
let url;

beforeAll(async () => {
  if (isSkipped) return;
  const atEnd = (end) => endings.unshift(end);
  ({ store } = workspace(atEnd));
  ({ url } = await serve(store, undefined, atEnd));
  const browser = await launchChromium();
  atEnd(() => browser.close());
  page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  page.on("pageerror", (error) => errors.push(error));
});
beforeEach(({ skip }) => skip(isSkipped, NO_CHROMIUM));
afterEach(() => expect(errors.splice(0)).toEqual([]));
afterAll(async () => {
  for (const end of endings) await end();
});

const open = (path, at = url) => page.goto(`${at}#/runs/${path}`);
const link = (name) => page.getByRole("link", { name });
const shows = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
const table = () => page.locator(".job-rows tbody tr").allInnerTexts();
const lists = (...lines) =>
  expect
    .poll(async () => (await table()).map((line) => line.replace(/\s+/g, " ").trim()), { timeout: 30_000 })
    .toEqual(lines);

/** Presses keys once the row with this text is ready for them. */
async function on(text, ...keys) {
  await shows('.review[aria-busy="false"] .review-document', text);
  for (const key of keys) await page.keyboard.press(key);
}

/** A model that gives each question's answers in turn. */
function answering(answers, name = Object.keys(answers).join()) {
  const left = structuredClone(answers);
  return mockModel(({ prompt }) => `Answer: ${left[prompt].shift()}`, { name });
}

/** A batch under a rule that accepts only a unanimous vote. Each `name` is a task of its own, with its own reviews. */
async function tunedBatch(name, answers, labels = TEAMS) {
  const choices = { task: defineTask({ name, answer: labels }), method: VOTE, model: answering(answers) };
  const bands = [0.3, 0.6, 0.9].map((from) => ({ from, rows: 50, confidence: from + 0.05 }));
  const tunedFor = partsOf(choices, await prepare(choices));
  const acceptance = { maxError: 0.1, risk: 0.1, threshold: 0.9, prefersShort: false, bands, tunedFor };
  const rows = Object.keys(answers).map((text) => ({ text }));
  return (await batch(rows, { ...choices, acceptance, store })).runId;
}

const TICKETS = {
  "Charged twice": ["billing", "billing", "billing"],
  "<b>Upgrade</b> price?": ["sales", "billing", "sales"],
  "It crashes": ["support", "billing", "sales"],
};

const reviewsOf = (id, from = store) => [...from.jobRows.all(id)].map(({ review }) => review?.answer);

test("a batch opens as a table of its rows, which sorts and filters", async () => {
  await open(await tunedBatch("table", TICKETS));
  const lines = ["1 Charged twice billing 95% Accepted", "2 <b>Upgrade</b> price? sales 65% To review"];
  await lists(...lines, "3 It crashes support 35% To review");
  await link("Confidence").click();
  await lists("3 It crashes support 35% To review", lines[1], lines[0]);
  await link("Accepted 1").click();
  await lists(lines[0]);
  await link("To review 2").click();
  await page.getByLabel("Search rows").fill("PRICE");
  await lists(lines[1]);
});

test("doubtful rows are confirmed and corrected by keyboard, and each is stored before the next is shown", async () => {
  const id = await tunedBatch("keys", TICKETS);
  await open(id);
  await link("Review 2 doubtful rows").click();
  await on("It crashes", "Enter");
  await on("price?");
  expect(reviewsOf(id)).toEqual([undefined, undefined, "support"]);
  expect(await page.locator(".candidates bdi").allInnerTexts()).toEqual(["sales", "billing", "support"]);
  await on("price?", "2");
  await shows(".empty", "2 reviews stored");
  expect(reviewsOf(id)).toEqual([undefined, "billing", "support"]);

  await page.keyboard.press("u");
  await on("price?", "e", "p", "o");
  expect(reviewsOf(id)[1]).toBeUndefined();
  await page.reload();
  await page.getByLabel("Type part of the label").press("Enter");
  await link("See all rows").click();
  await link("Reviewed 2").click();
  await lists("2 <b>Upgrade</b> price? support sales 65% Corrected", "3 It crashes support 35% Confirmed");
});

test("one field of a typed answer is corrected, and a value that does not fit is refused by name", async () => {
  const task = defineTask({ name: "invoice", answer: z.object({ vendor: z.string(), total: z.number() }) });
  const model = scripted([12, 12, 21].map((total) => JSON.stringify({ vendor: "Acme", total })));
  const { runId } = await batch([{ text: "Acme asks for 1,250.50" }], { task, model, method: VOTE, store });
  await open(`${runId}/review?show=doubtful`);
  await shows(".candidates button", "total: 21");
  await on("Acme asks", "e");
  await page.getByLabel("total").fill("a lot");
  await page.keyboard.press("Enter");
  await shows('[role="alert"]', "total: This has to be of the type number.");
  await page.getByLabel("total").fill("1,250.50");
  await page.keyboard.press("Enter");
  await shows(".empty", "1 review stored");
  expect(reviewsOf(runId)).toEqual([{ vendor: "Acme", total: 1250.5 }]);
});

test("a random sample has accepted rows too, cannot skip, and alone may certify", async () => {
  const id = await tunedBatch("sample", TICKETS);
  const [first, second, last] = store.jobRows.lines(id, { sort: "random" }).map((line) => store.jobRows.row(id, line));
  store.reviews.save(id, last.line, last.answer);
  await open(id);
  await link("Review a random sample").click();
  await on(first.question, "ArrowRight");
  await on(first.question, "Enter");
  await on(second.question, "Enter");
  await shows(".empty", "2 reviews stored");
  const sampled = [first, second, last].map(({ line }) => store.jobRows.row(id, line).review.sampled);
  expect(sampled).toEqual([true, true, false]);
});

test("reviews under other instructions are used once a person says that the question is the same", async () => {
  const run = async (instructions) =>
    (await batch([{ text: "Win $$$" }], { instructions, method: "io", model: mockModel("Answer: no"), store })).runId;
  store.reviews.save(await run("Is it spam?"), 0, "yes");
  await open(await run("Is it junk mail?"));
  await lists("1 Win $$$ no Answered");
  await page.getByRole("button", { name: "use them" }).click();
  await lists("1 Win $$$ yes no Corrected");
});

const LABELLED = [
  { text: "Refund?", label: "billing" },
  { text: "Quote?", label: "sales" },
  { text: "Bug!", label: "support" },
];

async function evaluated(answers, options) {
  const task = defineTask({ name: "route", answer: TEAMS });
  const model = answering(answers, JSON.stringify(answers));
  return (await evaluate(LABELLED, { task, model, methods: ["io", "cot"], store, ...options })).runId;
}

test("an evaluation's rows show label and grade, by method, grade, class and confusion, and so does a row's run", async () => {
  await open(
    `${await evaluated({ "Refund?": ["billing", "sales"], "Quote?": ["sales", "sales"], "Bug!": ["sales", "billing"] })}/rows`,
  );
  const bug = ["3 Bug! io support sales Wrong", "3 Bug! cot support billing Wrong"];
  await link("Missed by every method").click();
  await lists(...bug);
  await link("Wrong 3").click();
  await page.getByLabel("Method").selectOption("cot");
  await lists("1 Refund? cot billing sales Wrong", bug[1]);
  await page.getByLabel("Confusion").selectOption("billing → sales (1)");
  await lists("1 Refund? cot billing sales Wrong");
  await link("All").click();
  await page.getByLabel("Label").selectOption("support (1)");
  await lists(bug[1]);

  await link("Bug!").click();
  await shows(".outcome.wrong", "Label: support");
  expect(await page.locator(".facts").innerText()).toMatch(/^Wrong/);
});

test("two evaluations are compared, and tune's report is shown", async () => {
  const once = { methods: ["io"] };
  await evaluated({ "Refund?": ["billing"], "Quote?": ["billing"], "Bug!": ["support"] }, once);
  await open(await evaluated({ "Refund?": ["sales"], "Quote?": ["sales"], "Bug!": ["support"] }, once));
  await link("Compare").click();
  await shows(".comparison-verdict", "with 1 fixed and 1 broken");
  await lists("1 Refund? billing billing sales", "2 Quote? sales billing sales");

  const { runId, verdict } = await tune(LABELLED, { model: mockModel("Answer: sales"), ...once, store });
  await open(runId);
  await page.frameLocator("iframe").getByText(verdict.slice(0, 40)).waitFor();
});

test("a running evaluation shows its progress, and a killed one its cause and the command that continues it", async () => {
  const files = { "rows.csv": "question,answer\nA?,1\nB?,1\nC?,1\n" };
  const { coppice, model, folder } = await project(
    (_, { call }) => (call < 2 ? "Answer: 1" : new Promise(() => {})),
    files,
  );
  const own = openStore(join(folder, "results"));
  onTestFinished(() => own.close());
  const running = coppice(["eval", "rows.csv", "--method", "io", "--concurrency", "1", "--store", "results", ...model]);
  onTestFinished(() => running.child.kill("SIGKILL"));
  await page.goto((await serve(own)).url);
  await link("rows.csv").click();
  await shows('.job-state [role="status"]', "2 of 3 rows done");
  running.child.kill("SIGKILL");
  await shows(".job-state", /killed.*2 of 3 rows done.*coppice resume \w+ --store results/s);
  await lists("1 A? 1 1 Right", "2 B? 1 1 Right");
});

test("the last release's batches and evaluations open, with the run of every row", async () => {
  const copy = newFolder();
  cpSync(new URL("../release/stores/0.1.0", import.meta.url), copy, { recursive: true });
  const old = openStore(copy);
  onTestFinished(() => old.close());
  const at = (await serve(old)).url;
  const jobs = old.list().filter(({ kind }) => kind !== "solve");
  expect(jobs.map(({ kind }) => kind).sort()).toEqual(["batch", "eval"]);
  for (const { runId, kind } of jobs) {
    await open(runId, at);
    if (kind === "eval") await page.frameLocator("iframe").getByText("Accuracy").first().waitFor();
    await open(`${runId}/rows`, at);
    const runs = old.list({ parent: runId });
    await expect.poll(() => page.locator(".runs tbody tr").count(), { timeout: 30_000 }).toBe(runs.length);
    await page.locator(".runs tbody a").first().click();
    await shows(".answer", String(runs[0].answer));
  }
});

test("a workbook is dropped, run under a budget, reviewed, and downloaded after a restart", async () => {
  const rows = [
    ["ref", "subject", "body", "paid"],
    ["007", "Refund", "Charged twice", 19.5],
    ["008", "Hello", "=1+1 unclear", 0],
    ["009", "Quote", "For 40 seats", 0],
  ];
  const workbook = await writeXlsx({
    sheets: [
      { name: "Notes", rows: [["a"], ["b"]] },
      { name: "Tickets", rows },
    ],
  });
  const files = {
    "route.mjs": `export default { answer: ${JSON.stringify(TEAMS)} };`,
    "recipe.json": JSON.stringify({ task: "route.mjs", method: "io" }),
    "other.json": '{ "name": "no recipe" }',
  };
  const reply = ({ messages }) => (/unclear|^No idea/m.test(JSON.stringify(messages)) ? "No idea" : "Answer: billing");
  const { coppice, model, folder, endpoint } = await project(reply, files);
  async function startViewer() {
    const running = coppice(["view", "--port", "0", "--no-open", "--price", "1,1", ...model]);
    const stop = () => running.child.kill("SIGKILL") && running;
    onTestFinished(stop);
    return { stop, at: String((await once(running.child.stdout, "data"))[0]).trim() };
  }

  const first = await startViewer();
  await page.goto(first.at);
  await shows(".empty", "No runs yet");
  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], "tickets.xlsx"));
      return transfer;
    },
    [...workbook],
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await page.getByLabel("Sheet").selectOption("Tickets");
  for (const column of ["subject", "body"]) await page.getByLabel(column).check();
  expect(await page.getByLabel("Recipe").locator("option").count()).toBe(2);
  await page.getByLabel("Recipe").selectOption("recipe.json");
  await page.getByLabel("Most calls").fill("1");
  await page.getByRole("button", { name: "Answer 3 rows" }).click();
  await shows(".job-state", /limit of 1 calls.*1 of 3 rows done/s);
  expect(endpoint.requests.map(({ body }) => body.messages.at(-1).content)).toEqual([
    "subject: Refund\nbody: Charged twice",
  ]);
  await page.getByLabel("Most calls").fill("20");
  await page.getByRole("button", { name: "Run the rows that are left" }).click();
  await shows(".facts", "finished");

  await link("Review 1 doubtful row").click();
  await on("unclear", "3");
  await link("See all rows").click();
  await link("Quote").click();
  await on("40 seats", "2");
  await shows(".empty", "1 review stored");
  await first.stop();

  await page.goto((await startViewer()).at);
  await link("tickets.xlsx").click();
  async function download(name) {
    const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
    return file.path();
  }
  const lines = [];
  for await (const line of readWorkbook(await download("Excel"))) lines.push(line);
  expect(
    lines.map(({ ref, paid, answer, reviewed, needsReview }) => [ref.value, paid, answer, reviewed, needsReview]),
  ).toEqual([
    ["007", 19.5, "billing", null, null],
    ["008", 0, "support", "corrected", null],
    ["009", 0, "sales", "corrected", null],
  ]);
  const [, unclear] = parse(readFileSync(await download("CSV")), { columns: true, bom: true });
  expect(unclear).toMatchObject({
    body: "'=1+1 unclear",
    status: "answered",
    answer: "support",
    reviewed: "corrected",
  });

  const json = readFileSync(await download("JSON Lines"), "utf8")
    .trim()
    .split("\n");
  expect(json.map((line) => JSON.parse(line).reviewed)).toEqual([undefined, "corrected", "corrected"]);

  const own = openStore(join(folder, ".coppice"));
  onTestFinished(() => own.close());
  const uploads = join(folder, ".coppice", "coppice.db-uploads");
  expect(readdirSync(uploads)).toHaveLength(1);
  own.delete(own.list()[0].runId);
  expect(readdirSync(uploads)).toEqual([]);
});
