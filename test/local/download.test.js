import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test, vi } from "vitest";
import { download } from "../../src/models/download.ts";
import { script, sha256, startHub, tempFolder } from "./support.js";

vi.setConfig({ testTimeout: 60_000 });
const bytes = randomBytes(200_000);

async function setUp() {
  const hub = await startHub({ "a/b": { file: bytes } });
  const folder = tempFolder();
  const job = { url: `${hub.url}/a/b/resolve/main/file`, to: join(folder, "file"), sha256: sha256(bytes) };
  const inChild = script("download.ts", `await source.download(${JSON.stringify(job)});`);
  const sendHalf = (response) =>
    response.writeHead(200, { "content-length": bytes.length, etag: '"v1"' }).write(bytes.subarray(0, 100_000));
  const halfOnDisk = () => vi.waitFor(() => expect(statSync(`${job.to}.part`).size).toBe(100_000), 30_000);
  const expectWhole = () => {
    expect(readdirSync(folder)).toEqual(["file"]);
    expect(sha256(readFileSync(job.to))).toBe(job.sha256);
  };
  return { hub, folder, job, inChild, sendHalf, halfOnDisk, expectWhole };
}

test.each([true, false])("a dropped connection carries on from where it stopped (checksum: %s)", async (checked) => {
  const { hub, job, sendHalf, halfOnDisk, expectWhole } = await setUp();
  hub.intercept = (request, response) => {
    if (request.headers.range) return false;
    sendHalf(response);
    return halfOnDisk().then(() => response.destroy());
  };
  const onProgress = vi.fn();
  await download({ ...job, sha256: checked ? job.sha256 : undefined, onProgress });
  expect(hub.requests.map((request) => request.range)).toEqual([undefined, "bytes=100000-"]);
  expect(hub.requests[1]["if-range"]).toBe(checked ? undefined : '"v1"');
  expect(onProgress).toHaveBeenLastCalledWith(200_000, 200_000);
  expectWhole();
});

test("a server that ignores ranges starts the file again", async () => {
  const { hub, job, expectWhole } = await setUp();
  writeFileSync(`${job.to}.part`, bytes.subarray(0, 500));
  hub.intercept = (_, response) => response.end(bytes);
  await download(job);
  expectWhole();
});

test("a file that fails its checksum is discarded", async () => {
  const { folder, job } = await setUp();
  await expect(download({ ...job, sha256: sha256("other") })).rejects.toThrow(/failed its checksum/);
  expect(readdirSync(folder)).toEqual([]);
});

test("a refusal is not retried", async () => {
  const { hub, job } = await setUp();
  await expect(download({ ...job, url: `${job.url}2` })).rejects.toThrow(/status 404/);
  expect(hub.requests).toHaveLength(1);
});

test("two processes that start together fetch the file once", async () => {
  const { hub, job, inChild, sendHalf, halfOnDisk, expectWhole } = await setUp();
  let finish;
  hub.intercept = (_, response) => {
    finish = () => response.end(bytes.subarray(100_000));
    sendHalf(response);
    return true;
  };
  const first = promisify(execFile)(process.execPath, inChild);
  await halfOnDisk();
  await Promise.all([first, download({ ...job, onProgress: vi.fn().mockImplementationOnce(() => finish()) })]);
  expect(hub.requests).toHaveLength(1);
  expectWhole();
});

test("after kill -9, the lock does not block and the bytes are kept", async () => {
  const { hub, job, inChild, sendHalf, halfOnDisk, expectWhole } = await setUp();
  hub.intercept = (request, response) => !request.headers.range && [sendHalf(response)];
  const child = spawn(process.execPath, inChild);
  await halfOnDisk();
  child.kill("SIGKILL");
  await once(child, "exit");
  await download({ ...job, signal: AbortSignal.timeout(20_000) });
  expect(hub.requests.at(-1).range).toBe("bytes=100000-");
  expectWhole();
});

test("an abort keeps what has arrived", async () => {
  const { hub, folder, job, sendHalf, halfOnDisk } = await setUp();
  hub.intercept = (_, response) => [sendHalf(response)];
  const stop = new AbortController();
  const downloading = download({ ...job, signal: stop.signal });
  await halfOnDisk();
  stop.abort(new Error("enough"));
  await expect(downloading).rejects.toThrow("enough");
  expect(readdirSync(folder)).toEqual(["file.part"]);
});
