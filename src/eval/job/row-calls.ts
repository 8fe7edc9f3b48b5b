import { setTimeout as sleep } from "node:timers/promises";
import type { RowCalls } from "../../core/effects.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { Entry } from "../../core/journal.ts";
import { hash } from "../../core/json.ts";
import { callsToInherit, rowTextKey, worldChanges } from "../../core/past-calls.ts";
import type { Dataset, Row } from "../../data/dataset.ts";
import { quote } from "../../files/problem.ts";
import type { RowRuns } from "../../store/types.ts";
import { plural } from "../format.ts";
import type { JobOptions } from "./options.ts";
import { NOT_RUN, type Trial, type TrialInput } from "./trial.ts";

const CLAIM_AGAIN_MS = 200;

type Twin = Pick<Row, "index" | "id"> & {
  copy?: number;
  /** A stored row has its text under an id that is gone, and only a person can tell whether they are one. */
  mayBeRenamed?: boolean;
};

/** The rows by their text, with those that --offset skips, so that rows with the same text can be told apart. */
export async function rowsByText(dataset: Dataset, { offset = 0, repeat }: JobOptions): Promise<Map<string, Twin[]>> {
  const byText = new Map<string, Twin[]>();
  const unknown = new Set(Array.isArray(repeat) ? repeat : []);
  function add(question: string, twin: Twin): void {
    const text = rowTextKey(question);
    if (!byText.get(text)?.push(twin)) byText.set(text, [twin]);
  }
  try {
    for await (const { question, index, id } of dataset.skippedRows()) add(question, { index: index - offset, id });
  } catch {
    // --offset may be there to skip a faulty row, and an uncounted twin can only make a row seem done.
  }
  for await (const { question, index, id } of dataset.rows()) {
    add(question, { index, id });
    unknown.delete(id);
  }
  const [missing] = unknown;
  if (missing === undefined) return byText;
  const advice = "Give a value of the id column or, where there is none, a row's number from 1.";
  throw new CoppiceError("input", `--repeat names ${quote(missing)}, which is no row of ${dataset.name}. ${advice}`);
}

interface Job extends Pick<RowCalls, "epoch" | "graded">, Pick<JobOptions, "repeat" | "offset"> {
  readonly id: string;
  readonly file: string | null;
  readonly hasIds: boolean;
  readonly twins: ReadonlyMap<string, Twin[]>;
  /** Without it, only this job's own runs of a row are known. */
  readonly table: RowRuns | undefined;
}

/** Hands each run of a row the world-changing calls that the row has had, in this job or in any other in the store. */
export function openRowCalls({ id: jobId, file, hasIds, twins, table, epoch, graded, repeat, offset = 0 }: Job) {
  const doneBefore = new Set<number>();

  /** Rows with one text are matched to the stored ones by id or, where ids only count rows, in order. The rest are new. */
  function twinOf(row: Row, text: string): Twin | undefined {
    const rows = twins.get(text) ?? [];
    if (rows[0]?.copy === undefined) {
      const stored = new Map(table?.copiesOf(text).map((one) => [one.copy, one]));
      const free = [...stored.values()];
      for (const twin of rows) {
        const at = free.findIndex(({ id }) => id === twin.id);
        if (at >= 0) twin.copy = free.splice(at, 1)[0]?.copy;
      }
      let fresh = 0;
      for (const twin of rows.filter(({ copy }) => copy === undefined)) {
        while (stored.has(fresh)) fresh++;
        const former = free.shift();
        const isRenumbered = former?.file === file && twin.id === String(offset + twin.index + 1);
        // A deleted run keeps no id.
        const isSame = former && (!hasIds || isRenumbered || former.id === null);
        twin.copy = isSame ? former.copy : fresh++;
        twin.mayBeRenamed = former && !isSame;
      }
    }
    return rows.find(({ index }) => index === row.index);
  }

  return {
    warning: () =>
      doneBefore.size > 0 &&
      `${plural(doneBefore.size, "row")} had called tools that change the world in an earlier job, and those calls were not made again. To repeat them, add --repeat, or --repeat ID for one row.`,

    of(row: Row) {
      const text = rowTextKey(row.question);
      const { copy = 0, mayBeRenamed } = twinOf(row, text) ?? {};
      const isRepeated = Array.isArray(repeat) ? repeat.includes(row.id) : repeat === true;
      const scope = isRepeated || copy > 0 ? hash([copy, isRepeated && jobId]) : undefined;
      const ranHere: Entry[][] = [];

      async function run(input: TrialInput, runTrial: (input: TrialInput) => Promise<Trial>): Promise<Trial> {
        const { runId, root, store, signal } = input;
        const place = { text, copy, file, id: row.id, runId, jobId };
        const claim = () => (table ? table.claim(place) : ranHere);
        let earlier = claim();
        // Another job is at this row, and its calls are known only once it is through.
        for (; !earlier; earlier = claim()) {
          await sleep(CLAIM_AGAIN_MS);
          if (signal.aborted) return NOT_RUN;
        }
        const inherited = isRepeated ? [] : callsToInherit(earlier);
        // A row that stands where one with another text stood may be that row, with a typing error put right.
        const former = isRepeated ? [] : (table?.ofFormerTexts(place, (other) => !twins.has(other)) ?? []);
        const deeds = former.flatMap(({ effect }) => (effect?.state === "started" && effect.deed) || []);
        // Under an id of its own it is likely to be, and may word its calls otherwise.
        const doubted = !isRepeated && (mayBeRenamed || (hasIds && former.length > 0)) ? "all" : deeds;
        if (inherited.some((entry) => !entry.runId.endsWith(jobId))) doneBefore.add(row.index);
        try {
          return await runTrial({ ...input, rowCalls: { inherited, doubted, scope, epoch, graded } });
        } finally {
          if (table) table.release(runId);
          else ranHere.push(worldChanges((await store.journal.read(root)).filter((entry) => entry.runId === runId)));
        }
      }
      return { copy, run };
    },
  };
}
