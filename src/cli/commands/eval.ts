import type { Setup } from "../../config/layers.ts";
import { resolveMethod } from "../../config/methods.ts";
import { isModulePath } from "../../config/modules.ts";
import { choicesOf, methodOf } from "../../config/resolve.ts";
import { evaluate } from "../../eval/evaluate.ts";
import { readingOf } from "../../eval/job/data.ts";
import type { Flags, JobFlags } from "../flags.ts";
import { printJson } from "../format.ts";
import { reportText } from "../report-text.ts";
import { setUp, warn } from "../setup.ts";
import { graderOf, type JobCommand, ownFlags, pathOf, reportEnding, watchJob } from "../watch-job.ts";

export default async function evalCommand(data: string, flags: Flags & JobFlags): Promise<number> {
  return runEval({ data, flags: ownFlags(flags), setup: await setUp(flags), json: flags.json });
}

export async function runEval(command: JobCommand): Promise<number> {
  const { flags, setup } = command;
  const choices = await choicesOf(setup, warn, readingOf(flags));
  const named = flags.methods
    ? await Promise.all(flags.methods.map(async (typed) => ({ typed, method: await methodAsTyped(setup, typed) })))
    : [{ typed: setup.settings.method, method: choices.method }];
  const methods = named.flatMap(({ method }) => (method === undefined ? [] : resolveMethod(method, choices.methods)));
  const selection = { methods: named, models: flags.models ?? [setup.settings.model] };
  const grade = await graderOf(command);
  const report = await watchJob(command, choices, selection, (data, model, options) =>
    evaluate(data, {
      ...options,
      methods: methods.length > 0 ? methods : undefined,
      model,
      grade,
      baseline: !flags.skipBaseline,
      report: pathOf(command, flags.report),
    }),
  );
  if (command.json) printJson(report);
  else process.stdout.write(`${reportText(report)}\n`);
  return reportEnding(command, report);
}

/** A method from a file goes by its path, so that the recommendation can be pasted. */
async function methodAsTyped(setup: Setup, spec: string) {
  const method = await methodOf(setup, spec);
  return typeof method === "function" && isModulePath(spec) ? Object.assign(method, { spec, storedAs: spec }) : method;
}
