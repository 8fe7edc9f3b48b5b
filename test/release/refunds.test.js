// Version 0.1.0 wrote the fixture: a batch of orders 1, 2 and 2 with its output, and a run that stopped after order 3.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { batch } from "../../src/eval/index.ts";
import { solve } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { openStore } from "../../src/store/index.ts";
import { refundReply, refundTool, tickets } from "../eval/refunds.js";
import { folder } from "../eval/support.js";

function openCopy(note) {
  const copy = folder();
  cpSync(new URL("refunded-0.1.0", import.meta.url), copy, { recursive: true });
  const store = openStore(copy);
  onTestFinished(() => store.close());
  // Another description changes every prompt.
  const refund = refundTool({ description: "Pays an order back." });
  const model = mockModel(({ prompt }) => refundReply(prompt, note), { name: "agent" });
  return { copy, refund, options: { store, model, tools: [refund] } };
}

test.each(["Sorry", "Apologies"])("changed prompts are paid for, but no call is repeated (note: %s)", async (note) => {
  const { refund, options } = openCopy(note);
  const resumed = await solve("Refund order 3.", { ...options, runId: "stopped", approve: () => true });
  expect(resumed).toMatchObject({ status: "answered", answer: "3" });
  expect(options.model.calls).toHaveLength(2);
  expect((await batch(tickets(2, 4, 2), { ...options, seed: 1 })).rows.answered).toBe(3);
  expect((await batch(tickets(1, 2, 2), { ...options, runId: "batch" })).rows.answered).toBe(3);
  expect(refund.orders).toEqual([4]);
});

test("an answer that was corrected in the last release's output is kept", async () => {
  const { copy, options } = openCopy("Sorry");
  const out = join(copy, "out.csv");
  writeFileSync(out, readFileSync(out, "utf8").replace("answered,1,", "answered,one,"));
  await batch(tickets(1, 2, 2, 4), { ...options, out });
  expect(readFileSync(out, "utf8")).toMatch(/order 1.,answered,one,.*order 2.,answered,2,.*order 4/s);
  expect(readdirSync(copy)).not.toContain("out.1.csv");
});
