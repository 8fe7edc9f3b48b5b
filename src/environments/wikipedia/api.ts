import { setTimeout as sleep } from "node:timers/promises";
import { fetch } from "undici";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import { VERSION } from "../../files/version.ts";
import { dispatcherFor } from "../../http/proxy.ts";
import { retryAfter } from "../../models/remote/retry-after.ts";
import { type Fields, fields, parseJson, string } from "../../models/remote/untyped-json.ts";
import type { Site } from "./options.ts";

const ATTEMPTS = 3;
const TIMEOUT_MS = 30_000;
const LONGEST_WAIT_MS = 60_000;
/** A first pause that the site has not timed lasts as long as this many requests: 6 s at the default rate. */
const BACK_OFF = 20;
const BUSY = ["maxlag", "ratelimited", "cirrussearch-too-busy-error"];
const UNREACHABLE = ["ENOTFOUND", "EAI_AGAIN", "ECONNREFUSED"];
const ALWAYS = { action: "query", format: "json", formatversion: "2", maxlag: "5" };

interface Failure {
  readonly why: string;
  readonly passing: boolean;
  readonly waitMs?: number;
}

/** Sends one query, and gives the `query` part of the reply. The caller waits for each before it sends the next. */
type Api = (parameters: Readonly<Record<string, string>>, signal: AbortSignal) => Promise<Fields>;

/** MediaWiki's Action API, paced and identified as Wikimedia asks. */
export function openApi({ url, contact, rate }: Site): Api {
  const headers = { "user-agent": `coppice/${VERSION} (${contact}) node/${process.versions.node}` };
  const dispatcher = dispatcherFor(new URL(url), process.env);
  const intervalMs = 60_000 / rate;
  let notBefore = 0;

  async function send(target: string, signal: AbortSignal): Promise<{ query: Fields } | Failure> {
    const limit = AbortSignal.timeout(TIMEOUT_MS);
    try {
      const response = await fetch(target, { headers, dispatcher, signal: AbortSignal.any([signal, limit]) });
      return readReply(response.status, Object.fromEntries(response.headers), await response.text());
    } catch (error) {
      signal.throwIfAborted();
      if (limit.aborted) return { why: `it gave no reply in ${TIMEOUT_MS / 1000} s`, passing: true };
      const cause = fields(error).cause ?? error;
      const code = string(fields(cause).code);
      return { why: `the connection failed (${code || messageOf(cause)})`, passing: !UNREACHABLE.includes(code) };
    }
  }

  return async (parameters, signal) => {
    const fail = (why: string) => new CoppiceError("provider", `The wiki at ${url} could not be read: ${why}.`);
    for (let attempt = 1; ; attempt++) {
      const wait = notBefore - performance.now();
      if (wait > LONGEST_WAIT_MS) throw fail(`it asks for a pause of ${Math.ceil(wait / 1000)} s. Resume after that`);
      if (wait > 0) await sleep(Math.ceil(wait), undefined, { signal });
      notBefore = performance.now() + intervalMs;
      const outcome = await send(`${url}?${new URLSearchParams({ ...ALWAYS, ...parameters })}`, signal);
      if ("query" in outcome) return outcome.query;
      if (!outcome.passing) throw fail(outcome.why);
      // Later requests wait for the pause too.
      const pause = outcome.waitMs ?? Math.min(intervalMs * BACK_OFF * attempt, LONGEST_WAIT_MS);
      notBefore = Math.max(notBefore, performance.now() + pause);
      if (attempt === ATTEMPTS) throw fail(`${outcome.why}, ${ATTEMPTS} times over. Resume later`);
    }
  };
}

/** MediaWiki reports most errors, lag among them, with status 200. */
function readReply(status: number, headers: Fields, text: string): { query: Fields } | Failure {
  const body = fields(parseJson(text));
  const { code, info } = fields(body.error);
  const waitMs = retryAfter(headers, "");
  const passing = status === 429 || status >= 500 || BUSY.includes(string(code));
  if (code) return { why: `it reported ${string(code)} (${string(info).slice(0, 200)})`, passing, waitMs };
  if (passing) return { why: `it answered with status ${status}`, passing, waitMs };
  if (status === 200 && body.query) return { query: fields(body.query) };
  if (status === 403) return { why: "it refused the request (status 403). Check the contact that you gave", passing };
  return { why: `its reply (status ${status}) is not the API's. Check that url ends in the wiki's api.php`, passing };
}
