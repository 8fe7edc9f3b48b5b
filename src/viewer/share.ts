import { hash } from "node:crypto";
import { CoppiceError } from "../core/errors.ts";
import type { RunStore } from "../store/types.ts";
import { pageDocument } from "./document.ts";
import { MARK } from "./snapshot.ts";
import { openViews } from "./views.ts";

const LONG = 80;

/** The parts of a run as one HTML file that works with no server. For an evaluation, that is its report. */
export function sharedPage(store: RunStore, id: string): Iterable<string> {
  const { run, thought } = openViews(store).whole(id);
  if (run.kind !== "solve") {
    if (run.report) return [run.report];
    const why = run.kind === "batch" ? "A batch has no report" : `This evaluation is ${run.status}, with no report yet`;
    throw new CoppiceError("input", `${why}. Give the id of one of its rows, which "coppice view" lists.`);
  }
  const path = `runs/${encodeURIComponent(run.runId)}`;
  const { cards } = run;
  function* answers(): Generator<readonly [string, unknown]> {
    yield [path, run];
    for (const { id } of cards) yield [`${path}/thoughts/${id}`, thought(id)];
  }
  return pageDocument(snapshotLines(run.runId, answers()));
}

/** Holds each long string once, since every sample repeats its prompt. */
export function* snapshotLines(runId: string, answers: Iterable<readonly [path: string, answer: unknown]>) {
  const numbers = new Map<string, number>();
  const line = (json: string) => `${json.replaceAll("<", "\\u003c")}\n`;
  yield line(JSON.stringify(runId));
  for (const answer of answers) {
    const fresh: string[] = [];
    const json = JSON.stringify(answer, (_, value) => {
      if (typeof value !== "string" || (value.length < LONG && !value.startsWith(MARK))) return value;
      const text = JSON.stringify(value);
      const key = hash("sha256", text);
      if (!numbers.has(key)) {
        numbers.set(key, numbers.size);
        fresh.push(text);
      }
      return `${MARK}${numbers.get(key)}`;
    });
    yield* [...fresh, json].map(line);
  }
}
