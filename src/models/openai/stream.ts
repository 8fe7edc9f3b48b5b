import { createParser } from "eventsource-parser";
import { Failure } from "../remote/failure.ts";
import { amount, type Fields, fields, list, parseJson, string } from "../remote/untyped-json.ts";

interface Growing {
  readonly message: Record<string, unknown>;
  readonly calls: Map<unknown, Record<string, unknown>>;
  readonly logprobs: unknown[];
  lastCall?: unknown;
  finish?: unknown;
}

const JOINED = new Set(["content", "reasoning", "reasoning_content", "refusal"]);

/** Folds a whole event stream into the body that the server would have sent unstreamed. */
export function foldStream(text: string): Fields {
  const growing = new Map<number, Growing>();
  const body: Record<string, unknown> = {};
  let done = false;
  for (const data of events(text)) {
    done = data === "[DONE]";
    if (done) break;
    const chunk = parseJson(data);
    if (chunk === undefined) throw new Failure("malformed", `a stream event is not JSON: ${data}`, { status: 200 });
    const { choices, ...rest } = fields(chunk);
    if (rest.error) return rest;
    for (const [key, value] of Object.entries(rest)) body[key] = value ?? body[key];
    for (const choice of list(choices).map(fields)) {
      const index = amount(choice.index) ?? 0;
      const state: Growing = growing.get(index) ?? { message: {}, calls: new Map(), logprobs: [] };
      growing.set(index, state);
      grow(state, choice);
    }
  }
  const states = [...growing].sort(([a], [b]) => a - b).map(([, state]) => state);
  if (!done && states.some(({ finish }) => !finish)) {
    throw new Failure("transient", "the stream ended before the reply did", { status: 200 });
  }
  const choices = states.map(({ message, calls, logprobs, finish }) => ({
    message: { ...message, tool_calls: [...calls.values()] },
    logprobs: { content: logprobs },
    finish_reason: finish,
  }));
  return { ...body, choices };
}

/** The data of each event in a whole stream. */
export function events(text: string): string[] {
  const found: string[] = [];
  // Some servers end without the blank line that closes the last event.
  createParser({ onEvent: ({ data }) => found.push(data.trim()) }).feed(`${text}\n\n`);
  return found.filter(Boolean);
}

function grow(state: Growing, choice: Fields): void {
  const { message, calls } = state;
  const { tool_calls: pieces, ...delta } = fields(choice.delta ?? choice.message);
  state.finish = choice.finish_reason || state.finish;
  append(state.logprobs, list(fields(choice.logprobs).content));
  for (const [key, value] of Object.entries(delta)) {
    const sofar = message[key];
    if (Array.isArray(value) && Array.isArray(sofar)) append(sofar, value);
    else if (JOINED.has(key) && typeof value === "string") message[key] = string(sofar) + value;
    else message[key] = value ?? sofar;
  }
  for (const { index, ...piece } of list(pieces).map(fields)) {
    // Gemini gives its calls no index.
    state.lastCall = index ?? (piece.id || state.lastCall);
    const call = calls.get(state.lastCall) ?? {};
    const [before, more] = [fields(call.function), fields(piece.function)];
    const joined = { name: before.name || more.name, arguments: string(before.arguments) + string(more.arguments) };
    calls.set(state.lastCall, { ...call, ...piece, id: call.id || piece.id, function: joined });
  }
}

/** A spread would copy a long stream again for each event, or pass more arguments than the stack holds. */
function append(target: unknown[], more: readonly unknown[]): void {
  for (const item of more) target.push(item);
}
