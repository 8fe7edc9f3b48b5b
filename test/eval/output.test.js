import { chmodSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { CoppiceError } from "../../src/core/errors.ts";
import { batch, evaluate } from "../../src/eval/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { asked, doubler, doubles, folder, jsonLines, linesOf } from "./support.js";

const questions = (...numbers) => numbers.map((n) => ({ question: `What is twice ${n}?` }));
const tripler = () => mockModel(({ prompt }) => `Answer: ${3 * asked(prompt)}`, { name: "tripler" });

function desk(type = "csv") {
  const here = folder();
  const out = join(here, `out.${type}`);
  const text = () => readFileSync(out, "utf8");
  const lines = () => (type === "csv" ? parse(text(), { columns: true, bom: true }) : linesOf(out));
  function run(rows, more, name = "in.jsonl") {
    writeFileSync(join(here, name), jsonLines(rows));
    return batch(join(here, name), { model: doubler(), method: "cot", out, ...more });
  }
  return {
    here,
    out,
    text,
    lines,
    run,
    answers: () => lines().map(({ answer }) => answer),
    change: (from, to) => writeFileSync(out, text().replace(from, to)),
    copies: () => readdirSync(here).filter((name) => /^out\.\d/.test(name)),
  };
}

test.each(["csv", "jsonl"])("a corrected cell of a .%s output outlasts new rows and other models", async (type) => {
  const { run, change, answers, copies } = desk(type);
  await run(questions(1, 50));
  change(/([,"])100([,"])/, "$1150$2");
  const { warnings } = await run(questions(7, 50, 1).map((row) => ({ ...row, note: "new" })));
  expect([answers(), warnings]).toEqual([["14", "150", "2"], [expect.stringContaining("1 cell")]]);
  await run(questions(7, 50, 1), { model: tripler() });
  expect(answers()).toEqual(["21", "150", "3"]);
  await run(questions(7, 50, 1));
  expect([answers(), copies()]).toEqual([["14", "150", "2"], []]);
});

test("a correction that is made while the job runs, or to a failed row, is kept", async () => {
  const { run, change, answers } = desk();
  await run(questions(1, 2, 50), { model: doubler(({ n }) => n !== 2 || JSON.parse("")) });
  change("failed,,", "failed,four,");
  await run(questions(1, 2, 50), { onRow: () => change(",100,", ",101,") });
  expect(answers()).toEqual(["2", "four", "101"]);
});

test("a correction stays with its own row among rows with the same question", async () => {
  const { run, change, lines, copies } = desk();
  const twins = (...ids) => ids.map((id) => ({ id, ...questions(50)[0] }));
  await run(twins("a", "b"));
  change(",100,", ",101,");
  await run(twins("b", "a"));
  expect(lines().map(({ id, answer }) => id + answer)).toEqual(["b100", "a101"]);
  await run(twins("b"));
  expect([lines()[0].answer, copies()]).toEqual(["100", ["out.1.csv"]]);
});

test("saving from a spreadsheet corrects nothing but what was typed", async () => {
  const { run, out, text, answers } = desk();
  await run(questions(1, 2), { model: mockModel("Answer: 1.5", { name: "first" }) });
  const saved = text().slice(1).replace("1.5", "déjà réglé à côté").replace("1.5", "1.50").replaceAll("\r\n", "\n");
  writeFileSync(out, iconv.encode(saved, "windows-1252"));
  await run(questions(1, 2));
  expect(answers()).toEqual(["déjà réglé à côté", "4"]);
});

test.each([
  ["a row that left the input", ({ run }) => run(questions(1))],
  ["a line that cannot be read", ({ run, change }) => [change(",100,", ",1,00,"), run(questions(1, 50))][1]],
  [
    "changes that nothing can tell from ours",
    ({ run, change, here }) => {
      change(",100,", ",101,");
      rmSync(join(here, ".out.csv.coppice"));
      return run(questions(1, 50));
    },
  ],
])("an output with %s is kept as a copy", async (_, rerun) => {
  const files = desk();
  await files.run(questions(1, 50));
  const running = rerun(files);
  const before = files.text();
  expect((await running).warnings).toEqual([expect.stringContaining("out.1.csv")]);
  expect(readFileSync(join(files.here, "out.1.csv"), "utf8")).toBe(before);
});

test("another input's output is refused before any call, but a renamed input's is not", async () => {
  const { run, text, here, answers } = desk();
  await run(questions(1, 2));
  const [before, model] = [text(), doubler()];
  await expect(run(questions(2, 3), { model }, "other.jsonl")).rejects.toThrow(/answers to .*in\.jsonl/);
  renameSync(join(here, "in.jsonl"), join(here, "renamed.jsonl"));
  await expect(run(questions(3), { model }, "other.jsonl")).rejects.toThrow(/answers to/);
  expect([text(), model.calls]).toEqual([before, []]);
  await run(questions(1, 2, 3), {}, "renamed.jsonl");
  expect(answers()).toEqual(["2", "4", "6"]);
});

test("a rerun keeps the earlier result of each row on which it did worse, and the file's permissions", async () => {
  const { run, lines, out } = desk();
  await run(questions(1, 2, 3));
  chmodSync(out, 0o600);
  const reply = (n) => (n === 1 ? JSON.parse("") : n === 2 ? "" : `Answer: ${3 * n}`);
  const model = mockModel(({ prompt }) => reply(asked(prompt)), { name: "worse" });
  expect((await run(questions(1, 2, 3, 4), { model })).warnings).toContainEqual(expect.stringContaining("2 rows"));
  expect(lines()).toMatchObject(["2", "4", "9", "12"].map((answer) => ({ answer, status: "answered", reason: "" })));
  expect(statSync(out).mode & 0o777).toBe(0o600);
  await run(questions(1, 2, 3, 4), { model: tripler() });
  expect(lines().map(({ answer }) => answer)).toEqual(["3", "6", "9", "12"]);
});

test("two jobs with one output take turns", async () => {
  const { out, answers } = desk();
  const models = [doubler(() => true, { latencyMs: 20 }), tripler()];
  await Promise.all(models.map((model) => batch(questions(1, 2), { model, method: "cot", out })));
  expect(["2,4", "3,6"]).toContain(answers().join());
});

test("an evaluation's output keeps a corrected grade", async () => {
  const { out, change, lines } = desk();
  const options = { model: doubler(), methods: ["io", "cot"], out };
  await evaluate(doubles(2), options);
  change(",true,", ",FALSE,");
  await evaluate(doubles(3), options);
  expect(lines().map(({ correct }) => correct)).toEqual(["FALSE", ...Array(5).fill("true")]);
});

test("a report is not replaced by a failed evaluation, and one on more rows is kept as a copy", async () => {
  const here = folder();
  const report = join(here, "report.html");
  const run = (more) => evaluate(doubles(4), { model: doubler(), methods: ["cot"], report, ...more });
  await run({ budget: { calls: 1 } });
  await run({ budget: { calls: 2 } });
  expect((await run()).warnings).toEqual([]);
  const good = readFileSync(report, "utf8");
  const refused = mockModel(() => Promise.reject(new CoppiceError("auth", "Bad key.")));
  expect((await run({ model: refused })).warnings).toContainEqual(expect.stringContaining("left as it was"));
  expect(readFileSync(report, "utf8")).toBe(good);
  await run({ limit: 2 });
  expect(readdirSync(here)).toEqual(["report.1.html", "report.html"]);
  expect(readFileSync(join(here, "report.1.html"), "utf8")).toBe(good);
});
