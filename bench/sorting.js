// The Graph of Thoughts paper's headline comparison, on a SIMULATED model: node bench/sorting.js [figure.svg]
import { writeFileSync } from "node:fs";
import { drawChart } from "../dist/eval/html/chart/chart.js";
import { html, render } from "../dist/eval/html/markup.js";
import { solve } from "../dist/index.js";
import { sortingErrors } from "../dist/tasks/sorting/problem.js";
import { mockModel } from "../dist/testing.js";
import { estimated } from "./support/comparison.js";
import { sortingQuestion } from "./support/questions.js";
import { CORRECTORS, simulatedSorter } from "./support/sorter.js";
import { target } from "./support/targets.js";

const LENGTHS = [32, 64, 128];
/** Tests and tuning use seeds below 1,000. Keep these for reporting. */
const SEEDS = Array.from({ length: 40 }, (_, i) => 1000 + i);
const WIDTH = 880;
const [PAPER, PLAIN] = ["GoT, paper", "GoT, plain"];

/** The steps of the graph do not reason, so the tree is not billed for reasoning either. */
const tree = (branches, depth) => `tot(step=refine,branches=${branches},depth=${depth},stop=none,reason=false)`;
const METHODS = {
  IO: () => "io",
  CoT: () => "cot",
  ToT: (length) => tree(20, { 32: 2, 64: 4, 128: 4 }[length]),
  ToT2: (length) => tree(10, { 32: 3, 64: 7, 128: 10 }[length]),
  [PAPER]: () => "got(preset=paper)",
  [PLAIN]: () => "got",
};

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** One list's errors, and its tokens with a prompt billed for each sample and for each request. */
async function sortOne(method, length, corrector, seed) {
  const mock = mockModel(simulatedSorter(corrector));
  const firsts = [];
  const sample = (request, options) => {
    const replies = mock.sample(request, options);
    firsts.push(replies[0]);
    return replies;
  };
  const question = sortingQuestion(length, seed);
  const model = { ...mock, sample };
  const { status, answer, usage, graph } = await solve(question, { task: "sorting", method, model, seed });
  if (status !== "answered" || graph.deadEnds.length > 0) throw new Error(`${method} lost calls on list ${seed}.`);
  const prompts = (await Promise.all(firsts)).reduce((sum, { inputTokens }) => sum + inputTokens, 0);
  return {
    errors: sortingErrors(answer, JSON.parse(question)),
    perSample: usage.inputTokens + usage.outputTokens,
    perRequest: prompts + usage.outputTokens,
  };
}

async function measure(name, length, corrector) {
  const runs = [];
  for (const seed of SEEDS) runs.push(await sortOne(METHODS[name](length), length, corrector, seed));
  const meanOf = (field) => mean(runs.map((run) => run[field]));
  const [errors, perSample, perRequest] = ["errors", "perSample", "perRequest"].map(meanOf);
  return { name, length, runs, errors, perSample, perRequest };
}

const withInterval = (values, digits, least = 0) => estimated(values, [least, Infinity], (x) => x.toFixed(digits));

function print(rows) {
  const line = (name, ...cells) => console.log(name.padEnd(12) + cells.map((cell) => `${cell}`.padStart(26)).join(""));
  line("method", "numbers", "errors", "tokens, by sample", "tokens, by request");
  for (const { name, length, runs } of rows) {
    const [errors, ...tokens] = ["errors", "perSample", "perRequest"].map((field) => runs.map((run) => run[field]));
    line(name, length, withInterval(errors, 2), ...tokens.map((counts) => withInterval(counts, 0)));
  }
}

/** Prints a figure that is not held to the target, so that the known limit stays in sight. */
function limit(name, value, { most }) {
  console.log(`${value <= most ? "within" : "beyond"}  ${name}: ${Number(value.toPrecision(3))} (not a target)`);
}

function compare(rows, report) {
  for (const length of LENGTHS) {
    const [paper, plain] = [PAPER, PLAIN].map((name) => rows.find((row) => row.name === name && row.length === length));
    const what = `simulated, ${length} numbers, plain got`;
    report(`${what}: errors beyond the paper's graph`, plain.errors - paper.errors, { most: 0 });
    report(`${what}: share of its tokens, billed by sample`, plain.perSample / paper.perSample, { most: 0.5 });
    report(`${what}: share of its tokens, billed by request`, plain.perRequest / paper.perRequest, { most: 0.5 });
    const gaps = plain.runs.map(({ errors }, i) => errors - paper.runs[i].errors);
    const shares = ["perSample", "perRequest"].map((field) =>
      plain.runs.map((run, i) => run[field] / paper.runs[i][field]),
    );
    const cells = [withInterval(gaps, 2, -Infinity), ...shares.map((values) => withInterval(values, 2))];
    console.log(`        those three, list by list: ${cells.join(", ")}`);
  }
}

function panel(rows, length, notes) {
  const format = (x) => Math.round(x).toLocaleString("en");
  return drawChart({
    title: `Sorting ${length} digits on a SIMULATED model`,
    notes,
    x: { title: "Tokens a list, with each prompt billed once a request", format, scale: "linear", include: 0 },
    y: { title: "Errors left", format: (y) => `${Number(y.toFixed(2))}`, scale: "linear", include: 0 },
    width: WIDTH,
    height: 230,
    series: rows.map(({ name, perRequest, errors }) => ({
      label: name,
      highlight: name === PLAIN,
      points: [{ x: perRequest, y: errors }],
    })),
  });
}

/** A panel for each length, one under another. */
function figure(rows) {
  const notes = [
    `Means of ${SEEDS.length} lists. Lower and further left is better. This says nothing of any real model.`,
    "The simulator slips more in longer lists, and mends half of the miscounts when it corrects.",
  ];
  let height = 0;
  const panels = LENGTHS.map((length, i) => {
    const own = rows.filter((row) => row.length === length);
    const chart = panel(own, length, i === 0 ? notes : []);
    const top = height;
    height += Number(/height="(\d+)"/.exec(render(chart))[1]);
    return html`<g transform="translate(0 ${top})">${chart}</g>`;
  });
  return html`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" height="${height}">${panels}</svg>`;
}

const [path] = process.argv.slice(2);
for (const [kind, corrector] of Object.entries(CORRECTORS)) {
  const isHeadline = corrector === CORRECTORS.careful;
  const rows = [];
  for (const length of LENGTHS) {
    for (const name of isHeadline ? Object.keys(METHODS) : [PAPER, PLAIN]) {
      rows.push(await measure(name, length, corrector));
    }
  }
  console.log(`\nA simulated model whose corrections are ${kind}. Means of ${SEEDS.length} lists.`);
  print(rows);
  compare(rows, corrector.mends > 0 ? target : limit);
  if (isHeadline && path) writeFileSync(path, `${render(figure(rows))}\n`);
}
