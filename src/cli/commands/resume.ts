import { resolve } from "node:path";
import { type Setup, type StoredSetup, storedSetup, withLocalAs } from "../../config/layers.ts";
import { type Prepared, prepare } from "../../config/prepare.ts";
import { choicesOf } from "../../config/resolve.ts";
import { flagOf, pickSettings, settingsWhere } from "../../config/settings.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { RunHeader } from "../../core/events.ts";
import { methodName } from "../../core/run.ts";
import { type Approver, approverFor, type PendingCall } from "../../core/tool.ts";
import type { RunStore, StoredJob, StoredSolve } from "../../store/index.ts";
import type { Flags, JobFlags } from "../flags.ts";
import { setUpAgain, warn, withStore } from "../setup.ts";
import { ownFlags, type StoredJobSetup } from "../watch-job.ts";
import { type RunFlags, watch } from "../watch-run.ts";

interface ResumeFlags extends RunFlags, JobFlags {
  /** Prefixes of the ids of pending calls. The flag by itself gives the empty prefix. */
  readonly approve?: readonly string[];
  readonly deny?: readonly string[];
}

const NOT_FOR = {
  solve: ["report", "out", "queue", "callsPerMinute", "stallTimeout"],
  eval: ["memory", "interactive"],
  tune: ["memory", "interactive"],
  batch: ["report", "memory", "interactive"],
} as const;

const PATHS = ["out", "report", ...settingsWhere(({ path }) => path === "always").map(([name]) => name)];

export default function resumeCommand(id: string, typed: ResumeFlags): Promise<number> {
  // The stored paths start from the run's own folder, and those typed now from this one.
  const paths = Object.entries(typed).flatMap(([name, path]) => (PATHS.includes(name) ? [[name, resolve(path)]] : []));
  const flags: ResumeFlags = { ...typed, ...Object.fromEntries(paths) };
  return withStore(flags, async (store) => {
    const stored = store.get(id);
    const stray = NOT_FOR[stored.kind].find((name) => flags[name]);
    if (stray) throw new CoppiceError("input", `The ${stored.kind} ${stored.runId} takes no ${flagOf(stray)}.`);
    if (stored.kind === "solve") return resumeRun(stored, store, flags);
    return resumeJob(stored, store, flags);
  });
}

/** A flag given now wins over the one that was stored. */
async function resumeJob(job: StoredJob, store: RunStore, flags: ResumeFlags): Promise<number> {
  const { runId, kind, header } = job;
  const { folder, settings = {}, unconfirmed, data, flags: earlier }: Partial<StoredJobSetup> = header.recipe;
  if (folder === undefined || data === undefined) {
    throw new CoppiceError("input", `${runId} was started from code. Run that code again, with the same store.`);
  }
  const given = { ...ownFlags(flags), ...(flags.model && { models: [flags.model] }) };
  const waiting = flags.approve || flags.deny ? store.list({ parent: runId, search: "waiting" }) : [];
  const pending = waiting.flatMap((row) => (store.get(row.runId) as StoredSolve).summary?.pending ?? []);
  // Under two methods of one row, the same call can be pending twice.
  const approve = approverOf(runId, [...new Map(pending.map((call) => [call.id, call])).values()], flags);
  // Version 0.1.0 stored a row's limits among the job's flags.
  const rowLimits = pickSettings(earlier ?? {}, ({ rowBudget }) => rowBudget);
  const again = await setUpAgain({ folder, settings: { ...rowLimits, ...settings }, unconfirmed }, flags);
  // The job goes on with the weights that `local` meant when it began.
  const local = header.model.split(", ").find((name) => name.startsWith("local:") && !earlier?.models?.includes(name));
  const models = earlier?.models?.map((name) => (name === "local" && local) || name);
  const setup = flags.model ? again : withLocalAs(local, again);
  const resumed = { runId, store, approve };
  const command = { data, flags: { ...earlier, models, ...given }, setup, json: flags.json, resumed };
  if (kind === "tune") return (await import("./tune.ts")).runTune(command);
  return kind === "eval"
    ? (await import("./eval.ts")).runEval(command)
    : (await import("./batch.ts")).runBatch(command);
}

