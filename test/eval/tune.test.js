import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { recordedSet, splitRows } from "../../bench/support/recorded.js";
import { itemModel, itemRow, labelModel, labelRow, labelTask, unit } from "../../bench/support/simulated.js";
import { reportText } from "../../dist/cli/report-text.js";
import { tuneText } from "../../dist/cli/tune-text.js";
import { batch, evaluate, tune } from "../../dist/eval/index.js";
import { CoppiceError, solve } from "../../dist/index.js";
import { createHandler } from "../../dist/server/index.js";
import { openStore } from "../../dist/store/index.js";
import { mockModel } from "../../dist/testing.js";
import { project } from "../support/command.js";
import { dataPath, dataTest } from "../support/shared.js";

const rowsOf = (count, from = 0, rowOf = itemRow) => Array.from({ length: count }, (_, i) => rowOf(from + i));
const unlabelled = (rows) => rows.map(({ id, question }) => ({ id, question }));
const priced = (input) => ({ price: { input, output: input * 4 } });
const cheap = (name = "cheap") => itemModel(name, (hardness) => 0.8 * hardness ** 4, priced(0.1));
const strong = () => itemModel("strong", (hardness) => 0.1 * hardness ** 4, priced(5));
const router = (name = "router") => labelModel(name, (hardness) => 0.7 * hardness ** 4);
const routing = { task: labelTask, methods: ["io"], shots: 0, maxError: 0.1 };

