import { graphBuilder } from "../core/graph.ts";
import type { Entry } from "../core/journal.ts";
import type { Graph } from "../core/thought.ts";
import type { JournalTable } from "./journal.ts";
import type { Rereadable } from "./log.ts";
import { unpack } from "./pieces.ts";
import type { EventLog, StoredEvent } from "./recorder.ts";
import type { RunRow } from "./runs.ts";
import type { StoredCall, Trace } from "./types.ts";

/** A lazy trace holds this much text. Past it, a long value stays on disk, and is read again on each use. */
const HELD_CHARACTERS = 8_000_000;
const LONG_CHARACTERS = 4000;

function eventsOf({ number }: RunRow, log: EventLog): Iterable<Rereadable<StoredEvent>> {
  return unpack(log.rows(number), (index) => log.row(number, index) ?? []);
}

export function graphOf(run: RunRow, log: EventLog): Graph {
  const builder = graphBuilder();
  for (const { value: event } of eventsOf(run, log)) if (event.type !== "reply") builder.add(event);
  return builder.build();
}

/** A lazy trace takes bounded memory, and needs the store to stay open. */
export function traceOf(run: RunRow, log: EventLog, journal: JournalTable, { lazy }: { lazy: boolean }) {
  const builder = graphBuilder();
  const calls = new Map<string, StoredCall>();
  const times = new Map<string, number>();
  const attach = fieldAttacher(lazy ? HELD_CHARACTERS : Infinity);
  for (const source of eventsOf(run, log)) {
    const { value: event } = source;
    if (event.type === "request") {
      for (const key of event.keys) {
        const call = calls.get(key) ?? { key };
        if (call.model !== undefined) continue;
        calls.set(key, Object.assign(call, { model: event.model, startedAt: event.at }));
        attach(call, "request", source, requestIn);
      }
    } else if (event.type === "reply") {
      const { key, cached, at } = event;
      const call = calls.get(key) ?? { key };
      if (call.endedAt === undefined) calls.set(key, Object.assign(call, { cached, endedAt: at }));
    } else {
      builder.add(event);
      if (event.type === "dead-end") times.set(event.deadEnd.id, event.at);
      if (event.type !== "thought") continue;
      times.set(event.thought.id, event.at);
      attach(event.thought, "value", source, valueIn);
    }
  }
  const charges: Trace["charges"][number][] = [];
  for (const source of journal.entriesOf(run.number, run.id)) {
    const { key, reply, costUsd = null } = source.value;
    if (reply) charges.push({ key, tokens: reply.inputTokens + reply.outputTokens, costUsd });
    const call = calls.get(key) ?? (reply && { key });
    if (!call) continue;
    calls.set(key, call);
    attach(call, "entry", source, (entry: Entry) => entry);
  }
  return { graph: builder.build(), calls: [...calls.values()], times, charges };
}

const requestIn = (event: StoredEvent) => (event.type === "request" ? event.request : undefined);
const valueIn = (event: StoredEvent) => (event.type === "thought" ? event.thought.value : undefined);

/** Gives a function that sets a field: to its value while there is room, and then to a getter that reads it again. */
function fieldAttacher(room: number) {
  let last: { readonly reread: unknown; readonly value: unknown } | undefined;

  function getter<T>(reread: () => T, pick: (value: T) => unknown) {
    return () => {
      if (last?.reread !== reread) last = { reread, value: pick(reread()) };
      return last.value;
    };
  }

  return <T>(target: object, name: string, source: Rereadable<T>, pick: (value: T) => unknown): void => {
    room -= source.characters;
    const isHeld = room > 0 || source.characters < LONG_CHARACTERS;
    const field = isHeld ? { value: pick(source.value), writable: true } : { get: getter(source.reread, pick) };
    Object.defineProperty(target, name, { ...field, enumerable: true, configurable: true });
  };
}
