import type { Json, JsonObject } from "../../core/json.ts";
import type { Message, ModelRequest, Part, Reply, ToolCall } from "../../core/model.ts";
import type { Quirks } from "../providers.ts";
import type { Fields } from "./untyped-json.ts";

/** One request as it goes out. What is planned here wins over the same field of `request`. */
export interface Call {
  readonly request: ModelRequest;
  readonly n: number;
  readonly temperature?: number;
  readonly reasoningEffort?: string;
  readonly maxTokens?: number;
  readonly limitField: NonNullable<Quirks["limitField"]>;
  readonly stop?: readonly string[];
  readonly logprobs?: boolean;
  /** Asks for JSON: to a schema, or any object. */
  readonly json?: { readonly schema?: JsonObject };
  /** It has to go through OpenAI's Responses API. */
  readonly responses?: boolean;
  /** The messages and parts of `request` up to which the provider is asked to cache it. */
  readonly cacheMarks?: ReadonlySet<Message | Part>;
  /** What was left out, and why. */
  readonly notes: readonly string[];
}

export interface Choice {
  /** As written, with any think tags. */
  readonly content: string;
  readonly reasoning: string;
  readonly toolCalls: readonly ToolCall[];
  readonly finish: Reply["finish"];
  readonly opaque?: Json;
  readonly logprob?: number;
}

/** What the provider reported for a whole request. */
export interface ReportedUsage {
  /** Cached tokens included. */
  readonly input?: number;
  readonly output?: number;
  readonly cacheRead?: number;
  readonly cacheWrite?: number;
  readonly reasoning?: number;
  readonly costUsd?: number;
  /** The service tier that it was billed at, in the provider's word. */
  readonly tier?: string;
  /** There is a sign that `output` counts only one of the choices. */
  readonly perChoice?: boolean;
}

export interface Completion {
  /** At least one. */
  readonly choices: readonly Choice[];
  readonly usage: ReportedUsage;
  readonly notes?: readonly string[];
}

export type Api = "chat" | "responses" | "messages" | "gemini";

/** A request in the provider's own form. */
export interface WireRequest {
  readonly api: Api;
  /** Relative to the base URL. */
  readonly path: string;
  readonly body: Fields;
  /** Never the key, which is added for the path. */
  readonly headers?: Readonly<Record<string, string>>;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: Fields;
  readonly text: string;
}

export type Post = (request: WireRequest) => Promise<HttpResponse>;

/** Speaks one API: writes a call in its form, hands that to `post`, and reads the response. */
export type Wire = (call: Call, post: Post) => Promise<Completion>;

/** A way to reach a model over the network. Retrying, adapting and billing are done for it. */
export interface Backend {
  /** Names the model in errors. */
  readonly label: string;
  /** Back ends with the same `endpoint` back off together. */
  readonly endpoint: string;
  readonly quirks: Quirks;
  /** Whether such a request is known to need the Responses API. Absent where that API cannot be spoken. */
  readonly needsResponses?: (hasTools: boolean, reasoningEffort: string | undefined) => boolean;
  /** A request can say up to where its prompt is to be cached. */
  readonly takesCacheMarks?: boolean;
  /** What to do about a refused key. */
  readonly keyAdvice: string;
  /**
   * Makes one attempt. Rejects with a Failure, or with a CoppiceError that is final. `onData` hears of a reply's parts,
   * and `around` stands between the request and the network.
   */
  send(call: Call, signal: AbortSignal, onData?: () => void, around?: (post: Post) => Post): Promise<Completion>;
  /** Text that must never reach a message. */
  secrets(): readonly string[];
  /** What to do about a model that the server does not know. */
  modelAdvice(signal: AbortSignal): Promise<string>;
}
