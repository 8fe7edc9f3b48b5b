import type { RunAbort } from "./abort.ts";
import { asCoppiceError } from "./errors.ts";
import type { EventBody } from "./events.ts";
import { type Entry, missedInReplay, type Stop } from "./journal.ts";
import { hash, type Json } from "./json.ts";
import type { DeadEnd, Thought } from "./thought.ts";
import type { Approver, Effect, PendingCall, ToolUse } from "./tool.ts";

type Outcome = Pick<Entry, "effect" | "stop" | "lost">;

interface EffectOptions {
  readonly runId: string;
  readonly history: readonly Entry[];
  readonly replay: boolean;
  readonly abort: RunAbort;
  /** Every reason for which the run refused a call. */
  readonly stops: Set<Stop>;
  readonly context: unknown;
  readonly approve: Approver | undefined;
  readonly append: (entries: readonly Entry[]) => Promise<void>;
  readonly emit: (event: EventBody) => void;
}

export type Effects = ReturnType<typeof openEffects>;

/** Makes tool calls. Only a run's own journal answers one, since the world may have changed since another's. */
export function openEffects({ runId, history, replay, abort, stops, context, approve, append, emit }: EffectOptions) {
  const own = history.filter((entry) => entry.runId === runId && !entry.reply);
  const latest = new Map(own.map((entry) => [entry.key, entry]));
  const begun = new Set<string>();
  const begunByDeed = new Map<string | undefined, string[]>();
  for (const { key, effect } of own) {
    if (effect?.state !== "started") continue;
    begun.add(key);
    if (!begunByDeed.get(effect.deed)?.push(key)) begunByDeed.set(effect.deed, [key]);
  }
  const calls = new Map<string, Promise<Outcome>>();
  const pending: PendingCall[] = [];

  async function journal(key: string, outcome: Outcome): Promise<Outcome> {
    await append([{ runId, key, ...outcome }]).catch((error) => abort.fail(asCoppiceError(error, "store")));
    return outcome;
  }

  async function settle<T>(key: string, effect: Effect<T>): Promise<Outcome> {
    const earlier = latest.get(key);
    if (earlier?.effect?.state === "done") return earlier;
    if (replay && !earlier) abort.fail(missedInReplay(runId));
    if (replay) return earlier?.stop || earlier?.lost ? earlier : { stop: abort.stop ?? "interrupted" };
    const outcome = await attempt(key, effect).catch((thrown): Outcome => {
      const error = asCoppiceError(thrown, "provider");
      if (error.code !== "provider" && !abort.stop) abort.fail(error);
      return abort.stop ? { stop: abort.stop } : { lost: error.message };
    });
    return journal(key, outcome);
  }

  /** A changed prompt or model sends a resumed run down a new path, on which it may come to a call that it has made. */
  function madeElsewhere(deed: string): boolean {
    return begunByDeed.get(deed)?.some((key) => !calls.has(key)) ?? false;
  }

  async function attempt<T>(key: string, effect: Effect<T>): Promise<Outcome> {
    const use: ToolUse = { signal: abort.signal, context, callId: key };
    const deed = effect.repeatable ? undefined : hash([effect.name, effect.input]);
    const cutOff = deed !== undefined && (begun.has(key) || madeElsewhere(deed));
    const call: PendingCall = { id: key, tool: effect.name, input: effect.input, ...(cutOff && { cutOff }) };
    if (cutOff || (!begun.has(key) && (await abort.race(() => effect.requireApproval?.(use))))) {
      const allowed = await abort.race(() => approve?.(call));
      if (allowed === false) return { effect: { state: "done", result: (effect.denied?.(call) ?? null) as Json } };
      if (allowed !== true) return { effect: { state: "waiting", call }, stop: "waiting" };
    }
    // The intent is journalled first, so that a resumed run knows that the call may have been made.
    if (deed !== undefined && !abort.stop) await journal(key, { effect: { state: "started", deed } });
    const result = await abort.race(() => effect.perform(use));
    return { effect: { state: "done", result: result as Json } };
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
  };
}
