import { resolve } from "node:path";
import { CoppiceError } from "../core/errors.ts";
import type { RunEvent } from "../core/events.ts";
import { questionOf } from "../core/task.ts";
import { openBatches } from "./batches.ts";
import { openDatabase } from "./database.ts";
import { openDeletion } from "./deletion.ts";
import { storeError } from "./errors.ts";
import { graphOf, traceOf } from "./history.ts";
import { openRowQueries } from "./job-row-queries.ts";
import { openRowWriter } from "./job-rows.ts";
import { openJournal } from "./journal.ts";
import { openLog } from "./log.ts";
import { type EventLog, openRecorder } from "./recorder.ts";
import { openReviews, reviewsRevision } from "./reviews.ts";
import { openRowRuns } from "./row-runs.ts";
import { openRuns, placeOf } from "./runs.ts";
import type { RunStore } from "./types.ts";
import { openUploads } from "./uploads.ts";

export type {
  ListOptions,
  RunListing,
  RunStatus,
  RunStore,
  StoredCall,
  StoredJob,
  StoredRun,
  StoredSolve,
} from "./types.ts";

const QUESTION_CHARACTERS = 200;

/** Opens the store of runs in the folder `dir`, creating it if need be. Other processes may have it open too. */
export function openStore(dir: string): RunStore {
  if (typeof dir !== "string" || dir === "") {
    throw new CoppiceError("input", 'A store needs the path of a folder, such as ".coppice".');
  }
  const db = openDatabase(resolve(dir, "coppice.db"));
  const runs = openRuns(db);
  const events: EventLog = openLog(db, "events");
  const recorder = openRecorder(db, runs, events);
  const journal = openJournal(db, (id) => recorder.runOf(id) ?? runs.byId(id));
  const deletion = openDeletion(db, runs, [events, journal]);
  const jobStarts = new Map<string, number>();

  function record(event: RunEvent): void {
    const { runId: id, at } = event;
    if (event.type === "run-finished") {
      const { status, answer, usage, seconds } = event.summary;
      recorder.finish(id, { status, progress: { answer, usage, seconds }, outcome: event.summary, at });
    }
    // After an end and before a start, so that a failure never leaves a run marked as running.
    recorder.reportFailure();
    switch (event.type) {
      case "run-started": {
        const { header } = event;
        const caption = { method: header.method, model: header.model, question: shorten(questionOf(header.problem)) };
        recorder.start({ id, kind: "solve", parent: header.parent ?? null, root: header.root, caption, header, at });
        break;
      }
      case "progress":
        recorder.setActivity(id, { ...event.progress, at });
        break;
      case "request":
      case "reply":
      case "thought":
      case "dead-end":
      case "score":
      case "pruned":
      case "choice":
        recorder.add(event);
    }
  }

  /** Reads one state of the store, which includes this process's latest events. */
  function query<T>(read: () => T): T {
    recorder.reportFailure();
    recorder.flushWaiting();
    try {
      return db.read(read);
    } catch (error) {
      throw storeError(db.file, error);
    }
  }

  return {
    onDisk: true,
    journal: {
      async read(root) {
        recorder.reportFailure();
        return journal.read(root);
      },
      async append(root, entries) {
        // Replies that were paid for are kept, whatever else has failed.
        journal.append(root, entries);
        recorder.reportFailure();
      },
    },
    record,
    list: (options = {}) => query(() => runs.list(options)),
    get: (id) => query(() => runs.get(id)),
    lookUp: (id) => query(() => runs.byId(id) && runs.get(id)),
    batches: openBatches(db),
    rowRuns: openRowRuns(db, runs, journal),
    jobRows: { ...openRowWriter(db, runs), ...openRowQueries(db, runs) },
    reviews: openReviews(db, runs),
    hasReviews: () => db.json("SELECT 1 FROM reviews LIMIT 1", []) !== undefined,
    uploads: openUploads(db),
    graph: (id) => query(() => graphOf(runs.find(id), events)),
    calls: (id) => query(() => traceOf(runs.find(id), events, journal, { lazy: false }).calls),
    trace: (id) => query(() => traceOf(runs.find(id), events, journal, { lazy: true })),
    revision: (id) =>
      query(() => {
        const run = runs.find(id);
        const own = [run.id, runs.statusOf(run), run.activeAt, events.length(run.number), journal.length(run.number)];
        return [...own, ...(run.kind === "batch" ? [reviewsRevision(db)] : [])].join();
      }),
    runningIn: (id) =>
      query(() => {
        const run = runs.find(id);
        return runs.isLive(run) ? placeOf(run) : undefined;
      }),
    startJob(header) {
      recorder.reportFailure();
      const { runId: id, kind, method, model, title } = header;
      const caption = { method, model, question: shorten(title) };
      const at = Date.now();
      recorder.start({ id, kind, parent: null, root: null, caption, header, at });
      jobStarts.set(id, at);
    },
    finishJob(id, status, result, usage) {
      const at = Date.now();
      const seconds = (at - (jobStarts.get(id) ?? at)) / 1000;
      jobStarts.delete(id);
      recorder.finish(id, { status, progress: { usage, seconds }, outcome: result, at });
      recorder.reportFailure();
    },
    delete(id) {
      recorder.reportFailure();
      return deletion.one(id);
    },
    deleteOlderThan(date) {
      recorder.reportFailure();
      return deletion.olderThan(date);
    },
    close() {
      try {
        recorder.close();
        recorder.reportFailure();
      } finally {
        db.close();
      }
    },
  };
}

function shorten(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  if (line.length <= QUESTION_CHARACTERS) return line;
  return `${line.slice(0, QUESTION_CHARACTERS - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}
