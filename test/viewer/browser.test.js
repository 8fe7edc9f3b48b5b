import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { evaluate } from "../../src/eval/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { sharedPage } from "../../src/viewer/share.ts";
import { chromiumPath, launchChromium, NO_CHROMIUM } from "../support/chromium.js";
import { project } from "../support/command.js";
import { says, scripted } from "../support/engine.js";
import { lookUp, QUESTION, refiner, refining, serve, workspace } from "./support.js";

let browser;
beforeEach(async ({ skip }) => {
  skip(!chromiumPath && !process.env.CI, NO_CHROMIUM);
  browser ??= await launchChromium();
});
afterAll(() => browser?.close());

/** A page that fails its test if it throws. `requests` has the address of all that it asks for. */
async function open(url, options) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, ...options });
  const [requests, errors] = [[], []];
  page.on("request", (request) => requests.push(request.url())).on("pageerror", (error) => errors.push(error));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(url);
  return Object.assign(page, { asked: requests });
}

const card = (within, text) => within.locator(".card", { hasText: text });
const button = (page, name) => page.getByRole("button", { name, exact: true });
const link = (page, name) => page.getByRole("link", { name });
const shows = (locator, text) => locator.filter({ hasText: text }).first().waitFor();

/** Runs in the page. Siblings share their left edge where the layers follow each other sideways. */
const alongTheEdges = (one) => (one.nextElementSibling.style.left === one.style.left ? "ArrowRight" : "ArrowDown");

/** The built command's viewer, in a project of its own. */
async function viewerOf({ coppice, model }) {
  const running = coppice(["view", "--port", "0", "--no-open", ...model]);
  onTestFinished(async () => {
    running.child.kill();
    await running;
  });
  const [line] = await once(running.child.stdout, "data");
  return String(line).trim();
}

test("a run is found, opened and read by keyboard, and its address brings the same view back", async () => {
  const { store, ask } = workspace();
  await ask("self-consistency(samples=3,stop=none)", scripted(says(12, 8, 12)));
  await ask(refining, refiner(), { question: "Describe a fox." });
  const page = await open((await serve(store)).url);
  await link(page, QUESTION).waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("FOX");
  await link(page, QUESTION).waitFor({ state: "detached" });
  await link(page, "Describe a fox.").press("Enter");

  await page.locator('.card[tabindex="0"]').press("ArrowLeft");
  await page.keyboard.press("Enter");
  await shows(page.locator("ins"), "grey");
  await page.reload();
  await shows(page.locator("del"), "red");
  await page.getByText("Reasoning").click();
  await page.getByText("It is winter.").waitFor();
  await card(page, "improve").press("Escape");
  await page.getByRole("complementary").waitFor({ state: "detached" });

  await link(page, "Runs").click();
  await link(page, QUESTION).click();
  await shows(card(page, "vote").locator(".tally-row"), /^122$/);
  expect(await page.locator(".card.outvoted b").allTextContents()).toEqual(["8"]);
  await link(page, "Timeline").click();
  await page.locator(".span").first().click();
  await shows(page.getByRole("complementary"), "Answer: ");
});

test("a wide vote unfolds, draws only what is in view, and keeps the keyboard's focus across it", async () => {
  const { store, ask } = workspace();
  const { runId } = await ask("self-consistency(samples=200,stop=none)", mockModel("Answer: 12"));
  const page = await open(`${(await serve(store)).url}#/runs/${runId}`);
  await page.locator(".card.folded").press("Enter");
  await page.locator(".card.folded").waitFor({ state: "detached" });
  expect(await page.locator(".card").count()).toBeLessThan(30);
  await page.keyboard.press(await page.locator(".card:focus").evaluate(alongTheEdges));
  await shows(page.locator(".card:focus"), "vote");
});

test("another process's run grows on the screen; then a thought is edited, and both runs are shown", async () => {
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const setting = await project(({ messages }) =>
    JSON.stringify(messages).includes("100 (flawless)") ? held.then(() => "Score: 50") : "Each has 2.\nAnswer: 6",
  );
  const page = await open(await viewerOf(setting));
  await page.getByText("No runs yet").waitFor();
  const solving = setting.coppice(["solve", QUESTION, "--method", "mctsr(rollouts=1)", ...setting.model]);
  await link(page, QUESTION).click();
  await card(page, "Each has 2").waitFor();
  expect(await page.locator(".card").count()).toBe(2);
  await button(page, "Stop").click();
  await shows(page.getByRole("alert"), `process ${solving.child.pid}`);

  release();
  await card(page, "rewrite").waitFor();
  await shows(page.locator(".answer"), "6");
  expect((await solving).code).toBe(0);

  await card(page, "Each has 2").first().click();
  await button(page, "Edit and continue").click();
  await page.getByLabel("New text").fill(" ");
  await button(page, "Run on from here").click();
  await shows(page.getByRole("alert"), "empty");
  await page.getByLabel("New text").fill("Each has 4.\nAnswer: 12");
  await button(page, "Run on from here").click();
  const [original, edited] = ["Original", "Edited"].map((name) => page.getByRole("region", { name }));
  await shows(card(original, "replaced"), "Each has 2");
  await shows(card(edited, "by a person"), "Each has 4");
  await shows(edited.locator(".status"), "answered");
  expect(JSON.stringify(setting.endpoint.requests.map(({ body }) => body))).toContain("Each has 4.");
});

