import { Hono } from "hono";
import { z } from "zod";
import type { RunOptions } from "../config/run.ts";
import { SETTINGS } from "../config/settings.ts";
import { CoppiceError, messageOf } from "../core/errors.ts";
import type { RunStore } from "../store/types.ts";
import type { Offer, Question, RunPage } from "./api.ts";
import { askedOf } from "./asked.ts";
import { bodyOf, limitBody } from "./body.ts";
import { pageDocument } from "./document.ts";
import { requireToken } from "./guard.ts";
import { batchRoutes, type PageBatches, uploadRoutes } from "./jobs/batch-routes.ts";
import type { DroppedFiles } from "./jobs/dropped-files.ts";
import { rowRoutes } from "./jobs/row-routes.ts";
import type { Runner } from "./runner.ts";
import { toolsCalledAfter } from "./tool-calls.ts";
import { openViews } from "./views.ts";

const formFields = Object.entries(SETTINGS).flatMap(([name, { form }]) =>
  form
    ? [
        [
          name,
          z
            .string()
            .max(10_000, { abort: true })
            .regex(form.accepts, `${form.refusal} Give any other to coppice view.`)
            .optional(),
        ] as const,
      ]
    : [],
);

const QUESTION = z.strictObject({
  ...Object.fromEntries(formFields),
  question: z.string().refine((text) => text.trim() !== "", "Write a question first."),
});

const EDIT = z.strictObject({ thought: z.string().min(1), text: z.string() });

const PAGE_ROWS = 50;
const BODY_MB = 20;

export interface ViewerOptions {
  readonly store: RunStore;
  readonly defaults: Offer;
  /** These two prepare a run for the viewer to start, and throw on bad input. */
  readonly prepareQuestion: (question: Question) => Promise<RunOptions>;
  readonly prepareEdit: (runId: string, thought: string, text: string) => Promise<RunOptions>;
  readonly batches: PageBatches;
}

/** The page, and what it asks for. These routes are private: they ship with the page, and change with it. */
export function viewerApp(
  { store, defaults, prepareQuestion, prepareEdit, batches }: ViewerOptions,
  runner: Runner,
  files: DroppedFiles,
  token: string,
): Hono {
  const page = [...pageDocument()].join("");
  const views = openViews(store);
  const app = new Hono();

  app.use(requireToken(token));
  app.route("/api/uploads", uploadRoutes(files));
  app.use(limitBody(BODY_MB));
  app.route("/api/jobs", rowRoutes(store));
  app.route("/api", batchRoutes(store, batches, files, runner));

  app.get("/", (c) => c.html(page));
  app.get("/api/offer", (c) => c.json<Offer>(defaults));
  app.get("/api/runs", (c) => {
    const { search, parent, after } = c.req.query();
    const runs = store.list({ search, parent, after, limit: PAGE_ROWS + 1 });
    return c.json<RunPage>({ runs: runs.slice(0, PAGE_ROWS), more: runs.length > PAGE_ROWS });
  });
  app.get("/api/runs/:id", (c) => {
    const id = c.req.param("id");
    return c.req.query("known") === store.revision(id) ? c.body(null, 204) : c.json(views.run(id));
  });
  app.get("/api/runs/:id/asked", (c) => {
    const stored = store.get(c.req.param("id"));
    return stored.kind === "solve" ? c.json(askedOf(stored)) : c.notFound();
  });
  app.get("/api/runs/:id/thoughts/:thought", (c) => c.json(views.thought(c.req.param("id"), c.req.param("thought"))));
  app.get("/api/runs/:id/thoughts/:thought/tools", async (c) => {
    const { runId } = store.get(c.req.param("id"));
    return c.json(await toolsCalledAfter(store, runId, c.req.param("thought")));
  });

  app.post("/api/runs", async (c) => {
    const options = await prepareQuestion(await bodyOf(c.req, QUESTION));
    return c.json({ runId: await runner.start(options) }, 201);
  });
  app.post("/api/runs/:id/edits", async (c) => {
    const { thought, text } = await bodyOf(c.req, EDIT);
    const options = await prepareEdit(c.req.param("id"), thought, text);
    return c.json({ runId: await runner.start(options) }, 201);
  });
  app.post("/api/runs/:id/stop", async (c) => {
    await runner.stop(c.req.param("id"));
    return c.body(null, 204);
  });

  app.notFound((c) => c.json({ error: "There is nothing at this address. The viewer is at /." }, 404));
  app.onError((error, c) => {
    const isCallers = error instanceof CoppiceError && error.code !== "store";
    return c.json({ error: messageOf(error) }, isCallers ? 400 : 500);
  });
  return app;
}
