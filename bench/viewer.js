// The viewer in Chromium, on a large run and a large store: node bench/viewer.js [THOUGHTS] [RUNS]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "libsql";
import { solve } from "../dist/index.js";
import { openStore } from "../dist/store/index.js";
import { mockModel } from "../dist/testing.js";
import { startViewer } from "../dist/viewer/index.js";
import { launchChromium } from "../test/support/chromium.js";
import { median, target } from "./support/targets.js";

const [THOUGHTS = 5000, RUNS = 100_000] = process.argv.slice(2).map(Number);
const QUESTION =
  "A baker makes 16 loaves a day, keeps 3, gives 4 away and sells the rest at $2 each. What does she earn?";
const model = mockModel(
  ({ seed }) => `${`Step ${seed} takes the loaves that are left. `.repeat(8)}\nAnswer: ${seed % 7}`,
);

/** Every thought is a model's, with four children. */
async function wideTree(cx, problem) {
  const step = { name: "step", prompt: (before) => `${QUESTION}\n${before}`, parse: ({ text }) => [text] };
  let layer = [problem];
  for (let left = THOUGHTS; left > 0; left -= layer.length) {
    const parents = layer.slice(0, Math.ceil(left / 4));
    layer = (await Promise.all(parents.map((parent) => cx.generate(parent, step, { n: 4 })))).flat();
  }
  return cx.derive(layer[0], "answer", { answer: "18", reply: { text: "18" } });
}

/** Copies one real row, each time with another id, time and question of 1,000 characters. */
function multiply(folder, runId) {
  const db = new Sqlite(join(folder, "coppice.db"));
  db.exec(`
    WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ${RUNS})
    INSERT INTO runs SELECT NULL, lower(hex(randomblob(6))), kind, NULL, lower(hex(randomblob(12))), status, NULL,
      started_at - n * 1000, active_at, json_set(caption, '$.question', 'Ticket' || n || '. ${QUESTION}…'), progress
    FROM copies, runs WHERE id = '${runId}';
    INSERT OR IGNORE INTO details
    SELECT runs.number, json_set(header, '$.problem.messages[0].content', '${QUESTION.repeat(10)} Order' || runs.number), NULL
    FROM runs, details WHERE details.number = (SELECT number FROM runs WHERE id = '${runId}')`);
  db.close();
}

async function seconds(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

/** Each try has a new server and a new page, so that nothing is remembered. */
async function inPage(browser, store, work) {
  const times = [];
  for (let tries = 0; tries < 3; tries++) {
    const viewer = await startViewer({ store }, 0);
    const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
    times.push(await work(page, viewer.url));
    await page.close();
    await viewer.close();
  }
  return median(times);
}

async function largeRun(browser, store, name, method) {
  const { runId, graph } = await solve(QUESTION, { method, model, store, budget: { calls: 2 * THOUGHTS } });
  const usable = await inPage(browser, store, (page, url) =>
    seconds(async () => {
      await page.goto(`${url}#/runs/${runId}`);
      await page.locator(".card.final").click();
      await page.locator(".inspector .wording").waitFor();
    }),
  );
  target(`seconds to open ${name} of ${graph.thoughts.length} thoughts and read one`, usable, { most: 2 });
  const unfolded = await inPage(browser, store, async (page, url) => {
    await page.goto(`${url}#/runs/${runId}`);
    await page.getByText("Unfold all").waitFor();
    return seconds(async () => {
      await page.getByText("Unfold all").click();
      await page.getByText("Fold all", { exact: true }).waitFor();
    });
  });
  target("seconds to unfold all of it", unfolded, { most: 1 });
}

async function largeStore(browser, store, folder) {
  multiply(folder, (await solve(QUESTION, { method: "cot", model, store })).runId);
  const listed = (query, text) =>
    inPage(browser, store, (page, url) =>
      seconds(async () => {
        await page.goto(`${url}#/?${query}`);
        await page.getByText(text).first().waitFor();
      }),
    );
  const [{ runId: late }] = store.list({ search: `Ticket${RUNS - 10}.` });
  target(`seconds to open the list of ${RUNS} runs`, await listed("", "Ticket1."), { most: 1 });
  target("seconds to open its last page", await listed(`after=${late}`, `Ticket${RUNS}.`), { most: 1 });
  target("seconds to find its oldest run", await listed(`search=ticket${RUNS}`, `Ticket${RUNS}.`), { most: 1 });
  // Every row's JSON holds this word as a key, so every row has to be parsed.
  target("seconds for the slowest kind of search", await listed("search=content", "No run matches"), { most: 2 });
}

const folder = mkdtempSync(join(tmpdir(), "coppice-bench-"));
const store = openStore(folder);
const browser = await launchChromium();
try {
  await largeRun(browser, store, "a tree", wideTree);
  await largeRun(browser, store, "a vote", `self-consistency(samples=${Math.ceil(THOUGHTS / 2)},stop=none)`);
  await largeStore(browser, store, folder);
} finally {
  await browser.close();
  store.close();
  rmSync(folder, { recursive: true, force: true });
}
