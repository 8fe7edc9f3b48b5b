import { messageOf } from "../../core/errors.ts";
import type { HttpResponse } from "./backend.ts";
import { retryAfter } from "./retry-after.ts";
import { amount, type Fields, fields, list, parseJson, string } from "./untyped-json.ts";

export type FailureKind =
  | "auth"
  | "quota"
  | "context"
  | "no-model"
  | "refused"
  | "cut-short"
  | "rate-limit"
  | "transient"
  | "malformed"
  | "unreachable"
  | "hopeless";

interface Details {
  readonly status?: number;
  /** The parameter that the server blames. */
  readonly param?: string;
  readonly waitMs?: number;
}

/** One failed attempt. Its message is the provider's own and may hold a key, so it never leaves this folder as it is. */
export class Failure extends Error {
  readonly kind: FailureKind;
  readonly details: Details;

  constructor(kind: FailureKind, message: string, details: Details = {}) {
    super(message);
    this.kind = kind;
    this.details = details;
  }
}

const QUOTA =
  /insufficient_quota|billing_(error|hard_limit|not_active)|credit balance is too low|insufficient (balance|credits)|specified (workspace )?API usage limits|enforced_spend_limit/i;
// Gemini also says this of a limit for each minute, but then it names a wait.
const MAYBE_QUOTA = /exceeded your current quota/i;
// OpenRouter holds credit for each request in flight, and answers 402 until they settle.
const HELD_CREDIT = /in[_-]flight/i;
// Groq's 413 and OpenAI's 429 for a request that no wait would fit into the allowance for a minute.
const OVER_ALLOWANCE = /request too large for/i;
// OpenAI's 400 for a reply that ran into its limit before it could be written out.
const CUT_SHORT = /max_tokens or model output limit was reached|max_tokens was reached/i;
const AUTH = /invalid_api_key|authentication_error|API key (is )?(not valid|invalid|expired)|pass a valid API key/i;
const CONTEXT =
  /context_length_exceeded|exceed_context_size|context (length|window|size|limit)|(prompt|input) is too long|input token count.*exceeds|reduce the length/i;
const NO_MODEL = /model_not_found|model_decommissioned|model not exist|not a valid model|(invalid|unknown) model/i;
// Groq answers 400 when the model, not the request, is at fault.
const BAD_GENERATION = /json_validate_failed|tool_use_failed/;
const FLAGGED = /moderation|flagged/i;
const UNREACHABLE =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|^ERR_(SSL|TLS)|^UNABLE_TO/;
const READ_CHARS = 4000;

/** Throws the Failure that a status other than 2xx stands for. */
export function assertSuccess({ status, headers, text }: HttpResponse): void {
  if (status >= 400) throw httpFailure(status, text, headers);
  if (status >= 300) {
    throw new Failure("no-model", `redirected to ${string(headers.location).replace(/\?.*/, "")}`, { status });
  }
}

/** Reads an error response. The body may be OpenAI's object, an array of them, a bare message or a web page. */
export function httpFailure(status: number, body: string, headers: Fields = {}): Failure {
  const parsed = parseJson(body);
  const outer = fields(list(parsed)[0] ?? parsed);
  const error = typeof outer.error === "string" ? { message: outer.error } : fields(outer.error ?? outer);
  // OpenRouter says only "Provider returned error", and puts the upstream's words beside it.
  const words = [string(error.message) || string(error.detail), string(fields(error.metadata).raw)];
  const message = (words.join(" ").trim() || body).slice(0, READ_CHARS);
  // An error inside a 200 carries its real status as its code.
  const inner = amount(error.code) ?? Number(string(error.code));
  const real = status === 200 && inner >= 400 && inner < 600 ? inner : status;
  const details = list(error.details).map(fields);
  const delay = details.map(({ retryDelay }) => string(retryDelay)).find(Boolean);
  const waitMs = retryAfter(headers, delay ? `retry in ${delay}` : message);
  const codes = [error.code, error.type, fields(error.details).error_code, fields(error.metadata).reason];
  // Gemini names a wait of seconds for a quota that is spent until tomorrow.
  const quotas = details.flatMap(({ violations }) => list(violations).map((each) => string(fields(each).quotaId)));
  const daily = quotas.find((id) => /PerDay/.test(id));
  if (daily) return new Failure("quota", `the daily quota ${daily}. ${message}`, { status: real });
  let kind = classify(real, `${codes.map(string).join(" ")} ${message}`, waitMs);
  if (headers["x-should-retry"] === "false" && kind === "transient") kind = "hopeless";
  return new Failure(kind, message, { status: real, param: string(error.param) || undefined, waitMs });
}

function classify(status: number, said: string, waitMs: number | undefined): FailureKind {
  if (status === 402 && HELD_CREDIT.test(said)) return "rate-limit";
  if (OVER_ALLOWANCE.test(said)) return "context";
  if (status === 400 && CUT_SHORT.test(said)) return "cut-short";
  if (status === 402 || QUOTA.test(said) || (waitMs === undefined && MAYBE_QUOTA.test(said))) return "quota";
  if (status === 429 || (status === 200 && /rate_limit/.test(said))) return "rate-limit";
  if (status === 401 || status === 407 || AUTH.test(said)) return "auth";
  if (status === 413 || CONTEXT.test(said)) return "context";
  if (status === 404 || status === 405 || (status < 500 && NO_MODEL.test(said))) return "no-model";
  if (status === 403) return FLAGGED.test(said) ? "refused" : "auth";
  if (status < 300 || BAD_GENERATION.test(said)) return "malformed";
  if ([408, 409, 498].includes(status) || (status >= 500 && status !== 501)) return "transient";
  return "refused";
}

/** Reads an error from the socket, whose code may lie a few causes down. */
export function networkFailure(error: unknown): Failure {
  let cause = error;
  for (let depth = 0; depth < 4 && !fields(cause).code && fields(cause).cause; depth++) cause = fields(cause).cause;
  const code = string(fields(cause).code);
  const message = messageOf(cause) || code;
  if (UNREACHABLE.test(code)) return new Failure("unreachable", message);
  // The server may still be writing, and billing for, a reply that timed out.
  return new Failure(/^UND_ERR_(HEADERS|BODY)_TIMEOUT$/.test(code) ? "hopeless" : "transient", message);
}

const QUOTED_CHARS = 300;
const KEY_SHAPES = /\b(?:sk-|gsk_|AIza)[\w*.-]{6,}|(?<=\bBearer )[\w*.~+/=-]{8,}/g;

export function withoutKeys(message: string, secrets: readonly string[]): string {
  let text = message;
  // A placeholder key of a letter or two would blot out ordinary words.
  for (const secret of secrets) if (secret.length > 3) text = text.replaceAll(secret, "[key]");
  return text.replace(KEY_SHAPES, "[key]");
}

/** A provider's words, fit to show: one short line, with no key and no control character. */
export function quote(message: string, secrets: readonly string[]): string {
  const text = withoutKeys(message, secrets)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  return text.length > QUOTED_CHARS ? `${text.slice(0, QUOTED_CHARS)}…` : text;
}
