import type { Context } from "@opentelemetry/api";
import type { Admission, Slot } from "./admission.ts";
import { asHttpError, errorResponse, type HttpError } from "./errors.ts";
import type { HandlerOptions } from "./options.ts";

export const RUN_HEADER = "x-coppice-run-id";

/** What the log says of a request. It holds no text of the conversation, and no header. */
export interface LogFields {
  model?: string;
  runId?: string;
  stream?: boolean;
  /** Set when the request said so, and then none of it may reach the disk. */
  store?: false;
  /** Set when a stream fails after its 200. */
  status?: number;
  calls?: number;
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number | null;
  agreement?: number | null;
  error?: string;
  cause?: string;
}

/** One admitted request. */
export interface Exchange extends Pick<Slot, "signal" | "abandon"> {
  readonly logFields: LogFields;
  /** The caller's trace. */
  readonly trace: Context;
}

export interface Served {
  readonly response: Response;
  /** Settles when a stream has been written to its end. It rejects with what went wrong on the way. */
  readonly until?: Promise<void>;
}

type Action = (logFields: LogFields, enter: () => Slot) => Served | Promise<Served>;

/** Sees each request to its end: a failure becomes a response, and after the last byte its slot is freed and it is logged. */
export function lifecycle(admission: Admission, log: HandlerOptions["log"]) {
  return async (request: Request, act: Action): Promise<Response> => {
    const began = performance.now();
    const logFields: LogFields = {};
    let slot: Slot | undefined;
    function failed(thrown: unknown): HttpError {
      const error = asHttpError(slot?.signal.aborted ? slot.signal.reason : thrown);
      Object.assign(logFields, { status: error.status, error: error.code });
      // A provider's error, or our own, may quote the prompt.
      if (logFields.store === false) return error;
      if (error.status === 500) logFields.cause = thrown instanceof Error ? thrown.stack : String(thrown);
      else if (error.status === 424 || error.status === 502) logFields.cause = error.message;
      return error;
    }
    function end({ status }: Response): void {
      slot?.leave();
      const time = new Date().toISOString();
      const seconds = Math.round(performance.now() - began) / 1000;
      log?.({ time, method: request.method, path: new URL(request.url).pathname, status, seconds, ...logFields });
    }

    let served: Served;
    try {
      served = await act(logFields, () => {
        slot = admission.enter(request);
        return slot;
      });
    } catch (thrown) {
      served = { response: errorResponse(failed(thrown)) };
      if (logFields.runId) served.response.headers.set(RUN_HEADER, logFields.runId);
    }
    const { response, until } = served;
    if (until) void until.catch(failed).then(() => end(response));
    else end(response);
    return response;
  };
}
