import type { Dispatcher } from "undici";
import { dispatcherFor } from "../../http/proxy.ts";
import type { HttpResponse, WireRequest } from "../remote/backend.ts";
import { networkFailure } from "../remote/failure.ts";
import { type Fields, fields, parseJson } from "../remote/untyped-json.ts";
import type { Address, Env } from "./address.ts";

/** A reply that is not streamed has no headers until it is written, and Node's own 300 s is too short for that. */
const SILENCE_MS = 3_600_000;
const LOOK_UP_MS = 3000;
const MAX_RESPONSE_BYTES = 256 * 2 ** 20;
/** A gateway sends blanks or an event stream's comments whether or not the model behind it has hung. */
const NOT_KEEP_ALIVE = /^[ \t]*[^:\s]/m;
const utf8 = new TextDecoder();

export interface Http {
  /** A GET unless the options say otherwise. Rejects only when no whole response came. */
  send(path: string, options: Partial<Dispatcher.RequestOptions>): Promise<HttpResponse>;
  post(request: Omit<WireRequest, "api">, signal: AbortSignal, onData?: () => void): Promise<HttpResponse>;
  /** Resolves at the headers, and leaves the body to be read as it comes. */
  open(path: string, body: unknown, signal: AbortSignal): Promise<Dispatcher.ResponseData>;
  /** A quick, optional look-up: its JSON, or no fields when anything goes wrong. */
  get(path: string, signal: AbortSignal): Promise<Fields>;
}

/** Paths are relative to the base URL. Redirects are not followed, so the key reaches no other host. */
export function createHttp({ base, query, authorization, keyHeaders }: Address, env: Env): Http {
  const root = new URL(`${base}/`);
  const limits = { headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS, maxResponseSize: MAX_RESPONSE_BYTES };
  const dispatcher = dispatcherFor(root, env, limits);

  function request(path: string, options: Partial<Dispatcher.RequestOptions>): Promise<Dispatcher.ResponseData> {
    const key = keyHeaders(path) ?? { authorization };
    const headers = { "content-type": "application/json", "user-agent": "coppice", ...options.headers, ...key };
    const { pathname, search } = new URL(path, root);
    const target = {
      origin: root.origin,
      path: pathname + (search && query ? `${search}&${query.slice(1)}` : search || query),
    };
    return dispatcher.request({ method: "GET", ...options, headers, ...target } as Dispatcher.RequestOptions);
  }

  async function send(
    path: string,
    options: Partial<Dispatcher.RequestOptions>,
    onData?: () => void,
  ): Promise<HttpResponse> {
    try {
      const response = await request(path, options);
      const chunks: Buffer[] = [];
      for await (const chunk of response.body) {
        chunks.push(chunk);
        if (NOT_KEEP_ALIVE.test(chunk.toString("latin1"))) onData?.();
      }
      return { status: response.statusCode, headers: response.headers, text: utf8.decode(Buffer.concat(chunks)) };
    } catch (error) {
      throw networkFailure(error);
    }
  }

  return {
    send,
    post: ({ path, body, headers }, signal, onData) =>
      send(path, { method: "POST", body: JSON.stringify(body), headers, signal }, onData),
    open: (path, body, signal) => request(path, { method: "POST", body: JSON.stringify(body), signal }),
    get: (path, signal) =>
      send(path, { signal, headersTimeout: LOOK_UP_MS, bodyTimeout: LOOK_UP_MS }).then(
        ({ status, text }) => (status === 200 ? fields(parseJson(text)) : {}),
        () => ({}),
      ),
  };
}
