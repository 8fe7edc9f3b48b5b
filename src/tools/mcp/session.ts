import type { JsonObject } from "../../core/json.ts";
import { LONGEST_TIMER_MS } from "../../core/supervise.ts";
import { type Connection, connect } from "./connection.ts";
import type { Sdk } from "./sdk.ts";
import type { Server } from "./server.ts";

export type Session = Awaited<ReturnType<typeof openSession>>;

/** A server that is connected again when it has died, so that one crash does not spoil the rest of an evaluation. */
export async function openSession(sdk: Sdk, server: Server) {
  const first = await connect(sdk, server);
  let latest = Promise.resolve(first);
  let closed = false;

  /** Calls that find the server gone at the same time share one new connection. */
  async function live(expired?: Connection): Promise<Connection> {
    const seen = latest;
    const connection = await seen.catch(() => undefined);
    if (closed) throw new Error(`${server.title} was closed.`);
    if (connection?.client.transport && connection !== expired) return connection;
    if (latest === seen) latest = connect(sdk, server);
    return latest;
  }

  async function call(name: string, input: JsonObject, signal: AbortSignal, expired?: Connection): Promise<unknown> {
    const connection = await live(expired);
    try {
      // The agent keeps the time, and cancels through the signal.
      const options = { signal, timeout: LONGEST_TIMER_MS };
      return await connection.client.callTool({ name, arguments: input }, options);
    } catch (error) {
      // A server that has forgotten the session did not run the call, so it is safe to send again. The protocol says 404,
      // but the SDK's own server says 400 after a restart.
      const forgotten = error instanceof sdk.SdkHttpError && (error.status === 404 || error.status === 400);
      if (forgotten && !expired) return call(name, input, signal, connection);
      const ended = `${server.title} ended during the call, which may or may not have taken effect. `;
      throw new Error(`${connection.client.transport ? "" : ended}${connection.explain(error)}`);
    }
  }

  async function close(): Promise<void> {
    closed = true;
    await (await latest.catch(() => undefined))?.close();
  }

  return { listed: first.tools, ownName: first.client.getServerVersion()?.name, call, close };
}
