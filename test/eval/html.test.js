import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { evaluate } from "../../src/eval/evaluate.ts";
import { drawChart } from "../../src/eval/html/chart/chart.ts";
import { placeBeside, placeInColumn } from "../../src/eval/html/chart/labels.ts";
import { fitScale } from "../../src/eval/html/chart/scale.ts";
import { html, render } from "../../src/eval/html/markup.ts";
import { renderHtml } from "../../src/eval/html/page.ts";
import { costChart, renderPlot } from "../../src/eval/html/plots.ts";
import { mockModel } from "../../src/models/mock.ts";

const VOTE = "self-consistency(samples=5,stop=none)";
const rows = Array.from({ length: 16 }, (_, index) => ({
  question: `What is ${index} times one?`,
  answer: String(index),
  level: index % 2 ? "odd" : "even",
}));

const guesser = mockModel(({ prompt, random, seed }) => {
  const truth = /What is (\d+) times one/.exec(prompt)?.[1];
  return `Answer: ${random < 0.5 ? truth : 100 + (seed % 3)}`;
});

let report;
beforeAll(async () => {
  report = await evaluate(rows, { task: "math", model: guesser, methods: ["io", "cot", VOTE], groupBy: "level" });
});

const withMethods = (change) => ({
  ...report,
  methods: report.methods.map((one, i) => ({ ...one, ...change(one, i) })),
});
const withCosts = (costs) => withMethods(({ perRow }, index) => ({ perRow: { ...perRow, costUsd: costs[index] } }));
const textOf = (page) => page.replaceAll(/<style>.*?<\/style>|<wbr>/gs, "").replaceAll(/(?:<[^>]*>|\s)+/g, " ");

describe("markup", () => {
  test("escapes values once, in text, attributes and lists", () => {
    const inner = html`<b title="${`"'`}">${["<i>", "&amp;", 0, false, null]}</b>`;
    expect(render(html`<p>${inner}</p>`)).toBe('<p><b title="&quot;&#39;">&lt;i&gt;&amp;amp;0</b></p>');
  });

  test("replaces what XML refuses, and direction overrides", () => {
    expect(render("a\0\u001b\ud800\u202e\nb")).toBe("a\ufffd\ufffd\ufffd\ufffd\nb");
  });
});

describe("the page", () => {
  test("opens with the recommendation, and has every part", () => {
    const page = renderHtml(report);
    const headings = [...page.matchAll(/<h2>(.*?)<\/h2>/g)].map(([, heading]) => textOf(heading).trim());
    expect(headings.filter((heading) => heading !== "Warnings")).toEqual([
      `Recommended: ${report.recommendation.name}`,
      "Accuracy against cost",
      "Methods",
      "Pair by pair",
      "Accuracy against number of samples",
      "Accuracy against agreement",
      "By level",
      "Rows where methods differ",
    ]);
    expect(page).toContain(`<pre><code>${render(report.recommendation.flags)}</code></pre>`);
    for (const { verdict } of report.comparisons) expect(textOf(page)).toContain(render(verdict));
    for (const { correct, n } of report.methods) expect(page).toContain(`${correct} / ${n}`);
    for (const { question } of report.differences.rows) expect(page).toContain(question);
    expect(page).not.toMatch(/NaN|undefined|Infinity/);
  });

  test("loads nothing, and forbids scripts", () => {
    const page = renderHtml(report);
    expect(page).toContain(
      `http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline';`,
    );
    expect(page).not.toMatch(/<script|<link|src=|href=|url\(|@import/);
  });

  test("keeps every string of a report as text", () => {
    const hostile = `"'></title></style></svg><script>alert(1)</script>`;
    const estimate = { mean: 0.5, interval: [0.2, 0.8], n: 16 };
    const full = withMethods(() => ({ metrics: { [hostile]: estimate }, baseline: { note: "note" } }));
    const tainted = JSON.parse(JSON.stringify({ ...full, reason: "why", warnings: ["warning"] }), (key, value) =>
      typeof value === "string" && key !== "status" ? value + hostile : value,
    );
    for (const output of [renderHtml(tainted), renderPlot(tainted)]) {
      expect(output).toContain(render(hostile));
      expect(output).not.toContain("<script");
      expect(output).not.toContain(`"'`);
    }
  });

  test("shows failed rows, oracles, pass@k and the task's measures", () => {
    const metrics = { "field:team": { mean: 0.25, interval: [0.1, 0.5], n: 16 } };
    const text = textOf(
      renderHtml(withMethods(() => ({ failed: 3, oracle: true, metrics, passAtK: { k: 5, share: 0.875 } }))),
    );
    for (const part of ["3 failed", "io oracle", "cot [oracle]", "87.5% k = 5", "Field team", "25.0% 10.0% to 50.0%"]) {
      expect(text).toContain(part);
    }
  });

  test("shows no accuracy when every row failed", async () => {
    const model = mockModel(() => {
      throw new Error("overloaded");
    });
    const failed = await evaluate(rows.slice(0, 3), { model, methods: ["io", "cot"] });
    const text = textOf(renderHtml(failed));
    expect(text).toContain("No recommendation");
    expect(text).toContain("3 failed");
    expect(text).not.toMatch(/Accuracy|%/);
    expect(renderPlot(failed)).toBeUndefined();
  });
});

