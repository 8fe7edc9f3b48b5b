// Prints the times of one of scale.js's workloads at two sizes: node workloads.js WORKLOAD SMALL LARGE FOLDER
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { batch, evaluate } from "../../dist/eval/index.js";
import { solve } from "../../dist/index.js";
import { openStore } from "../../dist/store/index.js";
import { timed } from "./apart.js";
import { instantModel, think } from "./instant.js";

const model = instantModel((seed) => `She sells what is left.\nAnswer: ${seed % 4}`);
const question = (n) => `A farmer packs ${n} eggs in boxes of four. How many are left over?`;

/** Work that takes under a millisecond is repeated, so that it can be timed. */
const repeated = (times, work) =>
  timed(async () => {
    for (let i = 0; i < times; i++) await work(i);
  });

function rows(job) {
  return async (store, size, folder) => {
    const data = join(folder, "rows.jsonl");
    const lines = Array.from({ length: size }, (_, n) => JSON.stringify({ question: question(n), answer: n % 4 }));
    writeFileSync(data, lines.join("\n"));
    return timed(async () => {
      const { status, usage } = await job(data, { model, store, out: join(folder, "out.csv") });
      if (status !== "finished" || usage.calls < size) throw new Error(`It ended ${status}, at ${usage.calls} calls.`);
    });
  };
}

const evaluating = rows((data, options) => evaluate(data, { ...options, methods: ["io", "cot"] }));
const batching = rows((data, options) => batch(data, { ...options, method: "cot" }));

async function storedRuns(store, size, folder) {
  const answer = (n) => solve(question(n), { model, method: "cot", store });
  const writing = await repeated(size, answer);
  const runs = store.list();
  if (runs.length !== size || runs.some(({ status }) => status !== "answered")) throw new Error("Runs are missing.");
  const open = (i) => {
    const { runId } = runs[(i * 7919) % size];
    return [store.get(runId), store.graph(runId), store.calls(runId)];
  };
  return {
    "writing them": writing,
    "listing all": await repeated(5, () => store.list()),
    "listing the newest 50": await repeated(50, () => store.list({ limit: 50 })),
    "searching them": await repeated(10, () => store.list({ search: "goose" })),
    "opening the store": await repeated(5, () => openStore(folder).close()),
    "opening one": await repeated(100, open),
    "starting a new run": await repeated(50, (i) => answer(size + i)),
  };
}

const WORKLOADS = {
  wide: async (store, size) => ({ wide: await timed(() => think(store, "wide", size)) }),
  chained: async (store, size) => ({ chained: await timed(() => think(store, "chained", size)) }),
  evaluate: async (...args) => ({ evaluate: await evaluating(...args) }),
  batch: async (...args) => ({ batch: await batching(...args) }),
  runs: storedRuns,
};

const [name, small, large, scratch] = process.argv.slice(2);

async function measure(size) {
  const folder = mkdtempSync(join(scratch, "store-"));
  const store = openStore(folder);
  const times = await WORKLOADS[name](store, Number(size), folder);
  store.close();
  return times;
}

// Code that is not yet compiled would slow the smaller size most, and flatter the ratio.
await measure(2 * small);
console.log(JSON.stringify({ before: await measure(small), large: await measure(large), after: await measure(small) }));
