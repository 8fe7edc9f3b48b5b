import { resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { age } from "../config/values.ts";
import { messageOf } from "../core/errors.ts";
import { openDatabase } from "../store/database.ts";
import { openExpiry } from "../store/deletion.ts";
import { openStore } from "../store/index.ts";
import type { HandlerOptions } from "./options.ts";

const SWEEP_MS = 60_000;
/** Few enough that requests are served between two batches without a wait that they would notice. */
const BATCH = 10;

/** The server's store. Runs whose ids start with `prefix` expire; the user's own runs in the same folder never do. */
export function openStorage(folder: string, prefix: string, { retention = "30d", log }: HandlerOptions) {
  const store = openStore(folder);
  const seconds = age.read(retention);
  if (seconds === undefined) return { store, close: () => store.close() };

  const keptMs = seconds * 1000;
  const db = openDatabase(resolve(folder, "coppice.db"));
  const expire = openExpiry(db, prefix);
  let closed = false;
  let timer = setTimeout(sweep, 0).unref();

  async function sweep(): Promise<void> {
    try {
      while (!closed && expire(Date.now() - keptMs, BATCH) > 0) await nextTurn();
    } catch (error) {
      log?.({ time: new Date().toISOString(), error: "retention_failed", cause: messageOf(error) });
    }
    if (!closed) timer = setTimeout(sweep, Math.min(keptMs, SWEEP_MS)).unref();
  }

  function close(): void {
    closed = true;
    clearTimeout(timer);
    db.close();
    store.close();
  }

  return { store, close };
}
