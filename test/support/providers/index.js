// Loopback stand-ins for OpenAI, Anthropic and Google. Their shapes follow the providers' SDK types, and their
// refusals quote the providers' own words. test/models/stand-ins.test.js has the official SDKs call them.
import { once } from "node:events";
import { createServer } from "node:http";
import { isRaw, raw } from "../endpoint.js";
import { anthropic } from "./anthropic.js";
import { google } from "./gemini.js";
import { openai } from "./openai.js";

export const KEY = "stand-in-key-hunter2";
const PROVIDERS = { openai, anthropic, google };
const IMAGE_TOKENS = 500;

export const tokens = (text = "") => Math.ceil(text.length / 4);

/** A script's reply with every field set, cut where it passes the limit. Thinking comes first, and counts. */
function withinLimit(written, { limit = Infinity, thinkingBudget = Infinity }) {
  const {
    text = "",
    reasoning = "",
    toolCalls = [],
    refusal = false,
    ...rest
  } = typeof written === "string" ? { text: written } : written;
  const reasoningTokens = Math.min(rest.reasoningTokens ?? tokens(reasoning), thinkingBudget, limit);
  const wanted = reasoningTokens + tokens(text) + (toolCalls.length > 0 ? tokens(JSON.stringify(toolCalls)) : 0);
  const reply = {
    text,
    reasoning,
    reasoningTokens,
    toolCalls,
    refusal,
    output: Math.min(wanted, limit),
    cut: wanted > limit,
  };
  return reply.cut ? { ...reply, text: text.slice(0, 4 * (limit - reasoningTokens)), toolCalls: [] } : reply;
}

/**
 * `script(ask)` is called once for each choice, and may be async. `ask` is the request in no provider's form:
 * `{ api, model, prompt, images, tools, results, schema, limit, index, body }`. It returns text,
 * `{ text, reasoning, reasoningTokens, toolCalls: [{ name, input }], refusal }`, or `raw(...)` for the whole request.
 *
 * `intercept(request)` may answer any request with `raw(...)`. `meter(request, usage)` may change what is reported:
 * `{ input, output, reasoning, cacheRead, cacheWrite, tier }`, where `input` and `output` are the totals.
 * `headers(request)` adds response headers. A token is four characters.
 */
export async function startProvider(name, script, { intercept, meter, headers: moreHeaders } = {}) {
  const provider = PROVIDERS[name];
  let serial = 0;

  async function generate(request) {
    const { body, path } = request;
    const api = provider.apis.find(({ route }) => route.test(path));
    if (!api || !body) return provider.notFound(path);
    request.api = api.name;
    const refusal = api.refuse(body, path);
    if (refusal) return refusal;
    const { n = 1, ...read } = api.read(body, path);
    const replies = [];
    for (let index = 0; index < n; index++) {
      const written = await script({ ...read, api: api.name, index, body });
      if (isRaw(written)) return written;
      replies.push({ ...withinLimit(written, read), id: ++serial });
    }
    const total = (field) => replies.reduce((sum, reply) => sum + reply[field], 0);
    const input =
      tokens(read.prompt) + (body.tools ? tokens(JSON.stringify(body.tools)) : 0) + IMAGE_TOKENS * read.images.length;
    const usage = { input, output: total("output"), reasoning: total("reasoningTokens"), cacheRead: 0, cacheWrite: 0 };
    request.usage = { ...usage, ...(await meter?.(request, usage)) };
    return raw(200, api.write(replies, request.usage, body, read));
  }

  async function respond(request) {
    const intercepted = await intercept?.(request);
    if (intercepted) return intercepted;
    if (provider.keyOf(request) !== KEY) return provider.badKey(provider.keyOf(request));
    return generate(request);
  }

  const server = createServer(async (incoming, outgoing) => {
    const text = Buffer.concat(await incoming.toArray()).toString();
    const { method, headers } = incoming;
    const body = /json/.test(headers["content-type"]) && text ? JSON.parse(text) : undefined;
    const request = { method, path: incoming.url.replace(/\?.*/, ""), headers, text, body, at: Date.now() };
    standIn.requests.push(request);
    const response = await respond(request).catch((error) => raw(501, { error: { message: error.stack } }));
    request.status = response.status;
    outgoing.writeHead(response.status, {
      "content-type": "application/json",
      ...moreHeaders?.(request),
      ...response.headers,
    });
    outgoing.end(typeof response.body === "string" ? response.body : JSON.stringify(response.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const origin = `http://127.0.0.1:${server.address().port}`;
  const standIn = {
    origin,
    /** Points the provider's name at this stand-in. */
    env: { [`COPPICE_${name.toUpperCase()}_URL`]: origin + provider.root, COPPICE_API_KEY: KEY },
    /** `{ api, method, path, headers, text, body, at, status, usage }` */
    requests: [],
    /** One model request without HTTP, as for a line of a batch. `more` is added to what `meter` sees. */
    async answer(path, body, more) {
      const request = { method: "POST", path, headers: {}, body, at: Date.now(), ...more };
      const { status, body: answer } = await generate(request);
      return { status, body: answer, usage: request.usage };
    },
    close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      return closed;
    },
  };
  return standIn;
}
