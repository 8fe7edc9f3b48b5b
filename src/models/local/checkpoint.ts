import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { CoppiceError } from "../../core/errors.ts";
import { BLOCK } from "./quantise.ts";
import { readJson } from "./safetensors.ts";

/** What a folder of safetensors says about its model, apart from the weights. */
export interface Checkpoint {
  /** llama.cpp's name for it. */
  readonly architecture: "llama" | "smollm3";
  readonly config: z.infer<typeof Config>;
  readonly ropeBase: number;
  readonly keyValueHeads: number;
  readonly headSize: number;
  readonly tokens: readonly string[];
  readonly tokenTypes: readonly number[];
  readonly merges: readonly string[];
  /** llama.cpp's name for the way that text is split before merging. */
  readonly preTokenizer: "smollm" | "gpt-2" | "llama-bpe";
  readonly bos: number;
  readonly eos: number;
  readonly chatTemplate: string;
}

const Rope = z.looseObject({
  rope_type: z.string().optional(),
  type: z.string().optional(),
  rope_theta: z.number().optional(),
});
const Architecture = z.object({ architectures: z.array(z.string()).nullish(), model_type: z.string().optional() });
const Config = z.object({
  hidden_size: z.int(),
  intermediate_size: z.int(),
  num_hidden_layers: z.int(),
  num_attention_heads: z.int(),
  num_key_value_heads: z.int().nullish(),
  head_dim: z.int().nullish(),
  max_position_embeddings: z.int(),
  vocab_size: z.int(),
  rms_norm_eps: z.number(),
  hidden_act: z.string().default("silu"),
  tie_word_embeddings: z.boolean().default(false),
  rope_theta: z.number().optional(),
  rope_scaling: Rope.nullish(),
  rope_parameters: Rope.nullish(),
  quantization_config: z.unknown().optional(),
  no_rope_layers: z.array(z.int()).nullish(),
  no_rope_layer_interval: z.int().default(4),
  use_sliding_window: z.boolean().nullish(),
});

const Stage = z.looseObject({ type: z.string() });
const Tokenizer = z.object({
  added_tokens: z.array(z.object({ id: z.int(), content: z.string(), special: z.boolean() })).default([]),
  normalizer: Stage.nullish(),
  pre_tokenizer: Stage.extend({ pretokenizers: z.array(Stage).optional() }).nullish(),
  post_processor: z.unknown().optional(),
  model: Stage,
});
const Bpe = z.object({
  vocab: z.record(z.string(), z.int()),
  merges: z.array(z.union([z.string(), z.array(z.string()).transform((pair) => pair.join(" "))])),
});
const NamedToken = z.union([z.string(), z.object({ content: z.string() }).transform((token) => token.content)]);
const TokenizerConfig = z.object({
  bos_token: NamedToken.nullish(),
  eos_token: NamedToken,
  chat_template: z.union([z.string(), z.array(z.object({ name: z.string(), template: z.string() }))]).nullish(),
});

const ARCHITECTURES: Record<string, Checkpoint["architecture"]> = {
  LlamaForCausalLM: "llama",
  llama: "llama",
  SmolLM3ForCausalLM: "smollm3",
  smollm3: "smollm3",
};
/** What llama.cpp calls `llama-bpe`. */
const LLAMA_3_SPLIT = {
  type: "Split",
  pattern: {
    Regex: String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`,
  },
  behavior: "Isolated",
  invert: false,
};
const PRE_TOKENIZERS: Record<string, Checkpoint["preTokenizer"]> = { Digits: "smollm", Split: "llama-bpe" };
const TOKEN_TYPE = { normal: 1, control: 3, userDefined: 4, unused: 5 };

/** Refuses whatever the conversion has not been checked on, because a wrong guess writes nonsense with no error. */
export async function readCheckpoint(folder: string, label: string): Promise<Checkpoint> {
  const refusal = (what: string) =>
    new CoppiceError(
      "model",
      `${label} uses ${what}, which Coppice cannot convert. Name a GGUF file of the model instead: llama.cpp's convert_hf_to_gguf.py makes one.`,
    );

  const { architectures, model_type } = await readJson(join(folder, "config.json"), Architecture);
  const declared = architectures?.[0] ?? model_type ?? "unknown";
  const architecture = ARCHITECTURES[declared];
  if (!architecture) throw refusal(`the architecture ${declared}`);
  const config = await readJson(join(folder, "config.json"), Config);
  const tokenizer = await readJson(join(folder, "tokenizer.json"), Tokenizer);
  const unchecked = uncheckedInConfig(config, architecture) ?? uncheckedInTokenizer(tokenizer);
  if (unchecked) throw refusal(unchecked);

  const { vocab, merges } = Bpe.parse(tokenizer.model);
  const tokens = Array.from({ length: config.vocab_size }, (_, id) => `[PAD${id}]`);
  const tokenTypes = tokens.map(() => TOKEN_TYPE.unused);
  for (const [content, id] of Object.entries(vocab)) {
    tokens[id] = content;
    tokenTypes[id] = TOKEN_TYPE.normal;
  }
  for (const { id, content, special } of tokenizer.added_tokens) {
    tokens[id] = content;
    tokenTypes[id] = special ? TOKEN_TYPE.control : TOKEN_TYPE.userDefined;
  }
  if (tokens.length > config.vocab_size) {
    throw new CoppiceError(
      "model",
      `${label} has ${tokens.length} tokens but embeddings for ${config.vocab_size}. Resize the embeddings and save it again.`,
    );
  }

  const settings = await readJson(join(folder, "tokenizer_config.json"), TokenizerConfig);
  const eos = tokens.indexOf(settings.eos_token);
  if (eos < 0) throw refusal(`an end token, ${settings.eos_token}, that is not in its vocabulary`);
  const bos = tokens.indexOf(settings.bos_token ?? settings.eos_token);
  return {
    architecture,
    config,
    ropeBase: config.rope_parameters?.rope_theta ?? config.rope_theta ?? 10_000,
    keyValueHeads: config.num_key_value_heads ?? config.num_attention_heads,
    headSize: config.hidden_size / config.num_attention_heads,
    tokens,
    tokenTypes,
    merges,
    preTokenizer: PRE_TOKENIZERS[tokenizer.pre_tokenizer?.pretokenizers?.[0]?.type ?? ""] ?? "gpt-2",
    bos: bos < 0 ? eos : bos,
    eos,
    chatTemplate: await chatTemplateOf(folder, settings, label),
  };
}

