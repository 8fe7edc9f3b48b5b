import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { CoppiceError, messageOf } from "../core/errors.ts";
import { type ViewerOptions, viewerApp } from "./app.ts";
import { openRunner } from "./runner.ts";

const DEFAULT_PORT = 7420;
const HOST = "127.0.0.1";

export interface Viewer {
  readonly url: string;
  /** Interrupts the runs that the page started, and resolves to their ids. */
  close(): Promise<string[]>;
}

/** Serves the viewer on loopback. With no port it takes the default, or any that is free if that one is not. */
export async function startViewer(options: ViewerOptions, port?: number): Promise<Viewer> {
  const runner = openRunner(options.store);
  const server = createServer(getRequestListener(viewerApp(options, runner).fetch, { overrideGlobalObjects: false }));
  await listen(server, port ?? DEFAULT_PORT).catch((cause) => {
    if (port === undefined) return listen(server, 0);
    const why = cause.code === "EADDRINUSE" ? "it is in use" : messageOf(cause);
    throw new CoppiceError("input", `Cannot listen on port ${port}: ${why}. Choose another with --port.`, { cause });
  });
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}/`,
    close() {
      server.close();
      server.closeAllConnections();
      return runner.stopAll();
    },
  };
}

async function listen(server: Server, port: number): Promise<void> {
  await once(server.listen(port, HOST), "listening");
}
