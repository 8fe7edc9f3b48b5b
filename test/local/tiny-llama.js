const TEMPLATE =
  "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n";

const SHAPES = {
  "model.embed_tokens.weight": [288, 64],
  "model.norm.weight": [64],
  "model.layers.0.input_layernorm.weight": [64],
  "model.layers.0.self_attn.q_proj.weight": [64, 64],
  "model.layers.0.self_attn.k_proj.weight": [32, 64],
  "model.layers.0.self_attn.v_proj.weight": [32, 64],
  "model.layers.0.self_attn.o_proj.weight": [64, 64],
  "model.layers.0.post_attention_layernorm.weight": [64],
  "model.layers.0.mlp.gate_proj.weight": [96, 64],
  "model.layers.0.mlp.up_proj.weight": [96, 64],
  "model.layers.0.mlp.down_proj.weight": [64, 96],
};

/** The value at `index` of every tensor: a multiple of 1/64, which all three types hold exactly. */
export const weightAt = (index) => ((((index * 7919) % 251) % 127) - 63) / 64;

function encode(value, dtype) {
  const full = Buffer.from(Float32Array.of(value).buffer);
  if (dtype !== "F16") return dtype === "F32" ? full : full.subarray(2);
  const bits = full.readUInt32LE();
  const half = value === 0 ? 0 : ((bits >>> 31) << 15) | (((bits & 0x7fffffff) >>> 13) - (112 << 10));
  return Buffer.from(Uint16Array.of(half).buffer);
}

function safetensors(shapes, dtype, weight) {
  const header = { __metadata__: { format: "pt" } };
  let offset = 0;
  const data = shapes.map(([name, shape]) => {
    const length = shape.reduce((a, b) => a * b);
    const bytes = Buffer.concat(Array.from({ length }, (_, i) => encode(weight(i), dtype)));
    header[name] = { dtype, shape, data_offsets: [offset, offset + bytes.length] };
    offset += bytes.length;
    return bytes;
  });
  const text = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer), text, ...data]);
}

/** Byte-level BPE spells the bytes that do not print with the code points from 256 up. */
function byteTokens() {
  let next = 256;
  const prints = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  return Array.from({ length: 256 }, (_, byte) => String.fromCodePoint(prints(byte) ? byte : next++));
}

/** The files of a one-layer Llama with made-up weights. `recent` saves it as recent fine-tuning tools do. */
export function tinyLlama({
  dtype = "BF16",
  recent = false,
  config,
  tokenizer,
  tensors,
  template = TEMPLATE,
  weight = weightAt,
} = {}) {
  const tokens = ["<|im_start|>", "<|im_end|>", ...byteTokens(), "ab"];
  const shapes = Object.entries({ ...SHAPES, ...tensors }).filter(([, shape]) => shape);
  const shardOf = (i) => `model-0000${(i % 2) + 1}-of-00002.safetensors`;
  const shard = (half) =>
    safetensors(
      shapes.filter((_, i) => i % 2 === half),
      dtype,
      weight,
    );
  return {
    "config.json": JSON.stringify({
      architectures: ["LlamaForCausalLM"],
      hidden_size: 64,
      intermediate_size: 96,
      num_hidden_layers: 1,
      num_attention_heads: 2,
      num_key_value_heads: 1,
      max_position_embeddings: 1024,
      vocab_size: 288,
      rms_norm_eps: 1e-5,
      tie_word_embeddings: true,
      ...(recent
        ? { head_dim: 32, rope_parameters: { rope_type: "default", rope_theta: 5000 } }
        : { rope_theta: 5000 }),
      ...config,
    }),
    "tokenizer.json": JSON.stringify({
      added_tokens: tokens.slice(0, 2).map((content, id) => ({ id, content, special: true })),
      pre_tokenizer: {
        type: "Sequence",
        pretokenizers: [{ type: "Digits", individual_digits: true }, { type: "ByteLevel" }],
      },
      model: {
        type: "BPE",
        vocab: Object.fromEntries(tokens.map((token, id) => [token, id])),
        merges: [recent ? ["a", "b"] : "a b"],
      },
      ...tokenizer,
    }),
    "tokenizer_config.json": JSON.stringify(
      recent ? { eos_token: { content: "<|im_end|>" } } : { eos_token: "<|im_end|>", chat_template: template },
    ),
    ...(recent
      ? {
          "chat_template.jinja": template,
          "model.safetensors.index.json": JSON.stringify({
            weight_map: Object.fromEntries(shapes.map(([name], i) => [name, shardOf(i)])),
          }),
          [shardOf(0)]: shard(0),
          [shardOf(1)]: shard(1),
        }
      : { "model.safetensors": safetensors(shapes, dtype, weight) }),
  };
}
