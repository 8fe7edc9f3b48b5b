import type { Client, Tool as Listed } from "@modelcontextprotocol/client";
import { unquoteIntegers } from "../../answers/tool-calls/tool-arguments.ts";
import { untilAborted } from "../../core/abort.ts";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import { LONGEST_TIMER_MS } from "../../core/supervise.ts";
import { VERSION } from "../../files/version.ts";
import { proxiedFetch } from "../../http/fetch.ts";
import type { Sdk } from "./sdk.ts";
import type { Server } from "./server.ts";
import { type Link, stdioLink } from "./stdio.ts";

/** One life of a server, or one session with it. */
export interface Connection {
  readonly client: Client;
  readonly tools: readonly Listed[];
  /** What went wrong, with the server's last words if it has ended. It holds no secret. */
  explain(error: unknown): string;
  close(): Promise<void>;
}

const GOODBYE_MS = 2000;
const UNSUPPORTED_VERSION = -32022;

/**
 * Opens with the handshake of 2025, and asks for the server's versions only if that is refused. The other way round, an
 * older server may stay silent or exit at a request that it does not know.
 */
export async function connect(sdk: Sdk, server: Server, mode: "legacy" | "auto" = "legacy"): Promise<Connection> {
  const { title, command, url = "", headers, startSeconds, hide } = server;
  const client = new sdk.Client({ name: "coppice", version: VERSION }, { versionNegotiation: { mode } });
  const link: Link = command
    ? stdioLink(sdk, command, server)
    : new sdk.StreamableHTTPClientTransport(new URL(url), { requestInit: { headers }, fetch: mcpFetch });

  function explain(error: unknown): string {
    const lastWords = client.transport ? undefined : link.lastWords?.();
    return hide(lastWords || causeOf(sdk, error));
  }

  async function close(): Promise<void> {
    if (link instanceof sdk.StreamableHTTPClientTransport) {
      // A server that cannot be told will expire the session by itself.
      await untilAborted(AbortSignal.timeout(GOODBYE_MS), () => link.terminateSession()).catch(() => {});
    }
    await link.close();
  }

  const late = AbortSignal.timeout(Math.min(Math.ceil(startSeconds * 1000), LONGEST_TIMER_MS));
  try {
    const tools = await untilAborted(late, async () => {
      await client.connect(link, { timeout: LONGEST_TIMER_MS });
      if (!client.getServerCapabilities()?.tools) return [];
      return (await client.listTools(undefined, { timeout: LONGEST_TIMER_MS })).tools;
    });
    return { client, tools, explain, close };
  } catch (error) {
    const silence = `It gave no answer in ${startSeconds} s. Check that it speaks MCP, or raise "startSeconds".`;
    const cause = late.aborted ? `${silence} ${link.lastWords?.() ?? ""}`.trim() : explain(error);
    await close();
    const isNewer = Object(error).code === UNSUPPORTED_VERSION || messageOf(error).includes(`${UNSUPPORTED_VERSION}`);
    if (isNewer && mode === "legacy") return connect(sdk, server, "auto");
    throw new CoppiceError("input", `${title} ${command ? "did not start" : "could not be used"}. ${cause}`);
  }
}

/** Declines the optional stream of notifications, which nothing here reads and which would keep the process alive. */
async function mcpFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const listens = init?.method === "GET" && !new Headers(init.headers).has("last-event-id");
  if (listens) return new Response(null, { status: 405 });
  return proxiedFetch(url, typeof init?.body === "string" ? { ...init, body: unquoteIntegers(init.body) } : init);
}

function causeOf(sdk: Sdk, error: unknown): string {
  const { code, syscall, cause } = Object(error);
  if (error instanceof sdk.SdkHttpError) {
    const advice = error.status === 401 || error.status === 403 ? ' Check the key in its "headers".' : "";
    return `It answered HTTP ${error.status}.${advice} ${error.message}`;
  }
  if (code === "ENOENT" && String(syscall).startsWith("spawn")) return 'Its command, or its "cwd", was not found.';
  return cause ? `${messageOf(error)} (${messageOf(cause) || cause.code}).` : messageOf(error);
}
