import { setMaxListeners } from "node:events";
import type { Prepared, WithRowBudget } from "../../config/prepare.ts";
import type { BatchKeeper, LineOwner, SubmittedBatch } from "../../core/batches.ts";
import { costOf } from "../../core/budget.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { Entry } from "../../core/journal.ts";
import type { Model, Reply } from "../../core/model.ts";
import type { RunStore } from "../../store/types.ts";
import { withSample } from "./budget-guard.ts";
import { isUsable, wasted } from "./row-journal.ts";

export const usesBatches = ({ model }: Pick<Prepared, "model">): boolean => model.batching?.isUsed === true;

/** Refuses what would have a batch paid for and thrown away. */
export function checkBatchTier(
  variants: readonly Prepared[],
  { store, rowBudget }: WithRowBudget & { readonly store?: Partial<RunStore> },
): void {
  if (!variants.some(usesBatches)) return;
  if (!store?.batches) {
    throw new CoppiceError("input", "The batch tier needs a store, in which to record each batch before it is sent.");
  }
  if (rowBudget?.seconds !== undefined) {
    throw new CoppiceError(
      "input",
      "A batch can take a day, so --row-timeout cannot go with --tier batch. Use --timeout.",
    );
  }
}

/** Gives a function that has one run's models send their batches through the job's keeper. */
export function batchedBy(keeper: BatchKeeper, run: Pick<LineOwner, "root" | "runId">): (model: Model) => Model {
  return (model) =>
    model.batching?.isUsed
      ? withSample(model, (request, options) => model.sample(request, { ...options, batches: { keeper, ...run } }))
      : model;
}

interface JobOfBatches extends Pick<BatchKeeper, "signal" | "say"> {
  readonly id: string;
  readonly store: RunStore;
  readonly variants: readonly Prepared[];
}

/** Keeps a job's batches on record until their replies are in the journal, whatever becomes of the process. */
export function openJobBatches({ id, store, variants, signal, say }: JobOfBatches) {
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  if (signal.aborted) over.abort();
  signal.addEventListener("abort", () => over.abort());
  const keeperFor = (job: string): BatchKeeper => ({
    signal: over.signal,
    save: (batch) => store.batches.save(job, batch),
    forget: store.batches.forget,
    say,
  });

  /** The samples of a batch for which the journal has no entry that `isEnd` accepts as the latest. */
  async function openKeys({ lines }: SubmittedBatch, isEnd: (entry: Entry) => unknown): Promise<Set<string>> {
    const latest = new Map<string, Entry | undefined>();
    for (const { runId, keys } of lines) for (const key of keys) latest.set(`${runId} ${key}`, undefined);
    for (const root of new Set(lines.map((line) => line.root))) {
      for (const entry of await store.journal.read(root))
        if (latest.has(`${entry.runId} ${entry.key}`)) latest.set(`${entry.runId} ${entry.key}`, entry);
    }
    return new Set([...latest].flatMap(([sample, entry]) => (entry && isEnd(entry) ? [] : sample)));
  }

  async function collect(job: string, batch: SubmittedBatch, model: Model): Promise<void> {
    // After a kill, a loss in the journal may be from before this batch was sent.
    const open = await openKeys(batch, isUsable);
    const replies = open.size > 0 ? await model.batching?.collect(batch, keeperFor(job)) : [];
    for (const [index, { root, runId, keys, isClipped }] of batch.lines.entries()) {
      const entryOf = (reply: Reply, place: number): Entry[] => {
        const [key = "", costUsd] = [keys[place], costOf(reply, model.price)];
        if (!open.has(`${runId} ${key}`)) return [];
        return [
          isClipped && reply.finish === "length" ? wasted(runId, { reply, costUsd }) : { runId, key, reply, costUsd },
        ];
      };
      const entries = replies?.[index]?.flatMap(entryOf) ?? [];
      if (entries.length > 0 && store.lookUp(runId)) await store.journal.append(root, entries);
    }
    store.batches.forget(batch.label);
  }

  async function modelsById(): Promise<Map<string, Model>> {
    const named = variants.flatMap(({ method, resolveModel }) => method.models?.map(resolveModel) ?? []);
    const models = [...variants.map(({ model }) => model), ...(await Promise.all(named))];
    return new Map(models.map((model) => [model.id, model]));
  }

  return {
    keeper: keeperFor(id),

    /**
     * Journals the replies of the batches that were left at a provider, by this job or by another with some of its rows.
     * Rows then find them as they would any stored reply, and the budget counts them.
     */
    async recover(roots: () => Promise<ReadonlySet<string>>): Promise<void> {
      const left = store.batches.all().filter(({ job }) => job === id || !store.runningIn(job));
      if (left.length === 0) return;
      const [models, ours] = [await modelsById(), await roots()];
      for (const { job, batch } of left) {
        const model = models.get(batch.modelId);
        if (model?.batching && batch.lines.some(({ root }) => ours.has(root))) await collect(job, batch, model);
      }
    },

    /** Resolves to how many batches have replies that the job ended without. */
    async close(): Promise<number> {
      over.abort();
      let left = 0;
      for (const { job, batch } of store.batches.all()) {
        if (job !== id) continue;
        if ((await openKeys(batch, ({ reply, lost }) => reply ?? lost)).size > 0) left++;
        else store.batches.forget(batch.label);
      }
      return left;
    },
  };
}
