import { isApplied, NOT_REACHED } from "../config/edit.ts";
import { type RunOptions, run } from "../config/run.ts";
import { citationText } from "../core/knowledge.ts";
import type { Summary } from "../core/result.ts";
import type { Flags } from "./flags.ts";
import {
  brief,
  checkText,
  duration,
  likeliest,
  printable,
  printJson,
  resumeCommand,
  spending,
  textOfAnswer,
  verdictText,
} from "./format.ts";
import { person } from "./interactive.ts";
import { EXIT, interruption } from "./interrupt.ts";
import { callText, runProgress, withRepliesInView } from "./run-progress.ts";
import { statusLine } from "./status-line.ts";

/** Time starts again on resume. Under any other limit, a run would stop again where it did. */
const RAISE = { calls: " --max-calls N", tokens: " --max-tokens N", cost: " --max-cost USD", time: "" };
const MOST_EVIDENCE = 5;
const UNREVIEWED = {
  status: "interrupted",
  reason: "The run ended before its last thought was accepted.",
  answer: null,
  thought: undefined,
} as const;

export type RunFlags = Flags & { readonly interactive?: boolean };

/**
 * Runs with progress on standard error, and prints the result. Resolves to the exit code. A person is not asked about
 * the `settled` thoughts.
 */
export async function watch(options: RunOptions, flags: RunFlags, settled = new Set<string>()): Promise<number> {
  const line = statusLine();
  const asked = flags.interactive ? person(line, settled) : undefined;
  const { graph, ...summary } = await run({
    ...options,
    model: withRepliesInView(options.model, line),
    review: asked?.review,
    approve: async (call) => (await options.approve?.(call)) ?? asked?.approve(call),
    signal: interruption(),
    onEvent: runProgress(line, flags.interactive),
  }).finally(() => {
    asked?.close();
    line.close();
  });
  // A method whose last thought was under review still returns it, though nobody has accepted it.
  const isCutShort = ["answered", "failed-check"].includes(summary.status) && asked?.wasCutShort();
  if (options.edit && !isApplied(options.edit, graph)) line.say(`Warning: ${NOT_REACHED}`);
  return printSummary(isCutShort ? { ...summary, ...UNREVIEWED } : summary, flags);
}

function printSummary(summary: Summary, flags: RunFlags): number {
  const { status, reason, answer, usage, seconds, oracle, check } = summary;
  // A schema may allow null as an answer.
  const hasAnswer = summary.thought !== undefined;
  const lines = [reason, ...grounds(summary), `${spending(usage)}, ${duration(seconds)}.`];
  if (check && status !== "failed-check") lines.unshift(`Check: ${checkText(check)}`);
  if (summary.probabilities) lines.unshift(`Likeliest: ${likeliest(summary.probabilities)}`);
  if (summary.accepted !== undefined) lines.unshift(`Accepted: ${verdictText(summary)}`);
  if (summary.unit) lines.unshift(`Unit: ${summary.unit}`);
  if (oracle) lines.push("An oracle steered this run: its scorer works out the true answer.");
  process.stderr.write(`${printable([...lines, ...nextSteps(summary, flags)].join("\n"))}\n`);
  if (flags.json) printJson(summary);
  else if (hasAnswer) process.stdout.write(`${printable(textOfAnswer(answer))}\n`);
  if (status === "interrupted") return EXIT.interrupted;
  if (summary.error === "input") return EXIT.badInput;
  return !hasAnswer || status === "failed" || status === "failed-check" ? EXIT.noAnswer : EXIT.done;
}

function grounds({ evidence = [], citations, ungrounded }: Summary): string[] {
  if (citations) return citations.map((citation) => `Source: ${citationText(citation)}`);
  if (ungrounded) return ["Ungrounded: no observation supports this answer."];
  if (evidence.length === 0) return [];
  const shown = evidence.slice(-MOST_EVIDENCE);
  const heading =
    shown.length < evidence.length ? `Evidence, the last ${shown.length} of ${evidence.length}:` : "Evidence:";
  return [heading, ...shown.map(({ action, observation }) => `  ${brief(action, 50)}: ${brief(observation, 100)}`)];
}

function nextSteps({ runId, status, limit, pending = [] }: Summary, flags: RunFlags): string[] {
  const store = flags.store ?? process.env.COPPICE_STORE;
  const resume = `${resumeCommand(runId, store)}${flags.interactive ? " --interactive" : ""}`;
  if (status === "answered" || status === "no-answer" || (status === "failed-check" && !limit)) return [];
  if (status !== "waiting") return [`To continue: ${resume}${limit ? RAISE[limit] : ""}`];
  return [
    "Pending:",
    ...pending.map((call) => `  ${call.id.slice(0, 8)}  ${callText(call)}`),
    `To allow: ${resume} --approve`,
    `To refuse: ${resume} --deny`,
    ...(pending.length > 1 ? ["Put a call's id after either flag to decide that call alone."] : []),
  ];
}
