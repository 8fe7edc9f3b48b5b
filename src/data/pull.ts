import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { basename, join, posix } from "node:path";
import { CoppiceError } from "../core/errors.ts";
import { nearest, unknownName } from "../core/suggest.ts";
import { problem } from "../files/problem.ts";
import { cacheDir } from "../models/cache-dir.ts";
import { download } from "../models/download.ts";
import { PUBLIC_SETS, type PublicSet, type SetFile } from "./sets.ts";

const NAMES = PUBLIC_SETS.map(({ name }) => name);

interface PullOptions {
  readonly signal?: AbortSignal;
  /** In bytes. `total` is 0 when the server does not say. */
  readonly onProgress?: (done: number, total: number) => void;
}

/** One set by its name, or every size of a family such as "sorting". */
export function setsNamed(name: string): PublicSet[] {
  const sets = matchingSets(name);
  if (sets.length === 0) throw unknownName("data set", name, NAMES);
  return sets;
}

function matchingSets(name: string): PublicSet[] {
  const plain = (text: string) => text.toLowerCase().replace(/[-_]0?/g, "");
  return PUBLIC_SETS.filter((set) => [set.name, set.name.replace(/-\d+$/, "")].map(plain).includes(plain(name)));
}

/** Where a file of a set is kept, or with no file, what the set's name stands for. */
export function cachedPath({ name, files, folder }: PublicSet, file?: SetFile): string {
  const root = join(cacheDir(), "data", name);
  if (folder === undefined) return join(root, posix.basename((file ?? files[0]).url));
  return file ? join(root, file.url.slice(folder.length)) : root;
}

/** Part of a folder, left by a broken download, would pass for the whole benchmark. */
export function isPulled(set: PublicSet): boolean {
  const needed = set.folder === undefined ? [set.files[0]] : set.files;
  return needed.every((file) => existsSync(cachedPath(set, file)));
}

/** Downloads what the cache lacks of a set, and returns the paths of its files, or of its folder. */
export async function pullSet(set: PublicSet, options: PullOptions = {}): Promise<string[]> {
  const paths: string[] = [];
  for (const file of set.files) {
    const [url, to] = [mirrored(file.url), cachedPath(set, file)];
    if (existsSync(to) && (await sha256Of(to)) !== file.sha256) await rm(to, { force: true });
    await download({ url, to, sha256: file.sha256, ...options });
    paths.push(to);
  }
  return set.folder === undefined ? paths : [cachedPath(set)];
}

async function sha256Of(path: string): Promise<string> {
  const bytes = await readFile(path);
  return createHash("sha256").update(bytes).digest("hex");
}

function mirrored(url: string): string {
  const mirror = process.env.COPPICE_DATA_MIRROR;
  if (!mirror) return url;
  if (!/^https?:\/\//i.test(mirror) || !URL.canParse(mirror)) {
    throw new CoppiceError("input", "COPPICE_DATA_MIRROR must be an address such as https://mirror.example.com.");
  }
  return mirror.replace(/\/+$/, "") + new URL(url).pathname;
}

/** A file or folder, or failing that a pulled set of that name. */
export function locate(source: string): { name: string; path: string } {
  if (existsSync(source)) return { name: basename(source), path: source };
  const [set] = matchingSets(source);
  if (!set) {
    const guess = /[./\\]/.test(source) ? undefined : nearest(source, NAMES);
    throw problem(source, `there is no such file or folder.${guess ? ` Did you mean the public set "${guess}"?` : ""}`);
  }
  if (isPulled(set)) return { name: set.name, path: cachedPath(set) };
  throw problem(source, `this public set has not been downloaded. Run \`coppice data pull ${set.name}\` first.`);
}
