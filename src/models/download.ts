import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { appendFile, open, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { CoppiceError, messageOf } from "../core/errors.ts";
import { withFileLock } from "../files/lock.ts";
import { proxiedFetch } from "../http/fetch.ts";

export interface Download {
  readonly url: string;
  readonly to: string;
  readonly sha256?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
  /** In bytes. `total` is 0 when the server does not say. */
  readonly onProgress?: (done: number, total: number) => void;
}

const ATTEMPTS = 4;
const PROGRESS_MS = 100;

/**
 * Fetches `url` unless `to` exists, and `to` exists only once it is whole and verified. A broken download carries on
 * from where it stopped. Of two processes that want one file, the second waits for the first.
 */
export async function download(job: Download): Promise<void> {
  const { url, to, signal } = job;
  if (existsSync(to)) return;
  const part = `${to}.part`;
  try {
    await withFileLock(to, { signal, onWait: async () => job.onProgress?.(await sizeOf(part), 0) }, async () => {
      if (existsSync(to)) return;
      await fetchWithRetries(job, part);
      await verify(job, part);
      await rename(part, to);
      await rm(`${part}.etag`, { force: true });
    });
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof CoppiceError) throw error;
    const advice = isDiskError(error)
      ? "Free some space, or set COPPICE_CACHE_DIR to a folder that you can write to."
      : "Check the connection and run the command again: it carries on from where it stopped.";
    throw new CoppiceError("model", `Could not download ${url}: ${reasonOf(error)}. ${advice}`, { cause: error });
  }
}

/** Fetch says only "fetch failed", and keeps what happened in the cause. */
export function reasonOf(error: unknown): string {
  return (error instanceof TypeError && error.cause ? messageOf(error.cause) : "") || messageOf(error);
}

async function fetchWithRetries(job: Download, part: string): Promise<void> {
  let furthest = await sizeOf(part);
  for (let failures = 1; ; failures++) {
    try {
      return await fetchRest(job, part);
    } catch (error) {
      const size = await sizeOf(part);
      if (size > furthest) failures = 1;
      furthest = Math.max(furthest, size);
      if (job.signal?.aborted || error instanceof CoppiceError || isDiskError(error) || failures === ATTEMPTS)
        throw error;
      await sleep(250 * 2 ** (failures - 1), undefined, { signal: job.signal });
    }
  }
}

async function fetchRest({ url, headers, sha256, signal, onProgress }: Download, part: string): Promise<void> {
  // With no checksum, only the ETag can tell that the bytes on disk belong to the file being served now.
  const etag = sha256 ? "" : await readFile(`${part}.etag`, "utf8").catch(() => "");
  const have = sha256 || etag ? await sizeOf(part) : 0;
  const range = have > 0 && { range: `bytes=${have}-`, ...(etag && { "if-range": etag }) };
  const response = await proxiedFetch(url, {
    headers: { ...headers, "accept-encoding": "identity", ...range },
    signal,
  });
  const resumed = response.status === 206;
  const misplaced = resumed && !response.headers.get("content-range")?.startsWith(`bytes ${have}-`);
  if (!response.ok || misplaced) {
    await response.body?.cancel();
    if (response.status === 416 && sha256) return;
    const restart = response.status === 416 || misplaced;
    if (restart) await rm(part, { force: true });
    if (restart || response.status === 429 || response.status >= 500) throw new Error(`status ${response.status}`);
    throw new CoppiceError(
      "model",
      `${url} was refused with status ${response.status}. Check the address and your access to it.`,
    );
  }

  let done = resumed ? have : 0;
  const length = Number(response.headers.get("content-length"));
  const total = length ? done + length : 0;
  let reported = 0;
  const file = await open(part, resumed ? "a" : "w");
  try {
    if (!sha256 && !resumed) await writeFile(`${part}.etag`, response.headers.get("etag") ?? "");
    for await (const chunk of response.body ?? []) {
      await appendFile(file, chunk);
      done += chunk.length;
      if (Date.now() - reported < PROGRESS_MS) continue;
      reported = Date.now();
      onProgress?.(done, total);
    }
    await file.sync();
  } finally {
    await file.close();
  }
  onProgress?.(done, done);
}

async function verify({ url, sha256, signal }: Download, part: string): Promise<void> {
  if (!sha256) return;
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(part, { highWaterMark: 1 << 22, signal })) hash.update(chunk);
  const found = hash.digest("hex");
  if (found === sha256.toLowerCase()) return;
  await rm(part, { force: true });
  throw new CoppiceError(
    "model",
    `${url} failed its checksum (SHA-256 ${found}, expected ${sha256}) and was discarded. Run the command again to fetch it afresh.`,
  );
}

async function sizeOf(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0;
}

function isDiskError(error: unknown): boolean {
  return error instanceof Error && "syscall" in error;
}
