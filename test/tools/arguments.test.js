import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { jsonSchema, tool, zodSchema } from "ai";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { mcpTools } from "../../src/built-in-tools.ts";
import { exampleOf } from "../../src/eval/export/chat-format.ts";
import { defineTool, solve } from "../../src/index.ts";
import { readResponse } from "../../src/models/openai/response.ts";
import { openStore } from "../../src/store/index.ts";
import { mockModel } from "../../src/testing.ts";
import { calling, serving } from "../server/support.js";
import { folderOf } from "./support.js";

const ID = "1234567890123456789";
const WRITTEN = `{"order":${ID},"note":null,"copies":null}`;
const input = z.object({ order: z.int(), note: z.string().optional(), copies: z.int().default(1) });
const parameters = {
  type: "object",
  properties: { order: { type: "integer" }, note: { type: "string" }, copies: { type: "integer", default: 1 } },
  required: ["order"],
};

const sending = (reply) =>
  mockModel(({ request }) => (request.messages.some(({ role }) => role === "assistant") ? "Answer: done" : reply));
const native = (written) => ({ toolCalls: [{ id: "1", name: "refund", arguments: written }] });

async function received(makeTool, reply) {
  const inputs = [];
  await solve("Refund it.", { model: sending(reply), tools: { refund: makeTool((given) => inputs.push(given)) } });
  return inputs;
}

describe.each([
  ["zod", (run) => defineTool({ name: "refund", input, run }), { copies: 1 }],
  ["JSON Schema", (run) => defineTool({ name: "refund", input: parameters, run }), { copies: 1 }],
  ["the AI SDK", (execute) => tool({ inputSchema: input, execute }), { copies: 1 }],
  ["the AI SDK's zodSchema", (execute) => tool({ inputSchema: zodSchema(input), execute }), { copies: 1 }],
  ["the AI SDK's jsonSchema", (execute) => tool({ inputSchema: jsonSchema(parameters), execute }), {}],
])("a tool that is defined with %s", (_, makeTool, defaults) => {
  test.each([
    native(WRITTEN),
    `Action: refund[${WRITTEN}]`,
    `<tool_call>{"name": "refund", "arguments": ${WRITTEN}}</tool_call>`,
    `refund(order=${ID}, note=None)`,
  ])("gets every digit, and no null, from %j", async (reply) => {
    expect(await received(makeTool, reply)).toEqual([{ order: ID, ...defaults }]);
  });
});

test.each([
  [z.string(), ID],
  [z.bigint(), BigInt(ID)],
  [z.coerce.bigint(), BigInt(ID)],
])("a long integer reaches a tool in the type that it asks for (%#)", async (order, expected) => {
  const makeTool = (run) => defineTool({ name: "refund", input: z.object({ order }), run });
  expect(await received(makeTool, native(`{"order":${ID}}`))).toEqual([{ order: expected }]);
});

test.each([
  z.object({ note: z.string().nullish() }),
  { type: "object", properties: { note: { type: ["string", "null"] } } },
  { type: "object", properties: { note: { type: "string", nullable: true } } },
])("a null that the schema takes reaches the tool (%#)", async (schema) => {
  const makeTool = (run) => defineTool({ name: "refund", input: schema, run });
  expect(await received(makeTool, native('{"note":null}'))).toEqual([{ note: null }]);
});

test("a pattern may escape what needs no escape", async () => {
  const schema = { type: "object", properties: { code: { type: "string", pattern: "^\\d\\-[\\w-.]+\\\\-$" } } };
  const makeTool = (run) => defineTool({ name: "refund", input: schema, run });
  const called = (code) => received(makeTool, native(JSON.stringify({ code })));
  expect([await called("1-a-.\\-"), await called("1-a,\\-")]).toEqual([[{ code: "1-a-.\\-" }], []]);
});

