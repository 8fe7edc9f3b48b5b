import { hash, timingSafeEqual } from "node:crypto";
import { hostOf, isLoopback } from "../http/loopback.ts";
import { HttpError } from "./errors.ts";
import type { HandlerOptions } from "./options.ts";

export function keyOf({ key = process.env.COPPICE_SERVER_KEY }: Pick<HandlerOptions, "key">): string | undefined {
  return key?.trim() || undefined;
}

/** Gives a function that throws for a request that may not be served. */
export function accessCheck(options: HandlerOptions): (request: Request) => void {
  const key = keyOf(options);
  return key === undefined ? requireLoopback(options) : requireKey(key);
}

function requireKey(key: string) {
  // Digests are of one length, so the comparison does not give away the key's.
  const digestOf = (text: string) => hash("sha256", text, "buffer");
  const wanted = digestOf(key);
  return ({ headers }: Request): void => {
    const given = /^Bearer +(.*)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? "";
    if (timingSafeEqual(digestOf(given), wanted)) return;
    throw new HttpError(
      401,
      "invalid_api_key",
      "The API key is missing or wrong. Send the server's key as a Bearer token.",
    );
  };
}

/** Any web page can make a browser post to loopback, or point a name of its own there. */
function requireLoopback({ hosts = [], origins = [] }: HandlerOptions) {
  const named = hosts.map((host) => host.toLowerCase());
  const refusal = (what: string, setting: string) =>
    new HttpError(
      403,
      "forbidden",
      `With no key, the server does not answer ${what}. Set COPPICE_SERVER_KEY, or add it to "${setting}".`,
    );
  return (request: Request): void => {
    const host = hostOf(request);
    if (!isLoopback(host) && !named.includes(host)) throw refusal(`under the name ${host}`, "hosts");
    const origin = request.headers.get("origin");
    if (origin !== null && !origins.includes(origin)) throw refusal(`pages from ${origin}`, "origins");
  };
}
