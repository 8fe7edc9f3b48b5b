import { setMaxListeners } from "node:events";
import { basename } from "node:path";
import { problemFor } from "../../config/problem.ts";
import { UNUSED_KNOWLEDGE } from "../../config/run.ts";
import { messageOf } from "../../core/errors.ts";
import type { Store } from "../../core/events.ts";
import { memoryJournal } from "../../core/journal.ts";
import { hash } from "../../core/json.ts";
import { pictureNames } from "../../core/model.ts";
import { rootId } from "../../core/run.ts";
import { LONGEST_TIMER_MS } from "../../core/supervise.ts";
import { inputOf, type Row } from "../../data/types.ts";
import { traitsOf } from "../../methods/traits.ts";
import type { RunStore } from "../../store/types.ts";
import type { Fields } from "../output/earlier-output.ts";
import type { OpenRowFile } from "../output/rows.ts";
import { openJobBatches, usesBatches } from "./batches.ts";
import { jobHealth } from "./health.ts";
import { inOrder } from "./in-order.ts";
import { type JobBudget, openJobBudget } from "./job-budget.ts";
import type { JobOptions } from "./options.ts";
import { trackProgress } from "./progress.ts";
import type { Remote } from "./remote.ts";
import { openRowCalls, rowsByText } from "./row-calls.ts";
import { paidBy } from "./row-journal.ts";
import { rowTable } from "./row-table.ts";
import { claimJob, type JobWork } from "./stored-job.ts";
import { isFinished, NOT_RUN, runTrial, type Trial, type TrialInput, type Variant } from "./trial.ts";
import { addUsage, NO_USAGE } from "./usage.ts";

const UNUSED_TOOLS = "The tools are unused, since no method acts. Use react, alone or as in fot(tree=react).";
const BATCHES_LEFT =
  "A batch that was sent goes on at the provider, and is billed. Resume to collect its replies: it is not sent again.";

const FIRST_ROW_ALONE_SECONDS = 10;
/** A batch may take hours, so under a budget it does not begin with one row alone. */
const FIRST_BATCHED_ROWS = 32;

interface JobPlan extends JobWork {
  readonly rowsAtOnce: number;
  /** The input's path, unless the rows came from code. */
  readonly input: string | undefined;
  readonly openOut?: OpenRowFile;
}

/** Runs one row's question under a variant. */
export type Solver = (variant: Variant) => Promise<Trial>;

interface Pass<Result> {
  work(row: Row, solve: Solver): Promise<Result>;
  take(row: Row, result: Result): void;
  /** What the output holds for a row. */
  lines?(row: Row, result: Result): readonly Fields[];
  /** With no store, keep these rows' samples for a later pass. */
  readonly keep?: boolean;
  /** For a job that goes over its rows in stages: what progress shows for this pass. */
  readonly stage?: { readonly name: string; readonly rows: number };
}

export type Job = Awaited<ReturnType<typeof startJob>>;

