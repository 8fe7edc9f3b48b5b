import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { readExamplesBeside } from "../../src/config/examples/file.ts";
import { embeddingFor } from "../../src/config/examples/index.ts";
import { labelSet } from "../../src/config/examples/labels.ts";
import { ridgeWeights } from "../../src/config/examples/similarity.ts";
import { batch, evaluate } from "../../src/eval/index.ts";
import { defineTask, solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";
import { KINDS } from "../contract/kinds.js";
import { reasoner } from "../contract/reasoner.js";
import { folder, newStore } from "../eval/support.js";
import { serving } from "../server/support.js";
import { onQueue, redisTest, startWorker } from "../workers/support.js";
import { casesIn, csvOf, TICKETS } from "./support.js";

async function shown(question, options, reply = "Answer: login", modelOptions = {}) {
  const model = mockModel(reply, modelOptions);
  const result = await solve(question, { model, method: "io", examples: TICKETS, ...options });
  return { result, request: model.calls[0].request, cases: casesIn(model.calls[0].request) };
}

describe("worked examples", () => {
  test("follow the fixed text, with the nearest last and no label taking more than half", async () => {
    const { request, cases } = await shown("I forgott the pasword", { shots: 4 });
    expect(request.messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "user"]);
    expect(request.messages[0].content).toContain('"billing", "login", "shipping"');
    expect(cases).toHaveLength(4);
    expect(cases.at(-1)).toEqual(["I forgot my password", "Answer: login"]);
    expect(cases.filter(([, reply]) => reply === "Answer: login")).toHaveLength(2);
  });

  test.each([evaluate, batch])("are never the row itself, or a copy of it, in %o", async (job) => {
    const copies = TICKETS.map(({ question, answer }) => ({ question: ` ${question.toUpperCase()}!`, answer }));
    const model = mockModel("Answer: login");
    const method = job === batch ? { method: "io" } : { methods: ["io"] };
    await job(TICKETS, { ...method, model, examples: [...TICKETS, ...copies], shots: 100 });
    expect(model.calls).toHaveLength(TICKETS.length);
    for (const { request, prompt } of model.calls) {
      const questions = casesIn(request).map(([question]) => question.toLowerCase());
      expect(questions).toHaveLength(TICKETS.length - 1);
      expect(questions.filter((question) => question.includes(prompt.toLowerCase()))).toEqual([]);
    }
  });

  test("are never the row itself where it is a conversation", async () => {
    const messages = ({ question, answer }) => [
      { role: "system", content: "Route the ticket." },
      { role: "user", content: question },
      { role: "assistant", content: answer },
    ];
    const file = join(folder(), "chats.jsonl");
    writeFileSync(file, TICKETS.map((row) => JSON.stringify({ messages: messages(row) })).join("\n"));
    const model = mockModel("Answer: login");
    await evaluate(file, { methods: ["io"], model, examples: await readExamplesBeside(file), shots: 100 });
    expect(model.calls).toHaveLength(TICKETS.length);
    for (const { request } of model.calls) {
      const text = JSON.stringify(request.messages);
      expect(TICKETS.map(({ question }) => text.split(question).length - 1)).toEqual(TICKETS.map(() => 1));
    }
  });

  test.each(["cot", "self-consistency", "best-of", "escalate", "tot", "got", "mctsr", "fot", "react"])(
    "reach %s",
    async (method) => {
      const kind = KINDS[method === "react" ? "read-only tools" : "number"];
      const model = reasoner(kind);
      const examples = [{ question: "How many legs have 2 dogs?", answer: 8 }];
      const result = await solve(kind.question, { task: kind.task, method, model, examples, context: [] });
      expect(result.answer).toBe(kind.answer);
      expect(casesIn(model.calls[0].request)).toEqual([["How many legs have 2 dogs?", "Answer: 8"]]);
    },
  );

  test.each([
    [z.object({ days: z.int(), late: z.boolean() }), { days: 2, late: true }, '{"days":2,"late":true}'],
    [z.object({ days: z.int() }), "2", '{"days":2}'],
    [z.array(z.enum(["a", "b"])), '["a"]', '["a"]'],
    [["Yes", "No"], "yes", "Answer: Yes"],
    ["auto", ["a", "b"], 'Answer: ["a","b"]'],
  ])("are written as the task's kind of answer is (%#)", async (answer, label, reply) => {
    const options = { task: defineTask({ answer }), examples: [{ question: "Late?", answer: label }] };
    expect((await shown("Is it late?", options)).cases).toEqual([["Late?", reply]]);
  });

  test("leave most of the context free", async () => {
    const examples = TICKETS.map(({ question, answer }) => ({ question: question.repeat(2000), answer }));
    const { request, result } = await shown("password", { examples }, "Answer: login", { contextTokens: 2000 });
    expect(result.answer).toBe("login");
    expect(request.messages[1].content.match(/^Case:/gm)).toHaveLength(6);
    expect(request.messages[1].content.length).toBeLessThan(2200);
  });

  test("with a label that the task lacks are left out, with a warning", async () => {
    const { result, cases } = await shown("parcel", { task: defineTask({ answer: ["billing", "login"] }) });
    expect(cases.flat()).not.toContain("Answer: shipping");
    expect(result.warnings).toEqual([expect.stringMatching(/^5 of 15 examples are left out.*"shipping"/)]);
  });

  test.each([
    [{ examples: "tickets.csv" }, /readExamples/],
    [{ examples: [] }, /list of \{ question, answer \}/],
    [{ examples: [{ question: "Hi" }] }, /list of \{ question, answer \}/],
    [{ examples: TICKETS, task: defineTask({ answer: ["up", "down"] }) }, /15 of 15 examples/],
    [{ examples: TICKETS, embedding: "openai" }, /"local" or "none"/],
    [{ method: "nearest" }, /Give --examples/],
    [{ method: "nearest", examples: TICKETS, task: "math" }, /fixed set of labels/],
  ])("are refused before any call (%#)", async (options, message) => {
    const model = mockModel("Answer: login");
    await expect(solve("Hello", { model, ...options })).rejects.toThrow(message);
    expect(model.calls).toEqual([]);
  });

  test("set a job apart from one with other examples", async () => {
    const options = { model: mockModel("Answer: login"), method: "io", store: newStore() };
    const ids = [];
    for (const more of [{}, { examples: TICKETS }, { examples: TICKETS, shots: 2 }, { examples: [...TICKETS] }]) {
      ids.push((await batch(TICKETS.slice(0, 1), { ...options, ...more })).runId);
    }
    expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 1, 2, 1]);
  });

  test("come from a recipe, as rows or as a file beside it", async () => {
    const home = folder();
    writeFileSync(join(home, "rows.csv"), csvOf(TICKETS, "text,team"));
    for (const examples of [TICKETS, "rows.csv"]) {
      const recipe = join(home, "recipe.json");
      writeFileSync(recipe, JSON.stringify({ examples, shots: 1 }));
      const { cases } = await shown("Where's the parcel?", { recipe, examples: undefined });
      expect(cases).toEqual([["Where is my parcel?", "Answer: shipping"]]);
    }
  });

  test("are read with the job's columns, and a file with no label says what to do", async () => {
    const path = join(folder(), "rows.csv");
    writeFileSync(path, "body,team,owner\nHelp,login,Ann\n");
    const reading = { questionColumn: "body", answerColumn: "team", offset: 5 };
    expect(await readExamplesBeside(path, reading)).toEqual([{ question: "Help", answer: "login" }]);
    await expect(readExamplesBeside(path)).rejects.toThrow(/^--examples .*Rename that column "question"/);
  });

  test("are served", async () => {
    const seen = [];
    const script = (body) => seen.push(casesIn(body)) && "Answer: shipping";
    const { post } = await serving(script, { recipe: { examples: TICKETS, shots: 1, method: "io" } });
    const messages = [{ role: "user", content: "Where's the parcel?" }];
    expect((await post({ model: "coppice", messages })).status).toBe(200);
    expect((await post({ model: "test", messages })).status).toBe(200);
    expect(seen).toEqual([[["Where is my parcel?", "Answer: shipping"]], []]);
  });

  redisTest("are sent to workers", async (redis) => {
    const model = mockModel("Answer: shipping");
    await startWorker(redis, model);
    const options = { method: "nearest(sure=1)", examples: TICKETS, shots: 1 };
    const summary = await onQueue(redis, [{ question: "Where's the parcel?" }], options);
    expect(summary.rows.answered).toBe(1);
    expect(casesIn(model.calls[0].request)).toEqual([["Where is my parcel?", "Answer: shipping"]]);
  });
});

