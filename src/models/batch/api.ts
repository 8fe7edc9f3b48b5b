import type { SubmittedBatch } from "../../core/batches.ts";
import type { Http } from "../openai/http.ts";
import type { HttpResponse, WireRequest } from "../remote/backend.ts";
import { assertSuccess, Failure } from "../remote/failure.ts";
import { type Fields, fields, parseJson } from "../remote/untyped-json.ts";

export interface Line {
  readonly id: string;
  readonly request: WireRequest;
}

/** A batch that the provider has done with. */
export interface Ended {
  /** What each line would have got as a request of its own. One that was never run has nothing. */
  readonly responses: ReadonlyMap<string, HttpResponse | undefined>;
  readonly wasCancelled?: boolean;
  /** Why the batch failed as a whole. */
  readonly error?: Fields;
}

/** One provider's batch API. Each method makes one attempt, and rejects with a Failure. */
export interface BatchApi {
  readonly mostBytes: number;
  /** Gives the provider's id. All the lines are for one path. */
  create(label: string, lines: readonly Line[], signal: AbortSignal): Promise<string>;
  /** The ids of the batches that may be this one. */
  find(batch: SubmittedBatch, signal: AbortSignal): Promise<string[]>;
  /** It keeps no label with a batch, so only the results show whose one is. */
  readonly isUnlabelled?: boolean;
  /** Undefined while the batch is under way. */
  poll(id: string, label: string, signal: AbortSignal): Promise<Ended | undefined>;
}

/** Our clock and a provider's may differ, so a search goes back this far before the batch was sent. */
export const CLOCK_MARGIN_MS = 86_400_000;

export const lineId = (label: string, index: number): string => `${label}-${index}`;

export function responseOf(status: number, body: unknown): HttpResponse {
  return { status, headers: {}, text: JSON.stringify(body ?? {}) };
}

export function readJson(response: HttpResponse): Fields {
  assertSuccess(response);
  const body = parseJson(response.text);
  if (body === undefined) throw new Failure("transient", "the response is not JSON");
  return fields(body);
}

/** The id that a provider gave to what it has just made. */
export function newId(id: unknown): string {
  if (typeof id === "string" && id !== "") return id;
  throw new Failure("transient", "the response has no id");
}

export async function getLines(http: Http, path: string, signal: AbortSignal): Promise<Fields[]> {
  const response = await http.send(path, { signal });
  assertSuccess(response);
  const lines = response.text.split("\n").filter((line) => line.trim());
  // A line that was skipped would be paid for again.
  return lines.map((text) => readJson({ ...response, text }));
}
