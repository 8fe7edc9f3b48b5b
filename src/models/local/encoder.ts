import { randomBytes } from "node:crypto";
import { mkdir, readFile, rename, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { boundedMap } from "../../answers/memo.ts";
import { asCoppiceError } from "../../core/errors.ts";
import { hash } from "../../core/json.ts";
import type { SampleOptions } from "../../core/model.ts";
import { isPrivate, keptFolder, prune } from "./kept-prefixes.ts";
import { startLlama } from "./runtime.ts";
import { sharedLoad } from "./shared-load.ts";
import { ENCODER, findWeights } from "./weights.ts";

export interface Encoding extends Pick<SampleOptions, "signal" | "onProgress"> {
  /** The vectors may be kept on disk, for the next run. */
  readonly keep?: boolean;
}

/** The encoder was trained on texts of this many tokens, so it reads no more. */
const MOST_TOKENS = 128;

const known = boundedMap<Float32Array>(20_000_000, ({ byteLength }) => byteLength);

const encoder = sharedLoad(async (preparing) => {
  const { llama } = await startLlama();
  const modelPath = await (await findWeights(ENCODER)).prepare(preparing);
  const model = await llama.loadModel({ modelPath, loadSignal: preparing.signal });
  // One text at a time on one thread, so that a vector never depends on what else is being read.
  const context = await model.createEmbeddingContext({ contextSize: 256, batchSize: 256, threads: 1 });
  return async (text: string) => {
    const tokens = model.tokenize(text).slice(0, MOST_TOKENS);
    const { vector } = tokens.length > 0 ? await context.getEmbeddingFor(tokens) : { vector: [] };
    const length = Math.hypot(...vector) || 1;
    return Float32Array.from({ length: model.embeddingVectorSize }, (_, i) => (vector[i] ?? 0) / length);
  };
});

/** A vector of unit length for each text. Texts that mean much the same have a high dot product. */
export async function encode(texts: readonly string[], options: Encoding): Promise<Float32Array[]> {
  const { signal, onProgress, keep } = options;
  const path = keep && join(keptFolder(), `vectors-${hash([ENCODER, texts])}`);
  // The file only saves time, so no failure with it is an error.
  const kept = path && (await readVectors(path, texts.length).catch(() => undefined));
  if (kept) return kept;
  const vectors: Float32Array[] = [];
  try {
    for (const text of texts) {
      const vector = known.get(text) ?? (await (await encoder({ signal, onProgress }))(text));
      known.set(text, vector);
      if (vectors.push(vector) === 2) onProgress?.({ stage: "load", message: "Indexing the examples" });
    }
  } catch (error) {
    throw asCoppiceError(error, "model");
  }
  if (path) await writeVectors(path, vectors).catch(() => {});
  return vectors;
}

async function readVectors(path: string, count: number): Promise<Float32Array[] | undefined> {
  if (!(await isPrivate(keptFolder()))) return undefined;
  const all = new Float32Array(new Uint8Array(await readFile(path)).buffer);
  await utimes(path, new Date(), new Date());
  const width = all.length / count;
  const vectors = Array.from({ length: count }, (_, i) => all.subarray(i * width, (i + 1) * width));
  const isWhole = (vector: Float32Array) => Math.abs(vector.reduce((sum, value) => sum + value * value, 0) - 1) < 1e-4;
  return Number.isInteger(width) && vectors.every(isWhole) ? vectors : undefined;
}

async function writeVectors(path: string, vectors: readonly Float32Array[]): Promise<void> {
  const folder = keptFolder();
  await mkdir(folder, { recursive: true, mode: 0o700 });
  if (!(await isPrivate(folder))) return;
  const partial = join(folder, `partial-${randomBytes(8).toString("hex")}`);
  await writeFile(partial, Buffer.concat(vectors.map(({ buffer }) => new Uint8Array(buffer))), { mode: 0o600 });
  await rename(partial, path);
  await prune(folder);
}