async function resumeRun(
  { runId, header, summary }: StoredSolve,
  store: RunStore,
  flags: ResumeFlags,
): Promise<number> {
  const { problem, seed, recipe, parent, edit } = header;
  if (parent) throw new CoppiceError("input", `Run ${runId} is one row of ${parent}. Resume that instead.`);
  if (!recipe) {
    throw new CoppiceError(
      "input",
      `Run ${runId} was started from code. Resume it there: solve(…, { store, runId: "${runId}" }).`,
    );
  }
  const approve = approverOf(runId, summary?.pending ?? [], flags);
  const setup = await setUpAgain(recipe as unknown as StoredSetup, flags);
  const prepared = await prepare(await choicesOf(setup, warn));
  assertUnchanged(runId, header, prepared, setup, flags);
  const options = {
    ...prepared,
    problem,
    seed,
    runId,
    store,
    edit,
    approve,
    recipe: storedSetup(setup, prepared.model),
  };
  return watch(options, flags, flags.interactive ? builtOn(store, runId) : undefined);
}

/** Decides only the calls that were pending when the command was given. A later call waits in its turn. */
function approverOf(
  runId: string,
  pending: readonly PendingCall[],
  { approve = [], deny = [] }: ResumeFlags,
): Approver {
  for (const prefix of [...approve, ...deny]) {
    if (pending.length === 0) {
      throw new CoppiceError("input", `Run ${runId} has no pending call. Resume it with no --approve or --deny.`);
    }
    if (prefix && pending.filter(({ id }) => id.startsWith(prefix)).length !== 1) {
      const listed = pending.map(({ id, tool }) => `${id.slice(0, 8)} (${tool})`).join(", ");
      throw new CoppiceError("input", `"${prefix}" does not name one pending call of ${runId}. They are: ${listed}.`);
    }
  }
  return approverFor(pending.map((call) => ({ ...call, allowed: decisionOn(call, approve, deny) })));
}

/** A flag that names the call wins over one that covers all. */
function decisionOn({ id }: PendingCall, approve: readonly string[], deny: readonly string[]): boolean | undefined {
  const names = (prefix: string) => prefix !== "" && id.startsWith(prefix);
  const covers = [...approve, ...deny].some(names) ? names : (prefix: string) => prefix === "";
  const [approved, denied] = [approve.some(covers), deny.some(covers)];
  if (approved && denied) {
    throw new CoppiceError("input", `The call ${id.slice(0, 8)} is both approved and denied. Give one of the two.`);
  }
  return approved || denied ? approved : undefined;
}

/** The thoughts that later calls rest on, which are past reviewing. */
function builtOn(store: RunStore, runId: string): Set<string> {
  const { thoughts } = store.graph(runId);
  return new Set(thoughts.flatMap(({ operation, parents }) => (operation === "derive" ? [] : parents)));
}

/** A config file's objects are not stored, so an edit to it could switch a run to another model and pay for all again. */
function assertUnchanged(runId: string, header: RunHeader, now: Prepared, setup: Setup, flags: Flags): void {
  const { folder, settings, objects } = setup;
  const modelIsConfigured = settings.model === undefined || Object.hasOwn(objects.models ?? {}, settings.model);
  const names = {
    model: modelIsConfigured && flags.model === undefined ? now.model.name : header.model,
    task: settings.task === undefined ? now.task.name : header.task,
    method: settings.method === undefined ? methodName(now.method) : header.method,
  };
  const changed = (["model", "task", "method"] as const).find((part) => names[part] !== header[part]);
  if (!changed) return;
  const other = {
    model: ", or name a model with --model",
    method: ", or leave out a new --knowledge or --tool",
    task: "",
  };
  throw new CoppiceError(
    "input",
    `Run ${runId} used the ${changed} ${header[changed]}, but the settings in ${folder} now give ${names[changed]}. Restore the config file${other[changed]}.`,
  );
}
