import { randomBytes } from "node:crypto";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { openPort } from "../http/port.ts";
import { type ViewerOptions, viewerApp } from "./app.ts";
import { droppedFiles } from "./jobs/dropped-files.ts";
import { openRunner } from "./runner.ts";

const DEFAULT_PORT = 7420;
const HOST = "127.0.0.1";

interface Viewer {
  /** It holds the token that every request needs. */
  readonly url: string;
  /** Interrupts the runs that the page started, and resolves to their ids. */
  close(): Promise<string[]>;
}

/** Serves the viewer on loopback. With no port it takes the default, or any that is free if that one is not. */
export async function startViewer(options: ViewerOptions, port?: number): Promise<Viewer> {
  const runner = openRunner(options.store);
  const files = droppedFiles();
  const token = randomBytes(24).toString("hex");
  const server = createServer(
    getRequestListener(viewerApp(options, runner, files, token).fetch, { overrideGlobalObjects: false }),
  );
  const origin = await openPort(server, HOST, port ?? DEFAULT_PORT).catch((error) => {
    if (port !== undefined) throw error;
    return openPort(server, HOST, 0);
  });
  return {
    url: `${origin}/?token=${token}`,
    close() {
      server.close();
      server.closeAllConnections();
      files.close();
      return runner.stopAll();
    },
  };
}
