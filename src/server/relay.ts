import { messageOf } from "../core/errors.ts";
import type { Budget } from "../core/result.ts";
import { LONGEST_TIMER_MS } from "../core/supervise.ts";
import type { Relay } from "../models/openai/relay.ts";
import { type Fields, string } from "../models/remote/untyped-json.ts";
import { errorBody, HttpError } from "./errors.ts";
import type { Exchange, Served } from "./exchange.ts";
import type { Target } from "./job.ts";
import { relayable } from "./relay-rules.ts";
import { endSpan, startCall, tokensOf } from "./telemetry.ts";
import { UNBUFFERED } from "./wire/event-stream.ts";
import type { Route } from "./wire/protocol.ts";

/** Cookies, the account's name and the like stay here. */
const HANDED_ON = /^(content-type|content-encoding|retry-after(-ms)?|x-should-retry|x-request-id|x-ratelimit-.*)$/;
/** Usage comes last, in a stream as in a whole reply. */
const TAIL_BYTES = 4096;

/** Hands the request to the model's endpoint, and its response back as it comes. It never retries: the client does. */
export async function relayed(
  relay: Relay,
  route: Route,
  body: Fields,
  target: Target,
  exchange: Exchange,
): Promise<Served> {
  const { logFields } = exchange;
  const { name } = target.model;
  const checked = relayable(body, route === "responses" ? "max_output_tokens" : relay.limitField, target);
  const { signal, stopTimer } = underDeadline(exchange.signal, target.budget);
  const span = startCall(name, exchange.trace);

  function end(error: string | undefined, tail = ""): void {
    stopTimer();
    const count = (pattern: RegExp) => Number([...tail.matchAll(pattern)].at(-1)?.[1]) || undefined;
    logFields.inputTokens = count(/"(?:prompt|input)_tokens": ?(\d+)/g);
    logFields.outputTokens = count(/"(?:completion|output)_tokens": ?(\d+)/g);
    endSpan(span, tokensOf(logFields), error);
  }

  function fail(cause: unknown): never {
    const said = `${name} gave no whole reply (${relay.withoutKeys(messageOf(cause))}). Check that its server is running.`;
    const error: HttpError = signal.aborted ? signal.reason : new HttpError(502, "upstream_failed", said);
    end(error.code);
    throw error;
  }

  const upstream = await relay.send(route, checked, signal).catch(fail);
  const { statusCode: status } = upstream;
  const kept = Object.entries(upstream.headers).filter(([header]) => HANDED_ON.test(header));
  const headers = Object.fromEntries(kept.map(([header, value]) => [header, String(value)]));
  if (status === 200 && (body.stream === true || string(headers["content-type"]).includes("event-stream"))) {
    const { stream, ended } = piped(upstream.body, signal, exchange.abandon);
    const response = new Response(stream, { headers: { ...headers, ...UNBUFFERED } });
    return { response, until: ended.then((tail) => end(undefined, tail), fail) };
  }

  const text = await upstream.body.text().catch(fail);
  end(status >= 300 ? String(status) : undefined, text.slice(-TAIL_BYTES));
  if (status < 300) return { response: new Response(text || null, { status, headers }) };
  // The client's own key is not at fault, and it has nowhere to follow a redirect to.
  if (status < 400 || status === 401) {
    throw new HttpError(
      424,
      "upstream_failed",
      `${name} answered HTTP ${status}. The operator should check its address and key.`,
    );
  }
  return { response: new Response(relay.withoutKeys(text), { status, headers }) };
}

function underDeadline(outer: AbortSignal, { seconds }: Budget = {}) {
  if (seconds === undefined) return { signal: outer, stopTimer() {} };
  const controller = new AbortController();
  const expire = () =>
    controller.abort(
      new HttpError(402, "budget_exceeded", `The reply passed the limit of ${seconds} s for one request.`),
    );
  const timer = setTimeout(expire, Math.min(seconds * 1000, LONGEST_TIMER_MS));
  if (outer.aborted) controller.abort(outer.reason);
  outer.addEventListener("abort", () => controller.abort(outer.reason));
  return { signal: controller.signal, stopTimer: () => clearTimeout(timer) };
}

/** Reads only as fast as the client does. `ended` gives the last of the text. */
function piped(source: AsyncIterable<Buffer>, signal: AbortSignal, onCancel: () => void) {
  const chunks = source[Symbol.asyncIterator]();
  let tail: Buffer = Buffer.alloc(0);
  let stream: ReadableStream<Uint8Array> | undefined;
  const ended = new Promise<string>((resolve, reject) => {
    // A client that has stopped reading would never pull the failure through.
    signal.addEventListener("abort", () => reject(signal.reason));
    stream = new ReadableStream({
      async pull(controller) {
        try {
          const { done, value } = await chunks.next();
          if (done) {
            controller.close();
            return resolve(tail.toString());
          }
          tail = Buffer.concat([tail, value]).subarray(-TAIL_BYTES);
          controller.enqueue(value);
        } catch (error) {
          reject(error);
          // Without a last word, a client would take what it has for the whole reply.
          const failure = signal.aborted
            ? signal.reason
            : new HttpError(502, "upstream_failed", "The model's stream broke off.");
          controller.enqueue(Buffer.from(`\n\ndata: ${JSON.stringify(errorBody(failure))}\n\n`));
          controller.close();
        }
      },
      cancel: onCancel,
    });
  });
  return { stream, ended };
}
