import { join } from "node:path";
import { GGUFValueType } from "@huggingface/gguf";
import { z } from "zod";
import { type Conversion, writeGguf } from "./convert.ts";
import { F32, Q8_0 } from "./quantise.ts";
import { readJson, readTensors } from "./safetensors.ts";

const Config = z.object({
  hidden_size: z.int(),
  intermediate_size: z.int(),
  num_hidden_layers: z.int(),
  num_attention_heads: z.int(),
  max_position_embeddings: z.int(),
  layer_norm_eps: z.number(),
});
const Tokenizer = z.object({ model: z.object({ vocab: z.record(z.string(), z.int()) }) });

/** llama.cpp's names for BERT's tensors. It has no use for the pooler's. */
const NAMES: Readonly<Record<string, string>> = {
  "embeddings.word_embeddings": "token_embd",
  "embeddings.position_embeddings": "position_embd",
  "embeddings.token_type_embeddings": "token_types",
  "embeddings.LayerNorm": "token_embd_norm",
  "attention.self.query": "attn_q",
  "attention.self.key": "attn_k",
  "attention.self.value": "attn_v",
  "attention.output.dense": "attn_output",
  "attention.output.LayerNorm": "attn_output_norm",
  "intermediate.dense": "ffn_up",
  "output.dense": "ffn_down",
  "output.LayerNorm": "layer_output_norm",
};
const MEAN_POOLING = 1;
const SPECIAL = /^\[\w+\]$/;

/** Writes the safetensors of an uncased BERT sentence encoder as one Q8_0 GGUF file. */
export async function convert(conversion: Conversion): Promise<void> {
  const { folder } = conversion;
  const config = await readJson(join(folder, "config.json"), Config);
  const { vocab } = (await readJson(join(folder, "tokenizer.json"), Tokenizer)).model;
  const plan = [...(await readTensors(folder))].flatMap(([from, tensor]) => {
    const [, layer, part = "", kind] = /^(?:encoder\.layer\.(\d+)\.)?(.+)\.(weight|bias)$/.exec(from) ?? [];
    if (!NAMES[part]) return [];
    const isMatrix = tensor.shape.length === 2 && (layer !== undefined || NAMES[part] === "token_embd");
    const to = `${layer === undefined ? "" : `blk.${layer}.`}${NAMES[part]}.${kind}`;
    return { to, tensor, shape: tensor.shape, encoding: isMatrix ? Q8_0 : F32 };
  });
  await writeGguf(conversion, plan, metadataOf(config, vocab), 1);
}

function metadataOf(config: z.infer<typeof Config>, vocab: Record<string, number>) {
  const { ARRAY, BOOL, FLOAT32, INT32, STRING, UINT32 } = GGUFValueType;
  const count = (value = 0) => ({ type: UINT32, value });
  const pieces = Object.entries(vocab)
    .sort((a, b) => a[1] - b[1])
    .map(([piece]) => piece);
  // WordPiece marks the pieces that continue a word, and llama.cpp those that start one.
  const tokens = pieces.map((piece) =>
    SPECIAL.test(piece) ? piece : piece.replace(/^(##)?/, (on) => (on ? "" : "▁")),
  );
  return {
    "general.architecture": { type: STRING, value: "bert" },
    "bert.context_length": count(config.max_position_embeddings),
    "bert.embedding_length": count(config.hidden_size),
    "bert.feed_forward_length": count(config.intermediate_size),
    "bert.block_count": count(config.num_hidden_layers),
    "bert.attention.head_count": count(config.num_attention_heads),
    "bert.attention.layer_norm_epsilon": { type: FLOAT32, value: config.layer_norm_eps },
    "bert.attention.causal": { type: BOOL, value: false },
    "bert.pooling_type": count(MEAN_POOLING),
    "tokenizer.ggml.model": { type: STRING, value: "bert" },
    "tokenizer.ggml.tokens": { type: ARRAY, subType: STRING, value: tokens },
    "tokenizer.ggml.token_type": {
      type: ARRAY,
      subType: INT32,
      value: pieces.map((one) => (SPECIAL.test(one) ? 3 : 1)),
    },
    "tokenizer.ggml.token_type_count": count(2),
    "tokenizer.ggml.unknown_token_id": count(vocab["[UNK]"]),
    "tokenizer.ggml.padding_token_id": count(vocab["[PAD]"]),
    "tokenizer.ggml.bos_token_id": count(vocab["[CLS]"]),
    "tokenizer.ggml.eos_token_id": count(vocab["[SEP]"]),
    "tokenizer.ggml.seperator_token_id": count(vocab["[SEP]"]),
  };
}
