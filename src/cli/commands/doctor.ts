import { resolveModel } from "../../config/models.ts";
import { modelOf } from "../../config/resolve.ts";
import type { RunEvent } from "../../core/events.ts";
import type { Usage } from "../../core/result.ts";
import type { Flags } from "../flags.ts";
import { printable, printJson, spending } from "../format.ts";
import { EXIT, interruption } from "../interrupt.ts";
import { checkModel, type Finding } from "../model-checks.ts";
import { setUp } from "../setup.ts";
import { statusLine } from "../status-line.ts";

export default async function doctorCommand(_none: undefined, flags: Flags): Promise<number> {
  const setup = await setUp(flags);
  const model = await resolveModel(modelOf(setup));
  const signal = interruption();
  const line = statusLine();
  const onEvent = (event: RunEvent) => event.type === "progress" && line.progress(event.progress);
  const print = (text: string) => flags.json || line.hold(async () => process.stdout.write(`${printable(text)}\n`));
  // A budget in the config file or a recipe is for the user's own runs.
  const budget = { ...(flags.maxCost && { costUsd: flags.maxCost }), ...(flags.timeout && { seconds: flags.timeout }) };

  const checks: Finding[] = [];
  const usages: Usage[] = [];
  try {
    for await (const [finding, usage] of checkModel(model, { budget, signal, onEvent })) {
      checks.push(finding);
      if (usage) usages.push(usage);
      const { status, check, detail, advice } = finding;
      await print([`${status.padEnd(9)}${check}: ${detail}`, ...advice].join(`\n${" ".repeat(9)}`));
    }
  } finally {
    line.close();
  }

  const usage = totalOf(usages);
  const works = checks.every(({ status }) => status === "ok" || status === "warning");
  if (flags.json) printJson({ model: model.name, works, checks, usage });
  await print(`\n${model.name}: ${spending(usage)}`);
  return signal.aborted ? EXIT.interrupted : works ? EXIT.done : EXIT.noAnswer;
}

function totalOf(usages: readonly Usage[]): Usage {
  const sum = (field: Exclude<keyof Usage, "estimated">) =>
    usages.reduce((total, usage) => total + (usage[field] ?? 0), 0);
  const costUsd = usages.some((usage) => usage.costUsd === null) ? null : sum("costUsd");
  const tokens = { inputTokens: sum("inputTokens"), outputTokens: sum("outputTokens") };
  const estimated = usages.some((usage) => usage.estimated) || undefined;
  return { calls: sum("calls"), cachedCalls: 0, ...tokens, costUsd, spentUsd: costUsd, estimated };
}
