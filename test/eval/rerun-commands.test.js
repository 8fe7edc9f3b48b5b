import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { project } from "../support/command.js";
import { failure } from "../support/endpoint.js";
import { refundReply, tickets } from "./refunds.js";
import { asked, doubles, jsonLines, linesOf } from "./support.js";

const lastOf = (body) => body.messages.at(-1).content;
const right = (body) => `Answer: ${2 * asked(lastOf(body))}`;
const AGENT = ["--method", "react(protocol=text)"];

const REFUND = `import { appendFileSync } from "node:fs";
export default {
  name: "refund",
  parameters: { type: "object", properties: { order: { type: "number" }, note: { type: "string" } } },
  run({ order }) {
    appendFileSync("refunds.log", order + "\\n");
    if (process.env.DIE) process.kill(process.pid, "SIGKILL");
    return "Receipt " + order;
  },
};`;

async function desk(script, files) {
  const made = await project(script, files);
  const path = (name) => join(made.folder, name);
  const read = (name) => readFileSync(path(name), "utf8");
  return { ...made, path, read, write: (name, text) => writeFileSync(path(name), text) };
}

test("a batch refunds each row once through new rows, a new name, new flags and a kill, until asked", async () => {
  const script = (body) => refundReply(lastOf(body), body.model);
  const { coppice, endpoint, path, write } = await desk(script, { "refund.mjs": REFUND });
  const refunds = () => linesOf(path("refunds.log"));
  function batch(name, orders, flags, options) {
    write(name, ["question", ...tickets(...orders).map(({ question }) => question)].join("\r\n"));
    return coppice(["batch", name, "--tool", "refund.mjs", ...AGENT, "--base-url", endpoint.url, ...flags], options);
  }
  await batch("a.csv", [1], ["--model", "test", "--out", "a.jsonl"]);
  const flags = ["--model", "other", "--seed", "3", "--out", "b.jsonl", "--json"];
  expect((await batch("b.csv", [2, 1], flags)).code).toBe(0);
  expect(linesOf(path("b.jsonl")).map(({ answer }) => answer)).toEqual(["2", "1"]);

  await batch("b.csv", [2, 1, 3], flags, { env: { DIE: "1" } });
  const held = await batch("b.csv", [2, 1, 3], flags);
  const { runId, rows } = held.json();
  expect([held.code, rows.failed, refunds()]).toEqual([1, 1, [1, 2, 3]]);
  expect(held.stderr).toContain(`coppice resume ${runId} --approve`);
  expect((await coppice(["resume", runId, "--approve"])).code).toBe(0);
  await batch("b.csv", [2, 1, 3], [...flags, "--repeat", "2"]);
  expect(refunds()).toEqual([1, 2, 3, 3, 1]);
}, 90_000);

test("a batch that is run again answers from the documents as they are now", async () => {
  function script(body) {
    const days = /(\d+) days/.exec(lastOf(body));
    return days ? `Action: finish[${days[1]}]` : "Action: search_documents[leave]";
  }
  const { coppice, model, path, write } = await desk(script, { "rows.csv": "question\nHow much leave?" });
  mkdirSync(path("handbook"));
  for (const days of ["20", "25"]) {
    write("handbook/leave.md", `Annual leave is ${days} days.`);
    await coppice(["batch", "rows.csv", "--tool", "docs:handbook", "--out", "out.jsonl", ...AGENT, ...model]);
    expect(linesOf(path("out.jsonl"))[0].answer).toBe(days);
  }
}, 60_000);

test("neither a changed grader replaces the stored evaluation, nor a failed one its report", async () => {
  const script = (body) => (body.model === "test" ? right(body) : failure(401, "Incorrect API key provided"));
  const { coppice, endpoint, read, write } = await desk(script, { "rows.jsonl": jsonLines(doubles(4)) });
  function evaluate(most, name = "test") {
    write("grade.mjs", `const MOST = ${most};\nexport default ({ answer }) => Number(answer) < MOST;`);
    const flags = ["--method", "cot", "--grade", "grade.mjs", "--report", "report.html", "--json"];
    return coppice(["eval", "rows.jsonl", "--model", name, "--base-url", endpoint.url, ...flags]);
  }
  const [first, second] = [(await evaluate(9)).json(), (await evaluate(3)).json()];
  expect(second.methods[0].correct).toBe(2);
  expect((await coppice(["show", first.runId, "--json"])).json().methods).toEqual(first.methods);
  const good = read("report.html");
  expect((await evaluate(3, "refused")).code).toBe(1);
  expect(read("report.html")).toBe(good);
}, 60_000);

test("--out is written by one process at a time, keeps a correction, and is refused to another input", async () => {
  let release;
  const gate = new Promise((resolve) => {
    release = resolve;
  });
  const questions = (count) => jsonLines(doubles(count).map(({ question }) => ({ question })));
  const files = { "a.jsonl": questions(3), "b.jsonl": jsonLines([{ question: "What is twice 50?" }]) };
  const { coppice, model, endpoint, path, read, write } = await desk((body) => gate.then(() => right(body)), files);
  const batch = (name) => coppice(["batch", name, "--out", "out.jsonl", "--method", "cot", ...model]);
  const first = batch("a.jsonl");
  await vi.waitFor(() => expect(endpoint.requests).toHaveLength(3), { timeout: 30_000 });
  expect(await batch("b.jsonl")).toMatchObject({ code: 2, stderr: expect.stringContaining("another job is writing") });
  release();
  expect((await first).code).toBe(0);

  write("out.jsonl", read("out.jsonl").replace('"answer":"2"', '"answer":"two"'));
  write("a.jsonl", questions(4));
  expect((await batch("a.jsonl")).code).toBe(0);
  expect(await batch("b.jsonl")).toMatchObject({ code: 2, stderr: expect.stringContaining("a.jsonl") });
  expect(linesOf(path("out.jsonl")).map(({ answer }) => answer)).toEqual(["0", "two", "4", "6"]);
  expect(existsSync(path("out.1.jsonl"))).toBe(false);
}, 60_000);
