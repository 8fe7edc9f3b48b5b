import type { Json } from "./json.ts";
import type { Passage } from "./knowledge.ts";
import type { ToolDefinition } from "./model.ts";

/** What a tool is given beside its input. */
export interface ToolUse<Context = unknown> {
  /** Fires when the run stops, or the tool's time is up. */
  readonly signal: AbortSignal;
  /** The `context` given to `solve`. It is never stored. */
  readonly context: Context;
  /** The same on every attempt at this call, so it can serve as an idempotency key. */
  readonly callId: string;
}

/** Something that an agent can call. Whatever it throws is shown to the model. */
export interface Tool extends ToolDefinition {
  /** Checks the model's input before anyone is asked to approve it. Throws, in words that the model can act on. */
  validate?(input: Json): unknown;
  /** A result that is not a string is shown as JSON. */
  run(input: Json, use: ToolUse): unknown;
  /** It changes nothing, so any number of samples may call it. The default is that it may change the world. */
  readonly readOnly?: boolean;
  /** A call that was cut off may be made again unasked. The default is `readOnly`. */
  readonly repeatable?: boolean;
  /** A person must allow the call first. */
  readonly requireApproval?: boolean | ((input: Json, use: ToolUse) => boolean | Promise<boolean>);
  readonly timeoutSeconds?: number;
  /** @internal A hash of what it reads, so that even an unfinished job reads again once that has changed. */
  readonly sourceHash?: string;
  /** @internal The passages of documents that one of its results shows. */
  readonly passagesIn?: (observation: string) => Passage[];
}

/** A call that waits for a person. */
export interface PendingCall {
  readonly id: string;
  readonly tool: string;
  readonly input: Json;
  /** An earlier attempt began this call, or one like it, so it may have taken effect. */
  readonly cutOff?: boolean;
}

/** True allows the call, false refuses it, and undefined leaves the run waiting. */
export type Approver = (call: PendingCall) => boolean | undefined | Promise<boolean | undefined>;

/** @internal */
export type Decision = Pick<PendingCall, "id" | "cutOff"> & { readonly allowed: boolean | undefined };

/** @internal An approval covers one attempt at a call, so a call that is cut off afterwards asks again. */
export function approverFor(decisions: readonly Decision[]): Approver {
  return ({ id, cutOff }) => decisions.find((call) => call.id === id && call.cutOff === cutOff)?.allowed;
}

/** One call to the world outside a run. Its result is JSON, and is journalled. */
export interface Effect<T> {
  readonly name: string;
  readonly input: Json;
  readonly repeatable: boolean;
  /** A later attempt takes its result from the journal, on whatever path. The default is the opposite of `repeatable`. */
  readonly changesWorld?: boolean;
  requireApproval?(use: ToolUse): boolean | Promise<boolean>;
  /** An error thrown here is the system's failure, as a provider's is, and not a result. */
  perform(use: ToolUse): T | Promise<T>;
  /** The result of a call that a person refused. */
  denied?(call: PendingCall): T;
  /** The result of a call that is not made because it may be one of these earlier calls in other words. */
  withheld?(results: readonly Json[]): T;
}
