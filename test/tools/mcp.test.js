import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createListener } from "node:net";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { mcpTools } from "../../src/built-in-tools.ts";
import { openTools } from "../../src/config/tools.ts";
import { readValue, tool } from "../../src/config/values.ts";
import { solve } from "../../src/index.ts";
import { serveFetch, startProxy } from "../support/proxy.js";
import { modernServer } from "./modern-server.js";
import { calling, EVERYTHING, folderOf, SERVER, use } from "./support.js";

const KEY = "not-a-real-key-123";
const notes = (mode = "", more = {}) => ({ command: process.execPath, args: [SERVER, mode], ...more });
const namesOf = (tools) => tools.map(({ name }) => name);
afterEach(() => vi.unstubAllEnvs());

async function opened(server) {
  const connection = await mcpTools(server);
  onTestFinished(connection.close);
  return connection;
}

test("a real server from npm works end to end", async () => {
  const { tools } = await opened({ command: process.execPath, args: [EVERYTHING, "stdio"] });
  const model = calling("get-sum", { a: 19, b: 23 });
  const { status, evidence } = await solve("Use the tool.", { model, tools });
  expect([status, evidence[0].observation]).toEqual(["answered", expect.stringContaining("42")]);
  expect(await use(tools, "get-tiny-image")).toContain("[image/png, not shown]");
  expect(() => tools.find(({ name }) => name === "get-sum").validate({ a: "x" })).toThrow(/Expected "number"/);
});

test("pages, hints, names, errors, variables and cancelling", async () => {
  vi.stubEnv("NOTES_KEY", KEY).stubEnv("OTHER", "private");
  const { tools, close } = await opened(notes("", { env: { API_KEY: `\${NOTES_KEY}` } }));
  expect(namesOf(tools)).toEqual(["whoami", "notes_write", "fail", "die", "hang", "finish_tool"]);
  expect(tools.slice(0, 2)).toMatchObject([{ readOnly: true }, { readOnly: false, repeatable: true }]);
  const { pid, ...variables } = JSON.parse(await use(tools, "whoami"));
  expect(variables).toEqual({ key: "[hidden]" });
  await expect(use(tools, "fail")).rejects.toThrow("No such note.");
  await expect(use(tools, "hang", {}, AbortSignal.timeout(20))).rejects.toThrow(/abort/);
  await close();
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  await expect(use(tools, "whoami")).rejects.toThrow("was closed");
});

test("a list of tools that goes round in a circle is read once", async () => {
  expect((await opened(notes("circle"))).tools).toHaveLength(6);
});

async function overHttp() {
  const { fetch } = createMcpHandler(modernServer, { legacy: "reject" });
  return serveFetch(fetch);
}

test.each([
  ["stdio", () => ({ command: process.execPath, args: [SERVER.replace(/server\.js$/, "modern-server.js"), "stdio"] })],
  ["HTTP", async () => ({ url: `http://127.0.0.1:${await overHttp()}/mcp` })],
  [
    "HTTP, behind a proxy",
    async () => {
      await startProxy(await overHttp());
      return { url: "http://maps.invalid/mcp" };
    },
  ],
])("a server of protocol 2026-07-28 alone takes a tuple, and gives a structured result, over %s", async (_, server) => {
  const { tools } = await opened(await server());
  const { evidence } = await solve("Where?", { model: calling("locate", { point: [59.9, 10.7] }), tools });
  expect(evidence[0].observation).toBe('Found 1 place.\n{"city":"Oslo","north":59.9}');
  expect(() => tools[0].validate({ point: [59.9, "east"] })).toThrow(/number/);
});

test("a structured result that the text repeats is shown once", async () => {
  const { tools } = await opened({ url: `http://127.0.0.1:${await overHttp()}/mcp` });
  const shown = (texts, structuredContent) => use(tools, "echo", { texts, structuredContent });
  expect(await shown(['{ "b": 2, "a": 1 }'], { a: 1, b: 2 })).toBe('{ "b": 2, "a": 1 }');
  expect(await shown(["Oslo"], { result: "Oslo" })).toBe("Oslo");
  expect(await shown(["Oslo", "7"], { result: ["Oslo", 7] })).toBe("Oslo\n7");
  expect(await shown(["Oslo"], { result: ["Oslo", 7] })).toBe('Oslo\n{"result":["Oslo",7]}');
});

test("settings choose, rename and mark tools", async () => {
  const settings = {
    only: ["notes.write", "fail"],
    prefix: "n_",
    requireApproval: ["notes.write"],
    readOnly: ["fail"],
  };
  expect((await opened(notes("", settings))).tools).toMatchObject([
    { name: "n_notes_write", requireApproval: true, readOnly: false },
    { name: "n_fail", readOnly: true },
  ]);
});

test("a server that dies fails that call, and is started once for the next ones", async () => {
  const { tools } = await opened(notes());
  await expect(use(tools, "die")).rejects.toThrow(/ended during the call.*code 3.*out of memory/s);
  const [one, other] = await Promise.all([use(tools, "whoami"), use(tools, "whoami")]);
  expect([one, other]).toEqual([expect.stringContaining("pid"), one]);
});

