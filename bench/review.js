// A large batch in Chromium, and what keeping its rows costs the batch itself: node bench/review.js [ROWS] [STORE]
// The batch takes minutes. With STORE, it is kept in that folder for the next time.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { batch } from "../dist/eval/index.js";
import { defineTask } from "../dist/index.js";
import { openStore } from "../dist/store/index.js";
import { mockModel } from "../dist/testing.js";
import { startViewer } from "../dist/viewer/index.js";
import { launchChromium } from "../test/support/chromium.js";
import { median, target } from "./support/targets.js";

const ROWS = Number(process.argv[2] ?? 100_000);
const STEPS = 20;
const LABELS = Array.from({ length: 40 }, (_, at) => `topic_${at}`);
const TEXT = "My card was charged twice for one order last week, and the refund that you promised has not come. ";
const folder = mkdtempSync(join(tmpdir(), "coppice-bench-"));

/** About a quarter of the votes are split. */
function run(rows, store) {
  const model = mockModel(({ prompt, random }) => {
    model.calls.length = 0;
    return `Answer: ${LABELS[(Number.parseInt(prompt, 10) + (random < 0.15 ? 1 : 0)) % LABELS.length]}`;
  });
  const data = Array.from({ length: rows }, (_, at) => ({
    id: `T-${at}`,
    text: `${at}. ${TEXT}${TEXT}`,
    from: "chat",
  }));
  return batch(data, { task: defineTask({ answer: LABELS }), method: "self-consistency(samples=2)", model, store });
}

/** With a model that answers at once, so that the share is at its largest. */
async function costOfRows() {
  const cpu = { with: [], without: [] };
  for (let round = 0; round < 6; round++) {
    for (const [name, times] of Object.entries(cpu)) {
      const store = openStore(join(folder, `${name}-${round}`));
      const before = process.cpuUsage();
      await run(2000, name === "with" ? store : { ...store, jobRows: undefined, reviews: undefined });
      const { user, system } = process.cpuUsage(before);
      if (round > 0) times.push(user + system);
      store.close();
    }
  }
  target("CPU time of a batch, over that of one that keeps no rows", median(cpu.with) / median(cpu.without), {
    most: 1.1,
  });
}

/** Runs in the page: the milliseconds from a key to the painting of the next row. */
function timeStep() {
  const review = () => document.querySelector(".review");
  const [line, began] = [review().dataset.line, performance.now()];
  dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  return new Promise(function look(resolve) {
    const isNext = review().dataset.line !== line && review().ariaBusy === "false";
    requestAnimationFrame(() => (isNext ? resolve(performance.now() - began) : look(resolve)));
  });
}

async function largeBatch(browser, store) {
  const { runId } = store.list({ search: "finished" })[0] ?? (await run(ROWS, store));
  /** Each try has a new server and a new page, so that nothing is remembered. */
  async function opened(path, selector, then) {
    const times = [];
    for (let tries = 0; tries < 3; tries++) {
      const viewer = await startViewer({ store }, 0);
      const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
      const began = performance.now();
      await page.goto(`${viewer.url}#/runs/${runId}/${path}`);
      await page.waitForFunction((wanted) => document.querySelector(wanted), selector);
      times.push(then ? await then(page) : (performance.now() - began) / 1000);
      await page.close();
      await viewer.close();
    }
    return median(times);
  }
  async function steps(page) {
    const times = [];
    for (let step = 0; step < STEPS; step++) times.push(await page.evaluate(timeStep));
    return median(times);
  }

  const table = (query) => opened(`rows?${query}`, ".job-rows td");
  target(`seconds to open a batch of ${ROWS} rows`, await table(""), { most: 1 });
  target("seconds to open its last page, sorted by answer", await table(`sort=answer&page=${ROWS / 100 - 1}`), {
    most: 1,
  });
  target("seconds to find its last row by a word", await table(`search=${ROWS - 1}.`), { most: 2 });
  const [doubts, sample] = ["review?show=doubtful&sort=score", "review?show=unreviewed&sort=random"];
  const ready = '.review[aria-busy="false"]';
  target("seconds to open its first doubtful row", await opened(doubts, ready), { most: 1 });
  target("ms from a key to the next doubtful row", await opened(doubts, ready, steps), { most: 100 });
  target("ms from a key to the next row of a sample", await opened(sample, ready, steps), { most: 100 });
}

const store = openStore(process.argv[3] ?? join(folder, "large"));
const browser = await launchChromium();
try {
  await largeBatch(browser, store);
  await costOfRows();
} finally {
  await browser.close();
  store.close();
  rmSync(folder, { recursive: true, force: true });
}
