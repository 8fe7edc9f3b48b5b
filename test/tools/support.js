import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { mockModel } from "../../src/models/mock.ts";

export const SERVER = fileURLToPath(new URL("server.js", import.meta.url));
export const EVERYTHING = fileURLToPath(
  new URL("../../node_modules/@modelcontextprotocol/server-everything/dist/index.js", import.meta.url),
);

/** A model that makes one call, and then answers "done". */
export function calling(name, input, options) {
  const call = { toolCalls: [{ id: "call-1", name, arguments: JSON.stringify(input) }] };
  return mockModel(
    ({ request }) => (request.messages.some(({ role }) => role === "tool") ? "Answer: done" : call),
    options,
  );
}

export function use(tools, name, input = {}, signal = new AbortController().signal) {
  return tools.find((tool) => tool.name === name).run(input, { signal, callId: "call-1" });
}

export function folderOf(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "coppice-tools-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
