import type { Dispatcher } from "undici";
import type { Model } from "../../core/model.ts";
import type { Fields } from "../remote/untyped-json.ts";

/** A way to hand an endpoint somebody else's request, under this model's name and key. */
export interface Relay {
  /** What the endpoint calls the limit on a chat reply. */
  readonly limitField: string;
  /** One attempt. `path` is relative to the base URL. */
  send(path: string, body: Fields, signal: AbortSignal): Promise<Dispatcher.ResponseData>;
  withoutKeys(text: string): string;
}

export interface Relaying extends Model {
  readonly relay: Relay;
}

export function relayOf(model: Model & Partial<Relaying>): Relay | undefined {
  return model.relay;
}