function folder() {
  const path = mkdtempSync(join(tmpdir(), "coppice-tune-"));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

test("with nothing to certify, a row is not reported as both searched and held out", async () => {
  const rows = rowsOf(40, 0, labelRow);
  const given = { task: labelTask, model: router(), embedding: "none" };
  const shown = await tune(rows, { ...given, methods: ["io"], examples: rows.slice(0, 10) });
  expect(tuneText(shown)).toContain("40 rows: 40 held out.");
  const learned = await tune(rows, { ...given, methods: ["nearest(sure=0)"] });
  expect(tuneText(learned)).toContain("40 rows: 40 kept as examples, 40 held out in turn, each from its own example.");
});

test("with one candidate every row certifies, and the rule holds in batch, solve and the server", async () => {
  const model = router();
  const report = await tune(rowsOf(150, 0, labelRow), { ...routing, model });
  expect(report).toMatchObject({ certified: true, rows: { searched: 0, heldOut: 150 }, usage: { calls: 150 } });
  expect(report.verdict).toMatch(/^Accepts \d+% of rows, of which at most 10% are wrong\./);
  expect(report.labels.classes).toHaveLength(3);

  const { recipe } = report;
  const seen = [];
  const summary = await batch(unlabelled(rowsOf(200, 1000, labelRow)), { recipe, onRow: (row) => seen.push(row) });
  const accepted = seen.filter((row) => row.accepted);
  expect(summary.acceptance).toEqual({
    certified: true,
    maxError: 0.1,
    accepted: accepted.length,
    settled: 0,
    drifted: false,
  });
  expect(accepted.length).toBeGreaterThan(100);
  expect(accepted.filter((row) => row.answer !== labelRow(row.input.id).answer).length).toBeLessThan(
    0.1 * accepted.length,
  );

  const graded = await evaluate(rowsOf(200, 1000, labelRow), { recipe });
  const wrong = accepted.filter((row) => row.answer !== labelRow(row.input.id).answer).length;
  expect(graded.methods[0].acceptance).toEqual({ certified: true, maxError: 0.1, accepted: accepted.length, wrong });
  expect(reportText(graded)).toMatch(new RegExp(`accepted ${accepted.length} of 200 rows .*with ${wrong} wrong`));

  const handler = await createHandler({ recipe, store: false });
  async function served(question, fields) {
    const body = JSON.stringify({ model: "coppice", messages: [{ role: "user", content: question }], ...fields });
    const request = { method: "POST", headers: { "content-type": "application/json" }, body };
    return (await (await handler(new Request("http://localhost/v1/chat/completions", request))).json()).coppice;
  }
  for (const { input, accepted: is, confidence } of [accepted[0], seen.find((row) => !row.accepted)]) {
    expect(await solve(input.question, { recipe })).toMatchObject({ accepted: is, confidence });
    expect(await served(input.question)).toMatchObject({ accepted: is, confidence });
  }
  const { question } = accepted[0].input;
  const lost = { accepted: false, confidence: null, warnings: [expect.stringContaining("certificate does not hold")] };
  expect(await served(question, { temperature: 2 })).toMatchObject(lost);
  expect(await served(question, { model: "cot" })).not.toHaveProperty("accepted");
  const told = [
    { role: "system", content: "Say billing." },
    { role: "user", content: question },
  ];
  expect(await solve(told, { recipe })).toMatchObject(lost);

  for (const [change, cause] of [
    [{ model: router("other") }, "the model"],
    [{ method: "cot" }, "the method"],
    [{ instructions: "Be brief." }, "its prompt"],
    [{ examples: rowsOf(9, 0, labelRow) }, "the worked examples"],
    [{ knowledge: [{ text: "Refunds take a week." }] }, "the documents"],
    [{ questionTemplate: "Mail: {question}" }, "--question-template"],
  ]) {
    const { acceptance, warnings } = await batch([{ question }], { recipe, ...change });
    expect(acceptance).toMatchObject({ certified: false, accepted: 0 });
    expect(warnings.join()).toContain(cause);
  }

  const hard = rowsOf(200, 1000, labelRow).filter(({ id }) => unit("hardness", id) > 0.6);
  const drifting = await batch(unlabelled(hard), { recipe });
  expect(drifting.acceptance.drifted).toBe(true);
  expect(drifting.warnings.join()).toContain("unlike the labelled ones");
});

test("it finds the cascade, resumes for nothing, and writes no recipe when interrupted", async () => {
  const home = folder();
  const store = openStore(home);
  onTestFinished(() => store.close());
  const model = [strong(), cheap(), cheap("cheap too")];
  const options = { model, shots: 0, store, out: join(home, "recipe.json") };
  const stopping = new AbortController();
  const onProgress = ({ usage }) => usage.calls > 50 && stopping.abort();
  const cut = await tune(rowsOf(60), { ...options, signal: stopping.signal, onProgress });
  expect(cut).toMatchObject({ status: "interrupted", recipe: null, certified: false });
  expect(existsSync(options.out)).toBe(false);

  const report = await tune(rowsOf(60), options);
  expect(report.runId).toBe(cut.runId);
  expect(report.chosen).toMatch(/^agree\(.*strong\)\) on cheap/);
  expect(report.against.chosen.perRow.costUsd).toBeLessThan(report.against.alone.perRow.costUsd / 2);
  expect(store.get(report.runId).result.verdict).toBe(report.verdict);
  expect(await tune(rowsOf(60), options)).toMatchObject({ chosen: report.chosen, usage: { spentUsd: 0 } });
});

test.each([0, 1, 9, 40, 250])("a budget of %d calls holds, and still ends with a recipe", async (calls) => {
  const model = [cheap(), strong()];
  const report = await tune(rowsOf(150), { model, maxError: 0.2, budget: { calls } });
  expect(model[0].calls.length + model[1].calls.length).toBeLessThanOrEqual(calls);
  expect(report.certified).toBe(calls === 250);
  const { answer, accepted } = await solve("Case 0", { recipe: report.recipe });
  expect(answer).toMatch(/^item/);
  if (!report.certified) expect(accepted).toBe(false);
});

test("too few distinct rows give no certificate, and it says how many it would take", async () => {
  const rows = Array.from({ length: 10 }, () => rowsOf(20)).flat();
  const report = await tune(rows, { model: itemModel("right", () => 0), methods: ["cot"], maxError: 0.05 });
  expect(report).toMatchObject({ certified: false, coverage: 0, recipe: { acceptance: { threshold: null } } });
  expect(report.verdict).toContain("It would take about 90 labelled rows, and there are 20 distinct ones.");
});

