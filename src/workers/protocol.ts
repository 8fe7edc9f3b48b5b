/**
 * All that goes through Redis. It has no place for a label, a key, a model's address or code.
 *
 * The coordinator's store is the truth, and Redis only carries work that is under way. A *round* is one coordinator's
 * use of one life of Redis. Whenever either may have lost something, the coordinator takes in what workers sent, erases
 * the round, and enqueues its open trials again in a new one. So no state in Redis ever needs repair.
 *
 * A *ticket* is one trial on the queue. BullMQ hands it to a worker, and to another if that one goes silent. Each of
 * these *attempts* has a higher number than the last, and Redis refuses the writes of any but the highest.
 */

import type { ExampleSettings } from "../config/examples/index.ts";
import type { Settings } from "../config/settings.ts";
import type { ErrorCode } from "../core/errors.ts";
import type { RunEvent } from "../core/events.ts";
import type { Entry } from "../core/journal.ts";
import type { Model, ModelRequest, ModelSettings, Reply } from "../core/model.ts";
import type { Decision } from "../core/tool.ts";
import type { Permit } from "../eval/job/job-budget.ts";
import type { Trial, TrialInput, Variant } from "../eval/job/trial.ts";
import { VERSION } from "../files/version.ts";

/** How often each side says that it is alive, and looks for the other. */
export const HEARTBEAT_MS = 400;

/** A built-in's name, or the path of a file, with a fingerprint of that file, or of the data in the built-in's options. */
export interface Source {
  readonly name: string;
  readonly fingerprint?: string;
}

/** A model as the coordinator knows it. */
export interface NamedModel {
  readonly name: string;
  readonly id: string;
  /** Those that the schema sends to workers. */
  readonly settings: ModelSettings;
  /** A fingerprint of the settings that only a config file can hold, if there are any. */
  readonly configured?: string;
}

/** Raise the protocol's number when a ticket or a manifest changes shape, since a clone changes between releases. */
export const WORKER_VERSION = `${VERSION} (protocol 2)`;

/** What a worker must know, and match, before it takes any of a job's trials. Every version reads the first four. */
export interface Manifest {
  readonly version: string;
  readonly jobId: string;
  readonly round: string;
  /** A worker or a coordinator that is silent for this long counts as gone. */
  readonly stallMs: number;
  readonly task: Source & { readonly title: string; readonly traits: string };
  /** The methods that were asked for. */
  readonly methods: readonly Source[];
  /** Those of the config file that they name. */
  readonly customMethods: readonly Source[];
  readonly models: readonly NamedModel[];
  /** The settings that the schema sends to workers, beside the models' own. */
  readonly settings: Settings;
  /** The rows themselves, so that a worker needs no file. */
  readonly examples?: ExampleSettings;
  readonly knowledge?: { readonly id: string; readonly path?: string };
  /** A request for several samples counts each of them. */
  readonly callsPerMinute?: number;
  readonly rateLimit?: number;
  /** Each call is reserved with the coordinator first. */
  readonly hasBudget: boolean;
  readonly needsPrices: boolean;
}

/** What a worker says of itself. Every version reads and writes this form. */
export interface WorkerStatus {
  readonly name: string;
  /** Goes up with each beat. */
  readonly beat: number;
  /** Trials that it takes at once: none before it is ready, or once it has stopped. */
  readonly slots: number;
  /** Why it takes no trials. It has a code if the worker began, and then met an error that would end an evaluation. */
  readonly problem?: { readonly message: string; readonly code?: ErrorCode };
}

/** One row under one method: the data of a BullMQ job. */
export interface Ticket extends Pick<TrialInput, "problem" | "root" | "seed" | "runId" | "rowCalls"> {
  readonly id: string;
  readonly variant: Pick<Variant, "name" | "spec" | "key" | "votes" | "budget" | "judged" | "failures" | "acceptance">;
  /** The name of a source, or a spec. */
  readonly method: string;
  /** The id of one of the manifest's models. */
  readonly model: string;
  /** What the store has that this run could use. */
  readonly history: readonly Entry[];
  /** What a person decided on the calls that were waiting. */
  readonly decisions: readonly Decision[];
}

export type WorkerMessage =
  /** About the worker. It comes with each trial, since a worker can do its part and be gone between two beats. */
  | { readonly type: "warning"; readonly message: string }
  | { readonly type: "event"; readonly event: RunEvent }
  | { readonly type: "entries"; readonly entries: readonly Entry[] }
  | {
      readonly type: "order";
      readonly order: string;
      readonly model: Omit<Model, "sample">;
      readonly request: ModelRequest;
      readonly count: number;
    }
  /** `reply` has its counts, and no text. */
  | { readonly type: "settle"; readonly permit: string; readonly reply?: Reply; readonly costUsd?: number }
  /** `lostReplies`: it failed for want of replies, which another worker might get. */
  | { readonly type: "end"; readonly trial: Trial; readonly lostReplies?: boolean };

/** Whether these entries announce a world-changing call, which the worker makes once the coordinator has stored them. */
export function isIntent(entries: readonly Entry[]): boolean {
  const effect = entries.at(-1)?.effect;
  return entries.length === 1 && effect?.state === "started" && effect.tool !== undefined;
}

/** From a worker to the coordinator. */
export interface Report {
  readonly ticket: string;
  readonly root: string;
  readonly worker: string;
  readonly attempt: number;
  /** Counts from 1 in each attempt. A connection that drops can deliver a report twice. */
  readonly number: number;
  readonly notes: readonly WorkerMessage[];
}

/** From the coordinator to a worker. With no permits, the rest of the order is refused. */
export interface Grant {
  readonly order: string;
  readonly permits: readonly (Omit<Permit, "settle"> & { readonly id: string })[];
}
