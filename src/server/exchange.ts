import type { Context } from "@opentelemetry/api";
import type { Admission, Place } from "./admission.ts";
import { asHttpError, errorResponse, type HttpError } from "./errors.ts";
import type { HandlerOptions } from "./options.ts";

export const RUN_HEADER = "x-coppice-run-id";

/** What the log says of a request. It holds no text of the conversation, and no header. */
export interface Facts {
  model?: string;
  runId?: string;
  stream?: boolean;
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
export interface Exchange extends Pick<Place, "signal" | "abandon"> {
  readonly facts: Facts;
  /** The caller's trace. */
  readonly trace: Context;
}

export interface Served {
  readonly response: Response;
  /** Settles when a stream has been written to its end. It rejects with what went wrong on the way. */
  readonly until?: Promise<void>;
}

type Action = (facts: Facts, enter: () => Place) => Served | Promise<Served>;

/** Sees each request to its end: a failure becomes a response, and after the last byte its place is freed and it is logged. */
export function lifecycle(admission: Admission, log: HandlerOptions["log"]) {
  return async (request: Request, act: Action): Promise<Response> => {
    const began = performance.now();
    const facts: Facts = {};
    let place: Place | undefined;
    function failed(thrown: unknown): HttpError {
      const error = asHttpError(place?.signal.aborted ? place.signal.reason : thrown);
      Object.assign(facts, { status: error.status, error: error.code });
      if (error.status === 500) facts.cause = thrown instanceof Error ? thrown.stack : String(thrown);
      else if (error.status === 424 || error.status === 502) facts.cause = error.message;
      return error;
    }
    function end({ status }: Response): void {
      place?.leave();
      const time = new Date().toISOString();
      const seconds = Math.round(performance.now() - began) / 1000;
      log?.({ time, method: request.method, path: new URL(request.url).pathname, status, seconds, ...facts });
    }

    let served: Served;
    try {
      served = await act(facts, () => {
        place = admission.enter(request);
        return place;
      });
    } catch (thrown) {
      served = { response: errorResponse(failed(thrown)) };
      if (facts.runId) served.response.headers.set(RUN_HEADER, facts.runId);
    }
    const { response, until } = served;
    if (until) void until.catch(failed).then(() => end(response));
    else end(response);
    return response;
  };
}
