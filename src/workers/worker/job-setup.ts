import { resolveKnowledge } from "../../config/knowledge.ts";
import { methodCatalog } from "../../config/methods.ts";
import type { ModelChoice } from "../../config/models.ts";
import { isFileName } from "../../config/modules.ts";
import { type Choices, type Prepared, prepare, taskOf } from "../../config/prepare.ts";
import { pickSettings, type Settings } from "../../config/settings.ts";
import type { Method, ModelRef } from "../../core/method.ts";
import type { Model } from "../../core/model.ts";
import { BENCHMARKS } from "../../eval/benchmarks/index.ts";
import { judgeMethod } from "../../eval/graded-trial.ts";
import { withSample } from "../../eval/job/budget-guard.ts";
import type { Variant } from "../../eval/job/trial.ts";
import { rowsAtOnce } from "../../eval/job/variants.ts";
import { rewriting } from "../../eval/rewrite.ts";
import { methodFingerprint, taskFingerprint } from "../fingerprint.ts";
import { namedModel } from "../models.ts";
import type { Manifest, NamedModel, Ticket } from "../protocol.ts";
import { WORKER_VERSION } from "../protocol.ts";
import { type OwnFiles, refusal } from "./files.ts";

/** What a worker has of its own: its flags, its config file and its keys. */
export interface WorkerConfig {
  readonly folder: string;
  /** The task that the worker was told to run. With none, it runs whichever a job names. */
  readonly task?: string;
  readonly knowledge?: string;
  /** Loads what the job's settings name, with this worker's tools. */
  load(settings: Settings): Promise<Choices>;
  loadMethod(path: string): Promise<Method | string | undefined>;
  /** This worker's model for the coordinator's, and its own name for it. `isOnly`: the job has no other. */
  modelFor(model: NamedModel, isOnly: boolean): { readonly choice: ModelChoice; readonly name: string };
}

export type JobSetup = Awaited<ReturnType<typeof loadJobSetup>>;

/** Builds a job's task, methods and models from what this worker has. It throws where they would not be the same. */
export async function loadJobSetup(manifest: Manifest, workerConfig: WorkerConfig, files: OwnFiles) {
  if (manifest.version !== WORKER_VERSION) {
    throw refusal(
      `It runs Coppice ${WORKER_VERSION}, and the coordinator ${manifest.version}. Install the same on both.`,
    );
  }
  const loaded = await loadParts(manifest, workerConfig, files);
  const { task, models: aliases, methods: custom } = loaded;
  for (const { name, fingerprint } of manifest.customMethods) {
    const own = methodCatalog(custom).get(name);
    if (!own) throw refusal(`The job runs the method ${name}. Add it to "methods" in this worker's config file.`);
    if (methodFingerprint(own) !== fingerprint)
      throw refusal(`Its method ${name} differs from the coordinator's. Copy that one.`);
  }
  const methods = new Map<string, Method | string | undefined>();
  for (const source of manifest.methods) {
    const isFile = isFileName(source.name);
    methods.set(source.name, isFile ? await workerConfig.loadMethod(files.moduleFor("method", source)) : source.name);
  }
  const models = manifest.models.map((named) => ({
    named,
    ...workerConfig.modelFor(named, manifest.models.length === 1),
  }));
  for (const { named, choice } of models) {
    if (named.configured === undefined || named.configured === namedModel(named.name, choice).configured) continue;
    throw refusal(
      `Its providerOptions or reasoningMarkers for ${named.name} differ from the coordinator's. Match them.`,
    );
  }

  async function prepared(id: string, method: Method | string | undefined): Promise<Prepared> {
    const own = models.find(({ named }) => named.id === id);
    if (!own) throw refusal(`The job names no model ${id}.`);
    const budget = manifest.needsPrices ? { costUsd: Infinity } : {};
    const parts = await prepare({ ...loaded, model: own.choice, method, budget });
    const resolveModel = async (ref: ModelRef) => {
      const model = await parts.resolveModel(ref);
      return knownAs(model, namedModel(typeof ref === "string" ? ref : model.name, ref));
    };
    return { ...parts, model: knownAs(parts.model, own.named), resolveModel };
  }

  // A missing key or price is found now, before any trial is taken.
  for (const { named } of models) for (const method of methods.values()) await prepared(named.id, method);
  const choices = models.map(({ choice }) => choice);
  const opened = await Promise.all(choices.map((model) => prepare({ model, models: aliases })));
  const judge = BENCHMARKS.find((benchmark) => benchmark.task === task.name)?.judge;
  const renamed = models.find(({ named, name }) => name !== named.name);
  return {
    slots: rowsAtOnce(choices, opened),
    warning:
      renamed &&
      `A worker answers for ${renamed.named.name} with its own model, ${renamed.name}. The results and the stored replies go by the first name.`,

    async variantOf({ variant, method: name, model }: Ticket): Promise<Variant> {
      if (variant.failures) return rewriting({ ...(await prepared(model, [...methods.values()][0])), ...variant });
      const asked = methods.get(name) ?? name;
      // A method from a file goes by the coordinator's name for it in the store.
      if (typeof asked === "function") Object.assign(asked, { spec: variant.spec });
      const method = judge && variant.judged !== undefined ? judgeMethod(judge, variant.judged) : asked;
      return { ...(await prepared(model, method)), ...variant };
    },
  };
}

async function loadParts(
  { task: wanted, knowledge: base, settings, examples: taught = {} }: Manifest,
  workerConfig: WorkerConfig,
  files: OwnFiles,
) {
  const source = await files.taskFor(wanted);
  const path = base && (workerConfig.knowledge ?? (base.path && files.inFolder(base.path)));
  // Whoever can write to Redis must not get to name a tool or an endpoint.
  const sent = pickSettings(settings, ({ sentToWorkers }) => sentToWorkers);
  const own = await workerConfig.load({ ...sent, task: source, knowledge: path, examples: undefined });
  const loaded = { ...own, examples: taught.examples, shots: taught.shots, embedding: taught.embedding };
  const task = { ...taskOf(loaded), name: wanted.title };
  if (taskFingerprint(task) !== wanted.traits) {
    throw refusal(
      `Its task ${wanted.name} differs from the coordinator's in its instructions, examples, answer or tools. Give it the same data and tools.`,
    );
  }
  const knowledge = base && resolveKnowledge(loaded.knowledge);
  if (base && knowledge?.id !== base.id) {
    throw refusal("Its knowledge base differs from the coordinator's. Give it a copy with --knowledge.");
  }
  // The task has the tools already, and no row may depend on those before it.
  return { ...loaded, task, knowledge, tools: undefined, memory: undefined };
}

/** The keys of stored replies hold a model's id, so under a queue that is the coordinator's, and no worker's address. */
function knownAs(model: Model, { name, id }: NamedModel): Model {
  return { ...withSample(model, (request, options) => model.sample(request, options)), name, id };
}
