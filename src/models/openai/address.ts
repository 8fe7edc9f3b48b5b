import { unescape as decode } from "node:querystring";
import { CoppiceError } from "../../core/errors.ts";
import { CREDENTIAL, type ProviderName, providers } from "../providers.ts";

export type Env = Readonly<Record<string, string | undefined>>;

export interface AddressOptions {
  readonly provider?: ProviderName;
  readonly name: string;
  readonly baseUrl?: string;
  readonly apiKey?: string;
  readonly env?: Env;
}

/** Where requests go, and with which credentials. */
export interface Address {
  /** With no credentials, query or trailing slash, so it is safe to show and store. */
  readonly base: string;
  /** Empty, or starting with "?". It may hold a key. */
  readonly query: string;
  /** The query without its credentials. */
  readonly publicQuery: string;
  readonly authorization?: string;
  /** What the provider's own API takes at this path in place of `authorization`. */
  keyHeaders(path: string): Readonly<Record<string, string | undefined>> | undefined;
  readonly secrets: readonly string[];
  readonly keyAdvice: string;
}

const OWN_KEY = "COPPICE_API_KEY";

export function resolveAddress({ provider, name, baseUrl, apiKey, env = process.env }: AddressOptions): Address {
  const known = baseUrl === undefined && provider ? providers[provider] : undefined;
  const movedTo = known?.urlVariable && env[known.urlVariable]?.trim();
  const url = movedTo ? parse(movedTo, known.urlVariable) : endpointUrl(name, provider, baseUrl, env);
  if (movedTo && provider === "google") url.pathname = url.pathname.replace(/(\/openai)?\/*$/, "/openai");
  // A provider's key goes to that provider only, so any other address gets Coppice's own variable.
  const variable = known && !movedTo ? known.keyVariable : OWN_KEY;
  const key = apiKey?.trim() || (variable && env[variable]?.trim()) || undefined;
  const source = apiKey?.trim() ? "the model's apiKey" : (variable ?? "the model's apiKey");
  if (key === undefined && variable !== undefined && variable !== OWN_KEY) {
    throw new CoppiceError("input", `${provider}:${name} needs a key. Set ${variable} in the environment or in .env.`);
  }
  if (key !== undefined && /[^\x20-\x7e]/.test(key)) {
    throw new CoppiceError(
      "input",
      `The key in ${source} holds a line break or a character outside ASCII. Copy it again.`,
    );
  }

  const login = url.username || url.password ? `${decode(url.username)}:${decode(url.password)}` : "";
  const basic = Buffer.from(login).toString("base64");
  const query = [...url.searchParams];
  const inQuery = query.filter(([field]) => CREDENTIAL.test(field)).map(([, value]) => value);
  return {
    base: url.origin + url.pathname.replace(/\/+$/, "").replace(/\/chat\/completions$/, ""),
    query: url.search,
    publicQuery: new URLSearchParams(query.filter(([field]) => !CREDENTIAL.test(field))).toString(),
    authorization: key ? `Bearer ${key}` : login ? `Basic ${basic}` : undefined,
    keyHeaders: (path) => known && ownKeyHeaders(provider, path, key),
    secrets: [key ?? "", basic, decode(url.password || url.username), ...inQuery, ...inQuery.map(encodeURIComponent)],
    keyAdvice: key ? `Check the key in ${source}.` : `Set ${source} to the server's key.`,
  };
}

function ownKeyHeaders(provider: ProviderName | undefined, path: string, key: string | undefined) {
  if (provider === "google" && path.startsWith("../")) return { "x-goog-api-key": key };
  const isAnthropics = provider === "anthropic" && /^(messages|models)/.test(path);
  return isAnthropics ? { "x-api-key": key, "anthropic-version": "2023-06-01" } : undefined;
}

function endpointUrl(name: string, provider: ProviderName | undefined, baseUrl: string | undefined, env: Env): URL {
  if (baseUrl !== undefined) {
    const url = parse(baseUrl, "The base URL");
    if (provider === "ollama" && url.pathname === "/") url.pathname = "/v1";
    return url;
  }
  if (provider === undefined) {
    throw new CoppiceError("input", `The model "${name}" has no provider. Write provider:${name}, or give --base-url.`);
  }
  const host = provider === "ollama" ? env.OLLAMA_HOST?.trim() : undefined;
  return host ? ollamaUrl(host) : new URL(providers[provider].baseUrl);
}

/** OLLAMA_HOST is also where Ollama listens, so it may be "0.0.0.0", ":11434" or a bare host. */
function ollamaUrl(host: string): URL {
  const hasScheme = host.includes("://");
  const url = parse(hasScheme ? host : `http://${host.replace(/^:(?=\d)/, "127.0.0.1:")}`, "OLLAMA_HOST");
  if (!hasScheme && !/:\d+(\/|$)/.test(host)) url.port = "11434";
  if (url.hostname === "0.0.0.0") url.hostname = "127.0.0.1";
  url.pathname = url.pathname.replace(/(\/v1)?\/*$/, "/v1");
  return url;
}

function parse(text: string, what: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  const shown = text.replace(/^(\w+:\/\/)?.*@/, "$1").replace(/\?.*/, "");
  throw new CoppiceError(
    "input",
    `${what} "${shown}" is not an http or https URL. Write it like http://localhost:8080/v1.`,
  );
}
