import { choicesOf } from "../../config/resolve.ts";
import { CoppiceError } from "../../core/errors.ts";
import { batch } from "../../eval/batch.ts";
import { readingOf } from "../../eval/job/data.ts";
import type { Flags, JobFlags } from "../flags.ts";
import { printJson } from "../format.ts";
import { EXIT } from "../interrupt.ts";
import { batchText } from "../report-text.ts";
import { setUp, warn } from "../setup.ts";
import { type JobCommand, ownFlags, reportEnding, watchJob } from "../watch-job.ts";

export default async function batchCommand(data: string, flags: Flags & JobFlags): Promise<number> {
  if (flags.out === undefined) {
    throw new CoppiceError("input", "Say where the answers go: --out FILE, ending in .xlsx, .csv, .tsv or .jsonl.");
  }
  return runBatch({ data, flags: ownFlags(flags), setup: await setUp(flags), json: flags.json });
}

export async function runBatch(command: JobCommand): Promise<number> {
  const choices = await choicesOf(command.setup, warn, readingOf(command.flags));
  const { method } = choices;
  const { settings } = command.setup;
  const selection = { methods: [{ typed: settings.method, method }], models: [settings.model] };
  const summary = await watchJob(command, choices, selection, (data, [model], options) =>
    batch(data, { ...options, method, model }),
  );
  if (command.json) printJson(summary);
  else process.stdout.write(`${batchText(summary)}\n`);
  // A script has to be able to tell that rows are missing.
  return reportEnding(command, summary) || (summary.rows.failed > 0 ? EXIT.noAnswer : EXIT.done);
}
