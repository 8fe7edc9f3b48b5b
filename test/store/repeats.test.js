import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { packer, unpack } from "../../src/store/pieces.ts";
import { fileIn, folder, open } from "./fixtures.js";
import { ask, start } from "./support.js";

const prose = (seed, length) =>
  createHash("shake256", { outputLength: length / 2 })
    .update(`${seed}`)
    .digest("hex");
const turns = Array.from({ length: 200 }, (_, i) => prose(i, 500));
const document = prose("document", 50_000);

const prompts = {
  "a document between text that changes": (i) => ask(`${turns[i].slice(i)} ${document} Step ${i}?`),
  "a transcript in many messages": (i) => ({
    messages: turns.slice(0, i).map((content) => ({ role: "user", content })),
  }),
  "a transcript in one message": (i) => ask(`Step ${i}. ${turns.slice(0, i).join("\n")} What next?`),
};

async function storedBytes(prompt, steps) {
  const dir = folder();
  const store = open(dir);
  const run = start(store, "a");
  const requests = Array.from({ length: steps }, (_, i) => prompt(i));
  for (const [i, request] of requests.entries()) await run.call(`k${i}`, request);
  run.finish();
  expect(store.calls("a").map((call) => call.request)).toEqual(requests);
  store.close();
  return statSync(fileIn(dir)).size;
}

test.each(Object.entries(prompts))("a run grows linearly when every prompt repeats %s", async (_, prompt) => {
  const half = await storedBytes(prompt, 100);
  const whole = await storedBytes(prompt, 200);
  expect(whole / half).toBeLessThan(2.1);
  // The prompts add up to 10 MB.
  expect(whole).toBeLessThan(500_000);
});

test("any values are unpacked as they were packed", () => {
  const text = fc.tuple(fc.string({ unit: "binary" }), fc.nat(400)).map(([unit, times]) => unit.repeat(times));
  const roundTrip = (values) => {
    const items = [];
    const pack = packer((item) => items.push(JSON.parse(Buffer.from(item).toString())));
    for (const value of [...values, ...values]) pack(JSON.stringify(value));
    expect(
      Array.from(
        unpack([items], () => items),
        ({ value }) => value,
      ),
    ).toEqual([...values, ...values]);
  };
  fc.assert(fc.property(fc.array(fc.record({ text }, { noNullPrototype: true })), roundTrip), { seed: 1 });
});
