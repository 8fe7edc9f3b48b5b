/** Where a server departs from the protocol. What is not listed here is learned from its refusals. */
export interface Quirks {
  /** The most replies to ask for in one request, as `n`. */
  readonly maxChoices: number;
  readonly limitField?: "max_tokens" | "max_completion_tokens";
  /** The server takes `json_object`, but no schema. */
  readonly noSchema?: boolean;
  /** Parameters that the server refuses or silently ignores. */
  readonly unsupported?: readonly "logprobs"[];
}

export interface Provider {
  readonly baseUrl: string;
  /** Absent when the provider needs no key. */
  readonly keyVariable?: string;
  readonly free?: boolean;
  /** Moves the provider's own API to another address, such as a gateway's. */
  readonly urlVariable?: string;
  readonly quirks: Quirks;
  /** Fields sent with every request. */
  readonly body?: { readonly plugins: readonly { readonly id: string; readonly enabled: boolean }[] };
}

export type ProviderName = "openai" | "anthropic" | "google" | "openrouter" | "groq" | "deepseek" | "ollama";

/** The only OpenAI models that messages, docs and examples name. A test keeps it so. */
export const EXAMPLE_MODELS = { cheap: "gpt-6-luna", strong: "gpt-6-sol" };

/** The name of a query parameter that may hold a key. */
export const CREDENTIAL = /key|token|secret|sig|auth|pass|code|credential/i;

export const providers: Readonly<Record<ProviderName, Provider>> = {
  openai: {
    baseUrl: "https://api.openai.com/v1",
    keyVariable: "OPENAI_API_KEY",
    urlVariable: "COPPICE_OPENAI_URL",
    // "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    quirks: { maxChoices: 128, limitField: "max_completion_tokens" },
  },
  anthropic: {
    baseUrl: "https://api.anthropic.com/v1",
    keyVariable: "ANTHROPIC_API_KEY",
    urlVariable: "COPPICE_ANTHROPIC_URL",
    quirks: { maxChoices: 1, unsupported: ["logprobs"] },
  },
  google: {
    // Stored replies are keyed by this address. Gemini's own API is one level up.
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    keyVariable: "GEMINI_API_KEY",
    urlVariable: "COPPICE_GOOGLE_URL",
    // Gemini 2.5 takes n up to 8. Later models answer "Multiple candidates is not enabled for this model".
    quirks: { maxChoices: 1 },
  },
  openrouter: {
    baseUrl: "https://openrouter.ai/api/v1",
    keyVariable: "OPENROUTER_API_KEY",
    // It has no n. Unless this plugin is off, it cuts the middle from prompts to small models, with no error.
    quirks: { maxChoices: 1 },
    body: { plugins: [{ id: "context-compression", enabled: false }] },
  },
  groq: {
    baseUrl: "https://api.groq.com/openai/v1",
    keyVariable: "GROQ_API_KEY",
    // "'n' : number must be at most 1". Its reference says that no model supports logprobs.
    quirks: { maxChoices: 1, unsupported: ["logprobs"] },
  },
  deepseek: {
    baseUrl: "https://api.deepseek.com/v1",
    keyVariable: "DEEPSEEK_API_KEY",
    // "Invalid n value (currently only n = 1 is supported)"; "This response_format type is unavailable now".
    quirks: { maxChoices: 1, noSchema: true },
  },
  ollama: {
    baseUrl: "http://127.0.0.1:11434/v1",
    free: true,
    // It ignores n and max_completion_tokens with no error.
    quirks: { maxChoices: 1, limitField: "max_tokens" },
  },
};
