import { CoppiceError } from "../core/errors.ts";
import type { EventBody, RunEvent } from "../core/events.ts";
import type { Usage } from "../core/result.ts";
import type { Database } from "./database.ts";
import { type Log, ROW_CHARACTERS } from "./log.ts";
import { HEARTBEAT_MS } from "./owner.ts";
import { type Item, packer } from "./pieces.ts";
import { type End, type Runs, type Start, takenAway } from "./runs.ts";
import type { RunListing } from "./types.ts";

type Body<Type> = Extract<EventBody, { type: Type }>;

export type StoredEvent = { readonly at: number } & (
  | Body<"request" | "thought" | "dead-end" | "score" | "pruned" | "choice">
  | Omit<Body<"reply">, "usage">
);

type KeptEvent = Extract<RunEvent, { type: StoredEvent["type"] }>;

export type EventLog = Log<Item<StoredEvent>[]>;

interface OpenRun {
  readonly id: string;
  readonly number: number;
  readonly root: string | null;
  readonly pack: (json: string) => void;
  /** The JSON text of the items not yet written. */
  items: string[];
  characters: number;
  usage?: Usage;
  activity?: RunListing["activity"];
  /** Its activity has changed since it was last written. */
  isStale?: boolean;
  /** Another process has resumed or deleted it, which must not fail the other runs here. */
  lost?: boolean;
}

const FLUSH_MS = 200;

/** Writes the runs that are under way in this process. Starts and ends are written at once, and the rest in chunks. */
export function openRecorder(db: Database, runs: Runs, log: EventLog) {
  const open = new Map<string, OpenRun>();
  let timer: NodeJS.Timeout | undefined;
  let heartbeat: NodeJS.Timeout | undefined;
  let failure: unknown;

  function start(details: Start): void {
    const number = db.write(() => {
      const { number, resumed } = runs.claim(details);
      if (resumed) log.clear(number);
      return number;
    });
    const pack = packer((item) => {
      run.items.push(item);
      run.characters += item.length;
    });
    const run: OpenRun = { id: details.id, number, root: details.root, pack, items: [], characters: 0 };
    open.set(run.id, run);
    heartbeat ??= setInterval(() => inBackground(() => flush([...open.values()])), HEARTBEAT_MS).unref();
  }

  function add(event: KeptEvent): void {
    const run = opened(event.runId);
    if (run.lost) throw takenAway(run.id);
    if (event.type === "reply") [run.usage, run.activity] = [event.usage, undefined];
    run.pack(JSON.stringify(stored(event)));
    if (run.characters >= ROW_CHARACTERS) flush([run]);
    else flushSoon();
  }

  /** Only the latest is kept, since a download reports many times a second. */
  function setActivity(id: string, activity: RunListing["activity"]): void {
    Object.assign(opened(id), { activity, isStale: true });
    flushSoon();
  }

  function flushSoon(): void {
    timer ??= setTimeout(() => inBackground(flushWaiting), FLUSH_MS).unref();
  }

  function finish(id: string, end: End): void {
    const run = opened(id);
    open.delete(id);
    try {
      db.write(() => {
        runs.finish(id, run.number, end);
        writeItems(run);
      });
    } catch (error) {
      runs.abandon(id);
      throw error;
    }
  }

  function opened(id: string): OpenRun {
    const run = open.get(id);
    if (run) return run;
    throw new CoppiceError("store", `Run ${id} is not under way in the store ${db.file}. Record its start first.`);
  }

  function writeItems({ number, items }: OpenRun): void {
    if (items.length > 0) log.append(number, `[${items.join(",")}]`);
  }

  function flush(due: readonly OpenRun[], status: "running" | "interrupted" = "running"): void {
    if (due.length === 0) return;
    db.write(() => {
      for (const run of due) {
        if (runs.update(run.id, status, { usage: run.usage, activity: run.activity }, Date.now())) writeItems(run);
        else run.lost = true;
      }
    });
    // Only after the commit: later items refer to these, so a failed write has to be tried again.
    for (const run of due) {
      run.items = [];
      run.characters = 0;
      run.isStale = false;
    }
  }

  function flushWaiting(): void {
    clearTimeout(timer);
    timer = undefined;
    flush([...open.values()].filter((run) => run.items.length > 0 || run.isStale));
  }

  function inBackground(write: () => void): void {
    try {
      write();
    } catch (error) {
      failure ??= error;
    }
  }

  /** Throws what went wrong in a timer, once. */
  function reportFailure(): void {
    const error = failure;
    failure = undefined;
    if (error) throw error;
  }

  function close(): void {
    clearTimeout(timer);
    clearInterval(heartbeat);
    const unfinished = [...open.values()];
    open.clear();
    flush(unfinished, "interrupted");
    const lost = unfinished.find((run) => run.lost);
    if (lost) throw takenAway(lost.id);
  }

  return { start, add, setActivity, finish, flushWaiting, reportFailure, close, runOf: (id: string) => open.get(id) };
}

/** Field by field: this is the stored format, and a spread would take several times as long. */
function stored(event: KeptEvent): StoredEvent {
  const { type, at } = event;
  switch (type) {
    case "request":
      return { type, at, keys: event.keys, model: event.model, request: event.request };
    case "reply":
      return { type, at, key: event.key, cached: event.cached };
    case "thought":
      return { type, at, thought: event.thought };
    case "dead-end":
      return { type, at, deadEnd: event.deadEnd };
    case "score":
      return { type, at, score: event.score };
    case "pruned":
      return { type, at, thoughts: event.thoughts, reason: event.reason };
    case "choice":
      return { type, at, choice: event.choice };
  }
}
