import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { onTestFinished, vi } from "vitest";

async function listen(server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket));
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

/** Serves a function from request to response until the test ends, and gives its port. */
export const serveFetch = (handler) =>
  listen(createServer(getRequestListener(handler, { overrideGlobalObjects: false })));

/** Names a proxy in the environment that leads every tunnel to one loopback port. Gives the hosts that were asked for. */
export async function startProxy(port) {
  const hosts = [];
  const proxy = createServer().on("connect", ({ url }, client) => {
    hosts.push(url);
    const upstream = connect(port, "127.0.0.1", () => {
      client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
      client.pipe(upstream).pipe(client);
    });
    for (const socket of [client, upstream]) socket.on("error", () => {});
  });
  const address = `127.0.0.1:${await listen(proxy)}`;
  vi.stubEnv("http_proxy", address).stubEnv("https_proxy", address).stubEnv("no_proxy", "");
  onTestFinished(() => vi.unstubAllEnvs());
  return hosts;
}
