import type { RunAbort } from "./abort.ts";
import { type BudgetTracker, type Caller, costOf, type Reservation } from "./budget.ts";
import { asCoppiceError, type CoppiceError, StalledRequest } from "./errors.ts";
import type { EventBody } from "./events.ts";
import { type Entry, missedInReplay, type Stop } from "./journal.ts";
import type { Model, ModelRequest, Reply } from "./model.ts";

/** Turns in which every call is refused, before a method that ignores its budget is aborted. */
const MAX_REFUSING_TURNS = 1000;
/** A very wide step goes out in slices, so that its replies are taken in, and their memory freed, as it goes. */
const CALLS_A_TURN = 512;
/** How often a request that hangs is sent again, before its sample is lost. */
const RESENDS = 2;
/** How long an outage is waited out. A job runs unattended, while somebody waits for a single run. */
const OUTAGE_MS = { job: 600_000, single: 30_000 };

interface Call extends Caller {
  readonly key: string;
  readonly model: Model;
  readonly request: ModelRequest;
  /** Equal for calls that one request to the model can serve. */
  readonly requestKey: string;
}

interface Pending extends Call {
  readonly resolve: (entry: Entry) => void;
  readonly stalls: number;
}

const seedOf = ({ key }: Call): number => Number.parseInt(key.slice(0, 8), 16) >>> 1;

interface Sent {
  readonly reservation: Reservation;
  readonly since: number;
}

interface SchedulerOptions {
  readonly runId: string;
  /** The journal under this run's root. */
  readonly history: readonly Entry[];
  /** The run whose replies come first, where several runs have one for a call. */
  readonly preferred?: string;
  /** Repeat this run's refusals and losses too, and fail on a call that it never made. */
  readonly replay: boolean;
  readonly deadline: number | undefined;
  readonly isJobRow: boolean;
  readonly keepBefore?: string;
  readonly tracker: BudgetTracker;
  readonly abort: RunAbort;
  readonly append: (entries: readonly Entry[]) => Promise<void>;
  readonly emit: (event: EventBody) => void;
}

/**
 * Answers each model call from the journal, or else reserves, sends and journals it before its method sees the reply.
 * After an abort it refuses calls and never rejects, so that methods can return what they have.
 */
export class CallScheduler {
  /** Every reason for which a call was refused. */
  readonly stops = new Set<Stop>();
  readonly #run: SchedulerOptions;
  /** This run's calls, ended or not. The same key is the same draw. */
  readonly #calls = new Map<string, Entry | Promise<Entry>>();
  readonly #cache = new Map<string, Entry>();
  /** The requests that have a reply, with which a single run goes on where further samples meet an outage. */
  readonly #answered = new Set<string>();
  readonly #inFlight = new Map<Pending, Sent>();
  #waiting: (Pending | undefined)[] = [];
  #next = 0;
  #ended: [Pending, Entry][] = [];
  #turn: Promise<void> | undefined;
  #closed = false;
  #refusingTurns = 0;
  #slowestMs = 0;

