import { CoppiceError, type ErrorCode } from "../core/errors.ts";

/** A failure as a client is told of it. */
export class HttpError extends Error {
  readonly status: number;
  readonly code: string;
  /** The field of the request that is at fault. */
  readonly param: string | null;

  constructor(status: number, code: string, message: string, param: string | null = null) {
    super(message);
    this.status = status;
    this.code = code;
    this.param = param;
  }
}

/** Clients repeat a request on 408, 409, 429 and 5xx. The model has been retried already, so a run never ends in those. */
const ANSWERS: Readonly<Record<ErrorCode, readonly [status: number, code: string]>> = {
  input: [400, "invalid_request"],
  request: [400, "upstream_refused"],
  context: [400, "context_length_exceeded"],
  budget: [402, "budget_exceeded"],
  quota: [402, "insufficient_quota"],
  method: [422, "no_answer"],
  provider: [424, "upstream_failed"],
  deadline: [424, "upstream_failed"],
  auth: [424, "upstream_failed"],
  model: [424, "upstream_failed"],
  store: [424, "store_failed"],
};

export function badRequest(param: string | null, message: string, code = "invalid_request"): HttpError {
  return new HttpError(400, code, message, param);
}

export function asHttpError(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof CoppiceError) return new HttpError(...ANSWERS[error.code], error.message);
  return new HttpError(500, "internal_error", "The server failed. Its log has the cause.");
}

export function errorBody({ status, code, message, param }: HttpError) {
  const type =
    status === 429 ? "rate_limit_error" : status === 424 || status >= 500 ? "server_error" : "invalid_request_error";
  return { error: { message, type, param, code } };
}

export function errorResponse(error: HttpError): Response {
  const { status } = error;
  const advice: Record<string, string> = [429, 502, 503].includes(status)
    ? { "retry-after": "1" }
    : { "x-should-retry": "false" };
  if (status === 401) advice["www-authenticate"] = "Bearer";
  return jsonResponse(errorBody(error), status, advice);
}

export function jsonResponse(body: unknown, status = 200, headers: Readonly<Record<string, string>> = {}): Response {
  return new Response(JSON.stringify(body), { status, headers: { "content-type": "application/json", ...headers } });
}
