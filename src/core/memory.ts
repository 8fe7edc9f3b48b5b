import type { Failure, FailureMemory } from "./forest-hints.ts";
import type { Entry } from "./journal.ts";
import { canonical } from "./json.ts";

const KEY = "recalled";

interface Recalling {
  readonly runId: string;
  readonly question: string;
  readonly history: readonly Entry[];
  readonly append: (entries: readonly Entry[]) => Promise<void>;
}

/** The memory changes from run to run, so what a run recalls is journalled, and a resume or a replay reads that. */
export async function recall(memory: FailureMemory | undefined, { runId, question, history, append }: Recalling) {
  const earlier = history.find((entry) => entry.runId === runId && entry.key === KEY)?.recalled;
  if (earlier || !memory) return earlier ?? [];
  const recalled = await memory.recall(question);
  await append([{ runId, key: KEY, recalled }]);
  return recalled;
}

/** Each failure once, in an order that does not depend on when it was found. */
export function inFixedOrder(failures: readonly Failure[]): Failure[] {
  const distinct = new Map(failures.map((failure) => [canonical(failure), failure]));
  return [...distinct].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, failure]) => failure);
}
