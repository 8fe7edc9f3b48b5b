import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { project } from "../support/command.js";
import { failure } from "../support/endpoint.js";
import { asked, doubles, jsonLines, linesOf } from "./support.js";

const files = { "rows.jsonl": jsonLines(doubles(8)) };
const rowOf = (body) => asked(body.messages.at(-1).content);
const right = (body) => `Answer: ${2 * rowOf(body)}`;

test("eval stops at its budget, resumes with no flag repeated, and is shown again", async () => {
  const { coppice, model, endpoint, folder } = await project(right, files);
  const flags = [
    "--method",
    "io",
    "--method",
    "cot",
    "--limit",
    "6",
    "--report",
    "new/report.html",
    "--max-calls",
    "5",
  ];
  const first = await coppice(["eval", "rows.jsonl", ...model, ...flags, "--json"]);
  const { runId, status } = first.json();
  expect([first.code, status, endpoint.requests.length]).toEqual([1, "stopped", 5]);
  expect(first.stderr).toContain(`coppice resume ${runId}`);

  const second = await coppice(["resume", runId, "--max-calls", "12", "--json"]);
  expect(second.json()).toMatchObject({ runId, status: "finished", methods: [{ correct: 6 }, { correct: 6 }] });
  expect([second.code, endpoint.requests.length]).toEqual([0, 12]);
  expect(existsSync(join(folder, "new/report.html"))).toBe(true);
  const cwd = join(folder, "new");
  await coppice(["resume", runId, "--store", "../.coppice", "--report", "again.html"], { cwd });
  expect([existsSync(join(cwd, "again.html")), endpoint.requests.length]).toEqual([true, 12]);
  expect((await coppice(["show", runId])).stdout).toMatch(
    /^Recommendation.*--method .*io +6\/6 +100\.0%.*not distinguishable/s,
  );
}, 60_000);

test("a refused key ends an evaluation with no accuracy", async () => {
  const { coppice, model } = await project(() => failure(401, "Incorrect API key provided"), files);
  const result = await coppice(["eval", "rows.jsonl", ...model, "--json"]);
  expect(result.code).toBe(1);
  expect(result.json()).toMatchObject({ status: "failed", error: "auth", methods: Array(3).fill({ accuracy: null }) });
}, 60_000);

test("bad input leaves nothing behind", async () => {
  const { coppice, model, folder } = await project(right, files);
  const result = await coppice(["eval", "rows.jsonl", ...model, "--method", "cott", "--out", "new/rows.csv"]);
  expect([result.code, readdirSync(folder)]).toEqual([2, ["rows.jsonl"]]);
}, 60_000);

test("a killed batch keeps its finished rows, and the same command pays only for the rest", async () => {
  let hangs = true;
  const script = (body) => (hangs && rowOf(body) >= 5 ? new Promise(() => {}) : right(body));
  const { coppice, model, endpoint, folder } = await project(script, files);
  const command = ["batch", "rows.jsonl", "--out", "out.jsonl", "--method", "cot", ...model];
  const out = join(folder, "out.jsonl");
  const killed = coppice(command);
  await vi.waitFor(() => expect([linesOf(out).length, endpoint.requests.length]).toEqual([5, 8]), { timeout: 30_000 });
  killed.child.kill("SIGKILL");
  await killed;

  hangs = false;
  const again = await coppice(command);
  expect(again).toMatchObject({ code: 0, stdout: expect.stringContaining("8 answered") });
  expect(linesOf(out).map((row) => row.coppice_answer)).toEqual(doubles(8).map(({ answer }) => answer));
  expect(endpoint.requests).toHaveLength(11);
}, 60_000);

test("--tool leaves a published file its task, and --memory is not taken", async () => {
  const { coppice, model } = await project(() => "Answer: 1 * 2 * 3 * 4", { "24.csv": "Rank,Puzzles\n1,1 2 3 4\n" });
  const command = ["batch", "24.csv", "--out", "out.csv", ...model];
  const summary = (await coppice([...command, "--tool", "calculator", "--json"])).json();
  expect(summary).toMatchObject({ task: "game24", method: "react" });
  expect(await coppice([...command, "--memory", "failures.jsonl"])).toMatchObject({ code: 2 });
}, 60_000);
