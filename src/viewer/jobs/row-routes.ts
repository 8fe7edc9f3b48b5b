import { type Context, Hono } from "hono";
import { z } from "zod";
import { CoppiceError } from "../../core/errors.ts";
import { canonical } from "../../core/json.ts";
import { compare } from "../../eval/compare/index.ts";
import { reviewsElsewhere } from "../../eval/review/topic.ts";
import { readTyped } from "../../eval/review/typed-answer.ts";
import { ROW_FILTERS, ROW_ORDERS } from "../../store/job-types.ts";
import type { RunStore } from "../../store/types.ts";
import { bodyOf, checked } from "../body.ts";
import type { FacetsView, RowsView } from "./api.ts";
import { PAGE_ROWS } from "./paging.ts";
import { rowView } from "./row-view.ts";

const whole = z.coerce
  .number()
  .int()
  .min(0)
  .max(2 ** 32 - 1);

const QUERY = z.object({
  show: z.enum(ROW_FILTERS).optional(),
  method: z.string().optional(),
  label: z.string().optional(),
  answer: z.string().optional(),
  search: z.string().optional(),
  sort: z.enum(ROW_ORDERS).optional(),
  descending: z.stringbool().optional(),
  page: whole.default(0),
});

/** `key` names the row that the person saw, since a rerun may have put another at its line. */
const UNDO = z.strictObject({ key: z.string() });
const REVIEW = UNDO.extend({
  answer: z.json().optional(),
  typed: z.record(z.string(), z.string()).optional(),
  inSample: z.boolean().optional(),
});

/** Reading a job's rows, and reviewing a batch's. */
export function rowRoutes(store: RunStore): Hono {
  const app = new Hono();
  const idOf = (c: Context) => c.req.param("id") ?? "";

  function formOf(c: Context) {
    const form = store.jobRows.table(idOf(c))?.form;
    if (!form) throw new CoppiceError("input", `${idOf(c)} is not a batch whose rows can be reviewed.`);
    return form;
  }

  function rowAt(c: Context, key?: string) {
    const line = checked(c.req.param("line"), whole);
    const row = store.jobRows.row(idOf(c), line);
    if (!row) throw new CoppiceError("input", `${idOf(c)} has no row ${line + 1}.`);
    if (key !== undefined && key !== row.key) {
      throw new CoppiceError("input", "The batch has been run again with other rows. Reload the page.");
    }
    return row;
  }

  app.get("/:id/rows", (c) => {
    const revision = store.revision(idOf(c));
    if (c.req.query("known") === revision) return c.body(null, 204);
    const query = checked(c.req.query(), QUERY);
    const rows = store.jobRows.page(idOf(c), query, query.page * PAGE_ROWS, PAGE_ROWS);
    return c.json<RowsView>({ revision, rows, counts: store.jobRows.counts(idOf(c), query) });
  });
  app.get("/:id/facets", (c) => {
    const { method } = checked(c.req.query(), QUERY);
    const isBatch = store.jobRows.table(idOf(c))?.form !== undefined;
    const classes = store.jobRows.facets(idOf(c), isBatch ? "answer" : "label", { method });
    return c.json<FacetsView>({
      classes,
      confusions: isBatch ? [] : store.jobRows.facets(idOf(c), "confusion", { method }),
    });
  });
  app.get("/:id/queue", (c) => c.json(store.jobRows.lines(idOf(c), checked(c.req.query(), QUERY), true)));
  app.get("/:id/runs/:run", (c) => {
    const line = store.lookUp(idOf(c)) && store.jobRows.lineOfRun(idOf(c), c.req.param("run"));
    const row = line === undefined ? undefined : store.jobRows.row(idOf(c), line);
    return c.json(row ? { ...row, question: "", fields: undefined } : {});
  });
  app.get("/:id/compare/:old", async (c) =>
    c.json(await compare({ runId: c.req.param("old") }, { runId: idOf(c) }, { store })),
  );
  app.get("/:id/rows/:line", (c) => c.json(rowView(store, formOf(c), rowAt(c))));

  app.post("/:id/rows/:line/review", async (c) => {
    const { key, answer, typed, inSample } = await bodyOf(c.req, REVIEW);
    const [form, row] = [formOf(c), rowAt(c, key)];
    const standing = row.review?.answer ?? row.answer;
    const given = typed ? readTyped(form, typed, standing) : answer;
    const offered = typed ? [] : [standing, ...rowView(store, form, row).candidates.map((one) => one.answer)];
    // The model's own value is kept where the two are equal, so that a confirmation is never taken for a correction.
    const known = [row.answer, ...offered].find((one) => canonical(one) === canonical(given ?? null));
    const reviewed = known ?? (typed ? given : null);
    if (reviewed === null) throw new CoppiceError("input", "Pick one of the row's answers, or write another.");
    store.reviews.save(idOf(c), row.line, reviewed, inSample);
    return c.body(null, 204);
  });
  app.post("/:id/rows/:line/undo", async (c) => {
    store.reviews.remove(idOf(c), rowAt(c, (await bodyOf(c.req, UNDO)).key).line);
    return c.body(null, 204);
  });
  app.post("/:id/adopt", async (c) => {
    const { id } = formOf(c);
    const { form } = await bodyOf(c.req, z.strictObject({ form: z.string() }));
    if (form !== reviewsElsewhere(store.reviews, idOf(c), id)?.form) {
      throw new CoppiceError("input", "Those reviews are no longer apart from this batch. Reload the page.");
    }
    store.reviews.merge(form, id);
    return c.body(null, 204);
  });
  return app;
}