describe("the plot", () => {
  test("is in money only when every price is known and not zero", () => {
    expect(costChart(withCosts([0.1, 0.2, 0.3])).series.map(({ points }) => points[0].x)).toEqual([0.1, 0.2, 0.3]);
    expect(costChart(withCosts([0.1, null, 0.3])).x.title).toBe("Tokens per row");
    expect(costChart(withCosts([0.1, 0, 0.3])).x.title).toBe("Tokens per row");
  });

  test("takes a log scale for a wide range", () => {
    expect(renderPlot(withCosts([0.001, 0.01, 0.3]))).toContain("(log scale)");
    expect(renderPlot(withCosts([0.1, 0.2, 0.3]))).not.toContain("(log scale)");
  });

  test("gives a baseline its own shape, and explains it", () => {
    const svg = renderPlot(withMethods((_, index) => (index === 2 ? { baselineFor: "cot" } : {})));
    expect(svg.match(/class="diamond"/g)).toHaveLength(1);
    expect(svg).toContain("A hollow diamond is a baseline");
    expect(renderPlot(report)).not.toContain("hollow diamond");
  });
});

describe("charts", () => {
  const axis = { title: "x", format: String };

  test("a scale holds every value between a few ticks", () => {
    const value = fc.tuple(fc.integer({ min: -50, max: 999 }), fc.integer({ min: -6, max: 4 }));
    const values = fc.array(value.map(([digits, power]) => Number(`${digits}e${power}`)));
    fc.assert(
      fc.property(values, (all) => {
        const { ticks, share } = fitScale(axis, all);
        expect(ticks.length).toBeGreaterThan(1);
        expect(ticks.length).toBeLessThan(16);
        for (const one of all) expect(Math.abs(share(one) - 0.5)).toBeLessThan(0.5 + 1e-9);
      }),
    );
  });

  test("labels never overlap, beside their marks or in a column", () => {
    const anchor = fc.record({ x: fc.integer({ min: 0, max: 800 }), y: fc.integer({ min: 0, max: 300 }) });
    const labels = fc.array(fc.record({ text: fc.string({ minLength: 1, maxLength: 90, size: "max" }), anchor }));
    const apart = (a, b) =>
      a.x + a.width <= b.x || b.x + b.width <= a.x || a.y + a.height <= b.y || b.y + b.height <= a.y;
    fc.assert(
      fc.property(labels, (all) => {
        const beside = placeBeside(all, [], { x: 0, y: 0, width: 800, height: 300 });
        for (const placed of [beside ?? [], placeInColumn(all, 800, 0, 300)]) {
          expect(placed.every((a, index) => placed.slice(index + 1).every((b) => apart(a, b)))).toBe(true);
        }
      }),
      { numRuns: 40 },
    );
  });

  test("grows to label forty series that lie on one point", () => {
    const series = Array.from({ length: 40 }, (_, index) => ({ label: `method ${index}`, points: [{ x: 1, y: 1 }] }));
    const svg = render(drawChart({ title: "Crowd", x: axis, y: axis, series }));
    const baselines = [...svg.matchAll(/<tspan x="[\d.]+" y="([\d.]+)"/g)].map(([, y]) => Number(y));
    expect(new Set(baselines).size).toBe(40);
    expect(Math.max(...baselines)).toBeLessThan(Number(/height="(\d+)"/.exec(svg)[1]));
  });
});
