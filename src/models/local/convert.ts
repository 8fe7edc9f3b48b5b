import { appendFile, open, rename, rm } from "node:fs/promises";
import { type GGUFTypedMetadata, GGUFValueType, serializeGgufMetadata } from "@huggingface/gguf";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import { type Checkpoint, readCheckpoint } from "./checkpoint.ts";
import { type Encoding, F32, Q4_0, Q8_0 } from "./quantise.ts";
import { readTensors, type Tensor } from "./safetensors.ts";

export interface Conversion {
  readonly folder: string;
  readonly to: string;
  /** What the user calls the model. */
  readonly label: string;
  readonly signal?: AbortSignal;
  readonly onProgress?: (done: number, total: number) => void;
}

interface Layout {
  readonly from: string;
  readonly to: string;
  readonly shape: readonly number[];
  readonly encoding: Encoding;
  /** Queries and keys pair their rotary dimensions differently in the two formats. */
  readonly rotary?: boolean;
}

type Planned = Omit<Layout, "from"> & { readonly tensor: Tensor };

const ALIGNMENT = 32;
/** Small enough to keep memory flat and the event loop turning. */
const VALUES_AT_ONCE = 1 << 21;

/** Writes a folder of safetensors as one Q4_0 GGUF file. */
export async function convert(conversion: Conversion): Promise<void> {
  const { folder, label } = conversion;
  const checkpoint = await readCheckpoint(folder, label);
  const plan = matchTensors(checkpoint, await readTensors(folder), label);
  await writeGguf(conversion, plan, metadataOf(checkpoint), checkpoint.headSize);
}

/** The file exists only once it is whole. */
export async function writeGguf(conversion: Conversion, plan: readonly Planned[], metadata: object, headSize: number) {
  const { to, label, signal, onProgress } = conversion;
  const total = plan.reduce((sum, layout) => sum + bytesOf(layout), 0);
  const part = `${to}.part`;
  const file = await open(part, "w");
  try {
    await appendFile(file, headerOf(metadata, plan));
    let done = 0;
    for (const layout of plan) {
      for await (const bytes of encode(layout, headSize)) {
        signal?.throwIfAborted();
        await appendFile(file, bytes);
      }
      await appendFile(file, paddingAfter(bytesOf(layout)));
      done += bytesOf(layout);
      onProgress?.(done, total);
    }
    await file.sync();
    await file.close();
    await rename(part, to);
  } catch (error) {
    await file.close();
    await rm(part, { force: true });
    signal?.throwIfAborted();
    throw new CoppiceError("model", `Could not convert ${label} into ${to}: ${messageOf(error)}.`, { cause: error });
  }
}

function layoutsOf({ config, keyValueHeads, headSize }: Checkpoint): Layout[] {
  const { hidden_size: width, intermediate_size: inner, vocab_size: vocabulary } = config;
  const keys = keyValueHeads * headSize;
  const layouts: Layout[] = [
    { from: "model.embed_tokens", to: "token_embd", shape: [vocabulary, width], encoding: Q8_0 },
    { from: "model.norm", to: "output_norm", shape: [width], encoding: F32 },
  ];
  if (!config.tie_word_embeddings)
    layouts.push({ from: "lm_head", to: "output", shape: [vocabulary, width], encoding: Q8_0 });
  const layer: Layout[] = [
    { from: "input_layernorm", to: "attn_norm", shape: [width], encoding: F32 },
    { from: "self_attn.q_proj", to: "attn_q", shape: [width, width], encoding: Q4_0, rotary: true },
    { from: "self_attn.k_proj", to: "attn_k", shape: [keys, width], encoding: Q4_0, rotary: true },
    { from: "self_attn.v_proj", to: "attn_v", shape: [keys, width], encoding: Q4_0 },
    { from: "self_attn.o_proj", to: "attn_output", shape: [width, width], encoding: Q4_0 },
    { from: "post_attention_layernorm", to: "ffn_norm", shape: [width], encoding: F32 },
    { from: "mlp.gate_proj", to: "ffn_gate", shape: [inner, width], encoding: Q4_0 },
    { from: "mlp.up_proj", to: "ffn_up", shape: [inner, width], encoding: Q4_0 },
    { from: "mlp.down_proj", to: "ffn_down", shape: [width, inner], encoding: Q4_0 },
  ];
  for (let i = 0; i < config.num_hidden_layers; i++) {
    layouts.push(
      ...layer.map((each) => ({ ...each, from: `model.layers.${i}.${each.from}`, to: `blk.${i}.${each.to}` })),
    );
  }
  return layouts.map((each) => ({ ...each, from: `${each.from}.weight`, to: `${each.to}.weight` }));
}

