import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { reportText } from "../../src/cli/report-text.ts";
import { rowGrader } from "../../src/eval/graded-trial.ts";
import { evaluate } from "../../src/eval/index.ts";
import { cot, defineTask } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { general } from "../../src/tasks/basic.ts";
import { asked, doubler, doubles, folder, linesOf, newStore } from "./support.js";

const FIVE = "self-consistency(samples=5,stop=none)";

/** Asks three times in a row, each time from the last reply. */
async function thrice(cx, problem) {
  let last = problem;
  for (let turn = 0; turn < 3; turn++) {
    const parse = ({ text }) => [{ answer: text.slice("Answer: ".length), reply: { text } }];
    const prompt = () => `${problem.value.messages[0].content} Think step by step.`;
    [last] = await cx.refine(last, { name: "again", prompt, parse });
    if (!last) return undefined;
  }
  return last;
}

test("other labels give the same requests, and no row's record holds one", async () => {
  const requestsFor = async (label) => {
    const [model, store] = [doubler(({ random }) => random < 0.6), newStore()];
    const rows = doubles(4).map((row) => ({ ...row, answer: label ?? row.answer }));
    const methods = ["io", "self-consistency", "best-of(samples=2)"];
    const { runId } = await evaluate(rows, { model, store, methods });
    const runs = store.list({ parent: runId }).map(({ runId }) => [store.get(runId), store.graph(runId)]);
    return { runs, requests: model.calls.map(({ request, seed }) => JSON.stringify([request, seed])).sort() };
  };
  const [right, secret] = [await requestsFor(), await requestsFor("the-secret-label")];
  expect(right.requests.length).toBeGreaterThan(20);
  expect(secret.requests).toEqual(right.requests);
  expect(secret.runs.length).toBeGreaterThanOrEqual(12);
  expect(JSON.stringify(secret.runs)).not.toContain("the-secret-label");
});

test("16 and 17 of 20 are not distinguishable, and the costs are shown", async () => {
  const model = doubler(({ n, reasons }) => n < (reasons ? 17 : 16), { price: { input: 1, output: 10 } });
  const report = await evaluate(doubles(20), { model, methods: ["io", "cot"] });
  expect(report.methods).toMatchObject([
    { method: "io", n: 20, correct: 16, failed: 0, accuracy: 0.8, usage: { costUsd: 0.0014 } },
    { method: "cot", n: 20, correct: 17, failed: 0, accuracy: 0.85, usage: { costUsd: 0.0164 } },
  ]);
  expect(report.comparisons).toMatchObject([{ onlyA: 0, onlyB: 1, p: 1, distinguishable: false }]);
  expect(report.recommendation).toMatchObject({ name: "io", best: "cot", flags: "--method io" });
  expect(report.recommendation.text).toMatch(/cannot rule out that cot is up to 19.9 points better/);
  expect(report.differences).toMatchObject({ total: 1, rows: [{ id: "17", label: "32" }] });
  expect(reportText(report)).toMatch(/\$0\.00007.*\$0\.00082.*not distinguishable/s);
});

test("a clear winner is recommended, and the default methods share their samples", async () => {
  const model = doubler(({ random, reasons }) => random < (reasons ? 0.5 : 0.1));
  const report = await evaluate(doubles(60), { model });
  const [io, chain, vote] = report.methods;
  expect(report.methods.map(({ name }) => name)).toEqual(["io", "cot", "self-consistency"]);
  expect(report.recommendation.name).toBe("self-consistency");
  expect(model.calls).toHaveLength(io.usage.calls + vote.usage.calls);
  expect(vote.bySamples[0].accuracy).toBe(chain.accuracy);
  // Some row settles at the first three samples, so the curve can go no further.
  expect(vote.bySamples).toHaveLength(3);
});

test("the curves and pass@k match what smaller votes really score", async () => {
  const model = doubler(({ random }) => random < 0.35);
  const rows = [];
  const methods = [FIVE, "self-consistency(samples=3,stop=none)"];
  const report = await evaluate(doubles(50), { model, methods, onRow: (row) => rows.push(row) });
  const [five, three] = report.methods;
  expect(model.calls).toHaveLength(250);
  expect(five.bySamples[2]).toMatchObject({ samples: 3, accuracy: three.accuracy, tokens: 300 });
  expect(five.bySamples[4].accuracy).toBe(five.accuracy);
  const solved = new Set(model.calls.filter(({ random }) => random < 0.35).map(({ prompt }) => prompt));
  expect(five.passAtK).toEqual({ k: 5, share: solved.size / 50 });
  expect(five.passAtK.share).toBeGreaterThan(five.accuracy);
  const sure = rows.filter(({ method, agreement }) => method === FIVE && agreement >= 0.6);
  expect(five.byAgreement).toContainEqual(expect.objectContaining({ threshold: 0.6, coverage: sure.length / 50 }));
});