test("a question is asked from the page and stopped, and the command line can resume and share it", async () => {
  const setting = await project((_, { call }) => (call === 0 ? new Promise(() => {}) : "Answer: 12"));
  const page = await open(await viewerOf(setting));
  await link(page, "Ask a question").first().click();
  await page.getByLabel("Question").fill(QUESTION);
  await page.getByLabel("Method").fill("cto");
  await button(page, "Ask").click();
  await shows(page.getByRole("alert"), "Unknown method");
  await page.getByLabel("Method").fill("cot");
  await button(page, "Ask").click();
  await expect.poll(() => setting.endpoint.requests.length, { timeout: 30_000 }).toBe(1);
  await button(page, "Stop").click();
  await shows(page.locator(".status"), "interrupted");

  const id = page.url().split("/").at(-1);
  expect((await setting.coppice(["resume", id])).stdout).toBe("12\n");
  await shows(page.locator(".answer"), "12");
  expect((await setting.coppice(["show", id, "--format", "mermaid"])).stdout).toContain("t0 ==> t1");
  expect((await setting.coppice(["show", id, "--format", "html"])).stdout).toMatch(/^<!doctype html>.*id="snapshot"/s);
});

test("an evaluation opens to its report, whose rows open to their runs", async () => {
  const { store, folder } = workspace();
  writeFileSync(join(folder, "cats.jsonl"), JSON.stringify({ question: QUESTION, answer: 12 }));
  const model = mockModel(({ request }) =>
    request.messages[0].content.includes("step by step") ? "Answer: 12" : "Answer: 8",
  );
  await evaluate(join(folder, "cats.jsonl"), { model, methods: ["io", "cot"], store });
  const page = await open((await serve(store)).url);
  await link(page, "cats.jsonl").click();
  await link(page.frameLocator("iframe"), "Open run").first().click();
  await shows(page.locator(".answer"), "8");
  await link(page, "A row of").click();
  await link(page.getByRole("row", { name: /cot/ }), QUESTION).click();
  await shows(page.locator(".answer"), "12");
});

test("a missing run, and a viewer that has gone, are said in words", async () => {
  const viewer = await serve(workspace().store);
  const page = await open(`${viewer.url}#/runs/nope`);
  await shows(page.getByRole("alert"), 'No run "nope"');
  await viewer.close();
  await link(page, "See all runs").click();
  await shows(page.getByRole("alert"), "cannot be reached");
});

test("tags in a trace are shown as text, and a shared file asks the network for nothing", async () => {
  const { store, folder, ask } = workspace();
  const viewer = await serve(store);
  const picture = new URL("picture.png", viewer.url).href;
  const tags = `</script><!--<script>document.title='ran'</script><img src=${picture}><i>it</i>`;
  const model = mockModel(({ request }) =>
    request.messages.length > 2 ? { text: `Answer: ${tags}`, reasoning: tags } : `Thought: ${tags}\nAction: look[cat]`,
  );
  const content = [
    { type: "text", text: tags },
    { type: "image", url: "data:image/png;base64,AAAA" },
  ];
  const options = { question: [{ role: "user", content }], tools: [{ ...lookUp, run: () => tags }] };
  const { runId } = await ask("react(protocol=text)", model, options);
  const file = pathToFileURL(join(folder, "run.html"));
  writeFileSync(file, [...sharedPage(store, runId)].join(""));

  for (const [url, offline] of [
    [file.href, true],
    [`${viewer.url}#/runs/${runId}`, false],
  ]) {
    const page = await open(url, { offline });
    await shows(page.locator("h1"), tags);
    await card(page, "look").last().waitFor();
    await link(page, "Transcript").click();
    await shows(page.locator(".line-observation"), tags);
    await button(page, "Thought").first().click();
    await page.getByText("Prompt", { exact: true }).click();
    await shows(page.locator(".inspector .mono"), tags);
    expect(await page.locator("#page :is(img, script, i)").count()).toBe(0);
    expect(await page.title()).toMatch(/^<\/script>/);
    expect(await button(page, "Edit and continue").count()).toBe(offline ? 0 : 1);
    const others = page.asked.filter(
      (asked) => !asked.startsWith("data:") && !asked.startsWith(new URL("api/", viewer.url).href),
    );
    expect(offline ? page.asked.filter((asked) => !asked.startsWith("data:")) : others).toEqual([url.split("#")[0]]);
  }
});

test("the graph follows a drag and a scroll, zooms about the pointer, and a drag presses no card", async () => {
  const { store, ask } = workspace();
  await ask(refining, refiner());
  const page = await open((await serve(store)).url);
  await link(page, QUESTION).click();
  const draft = card(page, "a red fox");
  const { x, y, width } = await draft.boundingBox();
  const box = () => expect.poll(() => draft.boundingBox());
  const at = (left, top) => ({ x: expect.closeTo(left, 0), y: expect.closeTo(top, 0) });

  await page.mouse.move(x + 10, y + 10);
  await page.mouse.down();
  await page.mouse.move(x + 60, y + 40, { steps: 3 });
  await page.mouse.up();
  await box().toMatchObject(at(x + 50, y + 30));
  expect(await draft.getAttribute("aria-current")).toBe("false");

  await page.mouse.wheel(20, 10);
  await box().toMatchObject(at(x + 30, y + 20));

  await page.mouse.move(x + 30, y + 20);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, 100);
  await page.keyboard.up("Control");
  await expect.poll(async () => (await draft.boundingBox()).width).toBeLessThan(0.9 * width);
  await box().toMatchObject(at(x + 30, y + 20));

  await button(page, "Show all").click();
  await page.mouse.move(x, y);
  await page.mouse.wheel(0, 10);
  await box().toMatchObject({ ...at(x, y - 10), width: expect.closeTo(width, 0) });
});
