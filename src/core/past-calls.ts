import type { Entry } from "./journal.ts";
import { digest, groupBy, isRecord, type Json } from "./json.ts";

/** The journal entry of a run that changed the world and then came to its end. */
export const FINISHED = { key: "finished", effect: { state: "finished" } } as const;

/** A world-changing call that an earlier attempt began. */
export interface PastCall {
  readonly key: string;
  readonly callId: string;
  readonly deed?: string;
  tool?: string;
  /** It was made before a person's edit, which asks for other calls, so only an equal call can repeat it. */
  readonly beforeEdit?: boolean;
  /** Absent when it was cut off. */
  done?: { readonly result: Json };
}

/** Of one run's entries, those that tell how it changed the world. */
export function worldChanges(entries: readonly Entry[]): Entry[] {
  const begun = new Set<string>([FINISHED.key]);
  return entries.filter(({ key, effect }) => {
    if (effect?.state === "started") begun.add(key);
    return effect !== undefined && effect.state !== "waiting" && begun.has(key);
  });
}

/** Pairs the calls of this attempt with those that earlier attempts began, each at most once. */
export function pastCalls(own: readonly Entry[]) {
  const begun = new Map<string, PastCall>();
  const changes = worldChanges(own);
  for (const { key, effect } of changes) {
    const call = begun.get(key);
    if (effect?.state === "started") begun.set(key, { key, callId: key, ...effect });
    else if (effect?.state === "done" && call) {
      call.done = effect;
      call.tool ??= toolNamedIn(effect.result);
    }
  }
  const all = [...begun.values()];
  const isFinished = changes.some(({ key }) => key === FINISHED.key);
  const unreached = new Set(all);
  const withheld = new Set<string>();

  function take(call: PastCall | undefined): PastCall | undefined {
    if (call) unreached.delete(call);
    return call;
  }
  const at = (key: string) => take(begun.get(key));

  return {
    any: all.length > 0,
    isFinished,
    /** The call that was begun at this very place in the graph. */
    at,

    /** Takes note of a pairing that an earlier attempt journalled. */
    reach(done: { readonly reuses?: string; readonly withheld?: string }): void {
      if (done.reuses) at(done.reuses);
      if (done.withheld) withheld.add(done.withheld);
    },

    takeEqual(callHash: string): PastCall | undefined {
      const equal = all.filter((call) => call.deed === callHash);
      return take(equal.find((call) => unreached.has(call) || withheld.has(call.tool ?? "")));
    },

    /**
     * Gives nothing when a call to this tool is surely new. Otherwise it may be an earlier call in other words, and
     * `results` are what to show in its place, unless only a person can tell.
     */
    takeSimilar(tool: string): { readonly call?: PastCall; readonly results?: Json[] } | undefined {
      const similar = all.filter((call) => isFinished || (!call.beforeEdit && (call.tool ?? tool) === tool));
      const call = take(similar.find((one) => unreached.has(one) && (one.tool ?? tool) === tool));
      if (!call && !isFinished) return withheld.has(tool) ? {} : undefined;
      if (!isFinished && similar.some(({ done }) => !done)) return { call };
      withheld.add(tool);
      return { call, results: similar.flatMap(({ done }) => (done ? [done.result] : [])) };
    },
  };
}

/** Stores of format 1 name a call's tool only in the action that its result quotes. */
function toolNamedIn(result: Json): string | undefined {
  return isRecord(result) && typeof result.action === "string" ? result.action.split("[")[0] : undefined;
}

/** What makes two rows the same to an agent, however their file was saved. Stores hold it, so it can never change. */
export function rowTextKey(question: string): string {
  return digest(question.normalize().replace(/\s+/g, " ").trim());
}

/** From other runs' `worldChanges`, the fullest record of each call that `own` knows less of. */
export function callsToInherit(others: readonly (readonly Entry[])[], own: readonly Entry[] = []): Entry[] {
  const progress = (entries: readonly Entry[] = []) => {
    const state = entries.at(-1)?.effect?.state;
    return state === undefined ? 0 : state === "started" ? 1 : 2;
  };
  const best = new Map<string, Entry[]>();
  for (const [key, entries] of others.flatMap((run) => [...groupBy(run, ({ key }) => key)])) {
    if (progress(entries) >= progress(best.get(key))) best.set(key, entries);
  }
  const known = groupBy(worldChanges(own), ({ key }) => key);
  return [...best].flatMap(([key, entries]) => (progress(entries) > progress(known.get(key)) ? entries : []));
}