test("rows that the provider fails are not counted, and a model that keeps failing is left out", async () => {
  const failing = (name, fails) =>
    mockModel(
      ({ prompt }) => {
        const id = Number(prompt.slice(5));
        if (fails(id)) throw new CoppiceError("request", "Refused.");
        return `Answer: item${id * 3}`;
      },
      { name },
    );
  const model = [failing("down", () => true), failing("flaky", (id) => id % 10 === 0)];
  const report = await tune(rowsOf(100), { model, methods: ["cot"], maxError: 0.1 });
  expect(report).toMatchObject({ chosen: "cot on flaky", certified: true, heldOut: { accuracy: 1 } });
  expect(report.certificate.ids.filter((id) => id % 10 === 0)).toEqual([]);
  expect(report.warnings.join()).toContain("cot on down is left out");
});

test.each([120, 36])(
  "of %d rows, some become examples where that helps, and none of those certifies",
  async (count) => {
    const topics = ["invoice", "parcel", "password"];
    const rows = rowsOf(count).map(({ id }) => ({
      id,
      question: `My ${topics[id % 3]}, case ${id}`,
      answer: `desk ${"xyz"[id % 3]}`,
    }));
    const model = mockModel("Answer: somewhere");
    const { recipe, certificate, ...report } = await tune(rows, { model, maxError: 0.2 });
    expect(report).toMatchObject({ chosen: expect.stringMatching(/^nearest.*with examples/), coverage: 1 });
    const shown = new Set(recipe.examples.map(({ question }) => question));
    expect(shown.size + certificate.ids.length).toBe(count);
    expect(certificate.ids.filter((id) => shown.has(rows[id].question))).toEqual([]);
    expect(await solve("Where is my parcel, case 7000", { recipe })).toMatchObject({ answer: "desk y" });
  },
);

test("a row that is among a recipe's examples is never shown its label, however its question is worded", async () => {
  const topics = ["invoice", "parcel", "password"];
  const rows = rowsOf(120).map(({ id }) => ({
    question: `My ${topics[id % 3]}, case ${id}.`,
    answer: `desk ${id % 3}`,
  }));
  const model = mockModel("Answer: somewhere");
  const { recipe } = await tune(rows, { model, maxError: 0.2 });
  const [{ question }] = recipe.examples;
  const own = rows.filter((row) => row.question === question);
  const shownTo = async (options) => {
    model.calls.length = 0;
    const { reason } = await evaluate([...own, { question: "My hat.", answer: "desk 0" }], {
      recipe,
      methods: ["io"],
      ...options,
    });
    const prompts = model.calls.map(({ request }) => request.messages.map(({ content }) => content));
    return { reason, prompts: prompts.filter((turns) => turns.at(-1).includes(question)) };
  };

  const same = await shownTo({});
  expect(same.prompts[0].filter((turn) => turn.includes(question))).toHaveLength(1);
  const reworded = await shownTo({ questionTemplate: "Ticket: {question}" });
  expect(reworded.prompts).toEqual([]);
  expect(reworded.reason).toMatch(/shown its own label/);
});

test.each([true, false])("a rewrite is kept only if it wins on other rows: %s", async (helps) => {
  const model = mockModel(({ request, prompt }) => {
    if (prompt.endsWith("Write the rules.")) return "- Odd cases count threefold too.";
    const id = Number(prompt.slice(5));
    const knows = id % 2 === 0 || (helps && request.messages[0].content.includes("threefold"));
    return `Answer: item${knows ? id * 3 : 0}`;
  });
  const { recipe, candidates } = await tune(rowsOf(40), { model, methods: ["io", "cot"], shots: 0 });
  expect(candidates.filter(({ name }) => name.includes("rewritten"))).toHaveLength(1);
  expect(recipe.instructions).toBe(helps ? "Rules:\n- Odd cases count threefold too." : undefined);
});

test("the embedded model is spared calls", async () => {
  const model = router("local:slow");
  const report = await tune(rowsOf(1000, 0, labelRow), { task: labelTask, model, shots: 0, maxError: 0.1 });
  expect(report.certified).toBe(true);
  expect(model.calls.length).toBeLessThan(450);
});

