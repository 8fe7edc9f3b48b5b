import type { RunAbort } from "./abort.ts";
import { asCoppiceError } from "./errors.ts";
import type { EventBody } from "./events.ts";
import { type Entry, missedInReplay, type Stop } from "./journal.ts";
import { hash, type Json } from "./json.ts";
import { FINISHED, type PastCall, pastCalls } from "./past-calls.ts";
import type { DeadEnd, Thought } from "./thought.ts";
import type { Approver, Effect, PendingCall, ToolUse } from "./tool.ts";

// The published declaration of Entry has no `effect`.
type Outcome = Pick<Entry, Extract<keyof Entry, "effect" | "stop" | "lost">>;

/** What a job tells one row's run about its tool calls, as plain JSON. */
export interface RowCalls {
  /** The world-changing calls that other runs of this row began, which this run journals as its own. */
  readonly inherited?: readonly Entry[];
  /** The calls, by their hashes, that wait for a person, since the row may have made them under another text or id. */
  readonly doubted?: readonly string[] | "all";
  /** Sets this row's call ids apart from those of another row with the same text. */
  readonly scope?: string;
  /** Read-only results from a lower epoch are read again. */
  readonly epoch?: number;
  /** A call that differs from an earlier one waits for a person, since an agent that was refused it cannot be graded. */
  readonly graded?: boolean;
}

interface EffectOptions {
  readonly runId: string;
  readonly history: readonly Entry[];
  readonly replay: boolean;
  readonly abort: RunAbort;
  /** Every reason for which the run refused a call. */
  readonly stops: Set<Stop>;
  readonly context: unknown;
  readonly approve: Approver | undefined;
  readonly rowCalls?: RowCalls;
  readonly append: (entries: readonly Entry[]) => Promise<void>;
  readonly emit: (event: EventBody) => void;
}

export type Effects = ReturnType<typeof openEffects>;

