import { createHash, randomBytes } from "node:crypto";
import { createReadStream } from "node:fs";
import { chmod, lstat, mkdir, readdir, rename, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import type { LlamaModel, Token } from "node-llama-cpp";
import { hash } from "../../core/json.ts";
import { cacheDir } from "../cache-dir.ts";
import type { Prompt } from "./prompt.ts";
import { type Slot, type Slots, sharedLength } from "./slots.ts";

/** The state of prompts' fixed starts, on disk between runs. It only saves time, so no failure here is an error. */
export interface KeptPrefixes {
  /** True when the slot now holds exactly these tokens. */
  restore(slots: Slots, slot: Slot, tokens: readonly Token[]): Promise<boolean>;
  keep(slots: Slots, slot: Slot): Promise<void>;
}

const MOST_BYTES = 2 ** 30;
const MOST_IDLE_MS = 7 * 24 * 3600 * 1000;
/** Where each row has examples of its own, no start comes again, and a job must not write one for every row. */
const MOST_WRITES = 4;

/** How many of a prompt's tokens stand before the run's own problem. None, unless it is plain where that starts. */
export function fixedLength(model: LlamaModel, { text, tokens }: Prompt, problem: string | undefined): number {
  const at = problem ? text.indexOf(problem.trim()) : -1;
  if (at <= 0) return 0;
  // The last token may be spelled otherwise before another problem.
  const fixed = model.tokenize(text.slice(0, at), true).slice(0, -1);
  const start = fixed[0] === tokens[0] ? 0 : 1;
  return start + sharedLength(fixed, tokens.slice(start));
}

/** `weights` is whatever tells these weights from all others. */
export function keptPrefixes(weights: unknown): KeptPrefixes {
  const folder = keptFolder();
  const keyOf = ({ layout }: Slots, tokens: readonly Token[]) => hash([weights, layout, tokens]);
  let writes = 0;

  async function restore(slots: Slots, slot: Slot, tokens: readonly Token[]): Promise<boolean> {
    if (!(await isPrivate(folder))) return false;
    const key = keyOf(slots, tokens);
    const name = (await prune(folder)).find((one) => one.startsWith(key));
    if (!name) return false;
    const path = join(folder, name);
    // llama.cpp trusts what it loads, so a file must first prove that it is what was written under this key.
    if (name !== (await nameOf(key, path))) {
      await rm(path);
      return false;
    }
    await utimes(path, new Date(), new Date());
    await slots.load(slot, path);
    return slot.tokens.length === tokens.length;
  }

  async function keep(slots: Slots, slot: Slot): Promise<void> {
    if (writes++ >= MOST_WRITES) return;
    await mkdir(folder, { recursive: true, mode: 0o700 });
    if (!(await isPrivate(folder))) return;
    const partial = join(folder, `partial-${randomBytes(8).toString("hex")}`);
    try {
      if (!(await slots.save(slot, partial))) return;
      await chmod(partial, 0o600);
      await rename(partial, join(folder, await nameOf(keyOf(slots, slot.tokens), partial)));
    } finally {
      await rm(partial, { force: true });
    }
    await prune(folder);
  }

  return {
    restore: (...args) => restore(...args).catch(() => false),
    keep: (...args) => keep(...args).catch(() => {}),
  };
}

export function keptFolder(): string {
  return join(cacheDir(), "prefixes");
}

export async function isPrivate(folder: string): Promise<boolean> {
  const found = await lstat(folder);
  return found.isDirectory() && (!process.getuid || (found.uid === process.getuid() && (found.mode & 0o077) === 0));
}

async function nameOf(key: string, path: string): Promise<string> {
  const digest = createHash("sha256").update(key);
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) digest.update(chunk);
  return `${key}-${digest.digest("hex")}`;
}

/** Deletes the files that are too old, then the least lately used that do not fit. Gives the names of the rest. */
export async function prune(folder: string): Promise<string[]> {
  const names = await readdir(folder);
  const files = await Promise.all(names.map(async (name) => ({ name, ...(await stat(join(folder, name))) })));
  const kept: string[] = [];
  let bytes = 0;
  for (const { name, size, mtimeMs } of files.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
    if (bytes + size > MOST_BYTES || Date.now() - mtimeMs > MOST_IDLE_MS) await rm(join(folder, name), { force: true });
    else {
      bytes += size;
      kept.push(name);
    }
  }
  return kept;
}
