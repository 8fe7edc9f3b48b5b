import { existsSync } from "node:fs";
import { open, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { z } from "zod";
import { CoppiceError, messageOf } from "../../core/errors.ts";

export interface Tensor {
  readonly shape: readonly number[];
  /** `count` values, from the one at `start`. */
  read(start: number, count: number): Promise<Float32Array>;
}

export const SINGLE_FILE = "model.safetensors";
export const INDEX_FILE = "model.safetensors.index.json";

const Index = z.object({ weight_map: z.record(z.string(), z.string().regex(/^[\w.-]+\.safetensors$/)) });
const Entry = z.object({ dtype: z.string(), shape: z.array(z.int()), data_offsets: z.tuple([z.int(), z.int()]) });
type Entry = z.infer<typeof Entry>;

export async function readJson<T>(path: string, schema: z.ZodType<T>): Promise<T> {
  try {
    return schema.parse(JSON.parse(await readFile(path, "utf8")));
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new CoppiceError("model", `Could not read ${path}: ${reason}. Save the model and its tokenizer again.`);
  }
}

export function shardsIn(index: unknown): string[] {
  return [...new Set(Object.values(Index.parse(index).weight_map))].sort();
}

/** Every tensor of a folder, by name, whether it was saved whole or in shards. */
export async function readTensors(folder: string): Promise<Map<string, Tensor>> {
  const whole = existsSync(join(folder, SINGLE_FILE));
  const files = whole ? [SINGLE_FILE] : shardsIn(await readJson(join(folder, INDEX_FILE), Index));
  const shards = await Promise.all(files.map((file) => readShard(join(folder, file))));
  return new Map(shards.flat());
}

async function readShard(path: string): Promise<[string, Tensor][]> {
  try {
    const length = Number(new DataView(await readBytes(path, 0, 8)).getBigUint64(0, true));
    if (length > 1e8) throw new Error("it is not a safetensors file");
    const { __metadata__, ...header } = JSON.parse(new TextDecoder().decode(await readBytes(path, 8, length)));
    const entries = Object.entries(z.record(z.string(), Entry).parse(header));
    // Reading the last byte finds a file that was cut short now, not minutes into the conversion.
    await readBytes(path, 8 + length + Math.max(0, ...entries.map(([, entry]) => entry.data_offsets[1])) - 1, 1);
    // BERT saves its positions, which are whole numbers and no weights.
    const weights = entries.filter(([name]) => !name.endsWith(".position_ids"));
    return weights.map(([name, entry]) => [name, tensorAt(path, 8 + length, name, entry)]);
  } catch (error) {
    if (error instanceof CoppiceError) throw error;
    throw new CoppiceError("model", `Could not read ${path}: ${messageOf(error)}. Save or download it again.`);
  }
}

function tensorAt(path: string, dataStart: number, name: string, { dtype, shape, data_offsets }: Entry): Tensor {
  if (!["F32", "F16", "BF16"].includes(dtype)) {
    throw new CoppiceError(
      "model",
      `${name} in ${basename(path)} is of type ${dtype}. Save the model as BF16, F16 or F32.`,
    );
  }
  const width = dtype === "F32" ? 4 : 2;
  return {
    shape,
    async read(start, count) {
      const bytes = await readBytes(path, dataStart + data_offsets[0] + start * width, count * width);
      if (dtype === "F32") return new Float32Array(bytes);
      return dtype === "BF16" ? fromBfloat16(new Uint16Array(bytes)) : fromFloat16(new Uint16Array(bytes));
    },
  };
}

async function readBytes(path: string, position: number, length: number): Promise<ArrayBuffer> {
  const file = await open(path);
  try {
    const bytes = new Uint8Array(length);
    const { bytesRead } = await file.read(bytes, 0, length, position);
    if (bytesRead < length) throw new Error("the file is cut short");
    return bytes.buffer;
  } finally {
    await file.close();
  }
}

function fromBfloat16(halves: Uint16Array): Float32Array {
  const bits = new Uint32Array(halves.length);
  for (let i = 0; i < halves.length; i++) bits[i] = (halves[i] ?? 0) << 16;
  return new Float32Array(bits.buffer);
}

const FLOAT16_VALUES = Float32Array.from({ length: 1 << 16 }, (_, bits) => {
  const sign = bits >> 15 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return exponent === 0 ? sign * fraction * 2 ** -14 : sign * (1 + fraction) * 2 ** (exponent - 15);
});

function fromFloat16(halves: Uint16Array): Float32Array {
  const values = new Float32Array(halves.length);
  for (let i = 0; i < halves.length; i++) values[i] = FLOAT16_VALUES[halves[i] ?? 0] ?? 0;
  return values;
}