/** Makes a run's tool calls, and answers from its own journal those that it has made before. */
export function openEffects(options: EffectOptions) {
  const { runId, history, replay, abort, stops, context, approve, append, emit } = options;
  const { doubted = [], scope, epoch, graded } = options.rowCalls ?? {};
  const own = history.filter((entry) => entry.runId === runId && !entry.reply);
  const latest = new Map(own.map((entry) => [entry.key, entry]));
  const past = pastCalls(own);
  const calls = new Map<string, Promise<Outcome>>();
  const pending: PendingCall[] = [];
  let hasActed = past.any;

  async function journal(key: string, outcome: Outcome): Promise<Outcome> {
    await append([{ runId, key, ...outcome }]).catch((error) => abort.fail(asCoppiceError(error, "store")));
    return outcome;
  }

  async function settle<T>(key: string, effect: Effect<T>): Promise<Outcome> {
    const earlier = latest.get(key);
    const { changesWorld = !effect.repeatable } = effect;
    const begun = past.at(key);
    if (earlier?.effect?.state === "done" && (changesWorld || (earlier.effect.epoch ?? 0) >= (epoch ?? 0))) {
      past.reach(earlier.effect);
      return earlier;
    }
    if (replay && !earlier) abort.fail(missedInReplay(runId));
    if (replay) return earlier?.stop || earlier?.lost ? earlier : { stop: abort.stop ?? "interrupted" };
    const work = changesWorld ? change(key, effect, begun) : perform(key, effect);
    const outcome = await work.catch((thrown): Outcome => {
      const error = asCoppiceError(thrown, "provider");
      if (error.code !== "provider" && !abort.stop) abort.fail(error);
      return abort.stop ? { stop: abort.stop } : { lost: error.message };
    });
    return journal(key, outcome);
  }

  /** A changed prompt or model sends a run down a new path, on which it may come to a call that it has made. */
  async function change<T>(key: string, effect: Effect<T>, begun: PastCall | undefined): Promise<Outcome> {
    const { name: tool, input } = effect;
    const callHash = hash([tool, input]);
    // Branches that are still on their old path claim their own calls first.
    if (!begun && past.any) await new Promise(setImmediate);
    const same = begun ?? past.takeEqual(callHash);
    if (same?.done) return { effect: { state: "done", result: same.done.result, reuses: same.key } };

    const doubt = same ? undefined : past.takeSimilar(tool);
    const standsFor = (same ?? doubt?.call)?.key;
    if (doubt?.results && effect.withheld && !graded) {
      const message = `A call to ${tool} was not made, since it differs from those that were made for this problem before. The agent was shown their results.`;
      emit({ type: "warning", message });
      const result = effect.withheld(doubt.results) as Json;
      return { effect: { state: "done", result, reuses: standsFor, withheld: tool } };
    }
    const cutOff = same ? !effect.repeatable : doubt !== undefined || doubted === "all" || doubted.includes(callHash);
    const outcome = await perform(key, effect, { same, cutOff, callHash });
    if (outcome.effect?.state !== "done" || standsFor === undefined || standsFor === key) return outcome;
    if (same) await journal(same.key, outcome);
    return { effect: { ...outcome.effect, reuses: standsFor } };
  }

  async function perform<T>(
    key: string,
    effect: Effect<T>,
    change?: { readonly same: PastCall | undefined; readonly cutOff: boolean; readonly callHash: string },
  ): Promise<Outcome> {
    const { same, cutOff, callHash } = change ?? {};
    const { name: tool, input } = effect;
    const callId = same?.callId ?? (scope === undefined ? key : hash([key, scope]));
    const use: ToolUse = { signal: abort.signal, context, callId };
    const call: PendingCall = { id: callId, tool, input, ...(cutOff && { cutOff }) };
    function begin(): Promise<Outcome> {
      hasActed = true;
      return journal(same?.key ?? key, { effect: { state: "started", deed: callHash, tool, callId } });
    }
    if (cutOff || (!same && (await abort.race(() => effect.requireApproval?.(use))))) {
      const allowed = await abort.race(() => approve?.(call));
      // A call that may have been made counts as made from now on, so that no later job asks about it again.
      if (allowed === false && cutOff && !same) await begin();
      if (allowed === false) return { effect: { state: "done", result: (effect.denied?.(call) ?? null) as Json } };
      if (allowed !== true) return { effect: { state: "waiting", call }, stop: "waiting" };
    }
    // The intent is journalled first, so that a resumed run knows that the call may have been made.
    if (change && !abort.stop) await begin();
    const result = await abort.race(() => effect.perform(use));
    return { effect: { state: "done", result: result as Json, epoch } };
  }

  function ended(outcome: Outcome): Outcome {
    if (outcome.effect?.state === "waiting") pending.push(outcome.effect.call);
    if (outcome.stop) stops.add(outcome.stop);
    return outcome;
  }

  return {
    /** The calls that wait for a person, in an order that does not depend on timing. */
    pending: (): PendingCall[] => pending.toSorted((a, b) => (a.id < b.id ? -1 : 1)),

    /** The same effect on the same thought is the same call. */
    async act<T>(from: Thought, effect: Effect<T>, index: number): Promise<Thought<T> | DeadEnd> {
      const key = hash(["act", effect.name, from.id, index, effect.input]);
      const outcome = calls.get(key) ?? settle(key, effect).then(ended);
      calls.set(key, outcome);
      const { effect: record, stop, lost } = await outcome;
      const lineage = { operation: "act", step: effect.name, parents: [from.id], index } as const;
      if (record?.state === "done") {
        const thought = { id: hash([key, record.result]), ...lineage, value: record.result as T };
        emit({ type: "thought", thought });
        return thought;
      }
      const deadEnd: DeadEnd = { id: key, ...lineage, cause: stop ? "stopped" : "lost", detail: stop ?? lost };
      emit({ type: "dead-end", deadEnd });
      return deadEnd;
    },

    /** Resolves when every call has ended and is journalled. */
    settled: () => Promise.all(calls.values()),

    /** Records that the method came to its end, so that no later attempt adds to its changes to the world. */
    async finish(): Promise<void> {
      if (hasActed && !past.isFinished && !replay) await journal(FINISHED.key, FINISHED);
    },
  };
}
