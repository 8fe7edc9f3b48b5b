import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { z } from "zod";
import { reportText } from "../../src/cli/report-text.ts";
import { renderHtml } from "../../src/eval/html/page.ts";
import { batch, evaluate } from "../../src/eval/index.ts";
import { defineTask } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";
import { doubler, doubles, folder, linesOf } from "./support.js";

/** Each pair is a row's label, and the model's reply to it. */
function evaluated(pairs, answer) {
  const rows = pairs.map(([label], n) => ({ question: `Row ${n}`, answer: label }));
  const model = mockModel(({ prompt }) => pairs[/\d+/.exec(prompt)?.[0]]?.[1] ?? "", {
    price: { input: 1, output: 1 },
  });
  return evaluate(rows, { task: answer && defineTask({ answer }), model, methods: ["io"] });
}

test.each([[["cat", "R&D"]], [undefined]])("each class gets its figures, with the labels %j", async (labels) => {
  const says = { cat: ["cat", "Cat", "R&D", "fish"], "R&D": ["R&D", "R&D"] };
  const pairs = Object.entries(says).flatMap(([label, said]) => said.map((one) => [label, `Answer: ${one}`]));
  const report = await evaluated(pairs, labels);
  expect(report.methods[0].labels).toEqual({
    classes: [
      { label: "cat", support: 4, precision: 1, recall: 0.5, f1: 2 / 3 },
      { label: "R&D", support: 2, precision: 2 / 3, recall: 1, f1: 0.8 },
    ],
    macroF1: (2 / 3 + 0.8) / 2,
    microF1: 8 / 11,
    confusions: [
      { label: "cat", answer: "R&D", count: 1 },
      { label: "cat", answer: null, count: 1 },
    ],
  });
  expect(reportText(report)).toMatch(
    /^Recommendation: Use io\. .* for 1,000 rows\.\n.*\ncat +4 +100\.0% +50\.0% +66\.7%/s,
  );
  expect(renderHtml(report)).toMatch(/By class.*<bdi>R&amp;D<\/bdi>.*Commonest confusions/s);
});

test("a set of labels in a typed answer counts each of them", async () => {
  const answer = z.object({ tags: z.array(z.enum(["a", "b", "c"])), n: z.int() });
  const pairs = [
    [{ tags: ["a", "b"], n: 1 }, '{"tags":["c","a"],"n":1}'],
    [{ tags: ["a"], n: 1 }, '{"tags":["a"],"n":2}'],
  ];
  expect((await evaluated(pairs, answer)).methods[0].labels).toMatchObject({
    classes: [
      { label: "b", precision: null, recall: 0 },
      { label: "c", precision: 0, recall: null },
      { label: "a", support: 2, f1: 1 },
    ],
    confusions: [{ label: "b", answer: "c", count: 1 }],
  });
});

test("open answers have no classes", async () => {
  const report = await evaluate(doubles(5), { model: doubler(), methods: ["io"] });
  expect(report.methods[0]).not.toHaveProperty("labels");
});

test("a batch gives the agreement on each field", async () => {
  const task = defineTask({ answer: z.object({ city: z.string(), stay: z.object({ nights: z.int() }) }) });
  const run = async (file) => {
    let nights = 0;
    const model = mockModel(() => JSON.stringify({ city: "Oslo", stay: { nights: Math.min(++nights, 2) } }));
    const out = join(folder(), file);
    await batch([{ question: "Book it" }], {
      task,
      model,
      out,
      method: "self-consistency(method=io,samples=4,stop=none)",
    });
    return out;
  };
  expect(linesOf(await run("out.jsonl"))).toMatchObject([{ fieldAgreement: { city: 1, "stay.nights": 0.75 } }]);
  expect(parse(readFileSync(await run("out.csv")), { columns: true, bom: true })).toMatchObject([
    { "city.agreement": "1", "stay.nights.agreement": "0.75" },
  ]);
});