/** The runner under `evaluate` and `batch`. Of each row it reads the question and nothing else. */
export async function startJob(plan: JobPlan, options: JobOptions) {
  const { dataset, variants } = plan;
  const { seed = 0, budget = {}, onEvent, approve, repeat } = options;
  const store: (Store & Partial<RunStore>) | undefined = options.store;
  const [first] = variants as [Variant];
  const health = jobHealth(budget, options.onWarning);
  for (const warning of dataset.warnings) health.warn(warning);
  if (first.acceptance?.lost && variants.every(({ acceptance }) => acceptance?.lost))
    health.warn(first.acceptance.lost);
  const cannotRetrieve = ({ method }: Variant) => traitsOf(method).retrieves === false;
  if (first.knowledge && variants.every(cannotRetrieve)) health.warn(UNUSED_KNOWLEDGE);
  if (first.task.tools?.length && variants.every(({ method }) => method.acts === false)) health.warn(UNUSED_TOOLS);
  const progressTracker = trackProgress(dataset.count, (progress) => {
    table.note(progress);
    options.onProgress?.(progress);
  });
  const bounded = [budget.calls, budget.tokens, budget.costUsd].some((limit) => limit !== undefined);
  const jobBudget = bounded ? openJobBudget(budget, first.model, health.reach) : undefined;
  const rootOf = (row: Row) => rootId(problemFor(first.task, inputOf(row)), seed);
  const keptStores = new Map<string, Store>();
  const underWay = new Map<string, Promise<unknown>>();
  let rowsCounted = 0;

  const twins = variants.some(mayAct) ? await rowsByText(dataset, options) : undefined;
  const out = await plan.openOut?.((runId) => store?.lookUp?.(runId), options.runId);
  let stored: ReturnType<typeof claimJob>;
  try {
    stored = claimJob(plan, options, store);
  } catch (error) {
    await out?.release();
    throw error;
  }
  const { id: jobId, epoch } = stored;
  const file = plan.input === undefined ? null : basename(plan.input);
  const graded = plan.kind !== "batch";
  const table = rowTable(store?.jobRows, jobId, dataset, {
    apart: plan.kind === "eval" && stored.earlierResult !== undefined,
  });
  const place = { id: jobId, file, hasIds: dataset.idColumn !== undefined, offset: options.offset };
  const rowCalls = twins && openRowCalls({ ...place, twins, table: store?.rowRuns, epoch, graded, repeat });

  setMaxListeners(0, health.signal);
  const timeLimit = (budget.seconds ?? Infinity) * 1000;
  const timer = timeLimit < LONGEST_TIMER_MS ? setTimeout(health.reach, timeLimit, "time") : undefined;
  if (options.signal?.aborted) health.interrupt();
  options.signal?.addEventListener("abort", health.interrupt);

  const say = (message: string) =>
    onEvent?.({ type: "progress", progress: { stage: "batch", message }, runId: jobId, at: Date.now() });
  const batches =
    store?.batches && !options.remote
      ? openJobBatches({ id: jobId, store: store as RunStore, variants, signal: health.signal, say })
      : undefined;
  let remote: Remote | undefined;
  let sent = variants;
  const { signal, warn, fail } = health;
  const openRemote = () => options.remote?.({ id: jobId, variants: sent, jobBudget, signal, warn, fail });
  try {
    // Only once the store has made this process the job's owner, or it could take over from one that is alive.
    remote = await openRemote();
    await batches?.recover(allRoots);
    if (jobBudget && store) await chargeEarlier(jobBudget, store);
  } catch (error) {
    if (!health.signal.aborted) health.fail(error);
  }
  const usedEarlier = jobBudget?.used() ?? 0;

  async function allRoots(): Promise<Set<string>> {
    const roots = new Set<string>();
    for await (const row of dataset.rows()) if (!row.fault) roots.add(rootOf(row));
    return roots;
  }

  async function chargeEarlier({ charge }: JobBudget, { journal }: Store): Promise<void> {
    const seen = new Set<string>();
    for await (const row of dataset.rows()) {
      if (row.fault) continue;
      const root = rootOf(row);
      const history = seen.has(root) ? [] : await journal.read(root);
      if (history.length > 0) seen.add(root);
      for (const entry of paidBy(history, (runId) => runId.endsWith(`-${jobId}`))) charge(entry);
    }
  }

  /** Near the end of a budget fewer rows run at once, so that it buys whole rows and not the start of many. */
  function hasRoom(active: number): boolean {
    if (active >= (remote?.rowsAtOnce() ?? plan.rowsAtOnce)) return false;
    if (!jobBudget || health.isEnding()) return true;
    if (progressTracker.paidRows() === 0 && variants.some(usesBatches)) return active < FIRST_BATCHED_ROWS;
    // A first request that hangs is found out only beside another that does not.
    if (progressTracker.paidRows() === 0) return active < 2 && progressTracker.seconds() > FIRST_ROW_ALONE_SECONDS;
    const perRow = (jobBudget.used() - usedEarlier) / progressTracker.paidRows();
    return active <= 4 * progressTracker.paidRows() && jobBudget.used() + (active + 1) * perRow <= 1;
  }

  function storeFor(root: string, keep = false): Store {
    const found = store ?? keptStores.get(root) ?? { journal: memoryJournal(), record() {} };
    if (keep && !store) keptStores.set(root, found);
    return found;
  }

  async function workOn<Result>(row: Row, root: string, pass: Pass<Result>): Promise<Result> {
    const input = {
      problem: problemFor(first.task, inputOf(row)),
      root,
      seed,
      parent: jobId,
      jobBudget,
      batches: batches?.keeper,
      onEvent,
      approve,
    };
    const rowStore = storeFor(root, pass.keep);
    const calls = rowCalls?.of(row);
    const trials: Trial[] = [];
    if (row.index >= rowsCounted) progressTracker.startRow(row.index);
    const result = await pass.work(row, async (variant) => {
      const trial = await attempt(variant).catch((error: unknown) => {
        health.fail(error);
        return NOT_RUN;
      });
      trials.push(trial);
      health.hear(variant, trial);
      if (trial !== NOT_RUN) progressTracker.addRun(trial.usage);
      return trial;
    });
    if (row.index >= rowsCounted && !health.isEnding()) {
      progressTracker.addRow(
        row.index,
        trials.map(({ usage }) => usage).reduce(addUsage, NO_USAGE),
        trials.every(isFinished),
      );
    }
    return result;

    async function attempt(variant: Variant): Promise<Trial> {
      // Once the budget is spent, a row that has stored replies may still be whole.
      const isHopeless =
        health.isEnding() && (health.signal.aborted || (await rowStore.journal.read(root)).length === 0);
      if (isHopeless || health.signal.aborted) return NOT_RUN;
      const acting = mayAct(variant) ? calls : undefined;
      const twin = acting?.copy ? [acting.copy] : [];
      const runId = `r${hash([root, variant.key, ...twin]).slice(0, 15)}-${jobId}`;
      const trial = { ...input, runId, store: rowStore, signal: health.signal };
      const start = (given: TrialInput) => (remote?.runTrial ?? runTrial)(variant, given);
      const ended = await (acting ? acting.run(trial, start) : start(trial));
      const hasPictures = pictureNames(row.messages ?? []).length > 0;
      return hasPictures && ended.error === "request" ? { ...ended, isRowFault: true } : ended;
    }
  }

  function failUnread<Result>(row: Row, pass: Pass<Result>): Promise<Result> {
    if (row.index >= rowsCounted && !health.isEnding()) progressTracker.addRow(row.index, NO_USAGE, false);
    return pass.work(row, async () => ({
      ...NOT_RUN,
      status: "failed",
      reason: row.fault,
      error: "input",
      isRowFault: true,
    }));
  }

  return {
    id: jobId,
    health,
    progressTracker,
    out,
    table,
    earlierResult: stored.earlierResult,

    /** Workers are set up for one task and one list of examples. Call it between passes, for variants that have others. */
    async setWorkersTo(others: readonly Variant[]): Promise<void> {
      if (!remote || others === sent) return;
      await remote.close();
      sent = others;
      remote = (await openRemote()?.catch(fail)) ?? remote;
    },

    /** Works through the rows, each under one variant after another, so that each reuses the last one's samples. */
    async pass<Result>(rows: AsyncIterable<Row> | Iterable<Row>, pass: Pass<Result>) {
      let seen = 0;
      if (pass.stage) {
        progressTracker.begin(pass.stage.name, pass.stage.rows);
        rowsCounted = 0;
      }
      const linesOf = (row: Row, result: Result) => (out && pass.lines?.(row, result)) ?? [];
      await inOrder<Row, Result>(rows, {
        hasRoom,
        take(row, result) {
          for (const line of linesOf(row, result)) out?.write(line);
          pass.take(row, result);
        },
        takeEarly(row, result) {
          for (const line of linesOf(row, result)) out?.writeEarly(line);
        },
        onError: health.fail,
        async work(row) {
          seen++;
          if (row.fault) return failUnread(row, pass);
          // Rows with the same question share their replies, so the second waits and pays nothing.
          const root = rootOf(row);
          const start = () => workOn(row, root, pass);
          const mine = underWay.get(root)?.then(start, start) ?? start();
          underWay.set(root, mine);
          return mine.finally(() => underWay.get(root) === mine && underWay.delete(root));
        },
      });
      rowsCounted = Math.max(rowsCounted, seen);
    },

    /** Call it after the last pass. It says whether the output now holds this attempt's rows. */
    async close(): Promise<boolean> {
      await remote?.close();
      const notRepeated = rowCalls?.warning();
      if (notRepeated) health.warn(notRepeated);
      const isPart = options.limit !== undefined || Boolean(options.offset);
      try {
        const endedEarly = health.outcome().status !== "finished";
        if ((await batches?.close().catch(health.fail)) && health.signal.aborted) health.warn(BATCHES_LEFT);
        return (await out?.close({ isPart, endedEarly, warn: health.warn })) ?? true;
      } catch (error) {
        health.fail(error);
        return false;
      } finally {
        await out?.release();
      }
    },

    /** Records the end. A store that fails here must not take the result with it. */
    finish(result: { readonly runId: string }): void {
      clearTimeout(timer);
      options.signal?.removeEventListener("abort", health.interrupt);
      try {
        table.close(result.runId, () =>
          stored.finish(health.outcome().status, result, progressTracker.progress().usage),
        );
      } catch (error) {
        health.warn(`The result could not be stored. ${messageOf(error)}`);
      }
    },
  };
}

function mayAct({ method, judged }: Variant): boolean {
  return judged === undefined && traitsOf(method).acts !== false;
}