  constructor(run: SchedulerOptions) {
    this.#run = run;
    for (const entry of run.history) {
      const usable = entry.reply !== undefined && entry.stop === undefined;
      if (entry.runId === run.runId) {
        run.tracker.charge(entry, true);
        if (usable || run.replay) this.#calls.set(entry.key, entry);
      } else if (usable && (entry.runId === run.preferred || !this.#cache.has(entry.key)))
        this.#cache.set(entry.key, entry);
    }
    run.abort.signal.addEventListener("abort", () => {
      for (const call of this.#inFlight.keys()) this.#settle(call, { stop: run.abort.stop });
      this.#schedule();
    });
  }

  call(call: Call): Entry | Promise<Entry> {
    const known = this.#calls.get(call.key);
    if (known) {
      if (!(known instanceof Promise) && known.stop) this.stops.add(known.stop);
      if (!(known instanceof Promise) && known.reply) this.#answered.add(call.requestKey);
      return known;
    }
    const { key, model, request, requestKey, caller, keepBack } = call;
    const ending = new Promise<Entry>((resolve) =>
      this.#waiting.push({ key, model, request, requestKey, caller, keepBack, resolve, stalls: 0 }),
    );
    this.#calls.set(key, ending);
    this.#schedule();
    return ending;
  }

  dismiss(caller: object): void {
    this.#run.tracker.dismiss(caller);
  }

  /** Cancels the calls that the method did not wait for, and resolves when all that has ended is journalled. */
  async close(): Promise<void> {
    this.#closed = true;
    if (this.#inFlight.size > 0) this.#run.abort.now("interrupted");
    while (this.#turn) await this.#turn;
  }

  /** Works once for each turn of the event loop, so that equal requests travel together and share a commit. */
  #schedule(): void {
    this.#turn ??= new Promise((resolve) => setImmediate(resolve)).then(async () => {
      // Journal first: if the disk is full, nothing more is sent.
      while (this.#ended.length > 0) {
        await this.#commit();
        // A tick comes after every pending promise, so the calls that follow from these replies go out in this turn.
        await new Promise((resolve) => process.nextTick(resolve));
      }
      this.#turn = undefined;
      if (this.#waiting.length > 0 && !this.#closed && this.#refusingTurns < 2 * MAX_REFUSING_TURNS) this.#dispatch();
    });
  }

  async #commit(): Promise<void> {
    const ended = this.#ended;
    this.#ended = [];
    try {
      if (!this.#run.replay) await this.#run.append(ended.map(([, entry]) => entry));
    } catch (error) {
      this.#run.abort.fail(asCoppiceError(error, "store"));
    }
    for (const [call, entry] of ended) {
      this.#calls.set(call.key, entry);
      call.resolve(entry);
    }
  }

  #dispatch(): void {
    const batches = new Map<string, [Pending, ...Pending[]]>();
    for (let taken = 0; this.#next < this.#waiting.length; this.#next++) {
      if (taken++ === CALLS_A_TURN) {
        this.#schedule();
        break;
      }
      const call = this.#waiting[this.#next] as Pending;
      const outcome = this.#admit(call);
      if (outcome === "wait") break;
      this.#waiting[this.#next] = undefined;
      if (outcome === "ended") continue;
      const batchKey = `${call.requestKey} ${outcome.maxTokens} ${call.stalls}`;
      if (!batches.get(batchKey)?.push(call)) batches.set(batchKey, [call]);
    }
    if (this.#next === this.#waiting.length) [this.#waiting, this.#next] = [[], 0];
    for (const batch of batches.values()) this.#send(batch);
    this.#countRefusals();
  }

  /** Aborts a method that keeps asking though every call is refused. */
  #countRefusals(): void {
    const refusing =
      this.#waiting.length === 0 &&
      this.#ended.length > 0 &&
      this.#inFlight.size === 0 &&
      this.#ended.every(([, { stop }]) => stop);
    if (refusing && ++this.#refusingTurns === MAX_REFUSING_TURNS)
      this.#run.abort.now(this.#ended[0]?.[1].stop ?? "calls");
  }

  #admit(call: Pending): Reservation | "wait" | "ended" {
    const { abort, tracker, replay, runId, deadline = Infinity } = this.#run;
    if (replay) abort.fail(missedInReplay(runId));
    if (abort.stop) return this.#end(call, { stop: abort.stop });
    const stored = this.#cache.get(call.key);
    if (stored?.reply) {
      const costUsd = costOf(stored.reply, call.model.price) ?? stored.costUsd;
      const room = tracker.admit(stored.reply, costUsd, call);
      if (room === "wait") return room;
      return room === "fits" ? this.#end(call, { ...stored, costUsd }, true) : this.#end(call, { stop: room });
    }
    if (call.keepBack && Date.now() + 2 * this.#slowestMs > deadline) return this.#end(call, { stop: "time" });
    const reservation = tracker.reserve(call.model, call.request, call);
    if (reservation === "wait") return reservation;
    if (typeof reservation === "string") return this.#end(call, { stop: reservation });
    this.#inFlight.set(call, { reservation, since: performance.now() });
    return reservation;
  }

  #send(batch: readonly [Pending, ...Pending[]]): void {
    const { abort, deadline, keepBefore, isJobRow, tracker, runId, emit } = this.#run;
    if (abort.stop) return;
    const [{ model, request, requestKey, key, stalls }] = batch;
    const { maxTokens, clippedBy } = this.#inFlight.get(batch[0])?.reservation ?? {};
    try {
      const replies = model.sample(maxTokens === undefined ? request : { ...request, maxTokens }, {
        seeds: batch.map(seedOf),
        keyOf: (seed) => batch.find((call) => seedOf(call) === seed)?.key ?? key,
        repeats: this.#waiting[this.#next]?.requestKey === requestKey,
        isClipped: clippedBy !== undefined,
        signal: abort.signal,
        deadline,
        stalls,
        keepBefore,
        outageMs: () => (isJobRow ? OUTAGE_MS.job : this.#answered.has(requestKey) ? 0 : OUTAGE_MS.single),
        onProbe: (reply) => tracker.charge({ runId, key, reply, costUsd: costOf(reply, model.price) }, false),
        onProgress: (progress) => emit({ type: "progress", progress }),
      });
      for (const [index, call] of batch.entries()) {
        (replies[index] as Promise<Reply>).then(
          (reply) => this.#answer(call, reply),
          (error) => this.#lose(call, asCoppiceError(error, "provider")),
        );
      }
    } catch (error) {
      abort.fail(asCoppiceError(error, "model"));
    }
  }

  #answer(call: Pending, reply: Reply): void {
    const sent = this.#inFlight.get(call);
    if (!sent) return;
    const stop = reply.finish === "length" ? sent.reservation.clippedBy : undefined;
    const seconds = Math.round(performance.now() - sent.since) / 1000;
    this.#slowestMs = Math.max(this.#slowestMs, seconds * 1000);
    this.#settle(call, { reply, costUsd: costOf(reply, call.model.price), seconds, stop });
  }

  #lose(call: Pending, error: CoppiceError): void {
    const sent = this.#inFlight.get(call);
    if (!sent) return;
    if (error instanceof StalledRequest && call.stalls < RESENDS) {
      this.#inFlight.delete(call);
      this.#run.tracker.release(sent.reservation, undefined);
      this.#run.emit({ type: "progress", progress: { stage: "retry", message: `${error.message} Sending it again.` } });
      this.#waiting.push({ ...call, stalls: call.stalls + 1 });
      this.#schedule();
    } else if (error.code === "provider") this.#settle(call, { lost: error.message });
    else this.#run.abort.fail(error);
  }

  #settle(call: Pending, outcome: Partial<Entry>): void {
    const sent = this.#inFlight.get(call);
    if (!sent) return;
    this.#inFlight.delete(call);
    this.#run.tracker.release(sent.reservation, outcome.reply);
    this.#end(call, outcome);
  }

  #end(call: Pending, outcome: Partial<Entry>, cached = false): "ended" {
    const { runId, tracker, emit } = this.#run;
    // Field by field, here and on the rest of a call's path: a spread takes several times as long.
    const { reply, costUsd, seconds, stop, lost } = outcome;
    const entry = { runId, key: call.key, reply, costUsd, seconds, stop, lost };
    if (entry.stop && !this.#closed) this.stops.add(entry.stop);
    if (reply) this.#answered.add(call.requestKey);
    tracker.charge(entry, cached);
    this.#ended.push([call, entry]);
    this.#schedule();
    if (entry.reply) emit({ type: "reply", key: call.key, cached, usage: tracker.usage });
    return "ended";
  }
}