test("a costlier method stands beside self-consistency at its token cost, and no sample is drawn twice", async () => {
  const model = doubler();
  const { methods } = await evaluate(doubles(40), { model, methods: [thrice] });
  const name = "self-consistency(samples=3,stop=none)";
  expect(methods).toMatchObject([
    { name: "thrice", baseline: { name }, perRow: { tokens: 300 } },
    { name, baselineFor: "thrice", n: 40, perRow: { tokens: 300 } },
  ]);
  expect(model.calls).toHaveLength(240);
  expect((await evaluate(doubles(3), { model, methods: [thrice], baseline: false })).methods).toHaveLength(1);
});

test.each([
  ["with every sample", () => 1000],
  ["once a request", (index) => (index === 0 ? 1000 : 0)],
])("a prompt that a cache would hold counts at a tenth, on a model that reports it %s", async (_, inputAt) => {
  const inner = mockModel({ text: "Answer: 0", outputTokens: 50 });
  const billed = (reply, index) => reply.then((one) => ({ ...one, inputTokens: inputAt(index) }));
  const model = { ...inner, sample: (request, options) => inner.sample(request, options).map(billed) };
  const document = "A line of the document.\n".repeat(2000);
  async function agent(cx, problem) {
    for (const turn of [1, 2, 3, 4, 5, 6, 7, 8])
      await cx.generate(problem, { name: "step", prompt: () => `${document}Turn ${turn}`, parse: () => ["0"] });
    return cx.derive(problem, "end", { answer: "0", reply: { text: "" } });
  }
  const [method, baseline] = (await evaluate([{ question: document, answer: "0" }], { model, methods: [agent] }))
    .methods;
  const expected = 1000 + 7 * 100 + 8 * 50;
  expect(method.perRow.tokens).toBe(8400);
  expect(method.perRow.effectiveTokens / expected).toBeCloseTo(1, 2);
  expect(baseline.perRow.calls).toBe(8);
  expect(baseline.perRow.effectiveTokens / expected).toBeCloseTo(1, 2);
});

test("a baseline is still matched when its first samples were stored one by one, each with its prompt", async () => {
  const inner = mockModel({ text: "Answer: 0", outputTokens: 20 });
  const billedOnce = (reply, index) => reply.then((one) => ({ ...one, inputTokens: index === 0 ? 100 : 0 }));
  const model = { ...inner, sample: (request, options) => inner.sample(request, options).map(billedOnce) };
  const options = { model, store: newStore() };
  for (const samples of [1, 2, 3, 4]) {
    await evaluate(doubles(2), { ...options, methods: [`self-consistency(samples=${samples},stop=none)`] });
  }
  async function twelveTimes(cx, problem) {
    let last;
    for (const fork of cx.fork(problem, 12, 100)) last = await cx.run(cot(), fork);
    return last;
  }
  const [method, baseline] = (await evaluate(doubles(2), { ...options, methods: [twelveTimes] })).methods;
  expect(baseline.perRow.calls).toBe(method.perRow.calls);
});

test("a baseline that a row budget keeps from the method's cost says so", async () => {
  const model = mockModel(({ prompt }) => ({ text: "Answer: 0", outputTokens: prompt.endsWith("step.") ? 900 : 9 }));
  const { methods } = await evaluate(doubles(2), { model, methods: [thrice], rowBudget: { calls: 3 } });
  expect(methods[0].baseline.note).toMatch(/could not be matched/);
});

test("latency is the same when the samples come from the store", async () => {
  const options = { model: doubler(() => true, { latencyMs: 15 }), store: newStore(), baseline: false };
  const first = await evaluate(doubles(3), { ...options, methods: [thrice, FIVE] });
  const again = await evaluate(doubles(3), { ...options, methods: [thrice, FIVE] });
  expect(again.usage.cachedCalls).toBe(24);
  expect(first.methods[0].latencySeconds.median).toBeGreaterThan(0.04);
  expect(again.methods.map(({ latencySeconds }) => latencySeconds)).toEqual(
    first.methods.map(({ latencySeconds }) => latencySeconds),
  );
});

