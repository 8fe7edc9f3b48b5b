import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { CoppiceError } from "../../core/errors.ts";
import type { Progress } from "../../core/model.ts";
import { withFileLock } from "../../files/lock.ts";
import { cacheDir } from "../cache-dir.ts";
import { download } from "../download.ts";
import { readCheckpoint } from "./checkpoint.ts";
import { fileUrl, type HubSource, hubHeaders, hubUrl, Listing, listModel } from "./hub.ts";
import { INDEX_FILE, SINGLE_FILE } from "./safetensors.ts";

export interface Preparing {
  readonly signal: AbortSignal;
  readonly onProgress: (progress: Progress) => void;
}

export interface Weights {
  /** What follows `local:` to get these weights again. */
  readonly name: string;
  /** Changes when the weights do. */
  readonly version: string;
  /** Downloads and converts whatever is still missing, and gives the path of the GGUF file. */
  prepare(options: Preparing): Promise<string>;
  /** What the user should hear about these weights, once. */
  notice?(): Promise<string | undefined>;
}

/** One model: its published GGUF file, and its safetensors for a hub that refuses that. */
const DEFAULT = {
  name: "smollm3",
  sources: ["ggml-org/SmolLM3-3B-GGUF/SmolLM3-Q4_K_M.gguf", "HuggingFaceTB/SmolLM3-3B"],
};
const EARLIER_DEFAULTS = [
  "Qwen/Qwen2.5-1.5B-Instruct-GGUF/qwen2.5-1.5b-instruct-q4_0.gguf",
  "HuggingFaceTB/SmolLM2-1.7B-Instruct",
];

/** What finds a question's nearest labelled rows. */
export const ENCODER = "sentence-transformers/all-MiniLM-L12-v2";

/** The commits of the models that Coppice recommends, and the SHA-256 of their weights. */
const PINNED: Record<string, { readonly revision: string; readonly sha256: Record<string, string> }> = {
  "ggml-org/SmolLM3-3B-GGUF": {
    revision: "4965cb60b150737b68a0408c36aeefb65078f894",
    sha256: { "SmolLM3-Q4_K_M.gguf": "8334b850b7bd46238c16b0c550df2138f0889bf433809008cc17a8b05761863e" },
  },
  "HuggingFaceTB/SmolLM3-3B": {
    revision: "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    sha256: {
      "model-00001-of-00002.safetensors": "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd",
      "model-00002-of-00002.safetensors": "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43",
    },
  },
  "HuggingFaceTB/SmolLM2-1.7B-Instruct": {
    revision: "31b70e2e869a7173562077fd711b654946d38674",
    sha256: { [SINGLE_FILE]: "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8" },
  },
  "HuggingFaceTB/SmolLM2-135M-Instruct": {
    revision: "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    sha256: { [SINGLE_FILE]: "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c" },
  },
  [ENCODER]: {
    revision: "a50ef00143b4d5391434df20ae11632588ac25be",
    sha256: { [SINGLE_FILE]: "d2d541e5f101695ae495eacd867a8d025ecfe8f9674fb23aa6cf93cdb60a5542" },
  },
};

/** Decides which weights `source` means, and downloads none of them. */
export async function findWeights(source: string | undefined): Promise<Weights> {
  const path = source && source !== DEFAULT.name && resolve(source.replace(/^~(?=[/\\])/, homedir()));
  if (path && existsSync(path)) return (await stat(path)).isDirectory() ? folderWeights(path) : fileWeights(path);

  const names = source && source !== DEFAULT.name ? [source] : DEFAULT.sources;
  const ready = await onDisk(names);
  if (ready) return ready;
  const earlier = source ? undefined : await onDisk(EARLIER_DEFAULTS);
  if (earlier) return { ...earlier, notice: () => upgradeNotice(earlier.name) };
  for (const name of names) {
    const listing = await listModel(parseSource(name));
    if (listing) return hubWeights(name, listing);
  }
  throw new CoppiceError(
    "model",
    `${hubUrl()} does not serve ${names.join(" or ")}, and there is no such file or folder. Check the name; a private or gated model needs HF_TOKEN.`,
  );
}