test("a server behind a script, which ignores its input and SIGTERM, is ended", async () => {
  const listener = createListener().listen(0, "127.0.0.1");
  onTestFinished(() => listener.close());
  await once(listener, "listening");
  const connected = once(listener, "connection");
  const script = `"$0" "$1" stubborn ${listener.address().port}; true`;
  const { close } = await opened({ command: "sh", args: ["-c", script, process.execPath, SERVER] });
  const [socket] = await connected;
  onTestFinished(() => socket.resume().destroy());
  expect(socket.resume().closed).toBe(false);
  await close();
  await expect.poll(() => socket.closed, { timeout: 10_000 }).toBe(true);
});

test.each([
  [{ command: "./no-such-server" }, /did not start.*not found/],
  [notes("crash", { env: { API_KEY: KEY } }), /exited with code 1.*bad key \[hidden\]/s],
  [notes("silent", { startSeconds: 0.2 }), /no answer in 0.2 s/],
  [notes("", { requireApproval: ["fial"] }), /Did you mean "fail"/],
  [notes("", { env: { A: `\${COPPICE_TEST_UNSET}` } }), /needs COPPICE_TEST_UNSET/],
  [notes("", { approval: true }), /Did you mean "requireApproval"/],
  [notes("", { args: "x" }), /cannot take that "args"/],
  [notes("", { cwd: SERVER }), /did not start/],
  [{}, /either a "command" or a "url"/],
  [{ url: "nonsense" }, /http or https/],
])("a server that cannot be used is refused (%#)", async (server, message) => {
  await expect(mcpTools(server)).rejects.toMatchObject({ code: "input", message: expect.stringMatching(message) });
});

test.each([404, 400])("over HTTP: headers, a session lost with %i, closing, a wrong key, no server", async (status) => {
  const sessions = new Map();
  const http = createServer(async (request, response) => {
    const { authorization, "mcp-session-id": id } = request.headers;
    if (authorization !== `Bearer ${KEY}`) return response.writeHead(401).end(`Bad: ${authorization}`);
    if (id) return sessions.get(id)?.handleRequest(request, response) ?? response.writeHead(status).end();
    const server = new McpServer({ name: "clock", version: "1" });
    server.registerTool("now", {}, () => ({ content: [], structuredContent: { hour: 12 } }));
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (made) => sessions.set(made, transport),
      onsessionclosed: (ended) => sessions.delete(ended),
    });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => http.close());
  await once(http, "listening");
  const url = `http://127.0.0.1:${http.address().port}/mcp`;

  const { tools, close } = await opened({ url, headers: { Authorization: `Bearer ${KEY}` } });
  expect(await use(tools, "now")).toBe('{"hour":12}');
  sessions.clear();
  expect([await use(tools, "now"), sessions.size]).toEqual(['{"hour":12}', 1]);
  await close();
  expect(sessions.size).toBe(0);
  const wrong = { url, headers: { Authorization: "Bearer another-made-up-key" } };
  await expect(mcpTools(wrong)).rejects.toThrow(/HTTP 401.*Bearer \[hidden\]/);
  http.removeAllListeners("request").on("request", ({ socket }) => socket.destroy());
  await expect(mcpTools({ url })).rejects.toThrow("could not be used");
});

test("flags and a config file add up, and clashing names take their server's", async () => {
  const folder = folderOf({ "papers/a.txt": "Hello." });
  const mcpServers = { mine: notes("", { only: ["whoami"] }), off: { command: "./none", disabled: true } };
  const flags = {
    tools: ["calculator", "docs:papers", `mcp:OTHER='a b' "${process.execPath}" '${SERVER}'`],
    requireApproval: ["fail"],
  };
  const { tools, close } = await openTools([{ tools: ["calculator"], mcpServers }, flags], { folder });
  onTestFinished(close);
  expect(namesOf(tools).slice(0, 4)).toEqual(["calculator", "search_documents", "mine_whoami", "notes_whoami"]);
  expect(namesOf(tools.filter(({ requireApproval }) => requireApproval))).toEqual(["fail"]);
  expect(await use(tools, "notes_whoami")).toContain('"other":"a b"');
});

test.each([
  ["calculater", 'Did you mean "calculator"'],
  ["mcp:", "mcp:COMMAND or mcp:URL"],
  ["mcp:node 'x", "unclosed quote"],
  ["wikipedia(corpus=none.json)", /coppice-tools-.*none.json: there is no such file/],
  ["none.ts", "no tools file"],
])("--tool %s is refused", async (spec, message) => {
  await expect(openTools([{ tools: [spec] }], { folder: folderOf() })).rejects.toThrow(message);
});

test.each([
  "mcp:https://example.invalid/mcp?api_key=@",
  "mcp:server postgres://me:@@example.invalid/db",
  "mcp:server --access-token @",
  "mcp:GITHUB_TOKEN=@ server",
  'mcp:server --header "Authorization: Bearer @"',
])("--tool takes a variable, but not a secret, in %s", (form) => {
  const read = (value) => readValue(tool, form.replace("@", value), "--tool");
  expect(() => read(KEY)).toThrow(/^--tool seems to hold a key(?!.*not-a-real)/);
  expect(read(`\${KEY}`)).toContain(`\${KEY}`);
});
