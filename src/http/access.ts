import { hash, timingSafeEqual } from "node:crypto";
import { isLoopback } from "./loopback.ts";

export function bearerToken({ headers }: Request): string | undefined {
  return /^Bearer +(.*)$/i.exec(headers.get("authorization") ?? "")?.[1];
}

/** Compares digests, which are of one length, so that timing gives nothing of the secret away. */
export function matchesSecret(given: string | undefined, secret: string): boolean {
  return timingSafeEqual(hash("sha256", given ?? "", "buffer"), hash("sha256", secret, "buffer"));
}

interface Allowed {
  readonly hosts?: readonly string[];
  readonly origins?: readonly string[];
}

/** The host name or origin that is not allowed, since any web page can post to loopback or point its own name there. */
export function foreignSource({ headers, url }: Request, { hosts = [], origins = [] }: Allowed) {
  // A tunnel may forward any port.
  const host = (headers.get("host") ?? new URL(url).host).replace(/:\d+$/, "").toLowerCase();
  if (!isLoopback(host) && !hosts.some((name) => name.toLowerCase() === host)) return { host };
  const origin = headers.get("origin");
  return origin === null || origins.includes(origin) ? undefined : { origin };
}
