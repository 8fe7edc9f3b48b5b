import { once } from "node:events";
import { resolve } from "node:path";
import { CoppiceError } from "../../core/errors.ts";
import { isLoopback } from "../../http/loopback.ts";
import { keyOf } from "../../server/access.ts";
import { openHandler } from "../../server/handler.ts";
import { listen } from "../../server/listen.ts";
import { checkSettings } from "../../server/options.ts";
import { DEFAULT_PORT, DRAIN_SECONDS, type ServeFlags } from "../flags.ts";
import { EXIT, interruption } from "../interrupt.ts";
import { setUp, storeFolder } from "../setup.ts";

export default async function serveCommand(_: undefined, flags: ServeFlags): Promise<number> {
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

  const store = flags.store ?? (settings.store === false ? false : storeFolder(setup));
  const options = {
    ...settings,
    allowModels: flags.allowModels ?? settings.allowModels,
    maxRequests: flags.maxRequests ?? settings.maxRequests,
    retention: flags.retention ?? settings.retention,
    store: store && resolve(store),
    log: (record: object) => void process.stdout.write(`${JSON.stringify(record)}\n`),
  };
  const handler = await openHandler(options, setup);
  const server = await listen(handler, host, port);
  const stopping = interruption();
  const kept = options.store ? `Runs are kept in ${options.store}.` : "No runs are kept.";
  process.stderr.write(`Serving at ${server.url}\n${kept}\n`);
  await once(stopping, "abort");
  process.stderr.write(`Stopping. Requests under way have ${drain} s to end.\n`);
  await server.close(drain);
  return EXIT.done;
}
