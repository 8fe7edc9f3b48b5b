import { messageOf } from "./errors.ts";
import type { EventBody } from "./events.ts";
import type { Failure, FailureMemory, Lessons } from "./forest-hints.ts";
import type { Entry } from "./journal.ts";
import { canonical } from "./json.ts";

const KEY = "recalled";

interface RecallOptions {
  readonly runId: string;
  readonly history: readonly Entry[];
  readonly append: (entries: readonly Entry[]) => Promise<void>;
  readonly emit: (event: EventBody) => void;
}

/** One run's use of the memory of failures: it recalls before its method starts, and remembers after. */
export function openRecall(memory: FailureMemory | undefined, { runId, history, append, emit }: RecallOptions) {
  const found: Failure[] = [];

  /** The memory changes from run to run, so what a run recalls is journalled, and a resume or a replay reads that. */
  async function recall(question: string): Promise<readonly Failure[]> {
    const earlier = history.find((entry) => entry.runId === runId && entry.key === KEY)?.recalled;
    if (earlier || !memory) return earlier ?? [];
    const recalled = await memory.recall(question);
    await append([{ runId, key: KEY, recalled }]);
    return recalled;
  }

  return {
    async lessonsFor(question: string): Promise<Lessons> {
      return { known: await recall(question), add: (failure) => void found.push(failure) };
    },

    async remember(): Promise<void> {
      await memory?.remember(inFixedOrder(found)).catch((error) => {
        emit({ type: "warning", message: `This run's failures could not be remembered: ${messageOf(error)}` });
      });
    },
  };
}

/** Each failure once, in an order that does not depend on when it was found. */
export function inFixedOrder(failures: readonly Failure[]): Failure[] {
  const distinct = new Map(failures.map((failure) => [canonical(failure), failure]));
  return [...distinct].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, failure]) => failure);
}
