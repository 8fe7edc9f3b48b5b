import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gguf } from "@huggingface/gguf";
import { expect, test } from "vitest";
import { convert } from "../../src/models/local/convert.ts";
import { sha256, tempFolder } from "./support.js";
import { tinyLlama, weightAt } from "./tiny-llama.js";

async function converted(files, to = join(tempFolder(), "out.gguf")) {
  await convert({ folder: tempFolder(files), to, label: "my-model" });
  return to;
}

test("every type, whole or sharded, with its template inline or in a file, converts to the same bytes", async () => {
  const expected = sha256(readFileSync(await converted(tinyLlama({ dtype: "F32" }))));
  for (const dtype of ["F32", "F16", "BF16"]) {
    expect(sha256(readFileSync(await converted(tinyLlama({ dtype, recent: true })))), dtype).toBe(expected);
  }
});

test("the rows of each query head are interleaved, and quantised to within a step", async () => {
  const path = await converted(tinyLlama());
  const { metadata, tensorInfos, tensorDataOffset } = await gguf(path, { allowLocalFile: true });
  expect(metadata["llama.rope.freq_base"]).toBe(5000);
  const query = tensorInfos.find(({ name }) => name === "blk.0.attn_q.weight");
  const data = readFileSync(path).subarray(Number(tensorDataOffset + query.offset));
  for (const [row, from] of [
    [0, 0],
    [1, 16],
    [2, 1],
    [31, 31],
    [33, 48],
  ]) {
    const block = data.subarray(row * 36);
    const bits = block.readUInt16LE();
    const scale = (bits >> 15 ? -1 : 1) * (1 + (bits & 1023) / 1024) * 2 ** (((bits >> 10) & 31) - 15);
    for (let i = 0; i < 32; i++) {
      const value = (((block[2 + (i % 16)] >> (i < 16 ? 0 : 4)) & 15) - 8) * scale;
      expect(Math.abs(value - weightAt(from * 64 + i))).toBeLessThanOrEqual(1 / 8);
    }
  }
});

test("untied embeddings get an output tensor", async () => {
  const path = await converted(
    tinyLlama({ config: { tie_word_embeddings: false }, tensors: { "lm_head.weight": [288, 64] } }),
  );
  const { tensorInfos } = await gguf(path, { allowLocalFile: true });
  expect(tensorInfos.map(({ name }) => name)).toContain("output.weight");
});

test.each([
  ["Qwen2ForCausalLM", { config: { architectures: ["Qwen2ForCausalLM"] } }],
  ["rope scaling llama3", { config: { rope_scaling: { rope_type: "llama3" } } }],
  ["rope scaling linear", { config: { rope_scaling: { type: "linear", factor: 2 } } }],
  ["rope scaling yarn", { config: { rope_parameters: { rope_type: "yarn" } } }],
  ["Unigram", { tokenizer: { model: { type: "Unigram" } } }],
  ["SentencePiece", { tokenizer: { model: { type: "BPE", byte_fallback: true } } }],
  ["Metaspace", { tokenizer: { pre_tokenizer: { type: "Metaspace" } } }],
  ["q_proj.bias", { tensors: { "model.layers.0.self_attn.q_proj.bias": [64] } }],
  ["model.norm.weight of my-model is missing", { tensors: { "model.norm.weight": undefined } }],
  ["I16", { dtype: "I16" }],
  ["no chat template", { template: "" }],
  ["NaN", { weight: (i) => (i === 70 ? Number.NaN : 0.5) }],
])("refuses by name, and leaves no file: %s", async (name, options) => {
  const folder = tempFolder();
  await expect(converted(tinyLlama(options), join(folder, "out.gguf"))).rejects.toMatchObject({
    code: "model",
    message: expect.stringContaining(name),
  });
  expect(readdirSync(folder)).toEqual([]);
});

test("a file that was cut short is named", async () => {
  const files = tinyLlama();
  files["model.safetensors"] = files["model.safetensors"].subarray(0, -10);
  await expect(converted(files)).rejects.toThrow(/model\.safetensors: the file is cut short/);
});