test("a changed prompt does not add its old replies to the method's cost", async () => {
  const options = { model: doubler(), store: newStore() };
  const withTemperature = (temperature) =>
    Object.assign((cx, problem) => cot({ temperature })(cx, problem), { spec: "mine" });
  const first = await evaluate(doubles(2), { ...options, methods: [withTemperature(0)] });
  const second = await evaluate(doubles(2), { ...options, methods: [withTemperature(1)] });
  expect(second.runId).toBe(first.runId);
  expect(second.methods[0].usage).toMatchObject({ calls: 2, cachedCalls: 0 });
});

test("groups, several models, a grader of one's own and its metrics", async () => {
  const rows = doubles(24).map((row, n) => ({ ...row, kind: n % 2 ? "odd" : "even" }));
  const model = [doubler(() => true, { name: "large" }), doubler(({ n }) => n % 2 === 0, { name: "small" })];
  const grade = ({ answer, label }) => ({ correct: answer === label, metrics: { error: Math.abs(answer - label) } });
  const report = await evaluate(rows, { model, methods: ["io"], groupBy: "kind", grade });
  expect(report.groups.values).toMatchObject([
    { value: "even", rows: 12, methods: [{ correct: 12 }, { correct: 12 }] },
    { value: "odd", rows: 12, methods: [{ correct: 12 }, { name: "io on small", correct: 0 }] },
  ]);
  expect(report.comparisons[0].metrics.error).toMatchObject({ p: 2 / 2 ** 12, distinguishable: true });
  expect(report.recommendation.flags).toBe("--method io --model large");
});

test("a result that an oracle steered says so", async () => {
  const task = defineTask({ oracle: true, check: (answer, question) => Number(answer) === 2 * asked(question) });
  const report = await evaluate(doubles(3), { model: doubler(), task, methods: ["cot", "best-of"] });
  expect(report.methods.map(({ oracle }) => oracle)).toEqual([false, true]);
  expect(reportText(report)).toContain("best-of [oracle]");
});

test("a row whose judge fails is failed, not graded without its measures", async () => {
  const variant = { name: "cot", model: { id: "m" } };
  const trials = [
    { status: "answered", answer: "text", candidates: [] },
    { status: "failed", reason: "The judge is down." },
  ];
  const grading = { type: general.answer, grader: () => true, judge: async () => ({}), judgeVariant: variant };
  const graded = await rowGrader(grading, { question: "Write." }, async () => trials.shift())(variant);
  expect(graded).toMatchObject({ status: "failed", reason: "The judge is down." });
  expect(graded.grade).toBeUndefined();
});

test("labels that cannot match are warned of before the first call", async () => {
  const model = doubler();
  const heard = [];
  const onWarning = (message) => heard.push([model.calls.length, message]);
  await evaluate(doubles(2), { model, task: defineTask({ answer: ["cat", "dog"] }), methods: ["io"], onWarning });
  expect(heard[0]).toEqual([0, expect.stringMatching(/^No label can be matched.*Row 1 has "0"/)]);
});

test("a run's warning names its method, and many of them do not crowd out the job's own", async () => {
  const noisy = async (cx, problem) => cx.warn(`Stuck on ${asked(problem.value.messages[0].content)}.`);
  const { warnings } = await evaluate(doubles(25), { model: doubler(), methods: ["io", noisy], baseline: false });
  expect(warnings).toContain("noisy: Stuck on 0.");
  expect(warnings.slice(20)).toEqual([expect.stringMatching(/^noisy gave no answer on 25 of 25/)]);
});

test("the rows and the report are written, and may be written again, but never over another file", async () => {
  const [out, report, mine] = ["new/rows.jsonl", "report.html", "mine.html"].map((name) => join(folder(), name));
  const model = doubler(({ n }) => n > 0);
  for (let attempt = 0; attempt < 2; attempt++) await evaluate(doubles(2), { model, methods: ["io"], out, report });
  expect(linesOf(out)).toMatchObject([
    { id: "1", method: "io", correct: false },
    { id: "2", label: "2", answer: "2", correct: true },
  ]);
  expect(readFileSync(report, "utf8")).toMatch(/^<!doctype html>/i);
  writeFileSync(mine, "<p>Mine</p>");
  await expect(evaluate(doubles(2), { model, report: mine })).rejects.toThrow(/not an earlier report/);
  await expect(evaluate(doubles(2), { model, method: "io" })).rejects.toThrow(/Did you mean "methods"/);
  expect(model.calls).toHaveLength(4);
});
