import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { pageRuns } from "../../src/cli/commands/view.ts";
import { run } from "../../src/config/run.ts";
import { mcpTools } from "../../src/tools/mcp/tools.ts";
import { startEndpoint } from "../support/endpoint.js";
import { lookUp, QUESTION, workspace } from "./support.js";

vi.mock("../../src/tools/mcp/tools.ts", () => ({ mcpTools: vi.fn() }));

/** `page` is what `coppice view` does under these flags, in front of a scripted endpoint. */
async function viewing(config = {}) {
  const { folder, store } = workspace();
  const endpoint = await startEndpoint(() => "Answer: 12");
  onTestFinished(() => endpoint.close());
  writeFileSync(join(folder, "coppice.config.json"), JSON.stringify(config));
  return function page(flags) {
    const settings = { baseUrl: endpoint.url, method: "cot", ...flags };
    const { prepareQuestion, prepareEdit } = pageRuns({ folder, settings, objects: config }, flags, store);
    return {
      prepare: () => prepareQuestion({ question: QUESTION }),
      ask: async () => run({ ...(await prepareQuestion({ question: QUESTION })), store }),
      edit: ({ runId, graph }) => prepareEdit(runId, graph.thoughts.find(({ call }) => call).id, "Answer: 13"),
    };
  };
}

test("questions and edits share one start of an MCP server, and a failed start is tried again", async () => {
  mcpTools.mockRejectedValueOnce(new Error("Not yet."));
  mcpTools.mockResolvedValue({ name: "notes", tools: [lookUp], close: async () => {} });
  const { ask, edit } = (await viewing({ mcpServers: { notes: { command: "notes" } } }))({ model: "test" });
  await expect(ask()).rejects.toThrow("Not yet.");
  const results = await Promise.all([ask(), ask()]);
  for (const result of results) expect((await edit(result)).task.tools).toMatchObject([{ name: "look" }]);
  expect(mcpTools).toHaveBeenCalledTimes(2);
});

test("an edit takes the viewer's limits, and its price only for the same model", async () => {
  const page = await viewing();
  const [dear, cheap] = [100, 1].map((input) => ({ input, output: input }));
  const original = await page({ model: "large", price: dear }).ask();
  const small = page({ model: "small", price: cheap, maxCost: 5 });
  await small.ask();
  expect(await small.edit(original)).toMatchObject({ model: { name: "large", price: dear }, budget: { costUsd: 5 } });
  expect((await page({ model: "large", price: cheap }).edit(original)).model.price).toEqual(cheap);
});

test("a question is answered from the documents as they are now", async () => {
  const { folder } = workspace();
  const notes = join(folder, "notes");
  mkdirSync(notes);
  const { prepare } = (await viewing())({ model: "test", knowledge: notes, tools: [`docs:${notes}`] });
  for (const text of ["Cats have four legs.", "Cats have five legs now.", "Cats have no legs at all."]) {
    writeFileSync(join(notes, "cats.md"), text);
    const { knowledge, task } = await prepare();
    const [search] = task.tools;
    expect(await knowledge("cats", 1)).toEqual([{ text, file: "cats.md" }]);
    expect(await search.run({ query: "cats" }, {})).toContain(text);
    expect((await prepare()).knowledge).toBe(knowledge);
  }
});
