import type { BatchKeeper, SubmittedBatch } from "./batches.ts";
import type { Json, JsonObject } from "./json.ts";

/** An image's `url` is an https or a data URL. Its `detail` is OpenAI's setting, and its `name` is for messages. */
export type Part =
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "image"; readonly url: string; readonly detail?: string; readonly name?: string };

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  /** JSON text, as the model wrote it. */
  readonly arguments: string;
}

export interface ToolDefinition {
  readonly name: string;
  readonly description?: string;
  /** A JSON Schema. */
  readonly parameters: JsonObject;
}

/** Tools that a model may call, and on what terms. */
export interface ToolOffer {
  readonly tools?: readonly ToolDefinition[];
  /** The reply must call a tool, or this tool. The default leaves it to the model. */
  readonly toolChoice?: "required" | { readonly name: string };
  /** The reply may make one call at most. */
  readonly oneCall?: boolean;
}

export type Message =
  | { readonly role: "system"; readonly content: string }
  | { readonly role: "user"; readonly content: string | readonly Part[] }
  | {
      readonly role: "assistant";
      readonly content: string;
      readonly toolCalls?: readonly ToolCall[];
      /** A reply's `opaque`, sent back unchanged. */
      readonly opaque?: Json;
    }
  | { readonly role: "tool"; readonly toolCallId: string; readonly content: string };

/** The whole reply is `lead` and then one of the names. */
export interface Labels {
  readonly lead: string;
  readonly names: readonly string[];
}

export interface ModelRequest extends ToolOffer {
  readonly messages: readonly Message[];
  /** Wins over the model's own setting. */
  readonly temperature?: number;
  /** Wins over the model's own setting. */
  readonly reasoningEffort?: string;
  readonly topP?: number;
  readonly presencePenalty?: number;
  readonly frequencyPenalty?: number;
  /** Wins over the model's `replyTokens`. */
  readonly maxTokens?: number;
  /** The visible text is cut before the first of these. Reasoning text is not searched. */
  readonly stop?: readonly string[];
  /** A JSON Schema for the whole reply, enforced where the model can. */
  readonly schema?: JsonObject;
  /** A GBNF grammar for the whole reply. Only the embedded model enforces it, so the prompt must stand without. */
  readonly grammar?: string;
  /** Asks for the reply's `probabilities`. Only the embedded model holds to them, so the prompt must stand without. */
  readonly labels?: Labels;
  /** Asks for the reply's `logprob`. Many models give none. */
  readonly logprobs?: boolean;
}

export interface Reply {
  /** What the model said, with its reasoning taken out. */
  readonly text: string;
  readonly reasoning?: string;
  readonly toolCalls?: readonly ToolCall[];
  /** What the provider wants back with this turn, such as a reasoning signature. */
  readonly opaque?: Json;
  readonly finish: "stop" | "length" | "tool-calls" | "refusal";
  /** When one request draws several replies, its prompt is billed once, to the first. */
  readonly inputTokens: number;
  /** Reasoning included. */
  readonly outputTokens: number;
  /** The parts of those two counts that the provider reported apart. Like the prompt, they go to a request's first reply. */
  readonly cacheReadTokens?: number;
  readonly cacheWriteTokens?: number;
  readonly reasoningTokens?: number;
  /** The token counts are ours, because the provider's were missing or wrong. */
  readonly estimated?: boolean;
  /** Set when it is known better than price times tokens: reported by the provider, or by a cache or a tier. */
  readonly costUsd?: number;
  /** The mean log-probability of the reply's tokens. */
  readonly logprob?: number;
  /** The model's probability of each of the request's labels. They add up to 1. */
  readonly probabilities?: Readonly<Record<string, number>>;
  /** What the user should know about this call, such as a dropped parameter. Each becomes one warning a run. */
  readonly notes?: readonly string[];
}

/** US dollars for a million tokens. */
export interface Price {
  readonly input: number;
  readonly output: number;
}

/** The most that a token can cost once a prompt is `over` this many tokens long. */
export interface PriceStep extends Price {
  readonly over: number;
}

/** Slow work, or a wait, before a model can answer. `done` and `total` are bytes. */
export interface Progress {
  readonly stage: "download" | "convert" | "load" | "retry" | "batch";
  readonly message: string;
  readonly done?: number;
  readonly total?: number;
}

