import { CoppiceError } from "../core/errors.ts";
import { ancestry } from "../core/graph.ts";
import { unknownName } from "../core/suggest.ts";
import { questionOf } from "../core/task.ts";
import type { Graph, Thought } from "../core/thought.ts";
import type { RunStore, StoredJob, StoredSolve } from "../store/index.ts";
import { brief, duration, printable, printJson, spending, table, textOfAnswer } from "./format.ts";
import { EXIT } from "./interrupt.ts";
import { tally } from "./run-progress.ts";
import { type Flags, withStore } from "./setup.ts";

const FORMATS = ["text", "json", "plan"];
const MOST_THOUGHTS = 200;

export function showCommand(id: string, flags: Flags & { format?: string }): Promise<number> {
  const { format = flags.json ? "json" : "text" } = flags;
  if (!FORMATS.includes(format)) throw unknownName("format", format, FORMATS);
  return withStore(flags, async (store) => {
    const stored = store.get(id);
    if (format === "plan") await showPlan(store, stored.runId);
    else if (stored.kind === "solve") showRun(store, stored, format);
    else await showJob(stored, format);
    return EXIT.done;
  });
}

function showRun(store: RunStore, stored: StoredSolve, format: string): void {
  const { runId, status, answer, usage, header, summary } = stored;
  const graph = store.graph(runId);
  if (format === "json")
    printJson({ runId, status, answer, usage, ...header, ...summary, graph, calls: store.calls(runId) });
  else process.stdout.write(`${printable(runText(stored, graph))}\n`);
}

async function showJob(job: StoredJob, format: string): Promise<void> {
  if (format === "json") printJson(job.result ?? { runId: job.runId, status: job.status });
  else process.stdout.write(`${(await import("./eval-text.ts")).jobText(job)}\n`);
}

async function showPlan(store: RunStore, runId: string): Promise<void> {
  const plan = (await import("./plan.ts")).planOf(store.graph(runId));
  if (plan === undefined)
    throw new CoppiceError("input", `Run ${runId} has no plan. Only got makes one, on a bare question.`);
  process.stdout.write(`${JSON.stringify(plan, null, 2)}\n`);
}

function runText({ runId, status, header, summary, usage }: StoredSolve, graph: Graph): string {
  const facts: [string, string | false | null | undefined][] = [
    ["Run", runId],
    ["Status", summary ? `${status}: ${summary.reason}` : status],
    ["Method", `${header.method} on ${header.model}, task ${header.task}, seed ${header.seed}`],
    ["Question", brief(questionOf(header.problem), 600)],
    ["Answer", summary && summary.answer !== null && textOfAnswer(summary.answer)],
    ["Votes", summary?.votes && tally(summary.votes)],
    ["Reach", summary?.thought && `volume ${summary.volume}, latency ${summary.latency}`],
    ["Oracle", summary?.oracle && "a scorer that works out the true answer steered this run"],
    ["Spent", usage && `${spending(usage)}${summary ? `, ${duration(summary.seconds)}` : ""}`],
    ...(summary?.warnings ?? []).map((warning): [string, string] => ["Warning", warning]),
  ];
  const sections = [table(facts.flatMap(([name, value]) => (value ? [[name, value]] : [])))];
  if (summary?.reply) sections.push(`The winning reply:\n${summary.reply.text}`);
  return [...sections, thoughtsText(graph, summary?.thought)].join("\n\n");
}

function thoughtsText(graph: Graph, answer = ""): string {
  const leading = new Set(ancestry(graph, answer).map(({ id }) => id));
  const scores = new Map(graph.scores.map(({ thought, value }) => [thought, String(Number(value.toFixed(3)))]));
  const rows = [
    ...graph.thoughts
      .filter(({ operation }) => operation !== "fork" && operation !== "root")
      .map((thought) => [
        leading.has(thought.id) ? "*" : "",
        thought.id.slice(0, 8),
        thought.step,
        scores.get(thought.id) ?? "",
        gist(thought),
      ]),
    ...graph.deadEnds.map(({ id, step, cause, detail }) => [
      "x",
      id.slice(0, 8),
      step,
      "",
      brief(detail ? `${cause}: ${detail}` : cause, 70),
    ]),
  ];
  const more =
    rows.length > MOST_THOUGHTS ? `\n… and ${rows.length - MOST_THOUGHTS} more. --format json has them all.` : "";
  const listed = table([["", "THOUGHT", "STEP", "SCORE", "VALUE"], ...rows.slice(0, MOST_THOUGHTS)]);
  return `Thoughts (* leads to the answer, x is a dead end):\n${listed}${more}`;
}

function gist({ value }: Thought): string {
  return brief(value instanceof Object && "answer" in value ? value.answer : (value ?? null), 70);
}
