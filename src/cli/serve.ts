import { once } from "node:events";
import { resolve } from "node:path";
import { resolveTask } from "../config/tasks.ts";
import { CoppiceError } from "../core/errors.ts";
import { isLoopback } from "../http/loopback.ts";
import { keyOf } from "../server/access.ts";
import { openHandler } from "../server/handler.ts";
import { listen } from "../server/listen.ts";
import { checkSettings, type HandlerOptions, type Recipe, type ServerSettings } from "../server/options.ts";
import { tightest } from "../server/targets.ts";
import { toolsOf } from "../tools/tool-set.ts";
import { EXIT, interruption } from "./interrupt.ts";
import { keptChoices } from "./kept-choices.ts";
import { DEFAULT_PORT, DRAIN_SECONDS, type ServeFlags } from "./serve-flags.ts";
import { recipeMaker } from "./serve-recipe.ts";
import { methodOf, type Setup, setUp } from "./setup.ts";

export async function serveCommand(flags: ServeFlags): Promise<number> {
  const { port = DEFAULT_PORT, host = "127.0.0.1", drain = DRAIN_SECONDS } = flags;
  const setup = await setUp({ ...flags, store: flags.store || undefined });
  const { server: settings = {} } = setup.objects;
  checkSettings(settings);
  if (!isLoopback(host) && keyOf({}) === undefined) {
    throw new CoppiceError(
      "input",
      `On ${host}, anyone who can reach this machine could use the model. Set COPPICE_SERVER_KEY, or leave out --host.`,
    );
  }

  const options = await optionsOf(setup, settings, flags);
  const handler = await openHandler(options, recipeMaker(setup, settings.recipes));
  const server = await listen(handler, host, port);
  const stopping = interruption();
  const kept = options.store ? `Runs are kept in ${options.store}.` : "No runs are kept.";
  process.stderr.write(`Serving at ${server.url}\n${kept}\n`);
  await once(stopping, "abort");
  process.stderr.write(`Stopping. Requests under way have ${drain} s to end.\n`);
  await server.close(drain);
  return EXIT.done;
}

async function optionsOf(setup: Setup, settings: ServerSettings, flags: ServeFlags): Promise<HandlerOptions> {
  const choicesOf = keptChoices();
  const { memory: _memory, budget, tools, ...choices } = await choicesOf(setup);

  /** The operator's recipes may name modules, as --method and --task do. */
  async function withFilesLoaded({ method, task, ...rest }: Recipe): Promise<Recipe> {
    const taskNamed = async (name: string) =>
      (await choicesOf({ ...setup, settings: { ...setup.settings, task: name } })).task;
    return {
      ...rest,
      method: typeof method === "string" ? await methodOf(setup, method) : method,
      task: typeof task === "string" ? await taskNamed(task) : task,
    };
  }

  const recipes: Record<string, Recipe> = {};
  for (const [name, recipe] of Object.entries(settings.recipes ?? {})) {
    recipes[name] = await withFilesLoaded(typeof recipe === "string" ? { method: recipe } : recipe);
  }
  const store = flags.store ?? (settings.store === false ? false : (setup.settings.store ?? ".coppice"));
  return {
    ...choices,
    // As the task's own, since a recipe's task that is loaded above has them too.
    ...(tools && { task: { ...resolveTask(choices.task), tools: toolsOf(tools) } }),
    ...settings,
    recipes,
    budget: tightest(budget, settings.budget),
    allowModels: flags.allowModels ?? settings.allowModels,
    maxRequests: flags.maxRequests ?? settings.maxRequests,
    retention: flags.retention ?? settings.retention,
    store: store && resolve(store),
    log: (record) => void process.stdout.write(`${JSON.stringify(record)}\n`),
  };
}
