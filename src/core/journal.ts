import { CoppiceError } from "./errors.ts";
import type { Json } from "./json.ts";
import type { Reply } from "./model.ts";
import type { PendingCall } from "./tool.ts";

/** Why a run would not, or could no longer, make a call. */
export type Stop = "calls" | "tokens" | "cost" | "time" | "waiting" | "interrupted" | "failed";

/** How one call ended. A run's latest entry for a key is the one that holds. */
export interface Entry {
  readonly runId: string;
  /** A hash of the call's address, its request and its model. */
  readonly key: string;
  /** What came back. With `stop` beside it, the budget cut it short: it is paid for, but no use. */
  readonly reply?: Reply;
  /** Absent when the price is unknown. */
  readonly costUsd?: number;
  /** How long the reply took when it was first drawn. */
  readonly seconds?: number;
  readonly stop?: Stop;
  /** The provider's failure, after every retry. */
  readonly lost?: string;
  /** @internal How far a tool call got. */
  readonly effect?:
    | { readonly state: "waiting"; readonly call: PendingCall }
    | {
        readonly state: "started";
        /** A hash of the tool and its input. Stored journals hold it under this name. */
        readonly deed?: string;
        readonly tool?: string;
        readonly callId?: string;
        readonly beforeEdit?: boolean;
      }
    | {
        readonly state: "done";
        readonly result: Json;
        readonly epoch?: number;
        /** The key of the earlier call that this one stands for. */
        readonly reuses?: string;
        /** The tool's name, when the agent was shown earlier results and the call was not made. */
        readonly withheld?: string;
      }
    | { readonly state: "finished" };
  /** @internal Not a call: a person rewrote the thought whose id is `key`, or with no text accepted it. */
  readonly review?: { readonly text?: string; readonly isNew?: boolean };
  /** @internal Not a call: what an extension read from outside the run, as it was when the run began. */
  readonly recalled?: unknown;
}

/**
 * The record of calls that gives cache, resume and replay. Every key descends from a root thought, so one read of
 * that root finds all that a run could reuse, and no call needs a lookup of its own.
 */
export interface Journal {
  /** Every entry under this root, from every run, oldest first. */
  read(root: string): Promise<readonly Entry[]>;
  /** Resolves once the entries would survive the death of this process. */
  append(root: string, entries: readonly Entry[]): Promise<void>;
}

export function memoryJournal(): Journal {
  const roots = new Map<string, Entry[]>();
  return {
    read: async (root) => [...(roots.get(root) ?? [])],
    async append(root, entries) {
      const known = roots.get(root) ?? [];
      for (const entry of entries) known.push(entry);
      roots.set(root, known);
    },
  };
}

export function missedInReplay(runId: string): CoppiceError {
  return new CoppiceError("input", `Run ${runId} never made one of these calls. Resume it instead.`);
}