async function onDisk(names: readonly string[]): Promise<Weights | undefined> {
  for (const name of names) {
    const listing = await savedListing(name);
    if (listing && existsSync(ggufOf(name, listing))) return hubWeights(name, listing);
  }
  return undefined;
}

/** Only whoever creates the marker file gives the notice. */
function upgradeNotice(earlier: string): Promise<string | undefined> {
  const notice = `"local" still means ${earlier}, which is on disk. The default is now SmolLM3-3B, which is far more accurate: run once with --model local:${DEFAULT.name} to download it (1.9 GB), and "local" means it from then on.`;
  return writeFile(join(homeOf(earlier), `told-of-${DEFAULT.name}`), "", { flag: "wx" }).then(
    () => notice,
    () => undefined,
  );
}

function parseSource(name: string): HubSource {
  const [, repository, file, revision] = name.match(/^(\w[\w.-]*\/\w[\w.-]*)(?:\/([^@]+\.gguf))?(?:@(.+))?$/) ?? [];
  if (repository && !repository.endsWith(".gguf")) {
    return { repository, file, revision: revision ?? PINNED[repository]?.revision };
  }
  throw new CoppiceError(
    "input",
    `There is no file or folder at ${resolve(name)}. After local: comes a GGUF file, a folder of safetensors, or OWNER/REPOSITORY[/FILE.gguf][@REVISION].`,
  );
}

async function fileWeights(path: string): Promise<Weights> {
  if (path.endsWith(".safetensors")) return folderWeights(dirname(path));
  return { name: path, version: await fingerprint([path]), prepare: async () => path };
}

async function folderWeights(folder: string): Promise<Weights> {
  const files = (await readdir(folder)).sort();
  if (!files.includes(SINGLE_FILE) && !files.includes(INDEX_FILE)) {
    const gguf = files.find((file) => file.endsWith(".gguf"));
    let advice = "Name a folder that save_pretrained wrote, or a GGUF file.";
    if (gguf) advice = `Name the GGUF file itself: local:${join(folder, gguf)}`;
    if (files.includes("adapter_config.json"))
      advice = "It holds an adapter: merge that into its base model, and save the result.";
    throw new CoppiceError("input", `${folder} has no ${SINGLE_FILE}. ${advice}`);
  }
  const inputs = files.filter((file) => /^(config|tokenizer.*|model.*)\.json$|\.(safetensors|jinja)$/.test(file));
  const version = await fingerprint(inputs.map((file) => join(folder, file)));
  const home = join(cacheDir(), "models", `${basename(folder)}-${digest(folder)}`);
  const gguf = join(home, `${version}.gguf`);
  const build = async (options: Preparing) => {
    await convertFolder(folder, gguf, folder, options);
    // A folder that is trained into again and again would otherwise leave a conversion behind each time.
    const outdated = (await readdir(home)).filter((file) => file.endsWith(".gguf") && file !== basename(gguf));
    await Promise.all(outdated.map((file) => rm(join(home, file), { force: true }).catch(() => {})));
  };
  return { name: folder, version, prepare: (options) => once(gguf, folder, options, () => build(options)) };
}

