import { canonical } from "../core/json.ts";
import type { Database } from "./database.ts";
import type { JobRows, JobTable, RowInput, RowResult, RowWriter, TableProgress } from "./job-types.ts";
import type { Runs } from "./runs.ts";

const FLUSH_MS = 300;
const WAITING = { rows: 500, characters: 4_000_000 };
const TABLES = ["job_rows", "job_inputs"] as const;

/** The ids of the job whose number is the first parameter. */
export const ofJob = (id: string) => `${id} BETWEEN (?1 << 32) AND ((?1 << 32) | 0xffffffff)`;

// An attempt that ends early reports every later row as not run, which must not erase what an earlier one found.
const PUT_ROW = `
  INSERT INTO job_rows VALUES ((?1 << 32) | ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON CONFLICT (id) DO UPDATE
  SET (status, doubtful, score, correct, run, answer, rest) = (?4, ?5, ?6, ?7, ?8, ?10, ?11)
  WHERE ?4 <> 'not-run' AND (?4 <> 'failed' OR status IN ('failed', 'not-run'))`;

function clearRows(db: Database, number: number): void {
  for (const table of TABLES) db.run(`DELETE FROM ${table} WHERE ${ofJob("id")}`, [number]);
}

/** False when the run has no table. Rows that are kept apart are under the negative of their job's number. */
export function eraseTable(db: Database, number: number): boolean {
  if (db.run("DELETE FROM job_tables WHERE number IN (?1, -?1)", [number]) === 0) return false;
  for (const own of [number, -number]) clearRows(db, own);
  return true;
}

export function tableOf(db: Database, number: number): JobTable | undefined {
  return db.json<JobTable>("SELECT about FROM job_tables WHERE number = ? AND about <> 'null'", [number]);
}

/** Makes the job's revision differ, and counts as activity when runs are deleted by age. */
export function touch(db: Database, number: number): void {
  db.run("UPDATE runs SET active_at = max(active_at + 1, ?) WHERE number = ?", [Date.now(), number]);
}

/** Writes jobs' rows many at a time. A kill loses the last few, which a resumed job derives again from the journal. */
export function openRowWriter(db: Database, runs: Runs): Pick<JobRows, "writer"> {
  function writer(jobId: string, { apart }: { apart: boolean }): RowWriter {
    const job = db.read(() => runs.find(jobId)).number;
    const number = apart ? -job : job;
    let waiting: [RowInput, readonly RowResult[]][] = [];
    let characters = 0;
    let progress: TableProgress | undefined;
    let timer: NodeJS.Timeout | undefined;
    db.run("INSERT INTO job_tables VALUES (?, 'null', NULL) ON CONFLICT (number) DO UPDATE SET progress = NULL", [job]);

    function describe(table: JobTable): void {
      const linesOf = (one?: JobTable) => canonical([one?.fingerprint, one?.methods, one?.form?.id]);
      db.write(() => {
        if (apart || linesOf(tableOf(db, number)) !== linesOf(table)) clearRows(db, number);
        db.run("INSERT INTO job_tables VALUES (?1, ?2, NULL) ON CONFLICT (number) DO UPDATE SET about = ?2", [
          number,
          JSON.stringify(table),
        ]);
      });
    }

    function put({ position, key, question, label, fields, ...others }: RowInput, results: readonly RowResult[]): void {
      // A question is often one whole cell, and may be a long document.
      const asked = Object.keys(fields ?? {}).find((name) => fields?.[name] === question);
      const input = { ...others, asked, fields: asked === undefined ? fields : { ...fields, [asked]: null } };
      const sql = "REPLACE INTO job_inputs VALUES ((?1 << 32) | ?2, ?3, ?4)";
      db.insert(sql, [number, position, JSON.stringify(question), JSON.stringify(input)]);
      for (const [method, { status, doubtful, correct, runId, answer, ...rest }] of results.entries()) {
        db.insert(PUT_ROW, [
          number,
          position * results.length + method,
          key,
          status,
          Number(doubtful),
          rest.confidence ?? rest.agreement,
          correct === undefined ? null : Number(correct),
          runId,
          JSON.stringify(label) ?? null,
          JSON.stringify(answer ?? null),
          JSON.stringify(rest),
        ]);
      }
    }

    function flush(): void {
      clearTimeout(timer);
      timer = undefined;
      db.write(() => {
        for (const [input, results] of waiting) put(input, results);
        const noted = JSON.stringify(progress) ?? null;
        db.run("UPDATE job_tables SET progress = ? WHERE number = ?", [noted, job]);
        touch(db, job);
      });
      waiting = [];
      characters = 0;
    }

    function tryFlush(): void {
      try {
        flush();
      } catch {
        // The rows are still waiting.
      }
    }

    function flushSoon(): void {
      timer ??= setTimeout(tryFlush, FLUSH_MS).unref();
    }

    function handTo(heirId: string): void {
      if (!apart) return;
      db.write(() => {
        const about = tableOf(db, number);
        if (!about) return;
        const heir = runs.find(heirId).number;
        clearRows(db, heir);
        for (const table of TABLES) {
          db.run(`UPDATE ${table} SET id = (?2 << 32) | (id & 0xffffffff) WHERE ${ofJob("id")}`, [number, heir]);
        }
        db.run("UPDATE OR REPLACE job_tables SET number = ? WHERE number = ?", [heir, number]);
      });
    }

    return {
      describe,
      flush,
      tryFlush,
      handTo,
      add(input, results) {
        characters += input.question.length;
        if (waiting.push([input, results]) >= WAITING.rows || characters >= WAITING.characters) flush();
        else flushSoon();
      },
      note(latest) {
        progress = latest;
        flushSoon();
      },
    };
  }

  return { writer };
}
