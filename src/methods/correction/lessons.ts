import { messageOf } from "../../core/errors.ts";
import { canonical } from "../../core/json.ts";
import type { Extension } from "../../core/run.ts";

declare module "../../core/method.ts" {
  interface Extensions {
    /** @internal */
    readonly lessons?: Lessons;
  }
}

/** A step or a reply that scored badly, and why. */
export interface Failure {
  readonly question: string;
  readonly text: string;
  readonly cause: string;
}

/** Failures as a method sees them. `known` is fixed before the method starts, so that timing cannot reach a prompt. */
export interface Lessons {
  readonly known: readonly Failure[];
  add(failure: Failure): void;
}

/** Keeps failures from one run for the next. */
export interface FailureMemory {
  recall(question: string): Promise<readonly Failure[]>;
  remember(failures: readonly Failure[]): Promise<void>;
}

/** One run's use of the memory: it recalls before its method starts, and remembers after. */
export function lessonsFrom(memory: FailureMemory | undefined): Extension {
  const found: Failure[] = [];
  return {
    async start({ question, recall }) {
      const known = (await recall("recalled", memory && (() => memory.recall(question)))) ?? [];
      return { lessons: { known, add: (failure) => void found.push(failure) } };
    },
    async finish(warn) {
      await memory
        ?.remember(inFixedOrder(found))
        .catch((error) => warn(`This run's failures could not be remembered: ${messageOf(error)}`));
    },
  };
}

/** Each failure once, in an order that does not depend on when it was found. */
export function inFixedOrder(failures: readonly Failure[]): Failure[] {
  const distinct = new Map(failures.map((failure) => [canonical(failure), failure]));
  return [...distinct].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, failure]) => failure);
}
