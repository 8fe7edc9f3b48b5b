import type { LlamaGrammarEvaluationState, LlamaModel, Token } from "node-llama-cpp";
import { accept, allows } from "./native.ts";

/** Moves a grammar on by the tokens that it leaves no choice about, and gives them. The last may end the reply. */
export type Forcer = (grammar: LlamaGrammarEvaluationState) => Token[];

/** A grammar can force text without end. */
const MOST_BYTES = 512;

export function createForcer(model: LlamaModel): Forcer {
  const bytes = byteTokens(model);
  const end = model.tokens.eos;

  /** The only byte that may come next, or "end". */
  function onlyWay(grammar: LlamaGrammarEvaluationState) {
    let way: (typeof bytes)[number] | "end" | undefined =
      end !== null && allows(model, grammar, end) ? "end" : undefined;
    for (const one of bytes) {
      if (!allows(model, grammar, one.token)) continue;
      if (way) return undefined;
      way = one;
    }
    return way;
  }

  return (grammar) => {
    let way = bytes.length > 0 ? onlyWay(grammar) : undefined;
    if (!way || end === null) return [];
    const ahead = grammar.clone();
    const forced: number[] = [];
    for (; typeof way === "object" && forced.length < MOST_BYTES; way = onlyWay(ahead)) {
      forced.push(way.byte);
      accept(model, ahead, way.token);
    }
    const text = new TextDecoder().decode(Uint8Array.from(forced), { stream: true });
    const spelled = model.tokenize(text, false, "trimLeadingSpace");
    const tokens: Token[] = [];
    // The last token is left to the model, which may spell it together with what follows: " card", not " " and "card".
    for (const token of way === "end" ? [...spelled, end] : spelled.slice(0, -1)) {
      if (!allows(model, grammar, token)) break;
      if (token !== end) accept(model, grammar, token);
      tokens.push(token);
    }
    return tokens;
  };
}

/** The tokens that are one byte each, visible ones first. None where the vocabulary is not built on bytes. */
function byteTokens(model: LlamaModel): { byte: number; token: Token }[] {
  const { tokens, model: kind } = model.fileInfo.metadata.tokenizer.ggml;
  const isVisible = (byte: number) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  const all = Array.from({ length: 256 }, (_, byte) => byte);
  const hidden = all.filter((byte) => !isVisible(byte));
  const spelling = (byte: number) =>
    kind === "gpt2"
      ? String.fromCharCode(isVisible(byte) ? byte : 256 + hidden.indexOf(byte))
      : `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`;
  const ids = new Map<string, number>();
  for (const [id, text] of tokens.entries()) if (text.length === 1 || text.startsWith("<0x")) ids.set(text, id);
  return [...all.filter(isVisible), ...hidden].flatMap((byte) => {
    const token = ids.get(spelling(byte)) as Token | undefined;
    return token === undefined ? [] : [{ byte, token }];
  });
}
