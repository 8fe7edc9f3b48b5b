import { CoppiceError } from "../core/errors.ts";
import type { RunStore, StoredJob } from "../store/index.ts";
import { runBatch } from "./batch.ts";
import { runEval } from "./eval.ts";
import { ownFlags, type StoredJobSetup } from "./eval-job.ts";
import type { Flags, JobFlags } from "./flags.ts";
import { setUpAgain } from "./setup.ts";

/** `coppice resume ID` of an evaluation or a batch. A flag given now wins over the one that was stored. */
export async function resumeJob(job: StoredJob, store: RunStore, flags: Flags & JobFlags): Promise<number> {
  const { runId, kind, header } = job;
  const { folder, settings = {}, unconfirmed, data, flags: earlier }: Partial<StoredJobSetup> = header.recipe;
  if (folder === undefined || data === undefined) {
    throw new CoppiceError("input", `${runId} was started from code. Run that code again, with the same store.`);
  }
  const given = { ...ownFlags(flags), ...(flags.model && { models: [flags.model] }) };
  const setup = await setUpAgain({ folder, settings, unconfirmed }, flags);
  const command = { data, flags: { ...earlier, ...given }, setup, json: flags.json, resumed: { runId, store } };
  return kind === "eval" ? runEval(command) : runBatch(command);
}
