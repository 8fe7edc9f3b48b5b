import type { RunAbort } from "./abort.ts";
import { asCoppiceError, CoppiceError, messageOf } from "./errors.ts";
import type { Entry, Stop } from "./journal.ts";
import { hash } from "./json.ts";
import type { DeadEnd, Thought } from "./thought.ts";

/** A person's text in place of one thought of an earlier run. */
export interface Edit {
  readonly runId: string;
  readonly thought: string;
  readonly text: string;
}

export interface Review {
  readonly thought: Thought | DeadEnd;
  /** The reply that wrote it. */
  readonly text: string;
  /** Why the last rewrite could not be used. */
  readonly error?: string;
}

/** Gives text to put in a thought's place, or nothing to accept it. It is asked about one thought at a time. */
export type Reviewer = (review: Review) => string | undefined | Promise<string | undefined>;

/** Makes a thought's value from a person's text, or throws. Text that a run has already taken is never held to more. */
export type Reader<T> = (text: string, isNew: boolean) => Promise<T>;

interface EditOptions {
  readonly runId: string;
  readonly history: readonly Entry[];
  readonly abort: RunAbort;
  readonly stops: Set<Stop>;
  readonly review: Reviewer | undefined;
  readonly append: (entries: readonly Entry[]) => Promise<void>;
}

export type Editor = NonNullable<ReturnType<typeof openEditor>>;

/** What an edited run starts with: its parent's tool calls and edits, and the new edit. Deleting the parent loses none. */
export function inheritance(runId: string, { runId: parent, thought, text }: Edit, history: readonly Entry[]): Entry[] {
  if (history.some((entry) => entry.runId === runId)) return [];
  const kept = history.filter((entry) => entry.runId === parent && (entry.effect || entry.review || entry.recalled));
  const copies = kept.flatMap(({ effect, ...entry }): Entry[] => {
    if (effect?.state === "finished") return [];
    return [{ ...entry, runId, effect: effect?.state === "started" ? { ...effect, beforeEdit: true } : effect }];
  });
  return [...copies, { runId, key: thought, review: { text } }];
}

/** Puts people's text in place of the model's. Gives nothing for a run with no person in it, which is most. */
export function openEditor({ runId, history, abort, stops, review, append }: EditOptions) {
  const reviewed = history.filter((entry) => entry.runId === runId && entry.review);
  if (reviewed.length === 0 && !review) return undefined;
  const texts = new Map(reviewed.map((entry) => [entry.key, entry.review?.text]));
  const unchecked = new Set(reviewed.filter((entry) => entry.review?.isNew).map(({ key }) => key));
  let queue: Promise<unknown> = Promise.resolve();

  async function rewrite<T>(node: Thought<T> | DeadEnd, text: string, read: Reader<T>) {
    const { operation, step, parents, index, part } = node;
    const value = await read(text, unchecked.has(node.id));
    const id = hash(["edit", node.id, text]);
    return { id, operation, step, parents, index, ...(part && { part }), edit: { of: node.id, text }, value };
  }

  async function ask<T>(thought: Thought<T> | DeadEnd, reply: string, read: Reader<T>) {
    let error: string | undefined;
    while (!texts.has(thought.id)) {
      const text = await abort.race(() => review?.({ thought, text: reply, error }));
      error = text === undefined ? undefined : await read(text, true).then(() => undefined, messageOf);
      if (error !== undefined) continue;
      await append([{ runId, key: thought.id, review: { text } }]);
      texts.set(thought.id, text);
    }
  }

  /** A judge's thoughts are not put up for review. */
  return async function edited<T>(node: Thought<T> | DeadEnd, reply: string, read: Reader<T>) {
    let current = node;
    try {
      if (review && node.operation !== "score") {
        const asking = queue.then(() => ask(node, reply, read));
        queue = asking.catch(() => {});
        await asking;
      }
      // An edit can itself be edited.
      for (let text = texts.get(current.id); text !== undefined; text = texts.get(current.id)) {
        current = await rewrite(current, text, read).catch((error) => {
          throw new CoppiceError("input", `That text cannot stand in for thought ${current.id}. ${messageOf(error)}`);
        });
      }
    } catch (error) {
      if (!abort.stop) abort.fail(asCoppiceError(error, "method"));
      // Nobody accepted it, so nothing may be built on it.
      const { operation, step, parents, index, call } = node;
      stops.add(abort.stop ?? "failed");
      return { id: node.id, operation, step, parents, index, call, cause: "stopped", detail: abort.stop } as const;
    }
    return current;
  };
}
