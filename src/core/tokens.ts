import { type ModelRequest, textOf } from "./model.ts";

const MESSAGE_OVERHEAD = 5;
const TEMPLATE_OVERHEAD = 3;
const IMAGE_TOKENS = 1600;

/** A token count with no tokenizer: a token for each six letters of a word, and for each digit, sign or other character. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  let letters = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    const lower = code | 32;
    if (lower >= 97 && lower <= 122) {
      if (letters++ % 6 === 0) tokens++;
    } else {
      letters = 0;
      if (code !== 32) tokens++;
    }
  }
  return tokens;
}

/** Letters in one case after the first, with vowels among them, and few enough to be a word that tokenizers know. */
const WORD = /(?<![A-Za-z\d])(?![a-z]*[^aeiouy\P{Ll}]{5})[A-Za-z][a-z]{0,11}(?![A-Za-z\d])/gu;

/** A count that errs high: a token for each three and a half characters of a word, and for each byte of all else. */
export function generousTokens(text: string): number {
  let tokens = Buffer.byteLength(text);
  for (const { 0: word, index } of text.matchAll(WORD)) {
    tokens -= word.length - Math.max(1, (word.length + 1) / 3.5) + (text[index - 1] === " " ? 1 : 0);
  }
  return Math.ceil(tokens);
}

export function estimatePrompt({ messages, tools, schema }: ModelRequest, count = estimateTokens): number {
  let tokens = TEMPLATE_OVERHEAD;
  for (const message of messages) {
    tokens += MESSAGE_OVERHEAD + count(textOf(message));
    if (typeof message.content !== "string") {
      tokens += IMAGE_TOKENS * message.content.filter((part) => part.type === "image").length;
    }
    if (message.role === "assistant" && message.toolCalls) tokens += count(JSON.stringify(message.toolCalls));
  }
  for (const extra of [tools, schema]) if (extra) tokens += count(JSON.stringify(extra));
  return tokens;
}