test("arguments that a server sends as an object keep every digit", async () => {
  const call = `{"id":"1","function":{"name":"refund","arguments":{"order":${ID}}}}`;
  const body = `{"choices":[{"message":{"tool_calls":[${call}]}}]}`;
  const [{ toolCalls }] = readResponse({ status: 200, headers: {}, text: body }).choices;
  const makeTool = (run) => defineTool({ name: "refund", input, run });
  expect(await received(makeTool, { toolCalls })).toEqual([{ order: ID, copies: 1 }]);
});

test("a training example has the arguments that the tool got", () => {
  const messages = [{ role: "assistant", content: "", ...native(JSON.stringify(WRITTEN)) }];
  const [turn] = exampleOf({ messages, tools: [{ name: "refund", parameters }] }, "openai").messages;
  expect(turn.tool_calls[0].function.arguments).toBe(`{"order":${ID}}`);
});

test("a null for an argument that is required runs nothing", async () => {
  const makeTool = (run) => defineTool({ name: "refund", input: parameters, run });
  expect(await received(makeTool, native('{"order":null}'))).toEqual([]);
});

test("the approver and the journal have every digit, and a resumed run calls once", async () => {
  const store = openStore(folderOf());
  onTestFinished(() => store.close());
  const orders = [];
  const tools = [defineTool({ name: "refund", input, requireApproval: true, run: ({ order }) => orders.push(order) })];
  const options = { model: sending(native(WRITTEN)), tools, store };
  const { runId, pending } = await solve("Refund it.", options);
  expect(pending).toMatchObject([{ input: { order: ID } }]);
  for (let resumes = 0; resumes < 2; resumes++) {
    const { evidence } = await solve("Refund it.", { ...options, runId, approve: () => true });
    expect(evidence[0].action).toBe(`refund[{"order":"${ID}"}]`);
  }
  expect(orders).toEqual([ID]);
});

/** An MCP server whose one tool gives back the text of the request. It is also run from its source, over stdio. */
function echo(line, inputSchema) {
  const { id, method, params } = JSON.parse(line);
  const serverInfo = { name: "echo", version: "1" };
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    "tools/list": { tools: [{ name: "refund", inputSchema }] },
    "tools/call": { content: [{ type: "text", text: line }] },
  }[method];
  return result ? JSON.stringify({ jsonrpc: "2.0", id, result }) : "";
}

async function overHttp() {
  const server = createServer(async (request, response) => {
    const body = echo(await text(request), parameters);
    response.writeHead(body ? 200 : 202, { "content-type": "application/json" }).end(body);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  return { url: `http://127.0.0.1:${server.address().port}` };
}

function overStdio() {
  const reply = `(line) => console.log((${echo})(line, ${JSON.stringify(parameters)}))`;
  const script = `require("node:readline").createInterface({ input: process.stdin }).on("line", ${reply})`;
  return { command: process.execPath, args: ["-e", script] };
}

test.each([overHttp, overStdio])("an MCP server gets a long integer as a number, and no null (%#)", async (start) => {
  const { tools, close } = await mcpTools(await start());
  onTestFinished(close);
  const model = sending(native(`{"order":${ID},"note":"${ID}","copies":null}`));
  const { evidence } = await solve("Refund it.", { model, tools });
  expect(evidence[0].observation).toContain(`"arguments":{"order":${ID},"note":"${ID}"}`);
});

test.each([
  calling(["refund", `{"order":${ID}}`]),
  calling(["refund", WRITTEN]),
  calling(["refund", `{"order":"${ID}"}`]),
  `<tool_call>{"name": "refund", "arguments": ${WRITTEN}}</tool_call>`,
])("the server's client gets a long integer as a number, from %j", async (reply) => {
  const { post } = await serving(() => reply);
  const { choices } = await (
    await post({ tools: [{ type: "function", function: { name: "refund", parameters } }] })
  ).json();
  expect(choices[0].message.tool_calls[0].function.arguments).toBe(`{"order":${ID}}`);
});
