import type { RunEvent, RunHeader, Store } from "../../core/events.ts";
import { canonical } from "../../core/json.ts";
import type { Usage } from "../../core/result.ts";
import { NO_USAGE } from "../../eval/job/usage.ts";
import { isIntent, type Report } from "../protocol.ts";

type Start = Extract<RunEvent, { type: "run-started" }>;

/** Puts the events of one run's attempts into the store, and ends there any attempt that did not end itself. */
export function openRunRecorder(store: Store, onEvent?: (event: RunEvent) => void) {
  let open: Start | undefined;
  let usage = NO_USAGE;

  function record(event: RunEvent): void {
    store.record(event);
    if (event.type === "run-started") open = event;
    if (event.type === "run-finished") open = undefined;
    if (event.type === "reply") usage = event.usage;
    onEvent?.(event);
  }

  return {
    /** Of the latest attempt, so far. */
    usage: () => usage,
    record,
    abandon(): void {
      const started = open;
      open = undefined;
      if (started) store.record(interrupted(started.runId, started.header, usage));
    },
  };
}

/** Keeps the calls that workers finished after an earlier coordinator died. A call that was only announced was never made. */
export async function recoverCalls(store: Store, { root, notes }: Report): Promise<void> {
  for (const note of notes) {
    if (note.type === "event" && note.event.type === "run-started") {
      store.record(note.event);
      store.record(interrupted(note.event.runId, note.event.header, NO_USAGE));
    } else if (note.type === "entries" && !isIntent(note.entries)) {
      // It may have died after storing a report, and before deleting it.
      const stored = new Set((await store.journal.read(root)).map(canonical));
      const missing = note.entries.filter((entry) => !stored.has(canonical(entry)));
      if (missing.length > 0) await store.journal.append(root, missing);
    }
  }
}

function interrupted(runId: string, { method, model, seed }: RunHeader, usage: Usage): RunEvent {
  const ending = { status: "interrupted", reason: "Its worker did not finish it." } as const;
  const nothing = { answer: null, agreement: null, deadEnds: {}, warnings: [], seconds: 0 };
  const summary = { runId, ...ending, ...nothing, method, model, seed, usage };
  return { type: "run-finished", runId, at: Date.now(), summary };
}
