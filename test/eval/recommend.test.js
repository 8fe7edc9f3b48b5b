import { expect, test } from "vitest";
import { reportText } from "../../src/cli/report-text.ts";
import { mergeBenchmark } from "../../src/eval/benchmarks/merge.ts";
import { writingBenchmark } from "../../src/eval/benchmarks/writing.ts";
import { renderHtml } from "../../src/eval/html/page.ts";
import { costChart } from "../../src/eval/html/plots.ts";
import { evaluate } from "../../src/eval/index.ts";
import { NO_USAGE } from "../../src/eval/job/usage.ts";
import { collector } from "../../src/eval/results/collect.ts";
import { mockModel } from "../../src/models/mock.ts";
import { doubler, doubles } from "./support.js";

/** Findings on made-up grades. Each variant gives a row's grade from its number, and costs more than the variant before it. */
function findingsOf(rows, graders, measures = {}) {
  const variants = Object.keys(graders).map((name) => ({ name, spec: name, model: { name: "m" } }));
  const results = collector(variants, variants.length, new Map(), measures);
  for (let row = 0; row < rows; row++) {
    const marks = Object.values(graders).map((grader, index) => ({
      status: "answered",
      answer: "a",
      agreement: null,
      seconds: 0,
      usage: { ...NO_USAGE, outputTokens: 100 * (index + 1) },
      grade: { candidates: 1, ...grader(row) },
    }));
    results.add({ id: String(row), question: "q" }, marks);
  }
  return results.findings(rows);
}

const rightOn = (count) => (row) => ({ correct: row < count });

test("many pairs do not make 53% as good as 97%", () => {
  const others = Object.fromEntries(Array.from({ length: 10 }, (_, index) => [`other${index}`, rightOn(20)]));
  // Right on the one row that the best misses, so that the corrected test just fails.
  const cheap = (row) => ({ correct: row < 15 || row === 29 });
  const { recommendation, comparisons } = findingsOf(30, { cheap, best: rightOn(29), ...others });
  expect(comparisons[0]).toMatchObject({ a: "cheap", b: "best", distinguishable: false });
  expect(recommendation.name).toBe("best");
  expect(recommendation.text).toMatch(/^Use best\..*cheap scored 53.3% on 50% of the tokens.*for one pair/);
});

test("two rows do not make 0% as good as 50%, and the advice says how many would tell", () => {
  const { recommendation } = findingsOf(2, { cheap: rightOn(0), best: rightOn(1) });
  expect(recommendation.name).toBe("best");
  expect(recommendation.text).toMatch(/^For now, use best\..*on 2 rows it may be chance\. About 20 rows would settle/);
});

test.each([
  ["small, and may be chance", 100, 77, 80, "cheap"],
  ["small, but real", 1000, 770, 800, "best"],
  ["few points, but most of the score", 100, 1, 4, "best"],
  ["large, though it may be chance", 20, 14, 17, "best"],
])("a loss that is %s", (_, rows, cheap, best, name) => {
  expect(findingsOf(rows, { cheap: rightOn(cheap), best: rightOn(best) }).recommendation.name).toBe(name);
});

test("the rows that it asks for do settle a gap that holds", () => {
  const variants = { cheap: (row) => rightOn(14)(row % 20), best: (row) => rightOn(17)(row % 20) };
  const [, rows] = /About (\d+) rows/.exec(findingsOf(20, variants).recommendation.text);
  expect(findingsOf(Number(rows), variants).comparisons[0].distinguishable).toBe(true);
});

test("a tie on a few rows says what it leaves open", () => {
  const { text } = findingsOf(6, { cheap: rightOn(6), dear: rightOn(6) }).recommendation;
  expect(text).toMatch(/^Use cheap\..*cannot rule out that dear is up to 34.6 points better/);
});

test("models with no price are said to be compared by tokens", async () => {
  const model = ["a", "b"].map((name) => ({ ...doubler(() => true, { name }), price: undefined }));
  const { recommendation } = await evaluate(doubles(2), { model, methods: ["io"] });
  expect(recommendation.text).toContain("cost is counted in tokens");
});

test("sorting with no exact row is ranked and plotted by its errors", async () => {
  const rows = Array.from({ length: 8 }, (_, n) => ({ question: `[${n + 9}, 5, 4, 3, 2, 1]` }));
  const answering = (name, list, outputTokens) => mockModel({ text: `Answer: ${list}`, outputTokens }, { name });
  const model = [answering("poor", "[1, 2]", 5), answering("close", "[1, 2, 3, 4, 5]", 50)];
  const report = await evaluate(rows, { task: "sorting", model, methods: ["io"] });
  expect(report.methods.map(({ correct }) => correct)).toEqual([0, 0]);
  expect(report).toMatchObject({ rankedBy: { name: "errors" }, warnings: [], differences: { total: 8 } });
  expect(report.recommendation.text).toMatch(/^Use io on close\. It averaged 1 for errors/);
  expect(costChart(report).series.map(({ points }) => points[0].y)).toEqual([4, 1]);
  expect(reportText(report)).toMatch(/ranked by errors \(lower is better\).*not distinguishable in accuracy/s);
  expect(renderHtml(report)).toMatch(/Mean errors against cost.*Lower and further left/s);
});

test("merge is ranked by its score, though every method has a document", () => {
  const scoring = (score) => (row) => ({ correct: true, metrics: { score: score + (row % 2) } });
  const pick = (cheap) => findingsOf(4, { cheap: scoring(cheap), best: scoring(8) }, mergeBenchmark).recommendation;
  expect([pick(4).name, pick(7.8).name]).toEqual(["best", "cheap"]);
});

test("giving no answer earns a judged task's lowest mark", () => {
  const attempt = { question: "One. Two. Three. Four.", answer: null };
  expect(mergeBenchmark.grade(attempt).metrics.score).toBe(0);
  expect(writingBenchmark.grade(attempt).metrics.coherence).toBe(1);
});

test("a metric's interval stays within what the metric can be, and equal values do not make it a point", () => {
  const grader = (row) => ({ correct: true, metrics: { endings: row, coherence: 10, f1: row / 5, misses: row * 3 } });
  const { metrics } = findingsOf(2, { only: grader }, writingBenchmark).methods[0];
  expect([metrics.endings.interval, metrics.f1.interval]).toEqual([
    [0, 1],
    [0, 1],
  ]);
  expect(metrics.misses.interval).toEqual([0, expect.closeTo(20.56)]);
  expect(metrics.coherence.interval).toEqual([expect.closeTo(4.08), 10]);
});

test("a verdict says why an interval that leaves out zero shows no difference", () => {
  const verdict = (rows, variants) => findingsOf(rows, variants).comparisons[0].verdict;
  expect(verdict(5, { a: rightOn(5), b: rightOn(0) })).toMatch(/not distinguishable.*leaves out zero.*too few rows/);
  const several = { a: rightOn(20), b: rightOn(14), c: rightOn(17) };
  expect(verdict(20, several)).toMatch(/not distinguishable.*corrected p.*leaves out zero.*among several pairs/);
  expect(verdict(20, { a: rightOn(15), b: rightOn(14) })).toMatch(/points \(95% interval -[^)]*\)\.$/);
});
