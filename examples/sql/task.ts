import { defineTask } from "coppice";
import { z } from "zod";
import { runQuery, schema } from "./database.ts";

/** A query passes if it runs and finds something. That does not make it right. */
export default defineTask({
  name: "sql",
  instructions: `Write one SQLite SELECT statement that answers the question. The tables are:\n${schema}`,
  answer: z.object({ sql: z.string() }),
  async check({ sql }) {
    const { rows, error } = await runQuery(sql);
    return { pass: rows.length > 0, feedback: error ?? `The query gave ${rows.length} rows.` };
  },
});
