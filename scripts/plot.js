// Draws the accuracy-against-cost plot of an evaluation. Run `npm run build` first.
//
//   coppice eval rows.jsonl --json > report.json
//   node scripts/plot.js report.json > plot.svg
import { readFileSync } from "node:fs";
import { renderPlot } from "../dist/eval/html/plots.js";

function fail(message, code) {
  console.error(message);
  process.exit(code);
}

function readReport(path) {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    return fail(`Cannot read ${path} as JSON: ${error.message}`, 2);
  }
}

const [path, ...extra] = process.argv.slice(2);
if (!path || path.startsWith("-") || extra.length > 0) fail("Usage: node scripts/plot.js REPORT.json > plot.svg", 2);

const report = readReport(path);
if (!Array.isArray(report?.methods) || !report.data) {
  fail(`${path} is not an evaluation's report. Make one with: coppice eval DATA --json`, 2);
}
process.stdout.write(renderPlot(report) ?? fail(`No row in ${path} was graded, so there is nothing to plot.`, 1));
