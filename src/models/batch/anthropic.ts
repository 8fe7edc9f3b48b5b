import type { Http } from "../openai/http.ts";
import { count, fields, list, string } from "../remote/untyped-json.ts";
import { type BatchApi, CLOCK_MARGIN_MS, getLines, newId, readJson, responseOf } from "./api.ts";

const PATH = "messages/batches";
/** A result has its error's type, and not the status that goes with it. */
const STATUSES = new Map(
  Object.entries({
    invalid_request_error: 400,
    authentication_error: 401,
    billing_error: 402,
    permission_error: 403,
    not_found_error: 404,
    request_too_large: 413,
    rate_limit_error: 429,
  }),
);

/** Anthropic's Message Batches API. */
export function anthropicBatches(http: Http): BatchApi {
  return {
    mostBytes: 100e6,
    isUnlabelled: true,

    async create(_label, lines, signal) {
      const requests = lines.map(({ id, request }) => ({ custom_id: id, params: request.body }));
      const betas = new Set(lines.flatMap(({ request }) => request.headers?.["anthropic-beta"]?.split(",") ?? []));
      const headers = betas.size > 0 ? { "anthropic-beta": [...betas].join() } : undefined;
      return newId(readJson(await http.post({ path: PATH, body: { requests }, headers }, signal)).id);
    },

    async find({ lines, at }, signal) {
      const sizeOf = (counts: unknown) =>
        Object.values(fields(counts)).reduce<number>((sum, n) => sum + (count(n) ?? 0), 0);
      const found: { readonly id: string; readonly apartMs: number }[] = [];
      for (let after = ""; ; ) {
        const page = readJson(await http.send(`${PATH}?limit=100${after}`, { signal }));
        let isTooOld = false;
        for (const { id, created_at: created, request_counts: counts } of list(page.data).map(fields)) {
          const sinceMs = Date.parse(string(created)) - at;
          isTooOld = sinceMs < -CLOCK_MARGIN_MS;
          const apartMs = Math.abs(sinceMs);
          if (apartMs <= CLOCK_MARGIN_MS && sizeOf(counts) === lines.length) found.push({ id: string(id), apartMs });
        }
        if (!page.has_more || isTooOld) return found.sort((a, b) => a.apartMs - b.apartMs).map(({ id }) => id);
        after = `&after_id=${encodeURIComponent(string(page.last_id))}`;
      }
    },

    async poll(id, _label, signal) {
      const path = `${PATH}/${encodeURIComponent(id)}`;
      const batch = readJson(await http.send(path, { signal }));
      if (batch.processing_status !== "ended") return undefined;
      // Not from its `results_url`, since the key goes to one address only.
      const lines = await getLines(http, `${path}/results`, signal);
      const responses = lines.map(({ custom_id: line, result }) => {
        const { type, message, error } = fields(result);
        if (type === "succeeded") return [string(line), responseOf(200, message)] as const;
        const status = type === "errored" && (STATUSES.get(string(fields(fields(error).error).type)) ?? 500);
        return [string(line), status ? responseOf(status, error) : undefined] as const;
      });
      return { responses: new Map(responses), wasCancelled: Boolean(batch.cancel_initiated_at) };
    },
  };
}
