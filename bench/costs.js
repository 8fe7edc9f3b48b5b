// What caching and the half-price tiers save, on loopback stand-ins that bill as each provider documents.
// Usage: node bench/costs.js
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { batch } from "../dist/eval/index.js";
import { openStore } from "../dist/store/index.js";
import { MODELS, startBilling } from "../test/support/providers/billing.js";

const REPLY = `${"It follows. ".repeat(66)}\nAnswer: 42`;
const DOCUMENT = "Ships came and went in the harbour all day.\n\n".repeat(889);
const VOTE = "self-consistency(samples=8,stop=none)";
const WORKLOADS = [
  { name: "a vote of 8 over 10,000 tokens", rows: [`${DOCUMENT}How many ships came?`] },
  { name: "100 short rows, flex", rows: shortRows(), tier: "flex" },
  { name: "100 short rows, batch", rows: shortRows(), tier: "batch" },
  { name: "the long vote, batch, no cache hits", rows: [`${DOCUMENT}How many ships came?`], tier: "batch" },
  { name: "the long vote, batch, all hits", rows: [`${DOCUMENT}How many ships came?`], tier: "batch", batchHits: true },
];

function shortRows() {
  return Array.from({ length: 100 }, (_, n) => `How many ships came on day ${n}?`);
}

/** The bill as a share of the same tokens at the list price. */
async function shareOf(provider, { rows, tier, batchHits }) {
  const standIn = await startBilling(provider, () => REPLY, { batchHits });
  Object.assign(process.env, standIn.env);
  const folder = mkdtempSync(join(tmpdir(), "coppice-costs-"));
  const store = openStore(folder);
  try {
    const data = rows.map((question) => ({ question }));
    const { usage } = await batch(data, { model: { name: standIn.model, tier }, method: VOTE, store });
    const { input, output } = MODELS[provider];
    return ((1e6 * standIn.billed) / (usage.inputTokens * input + usage.outputTokens * output)).toFixed(2);
  } finally {
    store.close();
    rmSync(folder, { recursive: true });
    await standIn.close();
  }
}

const table = {};
for (const workload of WORKLOADS) {
  table[workload.name] = {};
  for (const provider of Object.keys(MODELS)) {
    const isOffered = workload.tier !== "flex" || provider !== "anthropic";
    table[workload.name][provider] = isOffered ? await shareOf(provider, workload) : "no such tier";
  }
}
console.table(table);
