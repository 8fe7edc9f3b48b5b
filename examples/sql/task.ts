import { defineTask } from "coppice";
import { z } from "zod";
import { runQuery, schema } from "./database.ts";

/** A query passes if it runs and finds something. That does not make it right. */
export default defineTask({
  name: "sql",
  instructions: `Write one SQLite SELECT statement that answers the question. The tables are:\n${schema}`,
  answer: z.object({ sql: z.string() }),
  /** Queries that give the same rows are one vote, however they are written and whatever they call their columns. */
  async key({ sql }) {
    const { rows } = await runQuery(sql);
    // Only the first 100 rows are read, so longer results cannot be compared.
    if (rows.length === 0 || rows.length === 100) return undefined;
    const values = rows.map((row) => JSON.stringify(Object.values(Object(row))));
    return /\border by\b/i.test(sql) ? values : values.sort();
  },
  async check({ sql }) {
    const { rows, error } = await runQuery(sql);
    return { pass: rows.length > 0, feedback: error ?? `The query gave ${rows.length} rows.` };
  },
});
