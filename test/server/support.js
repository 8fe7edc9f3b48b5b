import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import OpenAI from "openai";
import { onTestFinished } from "vitest";
import { createHandler } from "../../src/server/index.ts";
import { listen } from "../../src/server/listen.ts";
import { startEndpoint } from "../support/endpoint.js";

export const VOTE = "self-consistency(samples=3,stop=none)";
export const question = [{ role: "user", content: "What is 6 times 7?" }];
export const city = {
  type: "object",
  properties: { city: { type: "string" } },
  required: ["city"],
  additionalProperties: false,
};
export const weather = { type: "function", function: { name: "weather", parameters: city } };

/** A reply that makes these calls, each a name and the text of its arguments. */
export const calling = (...calls) => ({
  tool_calls: calls.map(([name, text], i) => ({
    id: `call_${i}`,
    type: "function",
    function: { name, arguments: text },
  })),
});

/** A script that gives these replies in turn, again and again. */
export const inTurn =
  (...replies) =>
  (_, { call }) =>
    replies[call % replies.length];

export function folder() {
  const path = mkdtempSync(join(tmpdir(), "coppice-server-"));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

/** The server on a loopback port, in front of a scripted endpoint. `options.model` holds that model's settings. */
export async function serving(script, { model, ...options } = {}) {
  const upstream = await startEndpoint(script);
  const logs = [];
  const handler = await createHandler({
    model: { name: "test", baseUrl: upstream.url, ...model },
    log: (record) => logs.push(record),
    ...options,
  });
  const server = await listen(handler, "127.0.0.1", 0);
  onTestFinished(async () => {
    await server.close(0);
    await upstream.close();
  });
  const post = (body, { path = "chat/completions", ...init } = {}) =>
    fetch(`${server.url}/${path}`, {
      method: "POST",
      body: JSON.stringify({ model: VOTE, ...(path !== "responses" && { messages: question }), ...body }),
      ...init,
    });
  const client = new OpenAI({ baseURL: server.url, apiKey: options.key ?? "unused" });
  return { upstream, handler, server, logs, post, client };
}

export const framesOf = (text) => [...text.matchAll(/^data: (\{.*)$/gm)].map(([, json]) => JSON.parse(json));

export async function refusal(responding) {
  const response = await responding;
  return { status: response.status, ...(await response.json()).error };
}