function hubWeights(name: string, listing: Listing): Weights {
  const { repository } = parseSource(name);
  const gguf = ggufOf(name, listing);
  const total = listing.files.reduce((sum, file) => sum + file.size, 0);
  const message = `Downloading ${name} (${total >= 1e9 ? `${(total / 1e9).toFixed(1)} GB` : `${Math.ceil(total / 1e6)} MB`})`;
  const pinned = PINNED[repository]?.revision === listing.commit ? PINNED[repository] : undefined;

  async function build(options: Preparing): Promise<void> {
    const { signal, onProgress } = options;
    let done = 0;
    async function fetchInto(folder: string, files: Listing["files"]): Promise<void> {
      for (const file of files) {
        await download({
          url: fileUrl(repository, listing.commit, file.name),
          to: join(folder, basename(file.name)),
          sha256: pinned?.sha256[file.name] ?? file.sha256,
          headers: hubHeaders(),
          signal,
          onProgress: (bytes) => onProgress({ stage: "download", message, done: Math.min(total, done + bytes), total }),
        });
        done += file.size;
      }
    }

    onProgress({ stage: "download", message, done, total });
    // The first part of a split GGUF comes last, so that its presence means the whole model's.
    if (isGguf(listing)) return fetchInto(dirname(gguf), listing.files.toReversed());
    const folder = join(dirname(gguf), "source");
    const large = listing.files.filter((file) => file.name.endsWith(".safetensors"));
    await fetchInto(
      folder,
      listing.files.filter((file) => !large.includes(file)),
    );
    // A model that cannot be converted is refused before its gigabytes are fetched.
    if (name !== ENCODER) await readCheckpoint(folder, name);
    await fetchInto(folder, large);
    await convertFolder(folder, gguf, name, options);
    await rm(folder, { recursive: true, force: true });
  }

  return {
    name,
    version: digest(JSON.stringify([listing.commit, listing.files.map((file) => file.sha256)])),
    async prepare(options) {
      await once(gguf, name, options, () => build(options));
      if (JSON.stringify(await savedListing(name)) !== JSON.stringify(listing)) {
        await writeFile(listingPath(name), JSON.stringify(listing));
      }
      return gguf;
    },
  };
}

/** Has `build` make the file, unless it exists or another process is already making it. */
async function once(gguf: string, name: string, options: Preparing, build: () => Promise<void>): Promise<string> {
  if (existsSync(gguf)) return gguf;
  const onWait = () =>
    options.onProgress({ stage: "download", message: `Waiting for another process to prepare ${name}` });
  await withFileLock(`${gguf}.build`, { signal: options.signal, onWait }, async () => {
    if (!existsSync(gguf)) await build();
  });
  return gguf;
}

async function convertFolder(folder: string, to: string, label: string, { signal, onProgress }: Preparing) {
  const { convert } = await (label === ENCODER ? import("./convert-encoder.ts") : import("./convert.ts"));
  const message = `Converting ${label} to GGUF`;
  await convert({
    folder,
    to,
    label,
    signal,
    onProgress: (done, total) => onProgress({ stage: "convert", message, done, total }),
  });
}

function homeOf(name: string): string {
  return join(cacheDir(), "models", parseSource(name).repository.replace("/", "--"));
}

function listingPath(name: string): string {
  return join(homeOf(name), `${digest(JSON.stringify(parseSource(name)))}.json`);
}

/** What the hub said when the model was fetched, so that it is never asked again. */
async function savedListing(name: string): Promise<Listing | undefined> {
  const path = listingPath(name);
  try {
    return Listing.parse(JSON.parse(await readFile(path, "utf8")));
  } catch {
    return undefined;
  }
}

function isGguf(listing: Listing): boolean {
  return listing.files.every((file) => file.name.endsWith(".gguf"));
}

function ggufOf(name: string, listing: Listing): string {
  const file = isGguf(listing) ? basename(listing.files[0]?.name ?? "") : "converted-q4_0.gguf";
  return join(homeOf(name), listing.commit.replace(/\W/g, "-"), file);
}

/** Hashing gigabytes on every start would be too slow, so a file is known by its size and when it was written. */
async function fingerprint(paths: readonly string[]): Promise<string> {
  const stats = await Promise.all(paths.map((path) => stat(path)));
  return digest(JSON.stringify([paths, stats.map(({ size, mtimeMs }) => [size, mtimeMs])]));
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
