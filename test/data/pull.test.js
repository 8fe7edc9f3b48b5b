import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import pullData from "../../src/cli/commands/data.ts";
import { openDataset } from "../../src/data/dataset.ts";
import { cachedPath, pullSet, setsNamed } from "../../src/data/pull.ts";
import { PUBLIC_SETS } from "../../src/data/sets.ts";
import { dataPath, dataTest } from "../support/shared.js";
import { folderOf } from "./files.js";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

/** An empty cache, and a loopback server in place of the sets' hosts. Returns the paths that were requested. */
async function mirror(content) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.end(content);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  vi.stubEnv("COPPICE_DATA_MIRROR", `http://127.0.0.1:${server.address().port}/`);
  vi.stubEnv("COPPICE_CACHE_DIR", folderOf({}));
  return requests;
}

async function command(name, flags = {}) {
  const spies = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, "write").mockReturnValue(true));
  const code = await pullData(name, flags);
  const [out, err] = spies.map((spy) => spy.mock.calls.map(([text]) => text).join(""));
  vi.restoreAllMocks();
  return { code, out, err };
}

test("every file is pinned to a commit and has a checksum", () => {
  for (const { url, sha256 } of PUBLIC_SETS.flatMap((set) => set.files)) {
    expect(url).toMatch(/^https:\/\/.*\/[0-9a-f]{40}\//);
    expect(sha256).toMatch(/^[0-9a-f]{64}$/);
  }
});

test("a set is fetched once, and again if its copy was changed", async () => {
  const requests = await mirror("rows");
  const sha256 = createHash("sha256").update("rows").digest("hex");
  const set = { name: "mine", files: [{ url: "https://makers.invalid/a/rows.txt", sha256 }] };
  const [path] = await pullSet(set);
  await pullSet(set);
  expect(requests).toEqual(["/a/rows.txt"]);
  writeFileSync(path, "edited");
  await pullSet(set);
  expect(readFileSync(path, "utf8")).toBe("rows");
});

test("a file that fails its checksum is not kept", async () => {
  await mirror("something else");
  expect(await command("gsm8k")).toMatchObject({ code: 1, out: "", err: expect.stringContaining("checksum") });
  expect(existsSync(cachedPath(setsNamed("gsm8k")[0]))).toBe(false);
});

test("names are listed with their licences, forgiving in spelling, and suggested", async () => {
  await mirror("");
  expect((await command(undefined)).out).toMatch(/gsm8k.*\n.*Cobbe.*MIT/);
  expect(JSON.parse((await command(undefined, { json: true })).out)[0]).toMatchObject({ name: "gsm8k", pulled: false });
  expect(await command("gsm8")).toMatchObject({ code: 2, err: expect.stringContaining('Did you mean "gsm8k"') });
  expect(setsNamed("MATH-500")).toMatchObject([{ name: "math500" }]);
  expect(setsNamed("sorting").map((set) => set.name)).toEqual(["sorting-32", "sorting-64", "sorting-128"]);
  await expect(openDataset("gsm8k", { labelled: true })).rejects.toThrow("coppice data pull gsm8k");
});

dataTest("a pulled set opens by its name", async () => {
  await mirror(readFileSync(dataPath("math/aime2024.jsonl")));
  const { code, out } = await command("aime2024");
  expect([code, existsSync(out.trim())]).toEqual([0, true]);
  expect(await openDataset("aime2024", { labelled: true })).toMatchObject({ name: "aime2024", count: 30 });
});
