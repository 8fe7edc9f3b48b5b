import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { openTable } from "../../src/data/table.ts";
import { collect } from "../data/files.js";
import { project } from "../support/command.js";

const EXAMPLES = fileURLToPath(new URL("../../examples", import.meta.url));
const README = readFileSync(join(EXAMPLES, "README.md"), "utf8");

const jsonLines = (path) => readFileSync(path, "utf8").trim().split("\n").map(JSON.parse);
const typed = (answer) => JSON.stringify({ reasoning: "", answer });

/** Runs the command of examples/README.md that starts so, as it is written there, on a scripted endpoint. */
async function runFromReadme(start, script, earlier) {
  const line = README.split("\n").find((line) => line.startsWith(`npx coppice ${start}`));
  const words = [...line.matchAll(/(['"])(.*?)\1|\S+/g)].map(([word, , quoted]) => quoted ?? word);
  const { folder, coppice, model } = earlier ?? (await project(script));
  if (!earlier) symlinkSync(EXAMPLES, join(folder, "examples"), "junction");
  const { code, stderr, json } = await coppice([...words.slice(2), ...model, "--json"]);
  expect(code, stderr).toBe(0);
  return { folder, coppice, model, result: json() };
}

const tickets = jsonLines(join(EXAMPLES, "tickets/tickets.jsonl"));
const labelFor = ({ messages }) => tickets.find(({ question }) => JSON.stringify(messages).includes(question)).answer;

test("tickets: eval grades each field", async () => {
  const neverUrgent = (body) => typed({ ...labelFor(body), urgent: false });
  const { result } = await runFromReadme("eval examples/tickets", neverUrgent);
  expect(result.methods).toMatchObject([{ n: 4, correct: 2 }]);
  expect(JSON.stringify(result.methods)).toContain("field:urgent");
});

test("tickets: the check keeps an invented order out of the vote", async () => {
  const draws = new Map();
  const { folder } = await runFromReadme("batch examples/tickets", (body) => {
    const label = labelFor(body);
    draws.set(label, (draws.get(label) ?? 0) + 1);
    return typed(draws.get(label) === 2 ? label : { ...label, order: 9999 });
  });
  const answers = jsonLines(join(folder, "sorted.jsonl")).map((row) => row.coppice_answer);
  expect(answers).toEqual(tickets.map(({ answer }) => answer));
});

/** Reads an invoice rightly, but for the start of a number such as A/1234. */
function clerk({ messages }) {
  const after = (words) => new RegExp(`${words} (.*)`).exec(messages.at(-1).content)[1].trim();
  return JSON.stringify({
    vendor: /\w+ \w+/.exec(messages.at(-1).content.replace(/\[Page.*/, ""))[0],
    number: after("Invoice").replace("A/1", "1"),
    issued: new Date(`${after("Issued")} UTC`).toISOString().slice(0, 10),
    total: Number(after("Total:").replace(",", "")),
  });
}

test("invoices: a workbook of labels tunes a recipe, whose workbook of answers marks the misread rows", async () => {
  const tuned = await runFromReadme("tune examples/invoices", clerk);
  expect(tuned.result).toMatchObject({ certified: true, data: { rows: 24 } });
  await runFromReadme("batch examples/invoices", clerk, tuned);
  const rows = (await collect((await openTable(join(tuned.folder, "answers.xlsx"))).records())).map(
    (row) => row.fields,
  );
  expect(rows).toHaveLength(30);
  expect(rows[0]).toMatchObject({ file: "01.pdf", number: "004279", total: "2462.11", accepted: "TRUE" });
  const marked = rows.filter(({ needsReview }) => needsReview);
  expect(marked.map(({ status }) => status)).toEqual(["failed-check", "failed-check"]);
});

test("sql: a query that fails is drawn again", async () => {
  const sql = "SELECT name FROM products";
  const asked = new Set();
  const { folder } = await runFromReadme("batch examples/sql", ({ messages }) => {
    const isFirst = !asked.has(JSON.stringify(messages));
    asked.add(JSON.stringify(messages));
    return typed({ sql: isFirst ? "SELECT title FROM products" : sql });
  });
  expect(jsonLines(join(folder, "queries.jsonl")).map(({ answer }) => answer)).toEqual(Array(4).fill({ sql }));
});

/** Knows an answer only once the right passage is in its prompt, and searches for it if it has tools. */
function reader({ messages, tools }) {
  const question = messages.findLast(({ role }) => role === "user").content;
  if (question.startsWith("Copy, word for word")) return "None";
  const [, passage, answer] = [
    ["carry over", "Up to 5 unused days", "5"],
    ["meal allowance", "45 dollars", "180"],
    ["lost laptop", "security team", "The security team"],
  ].find(([topic]) => question.includes(topic));
  if (JSON.stringify(messages).includes(passage)) return `Answer: ${answer}`;
  if (!tools) return "Answer: unknown";
  const search = { name: "search_documents", arguments: JSON.stringify({ query: question }) };
  return { tool_calls: [{ id: "1", type: "function", function: search }] };
}

test("documents: solve is shown the right passage", async () => {
  const { result } = await runFromReadme("solve", reader);
  expect(result.answer).toBe("5");
});

test("documents: both methods find every passage", async () => {
  const { result } = await runFromReadme("eval examples/documents", reader);
  expect(result.methods).toMatchObject([
    { method: "augment(neighbours=2)", correct: 3 },
    { method: "react", correct: 3 },
  ]);
});

test("word problems: only whole numbers have a vote", async () => {
  const replies = ["Answer: 7.5", "Answer: 7.5", "Answer: -3", "Answer: -3", "Answer: $1,200.00"];
  const { coppice, model } = await project(() => replies.shift());
  const flags = ["--task", join(EXAMPLES, "word-problems.ts"), "--method", "self-consistency(samples=5,stop=none)"];
  const { json } = await coppice(["solve", "How much?", ...flags, ...model, "--json"]);
  expect(json()).toMatchObject({ answer: "1200", agreement: 0.2 });
});
