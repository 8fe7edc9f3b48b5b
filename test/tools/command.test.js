import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/command.js";
import { SERVER } from "./support.js";

const KEY = "not-a-real-key-123";

/** Makes one call, and answers with what came of it. */
const relay =
  (name, input = {}) =>
  ({ messages }) => {
    const result = messages.find(({ role }) => role === "tool");
    const call = { id: "c1", type: "function", function: { name, arguments: JSON.stringify(input) } };
    return result ? `Answer: ${result.content}` : { tool_calls: [call] };
  };

test("a server from a flag is stored without its key, is resumed with no flags, and is gone after", async () => {
  const files = { ".env": `NOTES_KEY=${KEY}` };
  const { coppice, model, folder, endpoint } = await project(relay("whoami"), files);
  const tool = `mcp:API_KEY=\${NOTES_KEY} "${process.execPath}" "${SERVER}"`;
  const first = await coppice(["solve", "Who?", ...model, "--tool", tool, "--require-approval", "whoami", "--json"]);
  expect(first.json()).toMatchObject({ status: "waiting", pending: [{ tool: "whoami" }] });
  const second = await coppice(["resume", first.json().runId, "--approve", first.json().pending[0].id, "--json"]);
  expect(second.json().status).toBe("answered");

  const { pid, key } = JSON.parse(endpoint.requests.at(-1).body.messages.at(-1).content);
  expect(key).toBe("[hidden]");
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  const store = join(folder, ".coppice");
  const stored = readdirSync(store, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => readFileSync(join(store, name), "latin1"))
    .join();
  expect([stored.includes("NOTES_KEY"), stored.includes(KEY)]).toEqual([true, false]);
});

test("eval uses the tool of a flag", async () => {
  const files = { "rows.csv": "question,answer\nWhat is 6 times 7?,42\n" };
  const { coppice, model } = await project(relay("calculator", { expression: "6*7" }), files);
  const run = await coppice(["eval", "rows.csv", ...model, "--tool", "calculator", "--skip-baseline", "--json"]);
  expect(run.json().methods).toContainEqual(expect.objectContaining({ method: "react", correct: 1 }));
});

test("batch uses a config file's module and server", async () => {
  const config = { tools: ["mine.ts"], mcpServers: { notes: { command: process.execPath, args: [SERVER] } } };
  const { coppice, model, folder, endpoint } = await project(relay("lucky"), {
    "rows.csv": "question\nWhich number is lucky?\n",
    "coppice.config.json": JSON.stringify(config),
    "mine.ts": 'import { defineTool } from "coppice"; export default defineTool({ name: "lucky", run: () => 7 });',
  });
  expect((await coppice(["batch", "rows.csv", ...model, "--out", "out.jsonl"])).code).toBe(0);
  expect(JSON.parse(readFileSync(join(folder, "out.jsonl"), "utf8")).answer).toBe("7");
  expect(endpoint.requests[0].body.tools.map((tool) => tool.function.name)).toContain("notes_write");
});
