import { CoppiceError } from "../../core/errors.ts";
import { type ModelRequest, textOf } from "../../core/model.ts";
import { estimatePrompt, estimateTokens } from "../../core/tokens.ts";
import { httpFailure } from "../remote/failure.ts";
import { amount, fields, list } from "../remote/untyped-json.ts";
import type { Http } from "./http.ts";

/** Below this a prompt fits any window, and a server's count says more about its tokenizer than about a cut. */
const SHORT_PROMPT_CHARS = 1000;
/** A cut prompt lands within a few tokens of the window, or of half of it. */
const SLACK = 8;

interface Evidence {
  readonly label: string;
  readonly name: string;
  readonly request: ModelRequest;
  /** The prompt's tokens, as the server counted them. */
  readonly read: number | undefined;
  readonly isOllama: boolean;
}

/** Ollama cuts a prompt that is too long and answers as if it had not. The only trace is a count that is too low. */
export async function assertWholePrompt(
  evidence: Evidence,
  http: Http | undefined,
  signal: AbortSignal,
): Promise<void> {
  const { label, name, request, read, isOllama } = evidence;
  if (!read || !(isOllama || isAtUsualWindow(read))) return;
  const text = request.messages.map(textOf).join("\n");
  if (text.length < SHORT_PROMPT_CHARS) return;

  const estimate = estimateTokens(text);
  // Tokenizers differ, and a false alarm ends a run, so most checks use the lower of two estimates.
  const low = Math.min(estimate, text.length / 4);
  const window = isOllama && http ? await loadedWindow(name, http, signal) : undefined;
  const farBelow = isOllama && low > (window ?? 2048) && low > read * 2;
  const atWindow =
    window === undefined
      ? isAtUsualWindow(read) && low > read * 1.25
      : read >= window - 1 || (isNear(read, window / 2) && estimate > window * 0.85);
  // Whole turns are dropped first, which leaves a count anywhere below the window.
  const hasEarlierTurns = request.messages.filter(({ role }) => role !== "system").length > 1;
  const mayHaveLostTurns = window !== undefined && hasEarlierTurns && estimatePrompt(request) > window * 0.75;
  const wasCut = farBelow || atWindow || (mayHaveLostTurns && http && (await overflows(evidence, http, signal)));
  if (!wasCut) return;

  throw new CoppiceError(
    "context",
    `${label} read only ${read} tokens of a prompt of about ${estimate}: the server cut it to fit its context window` +
      `${window === undefined ? "" : ` of ${window}`}. Shorten the prompt, or raise the window. For Ollama, restart it with ` +
      `OLLAMA_CONTEXT_LENGTH=${2 ** Math.ceil(Math.log2(Math.max(estimate, window ?? read) * 1.25))}, or set num_ctx in the model's Modelfile.`,
  );
}

function isAtUsualWindow(tokens: number): boolean {
  return tokens >= 2048 - SLACK && isNear(tokens, 2 ** Math.round(Math.log2(tokens)));
}

function isNear(tokens: number, mark: number): boolean {
  return Math.abs(tokens - mark) <= SLACK;
}

/** The window depends on how Ollama was started and on free memory, so only the running server knows it. */
async function loadedWindow(name: string, http: Http, signal: AbortSignal): Promise<number | undefined> {
  const loaded = list((await http.get("../api/ps", signal)).models).map(fields);
  return (
    amount(loaded.find((model) => model.name === name || model.name === `${name}:latest`)?.context_length) || undefined
  );
}

/** Asks Ollama's own API, which can refuse to cut. A prompt that fits is in its cache, so this costs about one token. */
async function overflows({ name, request }: Evidence, http: Http, signal: AbortSignal): Promise<boolean> {
  const messages = request.messages.map((message) => ({ role: message.role, content: textOf(message) }));
  const tools = request.tools?.map((tool) => ({ type: "function", function: tool }));
  const body = { model: name, messages, tools, stream: false, truncate: false, options: { num_predict: 1 } };
  const { status, text } = await http.post({ path: "../api/chat", body }, signal);
  return status >= 400 && httpFailure(status, text).kind === "context";
}
