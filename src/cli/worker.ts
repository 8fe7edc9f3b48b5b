import { resolveModel } from "../config/models.ts";
import type { Choices } from "../config/solve.ts";
import { CoppiceError } from "../core/errors.ts";
import { queueAddress } from "../workers/address.ts";
import { connect } from "../workers/connection.ts";
import { nameOf } from "../workers/models.ts";
import type { NamedModel } from "../workers/protocol.ts";
import type { Supplies } from "../workers/worker/kit.ts";
import { work } from "../workers/worker/worker.ts";
import { printable } from "./format.ts";
import { EXIT, interruption } from "./interrupt.ts";
import { choicesOf, type Flags, methodOf, modelOf, type Setup, setUp } from "./setup.ts";

/** `coppice worker --queue URL`. It runs until it is told to stop. */
export async function workerCommand(flags: Flags & { readonly queue?: string }): Promise<number> {
  const setup = await setUp(flags);
  const queue = flags.queue ?? process.env.COPPICE_QUEUE;
  if (!queue) throw new CoppiceError("input", "Say where the queue is: --queue redis://HOST:6379.");
  const address = queueAddress(queue);
  const supplies = suppliesOf(setup, flags.task);
  // A slip in the worker's own flags shows now, and not when the first job comes.
  await choicesOf({ ...setup, objects: {}, settings: { task: flags.task, knowledge: flags.knowledge } });
  if (flags.model !== undefined) await resolveModel(modelOf(setup, flags.model));

  const say = (message: string) => void process.stderr.write(`${printable(message)}\n`);
  const connection = await connect(address, say);
  const signal = interruption();
  signal.addEventListener("abort", () => say("Stopping when the calls in flight have landed. Ctrl-C again stops now."));
  say(`Waiting for jobs at ${address.shown}.`);
  try {
    await work({ connection, supplies, concurrency: setup.settings.concurrency, signal, say });
  } finally {
    connection.close();
  }
  return EXIT.done;
}

function suppliesOf(setup: Setup, task: string | undefined): Supplies {
  // Loading may index a corpus or start a tool server, so it is done once for all jobs.
  const loaded = new Map<string, Choices>();
  return {
    folder: setup.folder,
    task,
    knowledge: setup.settings.knowledge,
    async load(task, knowledge) {
      const key = JSON.stringify([task, knowledge]);
      const settings = { ...setup.settings, task, knowledge, method: undefined };
      const choices = loaded.get(key) ?? (await choicesOf({ ...setup, settings }));
      loaded.set(key, choices);
      return choices;
    },
    loadMethod: (path) => methodOf(setup, path),
    modelFor: (model, isOnly) => modelFor(setup, model, isOnly),
  };
}

function modelFor(setup: Setup, { name: theirs, settings }: NamedModel, isOnly: boolean) {
  const { model: flag } = setup.settings;
  const { model: configured, models: aliases = {} } = setup.objects;
  const own = flag ?? (configured && nameOf(configured));
  const isOwn = own !== undefined && !Object.hasOwn(aliases, theirs) && (isOnly || own === theirs);
  const name = isOwn ? own : theirs;
  const choice = modelOf(setup, isOwn ? flag : theirs);
  if (typeof choice !== "object" || "sample" in choice || "specificationVersion" in choice) return { name, choice };
  // What changes a reply must be the same on every worker, even where the coordinator left it unset.
  const { temperature, reasoningEffort, replyTokens } = settings;
  const { contextTokens = choice.contextTokens, price = choice.price } = settings;
  return { name, choice: { ...choice, temperature, reasoningEffort, replyTokens, contextTokens, price } };
}