describe("nearest", () => {
  const ask = (question, reply, method) => solve(question, { model: mockModel(reply), examples: TICKETS, method });

  test("is the default for labels, and makes no call where the rows leave no doubt", async () => {
    const result = await ask("My parcel was not delivered", "Answer: login");
    expect(result).toMatchObject({ method: "nearest", answer: "shipping", usage: { calls: 0 } });
    expect(result.probabilities.shipping).toBeGreaterThan(0.9);
  });

  test("lets the model settle a doubt, but not overrule the rows' certainty", async () => {
    expect(await ask("Hello", "Answer: login")).toMatchObject({ answer: "login", usage: { calls: 1 } });
    const [agreed, disputed] = await Promise.all(
      ["shipping", "login"].map((label) => ask("My parcel was not delivered", `Answer: ${label}`, "nearest(sure=1)")),
    );
    expect([agreed.answer, disputed.answer]).toEqual(["shipping", "shipping"]);
    expect(disputed.probabilities.shipping).toBeLessThan(agreed.probabilities.shipping);
  });

  test("gives no answer where its call is refused, so that the row is run again", async () => {
    const result = await solve("Hello", { model: mockModel("Answer: login"), examples: TICKETS, budget: { calls: 0 } });
    expect(result).toMatchObject({ status: "stopped", answer: null });
  });

  test("is not sure where like rows have unlike labels", async () => {
    const examples = Array.from({ length: 60 }, (_, n) => ({
      question: `${TICKETS[n % 15].question} ${n}`,
      answer: (n * n * 7 + (n >> 2)) % 11 < 5 ? "odd" : "even",
    }));
    const model = mockModel("Answer: odd");
    await batch(examples, { model, examples });
    expect(model.calls.length).toBeGreaterThan(55);
  });
});

