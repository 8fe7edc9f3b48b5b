import type { MiddlewareHandler } from "hono";
import { hostOf, isLoopback } from "../http/loopback.ts";

/** Lets in only this page's own requests, since they can read every run and spend money. */
export const sameOriginOnly: MiddlewareHandler = async (c, next) => {
  const host = c.req.header("host") ?? "";
  const origin = c.req.header("origin");
  const site = c.req.header("sec-fetch-site") ?? "none";
  // Another site can point its own name at this machine, and would then count as the same origin.
  if (!isLoopback(hostOf(c.req.raw))) {
    return c.json({ error: "The viewer answers only as localhost or 127.0.0.1." }, 403);
  }
  // A link from elsewhere may open the page, which holds no run and does nothing by being opened.
  const isLink = c.req.method === "GET" && c.req.path === "/" && c.req.header("sec-fetch-dest") === "document";
  if ((origin !== undefined && origin !== `http://${host}`) || !(isLink || ["none", "same-origin"].includes(site))) {
    return c.json({ error: "The viewer answers only its own page." }, 403);
  }
  // No form can send this type, and no other origin's script can without asking first.
  if (c.req.method === "POST" && !/^application\/json\b/i.test(c.req.header("content-type") ?? "")) {
    return c.json({ error: "Send JSON, with the content type application/json." }, 415);
  }
  c.header("Cache-Control", "no-store");
  c.header("Content-Security-Policy", "frame-ancestors 'none'");
  c.header("Cross-Origin-Resource-Policy", "same-origin");
  c.header("X-Content-Type-Options", "nosniff");
  return next();
};
