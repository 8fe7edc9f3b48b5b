import { relative, resolve, sep } from "node:path";
import type { Knowledge } from "../../config/knowledge.ts";
import { type CustomMethods, hasWholeSpec } from "../../config/methods.ts";
import { isFileName } from "../../config/modules.ts";
import { pickSettings, type Settings } from "../../config/settings.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { Method } from "../../core/method.ts";
import type { RemoteJob } from "../../eval/job/remote.ts";
import type { Variant } from "../../eval/job/trial.ts";
import { called } from "../../methods/define.ts";
import { methodsWithin, traitsOf } from "../../methods/traits.ts";
import { codeFingerprint, dataFingerprint, digestsOf, methodFingerprint, taskFingerprint } from "../fingerprint.ts";
import { type Manifest, type Source, WORKER_VERSION } from "../protocol.ts";

/** How the user named the parts of a job, and set up its queue. */
export interface ManifestOptions extends Pick<Manifest, "models" | "stallMs" | "callsPerMinute" | "needsPrices"> {
  /** Where relative paths start. */
  readonly folder: string;
  readonly settings: Settings;
  /** The methods that were loaded from files, with their paths. */
  readonly methodFiles: ReadonlyMap<Method, string>;
  readonly customMethods?: CustomMethods;
}

interface Parts {
  readonly task: unknown;
  readonly methods: readonly (Method | string | undefined)[];
  readonly knowledge: Knowledge | undefined;
}

/** Refuses what only exists as code in this process, before anything is stored. */
export function checkPortable({ task, methods, knowledge }: Parts, options: ManifestOptions): void {
  if (task !== undefined && options.settings.task === undefined) throw unnamed("task", "--task");
  for (const method of methods) {
    if (
      typeof method === "function" &&
      !options.methodFiles.has(method) &&
      !hasWholeSpec(called(method), options.customMethods)
    ) {
      throw unnamed("method", "--method");
    }
  }
  if (typeof knowledge === "function" && knowledge.id === undefined) {
    throw new CoppiceError(
      "input",
      "The config file's retriever has no id, so a worker cannot tell whether its own is the same. Give the function an id, or use --knowledge FILE.",
    );
  }
}

function unnamed(part: string, flag: string): CoppiceError {
  return new CoppiceError(
    "input",
    `The config file's ${part} is an object, and code is never sent through a queue. Export it from a file of its own, put that file on every worker, and name it with ${flag} FILE.`,
  );
}

export async function manifestOf(
  { id, variants, jobBudget }: RemoteJob,
  options: ManifestOptions,
): Promise<Omit<Manifest, "round">> {
  const { folder, settings, models, stallMs, callsPerMinute, needsPrices } = options;
  const [{ task, instructions = settings.instructions, examples, knowledge }] = variants as [Variant];
  const methods = new Set(variants.map((variant) => options.methodFiles.get(variant.method) ?? variant.spec));
  const used = new Set(
    variants.flatMap((variant) => methodsWithin(variant.method)).map((method) => traitsOf(method).name),
  );
  const named = sourceOf(folder, settings.task ?? task.name);
  const fingerprint = named.fingerprint ?? (await dataFingerprint(folder, named.name));
  return {
    version: WORKER_VERSION,
    jobId: id,
    stallMs,
    task: { name: named.name, fingerprint, title: task.name, traits: taskFingerprint(task) },
    methods: [...methods].map((name) => sourceOf(folder, name)),
    customMethods: (options.customMethods ?? [])
      .filter(({ definition }) => used.has(definition.name))
      .map((factory) => ({ name: factory.definition.name, fingerprint: methodFingerprint(factory) })),
    models,
    settings: pickSettings({ ...settings, instructions }, ({ sentToWorkers, model }) => sentToWorkers && !model),
    examples: examples?.settings,
    knowledge: knowledge && {
      id: knowledge.id ?? "",
      path: settings.knowledge && portable(folder, settings.knowledge),
    },
    callsPerMinute,
    rateLimit: settings.rateLimit,
    hasBudget: jobBudget !== undefined,
    needsPrices,
  };
}

/** The name under which a worker finds a variant's method. */
export function methodNameOf({ method, spec }: Variant, { folder, methodFiles }: ManifestOptions): string {
  const file = methodFiles.get(method);
  return file === undefined ? spec : portable(folder, file);
}

function sourceOf(folder: string, name: string): Source {
  if (!isFileName(name)) return { name };
  return { name: portable(folder, name), fingerprint: codeFingerprint(digestsOf(resolve(folder, name))) };
}

function portable(folder: string, path: string): string {
  return relative(folder, resolve(folder, path)).replaceAll(sep, "/") || ".";
}
