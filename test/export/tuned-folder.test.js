import { join } from "node:path";
import { gguf } from "@huggingface/gguf";
import { expect, test } from "vitest";
import { convert } from "../../src/models/local/convert.ts";
import { tempFolder } from "../local/support.js";
import { tinyLlama } from "../local/tiny-llama.js";

async function splittingOf(tokenizer) {
  const to = join(tempFolder(), "out.gguf");
  await convert({ folder: tempFolder(tinyLlama({ recent: true, tokenizer })), to, label: "tuned" });
  return (await gguf(to, { allowLocalFile: true })).metadata["tokenizer.ggml.pre"];
}

test("a folder saved by Transformers 5 splits text as it did in training", async () => {
  const bytes = { type: "ByteLevel", add_prefix_space: false, trim_offsets: true, use_regex: true };
  const post_processor = { type: "TemplateProcessing", single: [{ Sequence: { id: "A" } }], special_tokens: {} };
  expect(await splittingOf({ pre_tokenizer: bytes, post_processor })).toBe("gpt-2");
  expect(await splittingOf({})).toBe("smollm");
  await expect(splittingOf({ pre_tokenizer: { ...bytes, add_prefix_space: true } })).rejects.toThrow(/other options/);
});
