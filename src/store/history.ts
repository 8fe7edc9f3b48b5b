import { graphBuilder } from "../core/graph.ts";
import type { Graph } from "../core/thought.ts";
import type { JournalTable } from "./journal.ts";
import { type Item, unpack } from "./pieces.ts";
import type { EventLog, StoredEvent } from "./recorder.ts";
import type { RunRow } from "./runs.ts";
import type { StoredCall } from "./types.ts";

function* itemsOf(log: EventLog, run: RunRow): Generator<Item<StoredEvent>> {
  for (const items of log.rows(run.number)) yield* items;
}

export function graphOf(run: RunRow, log: EventLog): Graph {
  const builder = graphBuilder();
  for (const event of unpack(itemsOf(log, run))) if (event.type !== "reply") builder.add(event);
  return builder.build();
}

export function traceOf(run: RunRow, log: EventLog, journal: JournalTable) {
  const builder = graphBuilder();
  const calls = new Map<string, StoredCall>();
  const times = new Map<string, number>();
  for (const event of unpack(itemsOf(log, run))) {
    if (event.type === "request") {
      const { model, request, at } = event;
      for (const key of event.keys) calls.set(key, { key, model, request, startedAt: at, ...calls.get(key) });
    } else if (event.type === "reply") {
      const { key, cached, at } = event;
      calls.set(key, { key, cached, endedAt: at, ...calls.get(key) });
    } else {
      builder.add(event);
      if (event.type === "thought") times.set(event.thought.id, event.at);
      if (event.type === "dead-end") times.set(event.deadEnd.id, event.at);
    }
  }
  for (const { entries } of journal.batchesOf(run.number, run.id)) {
    for (const entry of entries.filter(({ key, reply }) => reply || calls.has(key)))
      calls.set(entry.key, { ...calls.get(entry.key), key: entry.key, entry });
  }
  return { graph: builder.build(), calls: [...calls.values()], times };
}
