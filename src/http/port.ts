import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { CoppiceError, messageOf } from "../core/errors.ts";

/** Node's 511 drops connections when a thousand clients come at once. */
const BACKLOG = 4096;

const PORT_FAULTS: Readonly<Record<string, string>> = { EADDRINUSE: "it is in use", EACCES: "it is reserved" };

/** Starts to listen, on any free port if `port` is 0. Resolves to the origin, such as `http://127.0.0.1:7410`. */
export async function openPort(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen({ host: host.replace(/^\[|\]$/g, ""), port, backlog: BACKLOG }), "listening");
  } catch (cause) {
    const fault = PORT_FAULTS[Object(cause).code];
    const why = fault ? `${fault}. Choose another with --port` : `${messageOf(cause)}. Check the address`;
    throw new CoppiceError("input", `Cannot listen on ${host}, port ${port}: ${why}.`, { cause });
  }
  const { address, family, port: bound } = server.address() as AddressInfo;
  return `http://${family === "IPv6" ? `[${address}]` : address}:${bound}`;
}
