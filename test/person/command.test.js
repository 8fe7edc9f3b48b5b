import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { project } from "../support/command.js";
import { COUNTER, payments } from "./support.js";

const AGENT = ["solve", "Pay ann, then bob.", "--task", "task.mjs", "--method", "react(protocol=text)", "--json"];

function payer({ messages }) {
  if (messages.at(-1).content.startsWith("Now give")) return "Action: pay[cy]";
  const step = messages.filter(({ content }) => content.startsWith("Observation")).length;
  return `Thought: Step ${step + 1}.\nAction: ${["pay[ann]", "pay[bob]"][step] ?? "finish[done]"}`;
}

async function paying(approval) {
  const made = await project(payer, { "task.mjs": payments(approval) });
  const file = join(made.folder, "calls.txt");
  return { ...made, paid: () => (existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : []) };
}

test("another process approves or denies the pending call, and no later one", async () => {
  const { coppice, model, paid } = await paying(true);
  const first = await coppice([...AGENT, ...model]);
  const { runId, status, pending } = first.json();
  expect([first.code, status, paid()]).toEqual([1, "waiting", []]);
  expect(pending).toMatchObject([{ tool: "pay", input: { to: "ann" } }]);
  expect(first.stderr).toContain(`pay {"to":"ann"}\nTo allow: coppice resume ${runId} --approve`);
  expect((await coppice(["resume", runId, "--approve", "--deny"])).stderr).toMatch(/both approved and denied/);

  const second = (await coppice(["resume", runId, "--approve", "--json"])).json();
  expect([second.pending[0].input, paid()]).toEqual([{ to: "bob" }, ["ann"]]);
  const stale = await coppice(["resume", runId, "--approve", pending[0].id]);
  expect([stale.code, stale.stderr]).toEqual([2, expect.stringMatching(/does not name one pending call/)]);

  const last = await coppice(["resume", runId, "--deny", second.pending[0].id.slice(0, 6)]);
  expect([last.code, last.stdout, paid()]).toEqual([0, "done\n", ["ann"]]);
  expect(last.stderr).toContain('Evidence:\n  pay[{"to":"ann"}]: Paid ann.');
  expect(last.stderr).toContain("  Thought: Step 2.\n  Action: pay[bob]\n  Observation: The user refused");
});

test("a killed run repeats no finished call, and asks before it repeats one that was cut off", async () => {
  const { coppice, model, paid, folder, endpoint } = await paying(false);
  writeFileSync(join(folder, "hang"), "");
  const running = coppice([...AGENT, ...model]);
  await vi.waitFor(() => expect(paid()).toEqual(["ann", "bob"]), 40_000);
  running.child.kill("SIGKILL");
  const [, runId] = /Run (\w+):/.exec((await running).stderr);
  rmSync(join(folder, "hang"));

  expect((await coppice(["resume", runId, "--approve"])).stderr).toMatch(/has no pending call/);
  const waiting = (await coppice(["resume", runId, "--json"])).json();
  expect([waiting.pending, paid()]).toMatchObject([[{ input: { to: "bob" }, cutOff: true }], ["ann", "bob"]]);
  const done = await coppice(["resume", runId, "--approve"]);
  expect([done.stdout, paid(), endpoint.requests.length]).toEqual(["done\n", ["ann", "bob", "bob"], 3]);
});

test("--interactive takes rewrites and approvals as lines, and approves nothing at the end of input", async () => {
  const { coppice, model, paid } = await paying(true);
  const input = ["Pay cy instead.", "", "perhaps", "y", ""].join("\r\n");
  const { stderr, json } = await coppice([...AGENT, ...model, "--interactive"], { input });
  expect([json().status, json().pending[0].input, paid()]).toEqual(["waiting", { to: "bob" }, ["cy"]]);
  expect(stderr).toContain("Thought: Step 1.\nAction: pay[ann]");
  expect(stderr).toContain("Observation: Paid cy.");
});

test("edit warns of calls that it cannot undo, flags an ungrounded answer, and resumes as an edit", async () => {
  const { coppice, model, paid } = await paying(false);
  const { runId } = (await coppice([...AGENT, ...model])).json();
  const { graph } = (await coppice(["show", runId, "--json"])).json();
  const thought = graph.thoughts.find(({ call }) => call).id;
  const edited = await coppice(["edit", runId, thought.slice(0, 8), "-", "--json"], { input: "Action: finish[no]" });
  expect([edited.json().answer, paid()]).toEqual(["no", ["ann", "bob"]]);
  expect(edited.stderr).toMatch(/called pay\. That is not undone.*Ungrounded/s);
  await coppice(["resume", edited.json().runId]);
  const again = (await coppice(["show", edited.json().runId, "--json"])).json();
  expect([again.answer, again.edit]).toEqual(["no", { runId, thought, text: "Action: finish[no]" }]);
});

test("a row of an evaluation is edited under its own method and model", async () => {
  const files = { "rows.csv": "question,answer\nWhat is 2+2?,4\n" };
  const { coppice, endpoint, folder } = await project(() => "Answer: 5", files, { models: ["a", "b"] });
  const arms = ["--method", "io", "--method", "cot", "--model", "a", "--model", "b", "--base-url", endpoint.url];
  await coppice(["eval", "rows.csv", ...arms, "--out", "out.jsonl"]);
  const row = JSON.parse(readFileSync(join(folder, "out.jsonl"), "utf8").trim().split("\n").at(-1));
  const { thought } = (await coppice(["show", row.runId, "--json"])).json();
  const edited = (await coppice(["edit", row.runId, thought, "Answer: 4", "--json"])).json();
  expect([edited.answer, edited.method, edited.model, endpoint.requests.length]).toEqual(["4", "cot", row.model, 4]);
});

test("play takes one action a line, and its exit code says how the episode ended", async () => {
  const { coppice } = await project(() => "", { "counter.mjs": COUNTER });
  const play = (input, ...flags) => coppice(["play", "counter.mjs", ...flags], { input });
  const won = await play("add 2\n\nstop\nadd 1\n");
  expect([won.code, won.stdout]).toEqual([
    0,
    "The total is 0.\n> add 2\nThe total is 2.\n> stop\nStopped.\nThe episode is over: 2\n",
  ]);
  const lost = await play("dance\njump", "--json");
  expect([lost.code, JSON.parse(lost.stdout.split("\n")[1]).fault]).toEqual([1, "malformed"]);
  expect(await play("break")).toMatchObject({ code: 1, stderr: "coppice: The counter is broken.\n" });
  expect(await coppice(["play", "math"])).toMatchObject({ code: 2, stderr: expect.stringMatching(/no environment/) });
});
