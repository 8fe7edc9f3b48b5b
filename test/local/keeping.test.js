import { expect, onTestFinished, test } from "vitest";
import { batch } from "../../src/eval/index.ts";
import { solve } from "../../src/index.ts";
import { createHandler } from "../../src/server/index.ts";
import { openStore } from "../../src/store/index.ts";
import { tempFolder } from "./support.js";

const question = "What is 2 + 2?";

/** What a model is allowed to keep on disk, at each of its calls. */
async function allowedBy(use) {
  const allowed = [];
  function sample(_, { seeds, keepBefore }) {
    allowed.push(keepBefore);
    return seeds.map(async () => ({ text: "Answer: 4", finish: "stop", inputTokens: 1, outputTokens: 1 }));
  }
  await use({ model: { name: "any", id: "any", sample }, method: "io" });
  return allowed;
}

test.each([
  ["solve", (options) => solve(question, options)],
  ["batch", (options) => batch([{ question }], options)],
])("%s lets a model keep a prompt's start only when it has a store", async (_, use) => {
  const store = openStore(tempFolder());
  onTestFinished(() => store.close());
  expect(await allowedBy(use)).toEqual([undefined]);
  expect(await allowedBy((options) => use({ ...options, store }))).toEqual([question]);
});

test("a server lets a model keep nothing, since retention would not erase it", async () => {
  const body = JSON.stringify({ model: "coppice", messages: [{ role: "user", content: question }] });
  const allowed = await allowedBy(async (options) => {
    const handler = await createHandler({ ...options, store: tempFolder() });
    const headers = { "content-type": "application/json" };
    await (
      await handler(new Request("http://localhost/v1/chat/completions", { method: "POST", headers, body }))
    ).text();
    await handler.close();
  });
  expect(allowed).toEqual([undefined]);
});