function uncheckedInConfig(config: Checkpoint["config"], architecture: string): string | undefined {
  // llama.cpp takes no setting for this.
  const skipsEveryFourth =
    config.no_rope_layers?.every((rotates, i) => !rotates === (i % 4 === 3)) ?? config.no_rope_layer_interval === 4;
  if (architecture === "smollm3" && !skipsEveryFourth) return "other no_rope_layers than every fourth";
  if (config.use_sliding_window) return "a sliding window";
  for (const rope of [config.rope_scaling, config.rope_parameters]) {
    const type = rope?.rope_type ?? rope?.type ?? "default";
    if (type !== "default") return `the rope scaling ${type}`;
  }
  if (config.hidden_act !== "silu") return `the activation ${config.hidden_act}`;
  if (config.quantization_config) return "weights that are already quantised (quantization_config)";
  if (config.head_dim && config.head_dim * config.num_attention_heads !== config.hidden_size) {
    return `a head_dim of ${config.head_dim}`;
  }
  if (config.hidden_size % BLOCK || config.intermediate_size % BLOCK)
    return `layer sizes that ${BLOCK} does not divide`;
  return undefined;
}

/**
 * The checked tokenizers are SmolLM2's and SmolLM3's: byte-level BPE, with no token added.
 * Transformers 5 drops SmolLM2's splitting of digits when it loads it, so what it trains and saves splits as GPT-2 does.
 */
function uncheckedInTokenizer(tokenizer: z.infer<typeof Tokenizer>): string | undefined {
  const { model, normalizer, pre_tokenizer, post_processor } = tokenizer;
  if (model.type !== "BPE") return `a ${model.type} tokenizer`;
  if (model.byte_fallback) return "a SentencePiece tokenizer (byte_fallback)";
  if (normalizer) return `a tokenizer with the normalizer ${normalizer.type}`;
  const stages = pre_tokenizer?.pretokenizers ?? (pre_tokenizer ? [pre_tokenizer] : []);
  const names = stages.map((stage) => stage.type).join(" + ") || "none";
  const [bytes, first] = stages.toReversed();
  if (!/^(Digits \+ |Split \+ )?ByteLevel$/.test(names)) return `a tokenizer with the pre-tokenizer ${names}`;
  const splitsAsChecked =
    first?.type === "Split"
      ? isDeepStrictEqual(first, LLAMA_3_SPLIT) && bytes?.use_regex === false && model.ignore_merges
      : (!first || first.individual_digits) && bytes?.use_regex !== false && !model.ignore_merges;
  if (!splitsAsChecked || bytes?.add_prefix_space) {
    return `a tokenizer with the pre-tokenizer ${names} under other options than SmolLM's`;
  }
  if (JSON.stringify(post_processor ?? null).includes('"SpecialToken"')) return "a tokenizer that adds special tokens";
  return undefined;
}

async function chatTemplateOf(
  folder: string,
  settings: z.infer<typeof TokenizerConfig>,
  label: string,
): Promise<string> {
  const file = join(folder, "chat_template.jinja");
  if (existsSync(file)) return readFile(file, "utf8");
  const inline = settings.chat_template;
  const template = Array.isArray(inline) ? inline.find(({ name }) => name === "default")?.template : inline;
  if (template) return template;
  throw new CoppiceError(
    "model",
    `${label} has no chat template. Use an instruction-tuned model, or add a chat_template.jinja.`,
  );
}
