import type { MiddlewareHandler } from "hono";
import { bearerToken, foreignSource, matchesSecret } from "../http/access.ts";

const NO_TOKEN = 'The token is missing or out of date. Open the whole address that "coppice view" printed.';

/** Lets in only the token's holder, from the viewer's own page, since a request can read every run and spend money. */
export function requireToken(token: string): MiddlewareHandler {
  return async (c, next) => {
    c.header("Cache-Control", "no-store");
    c.header("Content-Security-Policy", "frame-ancestors 'none'");
    c.header("Cross-Origin-Resource-Policy", "same-origin");
    c.header("X-Content-Type-Options", "nosniff");
    const isPage = c.req.method === "GET" && c.req.path === "/";
    const isLink = isPage && c.req.header("sec-fetch-dest") === "document";
    const isOwn = isLink || ["none", "same-origin"].includes(c.req.header("sec-fetch-site") ?? "none");
    if (!isOwn || foreignSource(c.req.raw, { origins: [`http://${c.req.header("host")}`] })) {
      return c.json({ error: "The viewer answers only its own page, as localhost or 127.0.0.1." }, 403);
    }
    // No cookie is set, because a browser would send it to every other port of this machine too.
    if (!matchesSecret(bearerToken(c.req.raw) ?? c.req.query("token"), token)) {
      return isPage ? c.text(NO_TOKEN, 401) : c.json({ error: NO_TOKEN }, 401);
    }
    if (c.req.method === "POST" && !/^application\/json\b/i.test(c.req.header("content-type") ?? "")) {
      return c.json({ error: "Send JSON, with the content type application/json." }, 415);
    }
    return next();
  };
}
