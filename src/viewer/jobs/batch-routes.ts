import { Hono } from "hono";
import { z } from "zod";
import { CoppiceError } from "../../core/errors.ts";
import { type BatchOptions, batch } from "../../eval/batch.ts";
import type { RunStore, StoredJob } from "../../store/types.ts";
import { isUpload } from "../../store/uploads.ts";
import { bodyOf, checked, limitBody } from "../body.ts";
import type { Runner } from "../runner.ts";
import type { BatchRequest, Limits, RecipeOffer } from "./api.ts";
import { downloadOf } from "./download.ts";
import { type DroppedFiles, underOwnName } from "./dropped-files.ts";

const UPLOAD_MB = 100;

const LIMITS = z
  .strictObject({
    maxCost: z.number().positive("The most money has to be above 0.").optional(),
    maxCalls: z.int().positive("The most calls has to be 1 or more.").optional(),
  })
  .refine(({ maxCost, maxCalls }) => maxCost ?? maxCalls, "Give a limit on money or on calls.");

const BATCH = LIMITS.safeExtend({
  sheet: z.string().optional(),
  columns: z.array(z.string()).min(1, "Tick at least one column for the model to read."),
  recipe: z.string().optional(),
  instructions: z.string().max(100_000).optional(),
});

export interface PreparedBatch {
  readonly data: string;
  readonly options: BatchOptions;
}

/** What the page's batches run. The last two throw on bad input. */
export interface PageBatches {
  recipes(): Promise<RecipeOffer[]>;
  prepare(data: string, request: BatchRequest): Promise<PreparedBatch>;
  prepareAgain(job: StoredJob, limits: Limits): Promise<PreparedBatch>;
}

export function uploadRoutes(files: DroppedFiles): Hono {
  return new Hono()
    .put("/", limitBody(UPLOAD_MB, "Answer a larger file with coppice batch."), async (c) => {
      const id = await files.add(c.req.query("name") ?? "", new Uint8Array(await c.req.arrayBuffer()));
      return c.json(await files.describe(id), 201);
    })
    .get("/:id", async (c) => c.json(await files.describe(c.req.param("id"), c.req.query("sheet"))));
}

/** Starting a batch from a dropped file, continuing it, and taking any batch's answers away. */
export function batchRoutes(store: RunStore, batches: PageBatches, files: DroppedFiles, runner: Runner): Hono {
  const start = ({ data, options }: PreparedBatch) =>
    underOwnName(data, () => runner.startJob((own) => batch(data, { ...options, ...own })));

  return new Hono()
    .get("/batches/recipes", async (c) => c.json(await batches.recipes()))
    .post("/batches/:upload", async (c) => {
      const request = await bodyOf(c.req, BATCH);
      const id = c.req.param("upload");
      const data = store.uploads.keep(id, files.pathOf(id));
      try {
        return c.json({ runId: await start(await batches.prepare(data, request)) }, 201);
      } finally {
        store.uploads.eraseUnused(id);
      }
    })
    .post("/jobs/:id/resume", async (c) => {
      const job = store.get(c.req.param("id"));
      // Another batch may write a file or call tools, which its own command shows and this page would not.
      if (job.kind !== "batch" || !isUpload(job.header.recipe.data)) {
        throw new CoppiceError("input", `${job.runId} was not started from this page. Use coppice resume.`);
      }
      await start(await batches.prepareAgain(job, await bodyOf(c.req, LIMITS)));
      return c.body(null, 204);
    })
    .get("/jobs/:id/download", async (c) => {
      const format = checked(c.req.query("format"), z.enum(["xlsx", "csv", "jsonl"]));
      const bytes = await downloadOf(store, c.req.param("id"), format);
      return c.body(bytes, 200, { "Content-Type": "application/octet-stream", "Content-Disposition": "attachment" });
    });
}
