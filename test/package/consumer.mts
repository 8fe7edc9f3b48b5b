// A user's program, which scripts/check-package.js compiles and runs against the installed package. It uses every
// subpath. Its argument is the address of an endpoint that always answers 42.
import assert from "node:assert/strict";
import { defineMethod, defineTask, option, selfConsistency, solve } from "coppice";
import { evaluate } from "coppice/eval";
import { createHandler } from "coppice/server";
import { openStore } from "coppice/store";
import { math } from "coppice/tasks";
import { mockModel } from "coppice/testing";
import { calculator } from "coppice/tools";
import { z } from "zod";

const question = "What is 6 times 7?";
const model = { name: "test", baseUrl: process.argv[2] };

const store = openStore("library-store");
const voted = await solve(question, { model, task: math, method: selfConsistency(), store });
store.close();
assert.deepEqual([voted.answer, voted.agreement], ["42", 1]);

const { answer } = await solve("I was charged twice.", {
  model: mockModel(() => '{ "team": "billing" }'),
  task: defineTask({ answer: z.object({ team: z.enum(["billing", "shipping"]) }) }),
  method: "io",
});
// @ts-expect-error The schema types the answer.
answer?.team satisfies number | undefined;
assert.equal(answer?.team satisfies "billing" | "shipping" | undefined, "billing");

const pick = defineMethod({
  name: "pick",
  options: z.object({ index: z.int().default(0), method: option.method.default(selfConsistency()) }),
  run: (cx, problem, { index, method }) => cx.run(method, cx.fork(problem, 1, index)[0] ?? problem),
});
// @ts-expect-error The schema types the options.
assert.throws(() => pick({ index: "first" }));
assert.equal((await solve(question, { model, method: "pick(index=1,method=io)", methods: [pick] })).answer, "42");

const agent = await solve(question, {
  model: mockModel(({ prompt }) => (prompt.includes("42") ? "Action: finish[42]" : "Action: calculator[6 * 7]")),
  method: "act(protocol=text)",
  tools: [calculator],
});
assert.equal(agent.answer, "42");

const report = await evaluate([{ question, answer: "42" }], { model, methods: ["cot"] });
assert.equal(report.methods[0]?.correct, 1);

const handler = await createHandler({ model });
const response = await handler(
  new Request("http://localhost/v1/chat/completions", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ model: "cot", messages: [{ role: "user", content: question }] }),
  }),
);
assert.match(await response.text(), /Answer: 42/);
await handler.close(1);
