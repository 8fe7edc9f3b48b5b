import { defined } from "../core/json.ts";
import type { Database } from "./database.ts";
import { ofJob, tableOf } from "./job-rows.ts";
import { type Facet, type JobRows, ROW_FILTERS, type RowFilter, type RowQuery, type StoredRow } from "./job-types.ts";
import { REVIEW_HOLDS, reviewValues, WAS_READ } from "./reviews.ts";
import type { Runs } from "./runs.ts";
import { hasWords } from "./search.ts";

const GIST_CHARACTERS = 400;
const MOST_FACETS = 300;
/** Few, since a row may hold a long document. */
const PAGE_ROWS = 50;

// Every query has the same first parameters: the job's number, the two of REVIEW_HOLDS, and how many methods there are.
const LINE = "(line.id & 0xffffffff)";
const METHODS = "CAST(?4 AS INTEGER)";
const METHOD = `(${LINE} % ${METHODS})`;
const POSITION = `(${LINE} / ${METHODS})`;
const LINES = `job_rows AS line LEFT JOIN reviews ON reviews.key = line.key AND ${REVIEW_HOLDS}`;
const INPUT = `JOIN job_inputs AS input ON input.id = ((?1 << 32) | ${POSITION})`;
const ANSWER = "coalesce(reviews.answer, line.answer)";

const FILTERS: Readonly<Record<RowFilter, string>> = {
  doubtful: "doubtful AND reviews.key IS NULL",
  accepted: "NOT doubtful AND status <> 'not-run' AND reviews.key IS NULL",
  reviewed: "reviews.key IS NOT NULL",
  corrected: "reviews.answer <> line.answer",
  unreviewed: `reviews.key IS NULL AND ${WAS_READ}`,
  unanswered: `${ANSWER} = 'null'`,
  right: "correct",
  wrong: "NOT correct",
  missed: `NOT correct AND NOT EXISTS (
    SELECT 1 FROM job_rows AS other WHERE other.correct IS NOT 0
    AND other.id BETWEEN line.id - ${METHOD} AND line.id - ${METHOD} + ${METHODS} - 1)`,
};

/** Numbers go by their size, and text by the alphabet. */
const byValue = (json: string) => [`CAST(ltrim(${json}, '"') AS REAL)`, `${json} COLLATE NOCASE`];

const ORDERS: Readonly<Record<NonNullable<RowQuery["sort"]>, readonly string[]>> = {
  row: [],
  answer: byValue(ANSWER),
  label: byValue("label"),
  score: ["score"],
  status: ["correct", "reviews.key IS NOT NULL", "NOT doubtful", "status"],
  random: ["line.key"],
};

interface Packed extends Omit<StoredRow, "method" | "id" | "review" | "correct" | "doubtful"> {
  readonly correct: number | null;
  readonly doubtful: number;
  readonly review: [answer: unknown, sampled: number] | null;
  readonly rest: object;
  readonly input: Pick<StoredRow, "id" | "shown" | "fields"> & { asked?: string };
}

const rowJson = (question: string, input: string) => `json_object(
  'line', ${LINE}, 'position', ${POSITION}, 'key', line.key, 'status', status, 'doubtful', doubtful, 'correct', correct,
  'runId', run, 'label', json(label), 'answer', json(line.answer), 'rest', json(line.rest),
  'review', iif(reviews.key IS NULL, NULL, json_array(json(reviews.answer), sampled)),
  'question', ${question}, 'input', ${input})`;

const WHOLE = rowJson("json(question)", "json(input.rest)");
const BRIEF = rowJson("json(coalesce(input.rest -> 'shown', question))", "json_object('id', input.rest ->> 'id')");

