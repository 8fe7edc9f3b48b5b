import { existsSync } from "node:fs";
import type { RunListing } from "../../store/index.ts";
import type { Flags } from "../flags.ts";
import { brief, printJson, table } from "../format.ts";
import { EXIT } from "../interrupt.ts";
import { setUpReading, storeFolder, withStore } from "../setup.ts";

const PAGE = 20;

export default async function runsCommand(_: undefined, flags: Flags & { limit?: number }): Promise<number> {
  const limit = flags.limit ?? (flags.json ? undefined : PAGE);
  const runs = existsSync(storeFolder(await setUpReading(flags)))
    ? await withStore(flags, (store) => store.list({ limit }))
    : [];
  if (flags.json) printJson(runs);
  else if (runs.length === 0) process.stderr.write('No runs yet. Start one with: coppice solve "your question"\n');
  else {
    const heading = ["RUN", "STARTED", "STATUS", "METHOD", "CALLS", "ANSWER", "QUESTION"];
    process.stdout.write(`${table([heading, ...runs.map(cells)])}\n`);
    if (runs.length === limit) process.stderr.write(`These are the newest ${limit}. Raise --limit for more.\n`);
  }
  return EXIT.done;
}

function cells({ runId, kind, startedAt, status, method, usage, answer, question }: RunListing): string[] {
  // Sweden writes local time as ISO 8601 does.
  const started = new Date(startedAt).toLocaleString("sv-SE").slice(0, 16);
  const what = brief(kind === "solve" ? method : `${kind}: ${method}`, 28);
  return [
    runId,
    started,
    status,
    what,
    String(usage?.calls ?? 0),
    answer === null ? "" : brief(answer, 16),
    brief(question, 36),
  ];
}
