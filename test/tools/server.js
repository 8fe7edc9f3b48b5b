// A small MCP server over stdio, with the faults that real ones have. Its first argument picks one.
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { createInterface } from "node:readline";

const [mode, port] = process.argv.slice(2);
const inputSchema = { type: "object", properties: { text: { type: "string" } } };
const pages = [
  [{ name: "whoami", inputSchema, annotations: { readOnlyHint: true } }],
  [
    { name: "notes.write", inputSchema, annotations: { idempotentHint: true } },
    ...["fail", "die", "hang", "finish"].map((name) => ({ name, inputSchema })),
  ],
];
const text = (said) => ({ content: [{ type: "text", text: said }] });
const calls = {
  whoami: () => text(JSON.stringify({ pid: process.pid, key: process.env.API_KEY, other: process.env.OTHER })),
  "notes.write": (input) => writeFileSync("note.txt", input.text, { flag: "a" }) ?? text("Written."),
  fail: () => ({ ...text("No such note."), isError: true }),
  die: () => process.stderr.write("out of memory", () => process.exit(3)) && undefined,
  hang: () => undefined,
};
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "notes", version: "1" },
  }),
  "tools/list": ({ cursor }) => ({
    tools: pages[cursor ? 1 : 0],
    nextCursor: cursor && mode !== "circle" ? undefined : "next",
  }),
  "tools/call": ({ name, arguments: input }) => calls[name](input),
};

if (mode === "crash") throw new Error(`bad key ${process.env.API_KEY}`);
if (mode === "stubborn") {
  // The test knows that this process is alive for as long as its socket is open.
  connect(Number(port), "127.0.0.1").on("close", () => process.exit());
  process.on("SIGTERM", () => {});
}
console.log("Starting up…");
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = mode === "silent" ? undefined : methods[method]?.(params ?? {});
  if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}
