import { resolveMethod } from "../../config/methods.ts";
import { nameOf } from "../../config/models.ts";
import { isFileName } from "../../config/modules.ts";
import { choicesOf, methodOf } from "../../config/resolve.ts";
import { CoppiceError } from "../../core/errors.ts";
import { readingOf } from "../../eval/job/data.ts";
import { tune } from "../../eval/tune/tune.ts";
import type { Flags, JobFlags } from "../flags.ts";
import { printJson } from "../format.ts";
import { EXIT } from "../interrupt.ts";
import { setUp, warn } from "../setup.ts";
import { tuneText } from "../tune-text.ts";
import { graderOf, type JobCommand, ownFlags, pathOf, reportEnding, watchJob } from "../watch-job.ts";

export default async function tuneCommand(data: string, flags: Flags & JobFlags): Promise<number> {
  if (flags.out === undefined) throw new CoppiceError("input", "Say where the recipe goes: --out recipe.json.");
  return runTune({ data, flags: ownFlags(flags), setup: await setUp(flags), json: flags.json });
}

export async function runTune(command: JobCommand): Promise<number> {
  const { flags, setup } = command;
  const choices = await choicesOf(setup, warn, readingOf(flags));
  const given = await Promise.all(
    (flags.methods ?? [setup.settings.method]).map(async (typed) => ({ typed, method: await methodOf(setup, typed) })),
  );
  const named = given.flatMap(({ typed, method }) =>
    method === undefined ? [] : { typed, method: resolveMethod(method, choices.methods) },
  );
  const files = new Map(named.flatMap(({ typed, method }) => (typed && isFileName(typed) ? [[method, typed]] : [])));
  const selection = { methods: named, models: flags.models ?? [setup.settings.model] };
  const grade = await graderOf(command);
  const report = await watchJob(command, choices, selection, (data, models, options) => {
    const listed = models.map((model, index) => [selection.models[index] ?? nameOf(model), model] as const);
    return tune(data, {
      ...options,
      methods: named.map(({ method }) => method),
      model: listed.map(([name]) => name),
      models: { ...options.models, ...Object.fromEntries(listed) },
      maxError: flags.maxError,
      grade,
      report: pathOf(command, flags.report),
      command: { setup, files },
    });
  });
  if (command.json) printJson(report);
  else process.stdout.write(`${tuneText(report)}\n`);
  const code = reportEnding(command, report);
  // A budget that runs out still ends with a recipe.
  return report.recipe === null ? code : EXIT.done;
}
