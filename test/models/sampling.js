import { onTestFinished } from "vitest";
import { endpointModel } from "../../src/models/openai/model.ts";
import { startEndpoint } from "../support/endpoint.js";
import { startProvider } from "../support/providers/index.js";

export const question = { messages: [{ role: "user", content: "What is 6 + 7?" }] };

/** Headers that make a retry come at once. */
export const soon = { "retry-after-ms": "1" };

/** An endpoint that closes when the test ends. */
export async function serve(script, options) {
  const endpoint = await startEndpoint(script, options);
  onTestFinished(() => endpoint.close());
  return endpoint;
}

export function connect(endpoint, options) {
  return endpointModel({ name: "test", baseUrl: endpoint.url, env: {}, ...options });
}

/** A provider's stand-in that closes when the test ends. */
export async function standIn(provider, script, options) {
  const started = await startProvider(provider, script, options);
  onTestFinished(() => started.close());
  return started;
}

/** A model such as "anthropic:NAME" on a stand-in, with all that the stand-in has. */
export async function hosted(spec, script, settings, options) {
  const [provider, name] = spec.split(":");
  const started = await standIn(provider, script, options);
  return { ...started, model: await endpointModel({ provider, name, env: started.env, ...settings }) };
}

export function start(model, count, request, options) {
  const seeds = Array.from({ length: count }, (_, seed) => seed);
  return model.sample({ ...question, ...request }, { seeds, signal: new AbortController().signal, ...options });
}

export function many(model, count, request, options) {
  return Promise.all(start(model, count, request, options));
}

export function one(model, request, options) {
  return start(model, 1, request, options)[0];
}

/** The error that one sample ends in. */
export function errorOf(model, request, options) {
  return one(model, request, options).then(
    (reply) => Promise.reject(new Error(`Expected an error, got ${JSON.stringify(reply)}`)),
    (error) => error,
  );
}

export function total(replies, field) {
  return replies.reduce((sum, reply) => sum + reply[field], 0);
}
