import { CoppiceError } from "../core/errors.ts";
import type { Database } from "./database.ts";
import { ofJob, tableOf, touch } from "./job-rows.ts";
import type { AnswerForm, ReviewedInput, Reviews, Topic } from "./job-types.ts";
import type { Runs } from "./runs.ts";

/** Whether a review counts under a form. The second and third parameters are its `reviewValues`. */
export const REVIEW_HOLDS = `reviews.topic = ?2
  AND (?3 IS NULL OR reviews.answer ->> '$' IN (SELECT value FROM json_each(?3)))`;

/** A row that could not be read has nothing to judge, and so holds up no sample. */
export const WAS_READ = "(line.status <> 'failed' OR line.run IS NOT NULL)";

const UNREVIEWED = `job_rows AS line WHERE ${ofJob("line.id")} AND ${WAS_READ}
  AND NOT EXISTS (SELECT 1 FROM reviews WHERE reviews.key = line.key AND ${REVIEW_HOLDS})`;

/** Every row of a batch, with its topic. */
const TOPICS_ROWS = `topics JOIN job_tables ON about ->> '$.form.id' = topics.form
  JOIN job_rows AS line ON line.id BETWEEN (number << 32) AND ((number << 32) | 0xffffffff)`;

function topicOf(db: Database, form: string | undefined): string {
  return db.json<string>("SELECT json_quote(topic) FROM topics WHERE form = ?", [form ?? ""]) ?? "";
}

export function reviewValues(db: Database, form: AnswerForm | undefined): [topic: string, labels: string | null] {
  return [topicOf(db, form?.id), JSON.stringify(form?.labels) ?? null];
}

/** A review holds a person's text about a row, so it goes with the last batch that has that row. */
export function eraseLoneReviews(db: Database): void {
  db.run(`DELETE FROM reviews WHERE (topic, key) NOT IN (SELECT topics.topic, line.key FROM ${TOPICS_ROWS})`, []);
}

/** Differs once a review has been made or undone in any batch, or two topics have become one. */
export function reviewsRevision(db: Database): string {
  return String(
    db.json("SELECT json_array(count(*), max(at), (SELECT count(DISTINCT topic) FROM topics)) FROM reviews", []),
  );
}

export function openReviews(db: Database, runs: Runs): Reviews {
  function change(jobId: string, line: number, apply: (values: (string | number | null)[]) => void): void {
    db.writeToDisk(() => {
      const { number } = runs.find(jobId);
      const form = tableOf(db, number)?.form;
      const key = db.json<string>("SELECT json_quote(key) FROM job_rows WHERE id = ((? << 32) | ?)", [number, line]);
      if (!form || !key) throw new CoppiceError("input", `${jobId} is not a batch with a row ${line + 1}.`);
      apply([number, ...reviewValues(db, form), key]);
      touch(db, number);
    });
  }

  return {
    topics: () =>
      db.json<Topic[]>(
        `SELECT json_group_array(json_object('form', form, 'topic', topic, 'traits', json(traits)))
         FROM (SELECT * FROM topics ORDER BY rowid DESC)`,
        [],
      ) ?? [],

    addTopic: ({ form, topic, traits }) =>
      void db.run("INSERT OR IGNORE INTO topics VALUES (?, ?, ?)", [form, topic, JSON.stringify(traits)]),

    merge: (form, into) =>
      db.writeToDisk(() => {
        const values = [topicOf(db, form), topicOf(db, into)];
        if (values[0] === values[1]) return;
        db.run(
          `INSERT INTO reviews SELECT ?2, key, answer, sampled, at FROM reviews WHERE topic = ?1
           ON CONFLICT (topic, key) DO UPDATE SET sampled = max(sampled, excluded.sampled),
             answer = iif(excluded.at > at, excluded.answer, answer), at = max(at, excluded.at)`,
          values,
        );
        db.run("DELETE FROM reviews WHERE topic = ?", values.slice(0, 1));
        db.run("UPDATE topics SET topic = ?2 WHERE topic = ?1", values);
      }),

    of(form) {
      const sql = `SELECT json_group_array(json_array(key, json(answer), sampled)) FROM reviews WHERE ${REVIEW_HOLDS}`;
      const found = db.json<[string, unknown, number][]>(sql, [null, ...reviewValues(db, form)]) ?? [];
      return new Map(found.map(([key, answer, sampled]) => [key, { answer, sampled: sampled === 1 }]));
    },

    labelled(form) {
      const sql = `SELECT json_group_array(json_object('key', key, 'answer', json(answer), 'sampled', sampled,
          'question', json(question), 'isPartial', rest -> 'isPartial', 'runId', run, 'isTuned', tuned)) FROM (
        SELECT reviews.key, reviews.answer, sampled, max(line.id) AS id, max(run) AS run, max(about ->> 'isTuned') AS tuned
        FROM ${TOPICS_ROWS}
        CROSS JOIN reviews ON reviews.key = line.key AND ${REVIEW_HOLDS} WHERE topics.topic = ?2
        GROUP BY reviews.key) JOIN job_inputs USING (id)`;
      return (db.json<ReviewedInput[]>(sql, [null, ...reviewValues(db, form)]) ?? [])
        .map((one) => ({ ...one, sampled: Boolean(one.sampled), isTuned: Boolean(one.isTuned) }))
        .sort((a, b) => (a.key < b.key ? -1 : 1));
    },

    countElsewhere: (jobId, other) =>
      db.read(() => {
        if (!db.json("SELECT 1 FROM reviews WHERE topic = ? LIMIT 1", [topicOf(db, other)])) return 0;
        const { number } = runs.find(jobId);
        const sql = `SELECT count(*) FROM ${UNREVIEWED} AND line.key IN (SELECT key FROM reviews WHERE topic = ?4)`;
        return db.json<number>(sql, [number, ...reviewValues(db, tableOf(db, number)?.form), topicOf(db, other)]) ?? 0;
      }),

    save: (jobId, line, answer, inSample) =>
      change(jobId, line, (values) => {
        db.run(
          "INSERT INTO reviews VALUES (?2, ?4, ?5, 0, ?6) ON CONFLICT (topic, key) DO UPDATE SET answer = ?5, at = ?6",
          [...values, JSON.stringify(answer), Date.now()],
        );
        if (!inSample) return;
        // The sample is the start of the random order. Rows in it that were reviewed for their doubt belong to it
        // too, or it would lack the hard ones, and it ends at the first gap, since a skipped row is no chance.
        db.run(
          `UPDATE reviews SET sampled = 1 WHERE topic = ?2 AND NOT sampled AND key IN (
             SELECT key FROM job_rows WHERE ${ofJob("id")} AND key <= ?4
           ) AND NOT EXISTS (SELECT 1 FROM ${UNREVIEWED} AND line.key < ?4)`,
          values,
        );
      }),

    remove: (jobId, line) =>
      change(jobId, line, (values) => {
        db.run(
          `UPDATE reviews SET sampled = 0 WHERE topic = ?2 AND key > ?4
           AND (SELECT sampled FROM reviews WHERE topic = ?2 AND key = ?4)`,
          values,
        );
        db.run("DELETE FROM reviews WHERE topic = ?2 AND key = ?4", values);
      }),
  };
}
