import type { Entry, Journal } from "../../core/journal.ts";
import { newRunId } from "../../core/run.ts";

const WASTED = "wasted-";

export const isUsable = ({ reply, stop }: Entry): boolean => reply !== undefined && stop === undefined;

/**
 * One run's view of the journal. Its own earlier replies are offered as any other run's would be, so that it counts
 * only those that it uses: a prompt that has changed since the last attempt must not add to the method's cost. They
 * come first, because its tool calls and reviews, which stay its own, followed from those replies and no others.
 */
export function rowJournal(journal: Journal, runId: string) {
  const entries = new Map<string, Entry>();
  const kept = new Set<string>();
  const view: Journal = {
    async read(root) {
      const history = (await journal.read(root)).filter(({ key }) => !key.startsWith(WASTED));
      const isOwnReply = (entry: Entry) => entry.runId === runId && isUsable(entry);
      const offered = history.filter(isOwnReply).map((entry) => ({ ...entry, runId: "" }));
      for (const { key } of offered) kept.add(key);
      return [...offered, ...history.filter((entry) => !isOwnReply(entry))];
    },
    async append(root, ended) {
      for (const entry of ended) entries.set(entry.key, entry);
      const fresh = ended.filter(({ key }) => !kept.has(key));
      if (fresh.length > 0) await journal.append(root, fresh);
    },
  };
  return { view, entries };
}

/** An entry that only the job's total counts. */
export function wasted(runId: string, paid: Pick<Entry, "reply" | "costUsd">): Entry {
  return { ...paid, runId, key: WASTED + newRunId(), stop: "interrupted" };
}

/** The entries that these runs paid for, as against those that they found in the store. */
export function paidBy(history: readonly Entry[], isOurs: (runId: string) => boolean): Entry[] {
  const stored = new Set<string>();
  return history.filter((entry) => {
    if (!entry.reply || stored.has(entry.key)) return false;
    if (isUsable(entry)) stored.add(entry.key);
    return isOurs(entry.runId);
  });
}
