import { once } from "node:events";
import { createServer } from "node:http";

const RAW = Symbol("raw response");
export const isRaw = (value) => value?.[RAW] === true;

/** A response sent as it is. `body` is text, a JSON value, or an iterable (not an array) of chunks to write one by one. */
export function raw(status, body, headers = {}) {
  return { [RAW]: true, status, body, headers };
}

/** An error in OpenAI's shape. `fields` are `code`, `type` or `param`. */
export function failure(status, message, fields = {}, headers = {}) {
  return raw(status, { error: { message, ...fields } }, headers);
}

/** A completion's body. Each choice is its text, or a message's fields plus `finish_reason` and `logprobs`. */
export function completion(choices, extra = {}) {
  const full = choices.map((choice, index) => {
    const { finish_reason, logprobs, ...message } = typeof choice === "string" ? { content: choice } : choice;
    return {
      index,
      message: { role: "assistant", content: null, ...message },
      finish_reason: finish_reason ?? (message.tool_calls ? "tool_calls" : "stop"),
      logprobs,
    };
  });
  return { id: "chatcmpl-1", object: "chat.completion", created: 1, model: "test", choices: full, ...extra };
}

const tokens = (text) => Math.ceil(text.length / 4);

/**
 * An OpenAI-compatible server on loopback.
 *
 * `script(body, { request, index, call })` is called once for each choice that a request asks for, and may be async.
 * It returns a choice (see `completion`), or `raw(...)` or `failure(...)`, which answers the whole request.
 * `call` counts the script's calls from 0. Usage is a token for each four characters.
 *
 * `requests` lists the chat requests as `{ body, headers, url, at, aborted }`; `peak` is the most in flight at once.
 */
export async function startEndpoint(script, { models = ["test"], honourN = true, port = 0 } = {}) {
  let calls = 0;
  let inFlight = 0;

  async function answer(request) {
    const choices = [];
    for (let index = 0; index < (honourN ? (request.body.n ?? 1) : 1); index++) {
      const choice = await script(request.body, { request, index, call: calls++ });
      if (choice[RAW]) return choice;
      choices.push(choice);
    }
    const written = choices.map((choice) => (typeof choice === "string" ? choice : JSON.stringify(choice)));
    const usage = {
      prompt_tokens: tokens(JSON.stringify(request.body.messages)),
      completion_tokens: written.reduce((sum, text) => sum + tokens(text), 0),
    };
    return raw(200, completion(choices, { model: request.body.model, usage }));
  }

  async function route(incoming, outgoing) {
    const { pathname } = new URL(incoming.url, "http://127.0.0.1");
    if (pathname === "/v1/models") return raw(200, { object: "list", data: models.map((id) => ({ id })) });
    if (pathname !== "/v1/chat/completions") return raw(404, "404 page not found");
    const body = JSON.parse(Buffer.concat(await incoming.toArray()).toString());
    const request = { body, headers: incoming.headers, url: incoming.url, at: Date.now(), aborted: false };
    endpoint.requests.push(request);
    endpoint.peak = Math.max(endpoint.peak, ++inFlight);
    outgoing.on("close", () => {
      request.aborted = !outgoing.writableEnded;
    });
    return answer(request).finally(() => inFlight--);
  }

  const server = createServer(async (incoming, outgoing) => {
    const { status, body, headers } = await route(incoming, outgoing).catch((error) => failure(500, String(error)));
    const isText = typeof body === "string";
    outgoing.writeHead(status, { "content-type": isText ? "text/html" : "application/json", ...headers });
    if (isText) return outgoing.end(body);
    if (Array.isArray(body) || !(body[Symbol.asyncIterator] || body[Symbol.iterator])) {
      return outgoing.end(JSON.stringify(body));
    }
    try {
      for await (const chunk of body) outgoing.write(chunk);
      outgoing.end();
    } catch {
      outgoing.destroy();
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening");

  const endpoint = {
    /** The base URL, ending in /v1. */
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests: [],
    peak: 0,
    close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      return closed;
    },
  };
  return endpoint;
}
