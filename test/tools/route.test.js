import { once } from "node:events";
import { readFileSync } from "node:fs";
import { serve } from "@hono/node-server";
import { expect, onTestFinished, test, vi } from "vitest";
import { agentRoute } from "../../examples/agent-route.ts";
import { calling } from "./support.js";

vi.mock("coppice", () => import("../../src/index.ts"));
vi.mock("coppice/tools", () => import("../../src/built-in-tools.ts"));

async function ask(model, signal) {
  const server = serve({ fetch: agentRoute(model), port: 0, hostname: "127.0.0.1", overrideGlobalObjects: false });
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return fetch(`http://127.0.0.1:${server.address().port}`, { method: "POST", body: "What did 17 cost?", signal });
}

const linesOf = async (response) => (await response.text()).trim().split("\n").map(JSON.parse);

test("the route streams the steps and then the result, in under 40 lines", async () => {
  const lines = await linesOf(await ask(calling("find_order", { id: 17 })));
  expect(lines.map(({ step }) => step?.observation).join()).toContain('"totalUsd":42.5');
  expect(lines.at(-1)).toEqual({ status: "answered", answer: "done", costUsd: 0 });
  const source = readFileSync(new URL("../../examples/agent-route.ts", import.meta.url), "utf8");
  expect(source.trim().split("\n").length).toBeLessThan(40);
});

test("the route keeps to its cost cap", async () => {
  const model = calling("find_order", { id: 17 }, { price: { input: 10_000, output: 10_000 } });
  expect((await linesOf(await ask(model))).at(-1)).toMatchObject({ answer: null, costUsd: 0 });
  expect(model.calls).toEqual([]);
});

test("a disconnect cancels the call in flight", async () => {
  const model = calling("find_order", { id: 17 }, { latencyMs: 60_000 });
  const client = new AbortController();
  await (await ask(model, client.signal)).body.getReader().read();
  await expect.poll(() => model.calls.length, { timeout: 10_000 }).toBe(1);
  expect(model.calls[0].signal.aborted).toBe(false);
  client.abort();
  await expect.poll(() => model.calls[0].signal.aborted, { timeout: 10_000 }).toBe(true);
});
