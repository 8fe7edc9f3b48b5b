/** Reads a refusal for the change that would get a call through. */

import type { Call } from "./backend.ts";
import type { Failure } from "./failure.ts";

/** How servers name each parameter when they refuse it. */
const NAMES = {
  n: /(?<![\w\\/-])n(?![\w/-])|\bn_cmpl\b|candidate_?count|multiple (candidates|choices)|one completion choice/i,
  temperature: /\btemperature\b/i,
  reasoning_effort: /(\breasoning[_. ]?|\b)effort\b|support thinking|think value|thinking[_ ]?(level|budget)/i,
  max_tokens: /\bmax_?(completion_|output_?)?tokens\b/i,
  stop: /\bstop(_?sequences)?\b/i,
  logprobs: /logprobs\b/i,
  tool_choice: /\btool[_ ]choice\b/i,
  response_format:
    /response[_ ]?(format|(json_?)?schema|mime[_ ]?type)|json[_ ](schema|object|mode)|structured output|grammar|(text|output_config)\.format|input_schema/i,
};
export type Parameter = keyof typeof NAMES;

const USE_RESPONSES = /v1\/responses|responses API|not a chat model/i;
const TOO_LARGE = /too large|at most|less than|greater than|maximum|range|between|<=|fewer/i;
const MOST_CHOICES = /(?:<=|at most|less than or equal to) (\d+)/i;
/** What the prompt and the reply limit have to fit into together: a window, or Groq's allowance for a minute. */
const ALLOWANCE = /(?:maximum context length is|\bLimit) (\d+)/;
/** A limit is not lowered below this, since such a reply would be paid for and cut short. */
export const LEAST_LIMIT = 256;

export type Change =
  /** Leave the parameter out. */
  | { readonly kind: Exclude<Parameter, "n" | "max_tokens"> }
  | { readonly kind: "responses" | "limit-field" }
  /** At most this many choices, this many tokens of reply, or this many of prompt and reply. */
  | { readonly kind: "n" | "limit" | "allowance"; readonly most: number };

/** What to change after a refusal. It is on trial until a call that follows it is answered. */
export interface Lesson {
  readonly change: Change;
  /** The requests that it holds for. Absent when it holds for this one alone. */
  readonly key?: string;
  readonly failure: Failure;
}

/** The changes that a refusal suggests, likeliest first. */
export function suggestions(call: Call, failure: Failure): Change[] {
  const { kind, message } = failure;
  const changes: Change[] = [];
  if ((kind === "refused" || kind === "no-model") && USE_RESPONSES.test(message)) changes.push({ kind: "responses" });
  const half = Math.floor((call.maxTokens ?? 0) / 2);
  const lower: Change[] = half >= LEAST_LIMIT ? [{ kind: "limit", most: half }] : [];
  const allowance = Number(ALLOWANCE.exec(message)?.[1]);
  if (kind === "context" && allowance)
    return lower.length > 0 ? [{ kind: "allowance", most: allowance }, ...lower] : [];
  // OpenRouter: "This request requires more credits, or fewer max_tokens."
  if (kind === "context" || kind === "quota") return NAMES.max_tokens.test(message) ? lower : [];
  // Older llama.cpp servers refuse n with a 500.
  if (kind !== "refused" && !/one completion choice/i.test(message)) return changes;

  for (const parameter of blamed(call, failure)) {
    if (parameter === "n") changes.push({ kind: "n", most: fewerChoices(call.n, message) });
    else if (parameter !== "max_tokens") changes.push({ kind: parameter });
    // The limit guards the budget, so it is lowered or renamed but never dropped.
    else changes.push(...(TOO_LARGE.test(message) ? lower : [{ kind: "limit-field" } as const]));
  }
  // A refusal that names nothing was about n, if a single reply gets through.
  return call.n > 1 ? [...changes, { kind: "n", most: 1 }] : changes;
}

function fewerChoices(sent: number, message: string): number {
  const most = Number(MOST_CHOICES.exec(message)?.[1]);
  if (most >= 1 && most < sent) return most;
  // llama.cpp: "n_cmpl cannot be greater than the number of slots, please increase -np".
  return /slots/.test(message) ? Math.ceil(sent / 2) : 1;
}

/** Of the parameters that were sent, those that the server names, in its order. */
function blamed(call: Call, { message, details: { param = "" } }: Failure): Parameter[] {
  // A complaint about the messages or the tools may quote them, and they can hold any word.
  if (/^(messages|input|tools)\b/.test(param)) return [];
  const sent: [Parameter, unknown][] = [
    ["n", call.n > 1 || undefined],
    ["temperature", call.temperature],
    ["reasoning_effort", call.reasoningEffort],
    ["max_tokens", call.maxTokens],
    ["stop", call.stop],
    ["logprobs", call.logprobs],
    ["tool_choice", call.request.toolChoice],
    ["response_format", call.json],
  ];
  const namedIn = (text: string) =>
    sent
      .map(([name, value]) => ({ name, at: value === undefined ? -1 : text.search(NAMES[name]) }))
      .filter(({ at }) => at >= 0)
      .sort((a, b) => a.at - b.at)
      .map(({ name }) => name);
  const inParam = namedIn(param);
  return inParam.length > 0 ? inParam : namedIn(message);
}
