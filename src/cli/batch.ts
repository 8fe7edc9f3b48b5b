import { CoppiceError } from "../core/errors.ts";
import { batch } from "../eval/batch.ts";
import type { JobFlags } from "./eval-flags.ts";
import { type JobCommand, leave, ownFlags, watchJob } from "./eval-job.ts";
import { batchText } from "./eval-text.ts";
import { printJson } from "./format.ts";
import { EXIT } from "./interrupt.ts";
import { choicesOf, setUp } from "./setup.ts";

/** `coppice batch DATA --out FILE`. Returns the exit code. */
export async function batchCommand(data: string, flags: JobFlags): Promise<number> {
  if (flags.out === undefined) {
    throw new CoppiceError("input", "Say where the answers go: --out FILE, ending in .csv, .tsv or .jsonl.");
  }
  return runBatch({ data, flags: ownFlags(flags), setup: await setUp(flags), json: flags.json });
}

export async function runBatch(command: JobCommand): Promise<number> {
  const choices = await choicesOf(command.setup);
  const { method } = choices;
  const { settings } = command.setup;
  const lineup = { methods: [{ typed: settings.method, method }], models: [settings.model] };
  const summary = await watchJob(command, choices, lineup, (data, [model], options) =>
    batch(data, { ...options, method, model }),
  );
  if (command.json) printJson(summary);
  else process.stdout.write(`${batchText(summary)}\n`);
  // A script has to be able to tell that rows are missing.
  return leave(command, summary) || (summary.rows.failed > 0 ? EXIT.noAnswer : EXIT.done);
}