/** Reads jobs' rows, each with the review that holds for it. */
export function openRowQueries(db: Database, runs: Runs): Omit<JobRows, "writer"> {
  function open(jobId: string) {
    const { number } = runs.find(jobId);
    const { methods = [""], form } = tableOf(db, number) ?? {};
    const first = [number, ...reviewValues(db, form), methods.length];
    // The list of the first parameters lets a query leave some out, and number its own from there.
    const read = <T>(sql: string, values: readonly (string | number)[] = []) =>
      db.json<T>(`WITH given AS (SELECT ?1, ?2, ?3, ?4) ${sql}`, [...first, ...values]) as T;

    /** The FROM and WHERE of a query, and the values of their own parameters. */
    function selection({ show, method, label, answer, search = "" }: RowQuery) {
      const words = hasWords(search, [
        "question ->> '$'",
        "input.rest ->> 'id'",
        "input.rest ->> 'shown'",
        ANSWER,
        "label",
      ]);
      const tests = [
        { sql: ofJob("line.id"), values: [] },
        show && { sql: FILTERS[show], values: [] },
        method !== undefined && { sql: `${METHOD} = ?`, values: [methods.indexOf(method)] },
        label !== undefined && { sql: "label = ?", values: [label] },
        answer !== undefined && { sql: `${ANSWER} = ?`, values: [answer] },
        words,
      ].filter((test) => !!test);
      return {
        sql: `FROM ${LINES} ${search.trim() && INPUT} WHERE ${tests.map(({ sql }) => `(${sql})`).join(" AND ")}`,
        values: tests.flatMap(({ values }): readonly (string | number)[] => values),
      };
    }

    function lines(query: RowQuery, { distinct = false, offset = 0, limit = -1 } = {}): number[] {
      const { sql, values } = selection(query);
      const keys = ORDERS[query.sort ?? "row"];
      const way = query.descending ? " DESC" : "";
      const order = [...keys.map((key) => key + way), `line.id${keys.length === 0 ? way : ""}`].join();
      const select = distinct ? `min(${LINE}) AS n ${sql} GROUP BY line.key` : `${LINE} AS n ${sql}`;
      return read(`SELECT json_group_array(n) FROM (SELECT ${select} ORDER BY ${order} LIMIT ? OFFSET ?)`, [
        ...values,
        limit,
        offset,
      ]);
    }

    function rows(wanted: readonly number[], json: string): StoredRow[] {
      const sql = `SELECT json_group_array(${json}) FROM ${LINES} ${INPUT}
        WHERE line.id IN (SELECT (?1 << 32) | value FROM json_each(?))`;
      const found = new Map(read<Packed[]>(sql, [JSON.stringify(wanted)]).map((row) => [row.line, row]));
      return wanted.flatMap((line) => found.get(line) ?? []).map((row) => unpack(row, methods));
    }

    return { read, selection, lines, rows };
  }

  const reading = <T>(jobId: string, use: (job: ReturnType<typeof open>) => T): T => db.read(() => use(open(jobId)));
  const stored = <T>(jobId: string, column: string) =>
    db.json<T | null>(`SELECT ${column} FROM job_tables JOIN runs USING (number) WHERE id = ?`, [jobId]) ?? undefined;

  return {
    table: (jobId) => stored(jobId, "about"),
    progress: (jobId) => stored(jobId, "job_tables.progress"),
    lines: (jobId, query, distinct) => reading(jobId, ({ lines }) => lines(query, { distinct })),
    page: (jobId, query, offset, limit) =>
      reading(jobId, ({ lines, rows }) =>
        lines(query, { offset, limit })
          // One at a time, so that a page of long documents is never in memory at once.
          .flatMap((line) => rows([line], BRIEF).map((row) => ({ ...row, question: gistOf(row.question) }))),
      ),
    row: (jobId, line) => reading(jobId, ({ rows }) => rows([line], WHOLE)[0]),
    *all(jobId) {
      const lines = reading(jobId, (job) => job.lines({}));
      for (let at = 0; at < lines.length; at += PAGE_ROWS) {
        yield* reading(jobId, ({ rows }) => rows(lines.slice(at, at + PAGE_ROWS), WHOLE));
      }
    },
    lineOfRun: (jobId, runId) =>
      reading(jobId, ({ read }) =>
        read(`SELECT ${LINE} FROM job_rows AS line WHERE ${ofJob("id")} AND run = ?`, [runId]),
      ),
    counts: (jobId, query) =>
      reading(jobId, ({ read, selection }) => {
        const { sql, values } = selection({ ...query, show: undefined });
        const each = ROW_FILTERS.map((name) => `'${name}', count(*) FILTER (WHERE ${FILTERS[name]})`);
        return read(`SELECT json_object('all', count(*), 'sampled', total(sampled), ${each}) ${sql}`, values);
      }),
    facets: (jobId, of, query) =>
      reading(jobId, ({ read, selection }) => {
        const { sql, values } = selection(of === "confusion" ? { ...query, show: "wrong" } : query);
        const [label, answer] = [of === "answer" ? "NULL" : "label", of === "label" ? "NULL" : ANSWER];
        const found = read<[string | null, string | null, number][]>(
          `SELECT json_group_array(json_array(a, b, n)) FROM (
            SELECT ${label} AS a, ${answer} AS b, count(*) AS n ${sql} AND length(coalesce(a, b)) < ${GIST_CHARACTERS}
            GROUP BY a, b ORDER BY n DESC, a, b LIMIT ${MOST_FACETS})`,
          values,
        );
        return found.map(([a, b, count]) => defined({ label: a ?? undefined, answer: b ?? undefined, count }) as Facet);
      }),
  };
}

function gistOf(question: string): string {
  return question.slice(0, GIST_CHARACTERS).replace(/[\ud800-\udbff]$/, "");
}

function unpack({ rest, input, review, correct, doubtful, label, ...row }: Packed, methods: readonly string[]) {
  const { asked, fields, ...others } = input;
  return {
    ...row,
    ...rest,
    ...others,
    method: methods[row.line % methods.length] ?? "",
    doubtful: doubtful === 1,
    ...(label !== null && { label }),
    ...(correct !== null && { correct: correct === 1 }),
    ...(fields && { fields: asked === undefined ? fields : { ...fields, [asked]: row.question } }),
    ...(review && { review: { answer: review[0], sampled: review[1] === 1 } }),
  } satisfies StoredRow;
}
