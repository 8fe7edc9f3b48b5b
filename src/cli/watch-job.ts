import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Setup, type StoredSetup, storedSetup } from "../config/layers.ts";
import type { ModelChoice } from "../config/models.ts";
import { loadFunction } from "../config/modules.ts";
import type { Choices } from "../config/prepare.ts";
import { modelOf } from "../config/resolve.ts";
import type { RunEvent } from "../core/events.ts";
import { defined } from "../core/json.ts";
import type { Approver } from "../core/tool.ts";
import type { Grader } from "../eval/benchmark.ts";
import { readingOf } from "../eval/job/data.ts";
import type { JobOptions, JobProgress } from "../eval/job/options.ts";
import type { Outcome } from "../eval/report.ts";
import type { RunStore } from "../store/index.ts";
import { JOB_FLAGS, type JobFlags } from "./flags.ts";
import { duration, money, plural, printable, resumeCommand } from "./format.ts";
import { EXIT, interruption } from "./interrupt.ts";
import { type JobQueue, openQueue, type Selection } from "./queue.ts";
import { storeFolder, storeOf } from "./setup.ts";
import { bar, statusLine } from "./status-line.ts";

/** Off a terminal, a line of progress is printed this often. */
const QUIET_MS = 10_000;
const ROWS_TO_PROJECT_FROM = 10;

/** An evaluation or a batch as the command line asked for it, whether for the first time or again. */
export interface JobCommand {
  readonly data: string;
  readonly flags: JobFlags;
  readonly setup: Setup;
  readonly json?: boolean;
  /** Set on a resume. The store is then its caller's to close. */
  readonly resumed?: { readonly runId: string; readonly store: RunStore; readonly approve: Approver };
}

export interface StoredJobSetup extends StoredSetup {
  readonly data: string;
  readonly flags: JobFlags;
}

/** The job's own flags that were given. */
export function ownFlags(flags: JobFlags): JobFlags {
  return Object.fromEntries(Object.entries(flags).filter(([name]) => Object.hasOwn(JOB_FLAGS, name)));
}

/** A path as it was typed, or found from the job's own folder when it is resumed from another. */
export function pathOf({ setup }: Pick<JobCommand, "setup">, path: string | undefined): string | undefined {
  return path === undefined || setup.folder === process.cwd() ? path : resolve(setup.folder, path);
}

export async function graderOf(command: Pick<JobCommand, "setup" | "flags">): Promise<Grader | undefined> {
  const file = pathOf(command, command.flags.grade);
  return file === undefined ? undefined : loadFunction<Grader>(file, "grade", "({ answer, label }) => …");
}

/** Runs a job with its progress on standard error, and says there how to go on if rows are left. */
export async function watchJob<Result extends Outcome & { readonly runId: string }>(
  command: JobCommand,
  { model: _model, method: _method, memory, ...choices }: Choices,
  selection: Selection,
  start: (data: string, models: readonly ModelChoice[], options: JobOptions) => Promise<Result>,
): Promise<Result> {
  const { data, flags, setup, resumed } = command;
  const located = pathOf(command, data) ?? data;
  const own = lazyStore(setup);
  const store = resumed?.store ?? own;
  const line = statusLine(QUIET_MS);
  let projected = false;
  let queue: JobQueue | undefined;
  if (memory) line.say("Warning: the memory setting is left unused, so that no row depends on those before it.");
  try {
    queue = await openQueue(command, selection, { store, knowledge: choices.knowledge, say: line.say });
    const stored = { ...storedSetup(setup), data, flags: defined({ ...flags, queue: queue?.address }) };
    const chosen = queue?.models ?? selection.models.map((name) => modelOf(setup, name));
    // What is not a path may be the name of a public set.
    return await start(existsSync(located) ? located : data, chosen, {
      ...choices,
      ...readingOf(flags),
      store,
      remote: queue?.remote,
      concurrency: setup.settings.concurrency,
      runId: resumed?.runId,
      approve: resumed?.approve,
      repeat: flags.repeat?.includes("") || flags.repeat,
      out: pathOf(command, flags.out),
      stored,
      signal: interruption(),
      onWarning: (message) => line.say(`Warning: ${message}`),
      onEvent: (event) => event.type === "progress" && line.progress(event.progress),
      onProgress(progress) {
        line.show(() => progressText(progress));
        if (projected || !progress.projected || progress.projected.rows < ROWS_TO_PROJECT_FROM) return;
        projected = true;
        if (progress.done < progress.total) line.say(projectionText(progress, choices.budget?.costUsd));
      },
    });
  } finally {
    queue?.close();
    line.close();
    own.close();
  }
}

/** Opens on first use, which is after the input has been checked, so that bad input leaves no empty store behind. */
function lazyStore(setup: Setup): RunStore {
  let store: RunStore | undefined;
  function opened(): RunStore {
    store ??= storeOf(setup);
    return store;
  }
  const own = {
    record: (event: RunEvent) => opened().record(event),
    hasReviews: () => existsSync(storeFolder(setup)) && opened().hasReviews(),
    close: () => store?.close(),
  };
  return new Proxy(own, { get: (_, name) => Reflect.get(name in own ? own : opened(), name) }) as RunStore;
}

/** Says how to go on where rows are left, and gives the exit code. */
export function reportEnding(
  { setup }: JobCommand,
  { runId, status, reason, error }: Outcome & { runId: string },
): number {
  if (reason !== undefined) {
    const resume = resumeCommand(runId, setup.settings.store);
    process.stderr.write(`${printable(reason)}\nTo run only the rows that are left: ${resume}\n`);
  }
  if (status === "interrupted") return EXIT.interrupted;
  if (error === "input") return EXIT.badInput;
  return status === "finished" ? EXIT.done : EXIT.noAnswer;
}

function progressText({ stage, done, total, usage, secondsLeft }: JobProgress): string {
  const left = secondsLeft === null || done === total ? "" : `, ${duration(secondsLeft)} left`;
  const spent = usage.spentUsd
    ? `${money(usage.spentUsd)} spent`
    : plural(usage.inputTokens + usage.outputTokens, "token");
  return `${stage ? `${stage} ` : ""}${bar(done / total)} ${done}/${total} rows${left}, ${spent}, ${plural(usage.calls - usage.cachedCalls, "new call")}`;
}

function projectionText({ total, projected }: JobProgress, maxCost = Infinity): string {
  const { rows, tokens = 0, costUsd = null } = projected ?? {};
  const cost = costUsd === null ? "" : ` and ${money(costUsd)}`;
  const over = costUsd !== null && costUsd > maxCost ? " That is more than --max-cost, so it may stop early." : "";
  return `Projected from the first ${rows} rows: about ${plural(tokens, "token")}${cost} for all ${plural(total, "row")}.${over}`;
}
