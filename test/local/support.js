import { createHash } from "node:crypto";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

export function tempFolder(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "coppice-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

export function ask(
  model,
  content,
  { seeds = [1], signal = new AbortController().signal, onProgress, keepBefore, ...request } = {},
) {
  return Promise.all(
    model.sample({ messages: [{ role: "user", content }], ...request }, { seeds, signal, onProgress, keepBefore }),
  );
}

/** Records what the embedded model evaluates from now until the test ends. */
export function watchEvaluations() {
  const batches = [];
  let model;
  const record = (message) => {
    model = message.model;
    batches.push(message.feeds);
  };
  subscribe("coppice:local:evaluate", record);
  onTestFinished(() => unsubscribe("coppice:local:evaluate", record));
  const tokens = () => batches.flat().flatMap((feed) => feed.tokens);
  return { batches, count: () => tokens().length, text: () => model.detokenize(tokens()) };
}

/** Node's arguments to run `body` in a process of its own, with a source file's exports as `source`. */
export function script(file, body) {
  const path = fileURLToPath(new URL(`../../src/models/${file}`, import.meta.url));
  const load = `const { createJiti } = await import("jiti");
    const source = await createJiti(${JSON.stringify(path)}).import(${JSON.stringify(path)});`;
  // Not --input-type=module: node-llama-cpp forks a check of its binary, which would inherit the flag and fail.
  return ["-e", `(async () => { ${load}\n${body} })()`];
}

/** Serves `{ "OWNER/NAME": { FILE: bytes } }` as a read-only mirror does. `hub.intercept` may answer first. */
export async function startHub(repositories) {
  const hub = { requests: [], intercept: () => false };
  const server = createServer((request, response) => {
    hub.requests.push({ method: request.method, url: request.url, ...request.headers });
    if (hub.intercept(request, response)) return;
    const listed = repositories[request.url.match(/^\/api\/models\/(.+)\/revision\//)?.[1]];
    if (listed)
      return response.end(JSON.stringify({ siblings: Object.keys(listed).map((rfilename) => ({ rfilename })) }));
    const [, repository, revision, name] = request.url.match(/^\/(.+)\/resolve\/([^/]+)\/(.+)$/) ?? [];
    if (!repositories[repository]?.[name]) return response.writeHead(404).end();
    const bytes = Buffer.from(repositories[repository][name]);
    const from = Number(request.headers.range?.match(/\d+/)[0] ?? 0);
    if (from >= bytes.length) return response.writeHead(416).end();
    response.writeHead(from ? 206 : 200, {
      etag: `"${sha256(bytes)}"`,
      "x-repo-commit": revision === "main" ? "c0ffee" : revision,
      "content-length": bytes.length - from,
      ...(from && { "content-range": `bytes ${from}-${bytes.length - 1}/${bytes.length}` }),
    });
    response.end(bytes.subarray(from));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  hub.url = `http://127.0.0.1:${server.address().port}`;
  hub.close = () => server.close().closeAllConnections();
  onTestFinished(hub.close);
  return hub;
}
