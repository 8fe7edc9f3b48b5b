import { z } from "zod";
import { CoppiceError } from "../../core/errors.ts";
import { proxiedFetch } from "../../http/fetch.ts";
import { reasonOf } from "../download.ts";
import { INDEX_FILE, SINGLE_FILE, shardsIn } from "./safetensors.ts";

export interface HubSource {
  readonly repository: string;
  readonly file?: string;
  readonly revision?: string;
}

/** The files of one model at one commit. */
export const Listing = z.object({
  commit: z.string(),
  files: z.array(z.object({ name: z.string(), size: z.number(), sha256: z.string().optional() })),
});
export type Listing = z.infer<typeof Listing>;

const REFUSED = [401, 403, 404];
const TIMEOUT_MS = 60_000;
const DESCRIPTIONS = ["config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"];
/** Where a repository has several GGUF files, in order of preference. Q4_0 is the fastest on a CPU. */
const QUANTISATIONS = ["q4_0", "q4_k_m", "q8_0"];
const SPLIT = /-\d{5}-of-(\d{5})\.gguf$/;

export function hubUrl(): string {
  return (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
}

export function hubHeaders(): Record<string, string> {
  return process.env.HF_TOKEN ? { authorization: `Bearer ${process.env.HF_TOKEN.trim()}` } : {};
}

export function fileUrl(repository: string, revision: string, file: string): string {
  return `${hubUrl()}/${repository}/resolve/${encodeURIComponent(revision)}/${file.split("/").map(encodeURIComponent).join("/")}`;
}

/** Undefined when the hub refuses the model. Sends only GET and HEAD, which read-only mirrors allow. */
export async function listModel({ repository, file, revision = "main" }: HubSource): Promise<Listing | undefined> {
  if (file) return listGguf(repository, revision, file);
  const single = await describe(repository, revision, SINGLE_FILE);
  const first = single ?? (await describe(repository, revision, INDEX_FILE));
  if (!first) {
    const chosen = await chooseGguf(repository, revision);
    return chosen ? listGguf(repository, revision, chosen) : undefined;
  }
  const shards = single ? [] : shardsIn(await (await ask(fileUrl(repository, first.commit, INDEX_FILE)))?.json());
  const others = await Promise.all(
    [...DESCRIPTIONS, ...shards].map((name) => describe(repository, first.commit, name)),
  );
  return Listing.parse({ commit: first.commit, files: [first, ...others].filter(Boolean) });
}

async function listGguf(repository: string, revision: string, file: string): Promise<Listing | undefined> {
  const parts = file.match(SPLIT)?.[1];
  const partName = (i: number) => file.replace(SPLIT, `-${String(i + 1).padStart(5, "0")}-of-${parts}.gguf`);
  const names = parts ? Array.from({ length: Number(parts) }, (_, i) => partName(i)) : [file];
  const files = await Promise.all(names.map((name) => describe(repository, revision, name)));
  return files.every(Boolean) ? Listing.parse({ commit: files[0]?.commit, files }) : undefined;
}

async function chooseGguf(repository: string, revision: string): Promise<string | undefined> {
  const response = await ask(`${hubUrl()}/api/models/${repository}/revision/${encodeURIComponent(revision)}`);
  if (!response) return undefined;
  const { siblings } = z
    .object({ siblings: z.array(z.object({ rfilename: z.string() })) })
    .parse(await response.json());
  const names = siblings
    .map((file) => file.rfilename)
    .filter((name) => name.endsWith(".gguf") && !name.includes("mmproj"));
  const matching = (type: string) =>
    names.find((name) => name.replace(SPLIT, ".gguf").toLowerCase().endsWith(`${type}.gguf`));
  const chosen = names.length === 1 ? names[0] : QUANTISATIONS.map(matching).find(Boolean);
  if (chosen) return chosen;
  throw new CoppiceError(
    "model",
    names.length === 0
      ? `${repository} has no GGUF file and no ${SINGLE_FILE}. Name a repository that has one.`
      : `${repository} has several GGUF files. Name one, as local:${repository}/FILE: ${names.join(", ")}.`,
  );
}

async function describe(repository: string, revision: string, name: string) {
  let url = new URL(fileUrl(repository, revision, name));
  let response = await ask(url.href, { method: "HEAD", redirect: "manual" });
  // The hub describes a large file in its redirect to storage. Its own redirects, as for a renamed model, are followed.
  for (let hops = 0; hops < 5 && response?.headers.has("location") && !response.headers.has("x-linked-size"); hops++) {
    const next = new URL(response.headers.get("location") ?? "", url);
    if (next.origin !== url.origin || response.headers.has("x-repo-commit")) break;
    url = next;
    response = await ask(url.href, { method: "HEAD", redirect: "manual" });
  }
  if (!response) return undefined;
  const { headers } = response;
  return {
    name,
    commit: headers.get("x-repo-commit") ?? revision,
    size: Number(headers.get("x-linked-size") ?? (response.ok ? headers.get("content-length") : 0)),
    sha256: (headers.get("x-linked-etag") ?? headers.get("etag"))?.match(/\b[0-9a-f]{64}\b/)?.[0],
  };
}

async function ask(url: string, init?: RequestInit): Promise<Response | undefined> {
  let reason: string;
  try {
    const response = await proxiedFetch(url, {
      ...init,
      headers: hubHeaders(),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.status < 400) return response;
    await response.body?.cancel();
    if (REFUSED.includes(response.status)) return undefined;
    reason = `status ${response.status}`;
  } catch (error) {
    reason = reasonOf(error);
  }
  throw new CoppiceError(
    "model",
    `The model is not on disk, and ${url} could not be reached (${reason}). Check the connection, set HF_ENDPOINT to a mirror, or name a file with --model local:FILE.gguf.`,
  );
}
