// Each host here ends in .invalid, so only the proxy can lead to it.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { proxiedFetch } from "../../src/http/fetch.ts";
import { download } from "../../src/models/download.ts";
import { endpointModel } from "../../src/models/openai/model.ts";
import { KEY } from "../support/providers/index.js";
import { serveFetch, startProxy } from "../support/proxy.js";
import { one, standIn } from "./sampling.js";

test("a download goes through the proxy, and its token does not follow a redirect to another host", async () => {
  const port = await serveFetch(({ url, headers }) =>
    url.includes("hub.")
      ? Response.redirect("http://files.invalid/weights")
      : new Response(`token: ${headers.get("authorization")}`),
  );
  const hosts = await startProxy(port);
  const folder = mkdtempSync(join(tmpdir(), "coppice-proxy-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const to = join(folder, "weights");
  await download({ url: "http://hub.invalid/weights", to, headers: { authorization: "Bearer hunter2" } });
  expect([readFileSync(to, "utf8"), ...hosts]).toEqual(["token: null", "hub.invalid:80", "files.invalid:80"]);
});

test.each([
  ["anthropic", "claude-haiku-5-5", "/v1"],
  ["google", "gemini-3.8-flash", "/v1beta"],
])("%s's own API is reached through the proxy", async (provider, name, root) => {
  const { origin } = await standIn(provider, () => "13");
  const hosts = await startProxy(Number(new URL(origin).port));
  vi.stubEnv(`COPPICE_${provider.toUpperCase()}_URL`, `http://api.invalid${root}`).stubEnv("COPPICE_API_KEY", KEY);
  expect([(await one(await endpointModel({ provider, name }))).text, ...hosts]).toEqual(["13", "api.invalid:80"]);
});

test("a loopback address is reached directly, and a proxy of another kind is named without its password", async () => {
  const port = await serveFetch(() => new Response("direct"));
  const hosts = await startProxy(port);
  expect([await (await proxiedFetch(`http://127.0.0.1:${port}`)).text(), hosts]).toEqual(["direct", []]);
  vi.stubEnv("https_proxy", "socks5://me:hunter2@127.0.0.1:1");
  await expect(proxiedFetch("https://hub.invalid")).rejects.toThrow(/^HTTPS_PROXY is not an http(?!.*hunter2)/);
});
