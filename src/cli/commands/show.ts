import { CoppiceError } from "../../core/errors.ts";
import { unknownName } from "../../core/suggest.ts";
import type { RunStore, StoredRun } from "../../store/index.ts";
import { cardsOf } from "../../viewer/cards.ts";
import { mermaidOf } from "../../viewer/mermaid.ts";
import type { Flags } from "../flags.ts";
import { printable, printJson } from "../format.ts";
import { EXIT } from "../interrupt.ts";
import { jsonParts, printParts } from "../print-parts.ts";
import { runText } from "../run-text.ts";
import { withStore } from "../setup.ts";

type Show = (store: RunStore, stored: StoredRun, flags: Flags) => void | Promise<void>;

export const FORMATS = new Map<string, Show>([
  ["text", showText],
  ["json", showJson],
  ["html", showHtml],
  ["mermaid", showMermaid],
  ["plan", showPlan],
]);

export default function showCommand(id: string, flags: Flags & { format?: string }): Promise<number> {
  const { format = flags.json ? "json" : "text" } = flags;
  const show = FORMATS.get(format);
  if (!show) throw unknownName("format", format, [...FORMATS.keys()]);
  return withStore(flags, async (store) => {
    await show(store, store.get(id), flags);
    return EXIT.done;
  });
}

async function showText(store: RunStore, stored: StoredRun, flags: Flags): Promise<void> {
  const text =
    stored.kind === "solve"
      ? printable(runText(stored, store.trace(stored.runId).graph, flags.store))
      : (await import("../report-text.ts")).jobText(stored);
  process.stdout.write(`${text}\n`);
}

async function showJson(store: RunStore, stored: StoredRun): Promise<void> {
  const { runId, status, answer, usage } = stored;
  if (stored.kind === "solve") {
    const { graph, calls } = store.trace(runId);
    const { root: _root, recipe: _recipe, ...header } = stored.header;
    await printParts(jsonParts({ runId, status, answer, usage, ...header, ...stored.summary, graph, calls }));
  } else printJson(stored.result ?? { runId, status });
}

async function showHtml(store: RunStore, { runId }: StoredRun): Promise<void> {
  await printParts((await import("../../viewer/share.ts")).sharedPage(store, runId));
}

function showMermaid(store: RunStore, stored: StoredRun): void {
  if (stored.kind !== "solve") {
    const advice = 'Give the id of one of its rows, which "coppice view" lists.';
    throw new CoppiceError("input", `The ${stored.kind} ${stored.runId} has no graph of its own. ${advice}`);
  }
  process.stdout.write(
    mermaidOf(cardsOf(store.trace(stored.runId).graph, stored.summary?.thought), stored.status === "answered"),
  );
}

async function showPlan(store: RunStore, { runId }: StoredRun): Promise<void> {
  const plan = (await import("../../config/plan.ts")).planOf(store.trace(runId).graph);
  if (plan === undefined)
    throw new CoppiceError("input", `Run ${runId} has no plan. got(direct=false) makes one for a bare question.`);
  process.stdout.write(`${JSON.stringify(plan, null, 2)}\n`);
}
