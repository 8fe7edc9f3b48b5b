import type { JsonObject } from "../core/json.ts";
import type { Message, ModelRequest, ToolOffer } from "../core/model.ts";

/** A client's own settings for the model. */
export type Sampling = Pick<
  ModelRequest,
  "temperature" | "maxTokens" | "reasoningEffort" | "topP" | "presencePenalty" | "frequencyPenalty"
>;

/** What a client asks for, in whichever protocol it came. */
export interface ClientRequest extends Pick<ToolOffer, "tools" | "oneCall"> {
  readonly messages: readonly Message[];
  readonly toolChoice?: ToolOffer["toolChoice"] | "auto" | "none";
  /** The JSON Schema of the reply. */
  readonly schema?: JsonObject;
  readonly sampling: Sampling;
  readonly stop?: readonly string[];
  readonly seed?: number;
  /** What the request held that had no effect. */
  readonly warnings?: readonly string[];
}

/** The schema for a client that asks for JSON. With none given, any object will do. */
export function replySchema(schema: JsonObject = { type: "object" }, description?: string | null): JsonObject {
  return description ? { description, ...schema } : schema;
}
