import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { CoppiceError, messageOf } from "../core/errors.ts";
import type { Handler } from "./handler.ts";

/** Longer than a load balancer's own, or it would reuse a connection just as that closes. */
const IDLE_MS = 75_000;
/** Node's 511 drops connections when a thousand clients come at once. */
const BACKLOG = 4096;
/** For the last bytes to reach clients that are slow to read. */
const FLUSH_MS = 2000;

/** Puts the handler on a port. It is closed if that fails, and when the server is. */
export async function listen(handler: Handler, host: string, port: number) {
  const server = createServer({ keepAliveTimeout: IDLE_MS }, getRequestListener(handler));
  try {
    await once(server.listen({ host: host.replace(/^\[|\]$/g, ""), port, backlog: BACKLOG }), "listening");
  } catch (cause) {
    await handler.close();
    const message = `Cannot listen on ${host}, port ${port}: ${messageOf(cause)}. Give another --port or --host.`;
    throw new CoppiceError("input", message, { cause });
  }

  async function close(seconds?: number): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    await handler.close(seconds);
    const sweeping = setInterval(() => server.closeIdleConnections(), 20);
    const cutting = setTimeout(() => server.closeAllConnections(), FLUSH_MS);
    await closed;
    clearInterval(sweeping);
    clearTimeout(cutting);
  }

  const { address, family, port: bound } = server.address() as AddressInfo;
  return { url: `http://${family === "IPv6" ? `[${address}]` : address}:${bound}/v1`, close };
}
