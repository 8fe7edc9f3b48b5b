import { FormData } from "undici";
import type { Http } from "../openai/http.ts";
import { count, fields, list, string } from "../remote/untyped-json.ts";
import { type BatchApi, CLOCK_MARGIN_MS, getLines, newId, readJson, responseOf } from "./api.ts";

const ENDED = ["completed", "failed", "expired", "cancelled"];

/** OpenAI's Batch API, which takes and gives files of JSON lines. */
export function openAiBatches(http: Http): BatchApi {
  return {
    mostBytes: 100e6,

    async create(label, lines, signal) {
      const url = `/v1/${lines[0]?.request.path}`;
      const text = lines.map(
        ({ id, request: { body } }) => `${JSON.stringify({ custom_id: id, method: "POST", url, body })}\n`,
      );
      const form = new FormData();
      form.set("purpose", "batch");
      form.set("file", new Blob(text), `${label}.jsonl`);
      const file = readJson(
        await http.send("files", { method: "POST", body: form, headers: { "content-type": undefined }, signal }),
      );
      const body = {
        input_file_id: newId(file.id),
        endpoint: url,
        completion_window: "24h",
        metadata: { coppice: label },
      };
      return newId(readJson(await http.post({ path: "batches", body }, signal)).id);
    },

    async find({ label, at }, signal) {
      for (let after = ""; ; ) {
        const page = readJson(await http.send(`batches?limit=100${after}`, { signal }));
        const batches = list(page.data).map(fields);
        const ours = batches.find(({ metadata }) => fields(metadata).coppice === label);
        if (ours) return [string(ours.id)];
        const last = batches.at(-1);
        if (!page.has_more || !last || Number(last.created_at) * 1000 < at - CLOCK_MARGIN_MS) return [];
        after = `&after=${encodeURIComponent(string(last.id))}`;
      }
    },

    async poll(id, _label, signal) {
      const batch = readJson(await http.send(`batches/${encodeURIComponent(id)}`, { signal }));
      if (!ENDED.includes(string(batch.status))) return undefined;
      const files = [batch.output_file_id, batch.error_file_id].map(string).filter(Boolean);
      const lines = await Promise.all(
        files.map((file) => getLines(http, `files/${encodeURIComponent(file)}/content`, signal)),
      );
      const responses = lines.flat().flatMap(({ custom_id: line, response }) => {
        const { status_code: status, body } = fields(response);
        return response ? [[string(line), responseOf(count(status) ?? 500, body)] as const] : [];
      });
      const error = batch.status === "failed" ? fields(list(fields(batch.errors).data)[0]) : undefined;
      return { responses: new Map(responses), wasCancelled: batch.status === "cancelled", error };
    },
  };
}
