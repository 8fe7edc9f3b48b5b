import type { Fields } from "../../models/remote/untyped-json.ts";
import type { Outcome } from "../answer.ts";
import type { ClientRequest } from "../client-request.ts";
import type { HttpError } from "../errors.ts";
import type { EventStream } from "./event-stream.ts";

export type Route = "chat/completions" | "responses";

/** Any number of thoughts, then one end. */
export interface StreamWriter {
  think(text: string): void;
  finish(outcome: Outcome): void;
  fail(error: HttpError): void;
}

export interface Replying {
  whole(outcome: Outcome): unknown;
  stream(events: EventStream): StreamWriter;
}

/** One of OpenAI's two ways to ask and to answer. */
export interface Protocol {
  readonly route: Route;
  /** Throws for anything in the body that cannot be honoured. */
  read(body: Fields, runId: string): { readonly ask: ClientRequest; readonly replying: Replying };
  /** Whether the body refers to a reply of this server's, which no endpoint would know. */
  refersBack?(body: Fields): boolean;
}