export interface SampleOptions {
  /** One seed for each reply wanted, below 2^31. */
  readonly seeds: readonly number[];
  readonly signal: AbortSignal;
  /** When the run ends, in milliseconds since the epoch. */
  readonly deadline?: number;
  /** How many earlier requests for these samples hung. */
  readonly stalls?: number;
  /** @internal More samples of this request are waiting for room in a budget. */
  readonly repeats?: boolean;
  /** @internal A budget lowered the request's limit. */
  readonly isClipped?: boolean;
  /** @internal The journal's key for the sample with this seed. */
  readonly keyOf?: (seed: number) => string;
  /** @internal Given to a row of a job that can keep batches. */
  readonly batches?: { readonly keeper: BatchKeeper; readonly root: string; readonly runId: string };
  /** @internal Is waited for before each request to a provider, retries included. */
  readonly beforeRequest?: (signal: AbortSignal) => Promise<void>;
  /** The start of a stored run's problem. What stands before it in a prompt may be kept on disk, and nothing else. */
  readonly keepBefore?: string;
  /** How long an outage is worth waiting out, which may change while a call is under way. */
  readonly outageMs?: () => number;
  /** Hears the reply to a request that only tested whether the model is up, since that is paid for too. */
  readonly onProbe?: (reply: Reply) => void;
  readonly onProgress?: (progress: Progress) => void;
  /** @internal Called as a reply grows, with its seed's index and a way to read it so far. */
  readonly onWriting?: (index: number, text: () => string) => void;
}

/** A model's way to its provider's batch API. */
export interface Batching {
  /** The model's calls go in batches. One that does not use them can still collect them. */
  readonly isUsed: boolean;
  /** Waits for a batch that an earlier process sent, and gives each line's replies. A line that failed has none. */
  collect(batch: SubmittedBatch, keeper: BatchKeeper): Promise<readonly (readonly Reply[])[]>;
}

export interface Model {
  /** What a user would type to get this model again. */
  readonly name: string;
  /** The endpoint, the name and every setting that changes what it writes. Stored replies are keyed by it. No key. */
  readonly id: string;
  /** Absent when it is unknown, which is not the same as free. */
  readonly price?: Price;
  /** @internal What a budget reserves at, where a tier, a cache write or a long prompt can cost more than `price`. */
  readonly dearest?: readonly PriceStep[];
  /** @internal */
  readonly batching?: Batching;
  readonly contextTokens?: number;
  /** The longest reply, where a request sets none. */
  readonly replyTokens?: number;
  /** It has no native tool calls. */
  readonly textOnly?: boolean;
  /** @internal With `textOnly`: tools may be offered all the same, and it refuses them itself if it must. */
  readonly mayTakeTools?: boolean;
  /** @internal Under a queue, the choice of model that workers call in its place. */
  readonly standsFor?: string | object;
  /**
   * One promise for each seed, so that a reply is journalled as soon as it ends. The model retries, and limits its own
   * requests in flight. A promise rejects with a CoppiceError, whose code says how much is lost.
   */
  sample(request: ModelRequest, options: SampleOptions): Promise<Reply>[];
}

/** What a user can set for any model. */
export interface ModelSettings {
  readonly temperature?: number;
  readonly reasoningEffort?: string;
  readonly replyTokens?: number;
  readonly contextTokens?: number;
  readonly price?: Price;
  /** Requests in flight at once. */
  readonly concurrency?: number;
  /** The most requests a minute to its provider, retries included. */
  readonly rateLimit?: number;
  /** `flex` and `batch` are slower, at half the price. The default is the provider's own. */
  readonly tier?: "standard" | "flex" | "batch";
  /** The two strings around reasoning text, in place of the think tags. */
  readonly reasoningMarkers?: readonly [open: string, close: string];
  /** Passed on to the provider as they are. */
  readonly providerOptions?: JsonObject;
}

/** What the user calls each picture in these messages. */
export function pictureNames(messages: readonly Message[]): string[] {
  const parts = messages.flatMap(({ content }) => (typeof content === "string" ? [] : content));
  return parts.flatMap((part) => (part.type === "image" && part.name) || []);
}

export function textOf({ content }: Message): string {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

/** Some model servers open whatever an image's address names, their own files included. */
export function isSafeAddress(url: string): boolean {
  return /^data:/i.test(url) || (/^https:/i.test(url) && URL.canParse(url));
}