test("ridge weights solve their equations", () => {
  const weights = ridgeWeights([[0.9], [0.5, 0.9], [0.2, 0.1, 0.9]], [0.9, -0.3, 2.1]);
  for (const [i, wanted] of [1, -1, 2].entries()) expect(weights[i]).toBeCloseTo(wanted, 9);
});

test.each([
  [
    ["a1", "B1", "b1", "b1", "a1"],
    ["a1", "b1"],
  ],
  [
    [1, 2, 1, 2],
    ["1", "2"],
  ],
  [["Paris", "Rome", "Oslo", "Paris"], undefined],
  [[...Array(20).fill(18), 5, 5, 7], undefined],
  [["A", "B", "A", "B"], undefined],
  [["yes", "yes"], undefined],
  [[["a1"], ["a1"], ["b1"], ["b1"]], undefined],
])("the answers %j are the labels %j", (answers, labels) => {
  expect(labelSet(answers.map((answer) => ({ answer })))).toEqual(labels);
});

test("the encoder is the default only for English on the embedded model", () => {
  expect(embeddingFor(["openai:gpt-5-mini", "local:x"], TICKETS)).toBe("local");
  expect(embeddingFor(["openai:gpt-5-mini"], TICKETS)).toBe("none");
  for (const question of ["我的包裹在哪里", "Wo ist das Paket, und warum ist es nicht da?"]) {
    expect(embeddingFor(["local"], [{ question }])).toBe("none");
  }
});