function matchTensors(checkpoint: Checkpoint, tensors: Map<string, Tensor>, label: string) {
  const layouts = layoutsOf(checkpoint);
  // Some tools also save a copy of tied embeddings, and the rotary frequencies, which follow from the config.
  const known = new Set([...layouts.map((layout) => layout.from), "lm_head.weight"]);
  const stranger = [...tensors.keys()].find((name) => !known.has(name) && !name.endsWith("rotary_emb.inv_freq"));
  if (stranger) {
    throw new CoppiceError(
      "model",
      `${label} has a tensor, ${stranger}, that plain Llama does not. Merge any adapter into the model, or name a GGUF file of it.`,
    );
  }
  return layouts.map((layout) => {
    const tensor = tensors.get(layout.from);
    if (tensor?.shape.join() === layout.shape.join()) return { ...layout, tensor };
    const found = tensor ? `is ${tensor.shape.join(" x ")}` : "is missing";
    throw new CoppiceError(
      "model",
      `${layout.from} of ${label} ${found}, where config.json calls for ${layout.shape.join(" x ")}. Save the model again.`,
    );
  });
}

async function* encode({ shape, encoding, rotary, tensor }: Planned, headSize: number) {
  const width = shape.at(-1) ?? 1;
  const head = headSize * width;
  const step = Math.ceil(VALUES_AT_ONCE / head) * head;
  const count = valuesIn(shape);
  for (let start = 0; start < count; start += step) {
    const values = await tensor.read(start, Math.min(step, count - start));
    yield encoding.encode(rotary ? interleaveHalves(values, width, headSize) : values);
  }
}

/** Within each head, row 2i comes from row i, and row 2i + 1 from row i of the second half. */
function interleaveHalves(values: Float32Array, width: number, headSize: number): Float32Array {
  const moved = new Float32Array(values.length);
  for (let row = 0; row < values.length / width; row++) {
    const inHead = row % headSize;
    const from = row - inHead + Math.floor(inHead / 2) + (inHead % 2) * (headSize / 2);
    moved.set(values.subarray(from * width, (from + 1) * width), row * width);
  }
  return moved;
}

function headerOf(entries: object, layouts: readonly Planned[]): Buffer {
  const { UINT32, UINT64 } = GGUFValueType;
  const metadata = {
    version: { type: UINT32, value: 3 },
    tensor_count: { type: UINT64, value: BigInt(layouts.length) },
    kv_count: { type: UINT64, value: BigInt(Object.keys(entries).length) },
    ...entries,
  } as GGUFTypedMetadata;
  const pieces = [serializeGgufMetadata(metadata, { alignment: 1 })];
  const u32 = (value: number) => new Uint8Array(Uint32Array.of(value).buffer);
  const u64 = (value: number) => new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);
  let offset = 0;
  for (const layout of layouts) {
    const { to, shape, encoding } = layout;
    pieces.push(u64(to.length), Buffer.from(to), u32(shape.length), ...shape.toReversed().map(u64));
    pieces.push(u32(encoding.type), u64(offset));
    offset += bytesOf(layout) + paddingAfter(bytesOf(layout)).length;
  }
  const header = Buffer.concat(pieces);
  return Buffer.concat([header, paddingAfter(header.length)]);
}

function metadataOf({ architecture, config, ...model }: Checkpoint) {
  const { ARRAY, BOOL, FLOAT32, INT32, STRING, UINT32 } = GGUFValueType;
  const count = (value: number) => ({ type: UINT32, value });
  const text = (value: string) => ({ type: STRING, value });
  return {
    "general.architecture": text(architecture),
    "general.file_type": count(Q4_0.type),
    "general.quantization_version": count(2),
    [`${architecture}.vocab_size`]: count(config.vocab_size),
    [`${architecture}.context_length`]: count(config.max_position_embeddings),
    [`${architecture}.embedding_length`]: count(config.hidden_size),
    [`${architecture}.feed_forward_length`]: count(config.intermediate_size),
    [`${architecture}.block_count`]: count(config.num_hidden_layers),
    [`${architecture}.attention.head_count`]: count(config.num_attention_heads),
    [`${architecture}.attention.head_count_kv`]: count(model.keyValueHeads),
    [`${architecture}.attention.layer_norm_rms_epsilon`]: { type: FLOAT32, value: config.rms_norm_eps },
    [`${architecture}.rope.dimension_count`]: count(model.headSize),
    [`${architecture}.rope.freq_base`]: { type: FLOAT32, value: model.ropeBase },
    "tokenizer.ggml.model": text("gpt2"),
    "tokenizer.ggml.pre": text(model.preTokenizer),
    "tokenizer.ggml.tokens": { type: ARRAY, subType: STRING, value: [...model.tokens] },
    "tokenizer.ggml.token_type": { type: ARRAY, subType: INT32, value: [...model.tokenTypes] },
    "tokenizer.ggml.merges": { type: ARRAY, subType: STRING, value: [...model.merges] },
    "tokenizer.ggml.bos_token_id": count(model.bos),
    "tokenizer.ggml.eos_token_id": count(model.eos),
    "tokenizer.ggml.add_bos_token": { type: BOOL, value: false },
    "tokenizer.chat_template": text(model.chatTemplate),
  };
}

function valuesIn(shape: readonly number[]): number {
  return shape.reduce((product, size) => product * size, 1);
}

function bytesOf({ shape, encoding }: Planned): number {
  return valuesIn(shape) * encoding.bytesPerValue;
}

function paddingAfter(length: number): Uint8Array {
  return new Uint8Array((ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT);
}