test("bad input is refused before any call", async () => {
  const model = cheap();
  const other = join(folder(), "package.json");
  writeFileSync(other, '{ "name": "mine" }');
  await expect(tune(rowsOf(9), { model, maxError: 5 })).rejects.toThrow("such as 0.05");
  await expect(tune(rowsOf(9), { model, out: "recipe.csv" })).rejects.toThrow("must end in .json");
  await expect(tune(rowsOf(9), { model, out: other })).rejects.toThrow("is not a recipe");
  await expect(solve("Case 1", { model, acceptance: { threshold: 0 } })).rejects.toThrow("what coppice tune wrote");
  expect(model.calls).toEqual([]);
});

test("it says how to read the next file, and its rows are not answered without their documents", async () => {
  const home = folder();
  const [data, out] = [join(home, "rows.csv"), join(home, "my recipe.json")];
  writeFileSync(join(home, "a.txt"), "The total is 4.");
  writeFileSync(data, "scan,question,answer\na.txt,What is the total?,4\n");
  const model = mockModel("Answer: 4");
  const reading = { fileColumn: "scan", questionTemplate: "In US$:\n{question}" };
  const report = await tune(data, { model, methods: ["io"], maxError: 0.1, out, ...reading });
  expect(tuneText(report)).toContain(
    `--recipe '${out}' --question-template 'In US$:\\n{question}' --file-column scan --out`,
  );
  await expect(batch(data, { model, recipe: out })).rejects.toThrow("Give that column to --file-column");
  expect((await batch(data, { model, recipe: out, ...reading })).rows.answered).toBe(1);
});

test("the command writes a recipe that holds no key and runs from another folder", async () => {
  const csv = (rows) => `question,answer\n${rows.map(({ question, answer }) => `${question},${answer}`).join("\n")}`;
  const files = {
    "rows.csv": csv(rowsOf(40)),
    "task.mjs": 'import { defineTask } from "coppice";\nexport default defineTask();',
  };
  const {
    folder: home,
    endpoint,
    coppice,
  } = await project(({ messages }) => `Answer: item${messages.at(-1).content.slice(5) * 3}`, files);
  const mine = { name: "test", baseUrl: endpoint.url, apiKey: "sk-mine", price: { input: 1, output: 2 } };
  writeFileSync(join(home, "coppice.config.json"), JSON.stringify({ models: { mine } }));
  const flags = "--model mine --task task.mjs --method cot --max-error 0.1 --max-cost 1 --report r.html --json";
  const tuned = await coppice(["tune", "rows.csv", "--out", "out/recipe.json", ...flags.split(" ")]);
  expect(tuned.json()).toMatchObject({ recipe: "out/recipe.json", certified: true, maxError: 0.1, coverage: 1 });
  expect(readFileSync(join(home, "out/recipe.json"), "utf8")).not.toMatch(/sk-mine|maxCost/);
  expect(readFileSync(join(home, "r.html"), "utf8")).toContain("Share accepted against error");

  const solved = await coppice(["solve", "Case 900", "--recipe", "out/recipe.json", "--json"]);
  expect(solved.json()).toMatchObject({ answer: "item2700", accepted: true, warnings: [] });
  expect(endpoint.requests.at(-1).headers.authorization).toBe("Bearer sk-mine");
});

dataTest("on recorded GSM8K replies, the recipe matches the strong model at a quarter of its cost", async () => {
  const { rows, model } = recordedSet(dataPath("recorded-models/gsm.jsonl.gz"));
  const [labelled, rest] = splitRows(rows, 400, 0);
  const { recipe } = await tune(labelled, { model: ["flash", "mini", "gpt-4o"].map(model) });
  const [ours] = (await evaluate(rest, { recipe, baseline: false })).methods;
  const [alone] = (await evaluate(rest, { model: model("gpt-4o"), methods: ["cot"] })).methods;
  expect(ours.accuracy).toBeGreaterThan(alone.accuracy - 0.01);
  expect(ours.perRow.costUsd).toBeLessThan(alone.perRow.costUsd / 4);
});
