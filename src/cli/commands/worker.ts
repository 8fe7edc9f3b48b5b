import type { Setup } from "../../config/layers.ts";
import { isModelOptions, nameOf, resolveModel } from "../../config/models.ts";
import { aliasesOf, choicesLoader, choicesOf, methodOf, modelOf } from "../../config/resolve.ts";
import { fieldsOf, isTakenBy, pickSettings, type Setting, settingsOf } from "../../config/settings.ts";
import { CoppiceError } from "../../core/errors.ts";
import { queueAddress } from "../../workers/address.ts";
import { connect } from "../../workers/connection.ts";
import { sentFields } from "../../workers/models.ts";
import type { NamedModel } from "../../workers/protocol.ts";
import type { WorkerConfig } from "../../workers/worker/job-setup.ts";
import { work } from "../../workers/worker/worker.ts";
import type { Flags } from "../flags.ts";
import { printable } from "../format.ts";
import { EXIT, interruption } from "../interrupt.ts";
import { setUp, warn } from "../setup.ts";

/** `coppice worker --queue URL`. It runs until it is told to stop. */
export default async function workerCommand(_: undefined, flags: Flags & { readonly queue?: string }): Promise<number> {
  const setup = await setUp(flags);
  const queue = flags.queue ?? process.env.COPPICE_QUEUE;
  if (!queue) throw new CoppiceError("input", "Say where the queue is: --queue redis://HOST:6379.");
  const address = queueAddress(queue);
  const workerConfig = workerConfigOf(setup, flags.task);
  // A slip in the worker's own flags shows now, and not when the first job comes.
  await choicesOf({ ...setup, objects: {}, settings: { task: flags.task, knowledge: flags.knowledge } });
  if (flags.model !== undefined) await resolveModel(modelOf(setup));

  const say = (message: string) => void process.stderr.write(`${printable(message)}\n`);
  const connection = await connect(address, say);
  const signal = interruption();
  signal.addEventListener("abort", () => say("Stopping when the calls in flight have landed. Ctrl-C again stops now."));
  say(`Waiting for jobs at ${address.shown}.`);
  try {
    await work({ connection, workerConfig, concurrency: setup.settings.concurrency, signal, say });
  } finally {
    connection.close();
  }
  return EXIT.done;
}

/** What changes a reply must be the same on every worker, even where the coordinator left it unset. */
const isOwnToSet = (setting: Setting) => !setting.sentToWorkers || isTakenBy("worker", setting);

export function workerConfigOf(setup: Setup, task: string | undefined): WorkerConfig {
  // Loading may index a corpus or start a tool server, so it is done once for all jobs.
  const load = choicesLoader(warn);
  const own = pickSettings(setup.settings, isOwnToSet);
  return {
    folder: setup.folder,
    task,
    knowledge: setup.settings.knowledge,
    load: (settings) => load({ ...setup, settings: { ...own, ...settings, method: undefined } }),
    loadMethod: (path) => methodOf(setup, path),
    modelFor: (model, isOnly) => modelFor(setup, model, isOnly),
  };
}

function modelFor(setup: Setup, { name: theirs, settings }: NamedModel, isOnly: boolean) {
  const { model: flag } = setup.settings;
  const { model: configured } = setup.objects;
  const aliases = aliasesOf(setup) ?? {};
  const own = flag ?? (configured && nameOf(configured));
  const isOwn = own !== undefined && !Object.hasOwn(aliases, theirs) && (isOnly || own === theirs);
  const name = isOwn ? own : theirs;
  const choice = modelOf(setup, isOwn ? flag : theirs);
  if (!isModelOptions(choice)) return { name, choice };
  const kept = fieldsOf("model", pickSettings(settingsOf("model", choice), isOwnToSet));
  return { name, choice: { name: choice.name, ...kept, ...sentFields(settings) } };
}
