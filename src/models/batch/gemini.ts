import type { Http } from "../openai/http.ts";
import { count, fields, list, string } from "../remote/untyped-json.ts";
import { type BatchApi, lineId, newId, readJson, responseOf } from "./api.ts";

/** A line's error has a gRPC code. These are the ones that are not worth another try, and the rate limit. */
const STATUSES: Readonly<Record<number, number>> = { 3: 400, 5: 404, 7: 403, 8: 429, 9: 400, 11: 400, 16: 401 };

/** Gemini's Batch API, with the requests and responses inline. */
export function geminiBatches(http: Http): BatchApi {
  return {
    mostBytes: 18e6,

    async create(label, lines, signal) {
      const path = lines[0]?.request.path.replace(/:generateContent$/, ":batchGenerateContent") ?? "";
      const requests = lines.map(({ id, request }) => ({ request: request.body, metadata: { key: id } }));
      const body = { batch: { displayName: label, inputConfig: { requests: { requests } } } };
      return newId(readJson(await http.post({ path, body }, signal)).name);
    },

    async find({ label }, signal) {
      for (let after = ""; ; ) {
        const page = readJson(await http.send(`../batches?pageSize=100${after}`, { signal }));
        const ours = list(page.operations)
          .map(fields)
          .find(({ metadata }) => fields(metadata).displayName === label);
        if (ours || !page.nextPageToken) return ours ? [string(ours.name)] : [];
        after = `&pageToken=${encodeURIComponent(string(page.nextPageToken))}`;
      }
    },

    async poll(id, label, signal) {
      const path = `../batches/${encodeURIComponent(id.replace(/^batches\//, ""))}`;
      const { metadata, response: whole, error } = readJson(await http.send(path, { signal }));
      const { state, output = whole } = fields(metadata);
      const [ending] = /SUCCEEDED|FAILED|CANCELLED|EXPIRED/.exec(string(state)) ?? [];
      if (!ending) return undefined;
      const lines = list(fields(fields(output).inlinedResponses).inlinedResponses).map(fields);
      const responses = lines.map(({ metadata: given, response, error: failed }, index) => {
        const status = response ? 200 : (STATUSES[count(fields(failed).code) ?? 0] ?? 500);
        // They come in the order of the requests, and not always with their metadata.
        const line = string(fields(given).key) || lineId(label, index);
        return [line, responseOf(status, response ?? { error: failed })] as const;
      });
      return {
        responses: new Map(responses),
        wasCancelled: ending === "CANCELLED",
        error: ending === "FAILED" ? fields(error) : undefined,
      };
    },
  };
}
