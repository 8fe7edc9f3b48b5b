// The three batch APIs, in the shapes of the providers' SDK types.
import { raw } from "../endpoint.js";

const jsonLines = (lines) => raw(200, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));

function openai({ create, find, all }) {
  const files = new Map();
  const shown = ({ id, label, endpoint, state, at, results = [] }) => ({
    id,
    object: "batch",
    endpoint,
    input_file_id: "file-in",
    completion_window: "24h",
    created_at: Math.floor(at / 1000),
    metadata: label,
    status: { running: "in_progress", ended: "completed", full: "failed" }[state] ?? state,
    output_file_id: results.some(({ status }) => status === 200) ? `out-${id}` : null,
    error_file_id: results.some(({ status }) => status !== 200) ? `err-${id}` : null,
    errors:
      state === "full" ? { data: [{ code: "token_limit_exceeded", message: "Enqueued token limit reached" }] } : null,
  });
  const lineOf = ({ id, status, body }) =>
    status
      ? { custom_id: id, response: { status_code: status, request_id: "req_1", body }, error: null }
      : { custom_id: id, response: null, error: { code: "batch_expired", message: "The completion window expired." } };

  return async ({ method, path, body, text, headers }) => {
    if (path === "/v1/files") {
      const form = await new Response(text, { headers: { "content-type": headers["content-type"] } }).formData();
      if (form.get("purpose") !== "batch") return raw(400, { error: { message: "Invalid purpose." } });
      const id = `file-${files.size}`;
      files.set(id, await form.get("file").text());
      return raw(200, { id, object: "file", purpose: "batch" });
    }
    if (path === "/v1/batches" && method === "POST") {
      const lines = files.get(body.input_file_id).trim().split("\n").map(JSON.parse);
      if (lines.some(({ url }) => url !== body.endpoint))
        return raw(400, { error: { message: "Mismatched endpoint." } });
      const asked = lines.map((line) => ({ id: line.custom_id, path: line.url, body: line.body }));
      return create(asked, { label: body.metadata, endpoint: body.endpoint }, shown);
    }
    if (path === "/v1/batches") return raw(200, { object: "list", data: all().map(shown), has_more: false });
    const [, kind, ofFile] = /^\/v1\/files\/(out|err)-(.+)\/content$/.exec(path) ?? [];
    const isWanted = ({ status }) => (status === 200) === (kind === "out");
    if (ofFile) return find(ofFile, ({ results }) => jsonLines(results.filter(isWanted).map(lineOf).reverse()));
    const [, id] = /^\/v1\/batches\/(.+)$/.exec(path) ?? [];
    return id && find(id, (batch) => raw(200, shown(batch)));
  };
}

function anthropic({ create, find, all }) {
  const shown = ({ id, state, at, lines, origin }) => ({
    id,
    type: "message_batch",
    created_at: new Date(at).toISOString(),
    processing_status: state === "running" ? "in_progress" : "ended",
    cancel_initiated_at: state === "cancelled" ? new Date().toISOString() : null,
    request_counts: {
      processing: 0,
      succeeded: 0,
      errored: 0,
      [state === "running" ? "processing" : "succeeded"]: lines.length,
    },
    results_url: state === "running" ? null : `${origin}/v1/messages/batches/${id}/results`,
  });
  const resultOf = ({ status, body }, state) =>
    status === 200
      ? { type: "succeeded", message: body }
      : status
        ? { type: "errored", error: body }
        : { type: state === "cancelled" ? "canceled" : "expired" };

  return ({ method, path, body, headers }) => {
    if (path === "/v1/messages/batches" && method === "POST") {
      if (body.requests.some(({ custom_id: id }) => !/^[\w-]{1,64}$/.test(id))) return raw(400, "custom_id is invalid");
      const asked = body.requests.map((line) => ({ id: line.custom_id, path: "/v1/messages", body: line.params }));
      return create(asked, { origin: `http://${headers.host}` }, shown);
    }
    if (path === "/v1/messages/batches") return raw(200, { data: all().map(shown), has_more: false });
    const [, id, isResults] = /^\/v1\/messages\/batches\/([^/]+)(\/results)?$/.exec(path) ?? [];
    const results = ({ results: each, state }) =>
      jsonLines(each.map((line) => ({ custom_id: line.id, result: resultOf(line, state) })).reverse());
    return id && find(id, isResults ? results : (batch) => raw(200, shown(batch)));
  };
}

function google({ create, find, all }) {
  const STATES = { running: "RUNNING", ended: "SUCCEEDED", cancelled: "CANCELLED", expired: "EXPIRED" };
  const lineOf = ({ id, status, body }) => ({
    metadata: { key: id },
    ...(status === 200
      ? { response: body }
      : { error: { code: status === 400 ? 3 : 13, message: body.error.message } }),
  });
  const shown = ({ id, label, state, results }) => ({
    name: `batches/${id}`,
    done: state !== "running",
    metadata: {
      displayName: label,
      state: `BATCH_STATE_${STATES[state]}`,
      output: results && { inlinedResponses: { inlinedResponses: results.filter(({ status }) => status).map(lineOf) } },
    },
  });

  return ({ path, body }) => {
    if (path.endsWith(":batchGenerateContent")) {
      const one = path.replace("batchGenerate", "generate");
      const { displayName, inputConfig } = body.batch;
      const asked = inputConfig.requests.requests.map(({ request, metadata }) => ({
        id: metadata.key,
        path: one,
        body: request,
      }));
      return create(asked, { label: displayName }, shown);
    }
    if (path === "/v1beta/batches") return raw(200, { operations: all().map(shown) });
    const [, id] = /^\/v1beta\/batches\/(.+)$/.exec(path) ?? [];
    return id && find(id, (batch) => raw(200, shown(batch)));
  };
}

/**
 * `made` lists the batches, oldest first. `onCreate(batch)` is waited for once one is taken, and may answer in its place.
 * A batch is run when it is first asked after while `isHeld` is false. To end one otherwise, set its `ending` to
 * `expired`, `cancelled` or `full`, and `runs` to how many of its lines are run first.
 */
export function batchRoutes(provider, answer) {
  const batches = { made: [], isHeld: false, onCreate: undefined, route: undefined };

  async function run(batch) {
    const results = [];
    for (const [index, { id, path, body }] of batch.lines.entries())
      results.push({ id, ...(index < (batch.runs ?? Infinity) && (await answer(path, body))) });
    Object.assign(batch, { results: batch.ending === "full" ? [] : results, state: batch.ending ?? "ended" });
  }

  batches.route = { openai, anthropic, google }[provider]({
    all: () => batches.made.toReversed(),
    async create(lines, about, shown) {
      const batch = { id: `batch_${batches.made.length}`, lines, state: "running", at: Date.now(), ...about };
      batches.made.push(batch);
      return (await batches.onCreate?.(batch)) ?? raw(200, shown(batch));
    },
    async find(id, respond) {
      const batch = batches.made.find((one) => one.id === id);
      if (!batch) return raw(404, { error: { message: `No batch found with id '${id}'.` } });
      if (!batches.isHeld) batch.running ??= run(batch);
      await batch.running;
      return respond(batch);
    },
  });
  return batches;
}
