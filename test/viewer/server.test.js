import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { batch } from "../../src/eval/batch.ts";
import { mockModel } from "../../src/models/mock.ts";
import { startViewer } from "../../src/viewer/index.ts";
import { start } from "../store/support.js";
import { project } from "../support/command.js";
import { agentModel, lookUp, serve, workspace } from "./support.js";

/** Unlike fetch, it lets a test set any header. */
function send(
  { url },
  path,
  { body, headers, method = body ? "POST" : "GET", token = new URL(url).searchParams.get("token") } = {},
) {
  const usual = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const options = { method, headers: { ...usual, ...headers } };
  return new Promise((resolve, reject) => {
    request(new URL(`/${path}`, url), options, async (response) => {
      const said = await text(response);
      resolve({ status: response.statusCode, said, ...(said.startsWith("{") && { json: JSON.parse(said) }) });
    })
      .on("error", reject)
      .end(typeof body === "object" ? JSON.stringify(body) : body);
  });
}

test("without the token that the command prints, no route reads or spends", async () => {
  const { coppice, model, endpoint } = await project(() => "Answer: 12");
  const { runId } = (await coppice(["solve", "My diagnosis?", "--method", "io", "--json", ...model])).json();
  const { child } = coppice(["view", "--port", "0", "--json", ...model]);
  onTestFinished(() => child.kill());
  const viewer = JSON.parse(await once(child.stdout, "data"));
  const anothers = new URL((await serve(workspace().store)).url).searchParams.get("token");
  const run = `api/runs/${runId}`;
  for (const token of [null, anothers]) {
    for (const path of ["", "?token=", "api/offer", "api/runs", run, `${run}/thoughts/a`, `${run}/thoughts/a/tools`]) {
      expect(await send(viewer, path, { token })).toMatchObject({
        status: 401,
        said: expect.stringContaining("token"),
      });
    }
    for (const path of ["api/runs", `${run}/edits`, `${run}/stop`]) {
      expect((await send(viewer, path, { token, body: { question: "How many?" } })).status).toBe(401);
    }
  }
  expect(endpoint.requests).toHaveLength(1);
  expect((await fetch(viewer.url)).status).toBe(200);
  expect((await send(viewer, run)).said).toContain("My diagnosis?");
});

test("uploads, reviews and downloads need the token and the page's own origin, and a review names the row that was seen", async () => {
  const { store } = workspace();
  const { runId } = await batch([{ text: "Cats?" }], { model: mockModel("Answer: 12"), method: "io", store });
  const viewer = await serve(store);
  const { key } = store.jobRows.row(runId, 0);
  const review = `api/jobs/${runId}/rows/0/review`;
  const upload = { method: "PUT", body: "text\nDogs?\n" };
  for (const [path, request] of [
    ["api/uploads?name=a.csv", upload],
    ["api/batches/a", { body: { columns: ["text"], maxCalls: 1 } }],
    [review, { body: { key, answer: "12" } }],
    [`api/jobs/${runId}/download?format=csv`, {}],
  ]) {
    expect((await send(viewer, path, { ...request, token: null })).status).toBe(401);
    expect((await send(viewer, path, { ...request, headers: { origin: "http://other.example" } })).status).toBe(403);
  }
  expect((await send(viewer, review, { body: { key: "another", answer: "12" } })).said).toContain("other rows");
  expect(store.hasReviews()).toBe(false);
  expect((await send(viewer, "api/uploads?name=../../a.csv", upload)).json).toMatchObject({
    name: "__.._a.csv",
    total: 1,
  });
  expect((await send(viewer, "api/uploads?name=a.csv", { ...upload, body: " " })).json.error).toBe(
    "a.csv: the file is empty.",
  );
});

test("other origins and host names can neither read nor spend", async () => {
  const model = mockModel("Answer: 12");
  const viewer = await serve(workspace().store, model);
  expect(viewer.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\da-f]{48}$/);
  const body = { question: "How many?" };
  for (const headers of [
    { host: "other.example" },
    { host: "localhost.other.example" },
    { origin: "http://other.example" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "same-site", "sec-fetch-dest": "document" },
  ]) {
    expect((await send(viewer, "api/runs", { headers })).status).toBe(403);
    expect((await send(viewer, "api/runs", { headers, body })).status).toBe(403);
  }
  expect((await send(viewer, "api/runs", { body, headers: { "content-type": "text/plain" } })).status).toBe(415);
  expect(model.calls).toEqual([]);

  const link = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" };
  expect((await send(viewer, "", { headers: link })).status).toBe(200);
  expect((await send(viewer, "api/runs", { body, headers: { origin: new URL(viewer.url).origin } })).status).toBe(201);
});

test.each([
  [{ method: "./mine.js" }, "cannot name a file"],
  [{ method: "plan.json" }, "cannot name a file"],
  [{ method: "escalate(model=local:weights)" }, "cannot name a file"],
  [{ method: "escalate(model=1.5.gguf)" }, "cannot name a file"],
  [{ task: "task.ts" }, "built-in"],
  [{ task: "hotpotqa(corpus=notes)" }, "built-in"],
  [{ tools: ["calculator"] }, "tools"],
  [{ model: "other" }, "model"],
  [{ method: "cto" }, "Unknown method"],
  [{ question: " " }, "Write a question"],
  [{ question: 3 }, "question: "],
])("a question with %j is refused, and starts nothing", async (fields, why) => {
  const { store } = workspace();
  const { status, json } = await send(await serve(store), "api/runs", { body: { question: "How many?", ...fields } });
  expect([status, json.error]).toEqual([400, expect.stringContaining(why)]);
  expect(store.list()).toEqual([]);
});

test("a body that is not JSON, and an address that is not there, get errors in words", async () => {
  const viewer = await serve(workspace().store);
  expect((await send(viewer, "api/runs", { body: "{" })).json.error).toContain("not JSON");
  expect((await send(viewer, "api/runs/nope")).json.error).toContain('No run "nope"');
  expect((await send(viewer, "package.json")).status).toBe(404);
});

test("a run that has not changed is not sent again", async () => {
  const { store } = workspace();
  const viewer = await serve(store);
  const run = start(store, "a");
  const known = `api/runs/a?known=${(await send(viewer, "api/runs/a")).json.revision}`;
  expect((await send(viewer, known)).status).toBe(204);
  await run.call("k");
  expect((await send(viewer, known)).json.cards).toHaveLength(1);
});

test("the viewer stops its own runs, on request and as it closes, and says where another's is", async () => {
  const { store } = workspace();
  const viewer = await serve(store, mockModel("Answer: 12", { latencyMs: 60_000 }));
  const body = { question: "How many?", method: "cot(temperature=0.5)" };
  const ask = async () => (await send(viewer, "api/runs", { body })).json.runId;
  const [first, second] = [await ask(), await ask()];
  await send(viewer, `api/runs/${first}/stop`, { body: {} });
  expect([first, second].map((id) => store.get(id).status)).toEqual(["interrupted", "running"]);

  start(store, "other");
  expect((await send(viewer, "api/runs/other/stop", { body: {} })).json.error).toContain(`process ${process.pid} on`);
  expect(await viewer.close()).toEqual([second]);
  expect(store.get(second).status).toBe("interrupted");
});

test("the form for a question offers every method, and asks with the recipe unless it chooses another", async () => {
  const recipe = JSON.stringify({ method: "io", instructions: "Be brief." });
  const { coppice, model, endpoint } = await project(() => "Answer: 3", { "r.json": recipe });
  const { child } = coppice(["view", "--port", "0", "--recipe", "r.json", ...model]);
  onTestFinished(() => void child.kill());
  const viewer = { url: String(await once(child.stdout, "data")).trim() };
  expect((await send(viewer, "api/offer")).json.fields).toMatchObject([
    { name: "method", usual: "io", options: expect.arrayContaining(["cot", "fot", "react"]) },
    { name: "task" },
  ]);
  await send(viewer, "api/runs", { body: { question: "How many?", method: "io(temperature=0.5)" } });
  await expect.poll(() => endpoint.requests[0]?.body, { timeout: 20_000 }).toMatchObject({ temperature: 0.5 });
  expect(endpoint.requests[0].body.messages[0].content).toContain("Be brief.");
});

test.each([
  [false, ["look"]],
  [true, []],
])("before an edit, the page learns of later calls to a tool whose readOnly is %s: %j", async (readOnly, tools) => {
  const { store, ask } = workspace();
  const run = await ask("react(protocol=text)", agentModel(), { tools: [{ ...lookUp, readOnly }] });
  const viewer = await serve(store);
  const after = async ({ id }) => JSON.parse((await send(viewer, `api/runs/${run.runId}/thoughts/${id}/tools`)).said);
  const written = run.cards.filter(({ kind }) => kind === "generate");
  expect([await after(written[0]), await after(written.at(-1))]).toEqual([tools, []]);
});

test("a port that is taken is an error that names the flag", async () => {
  const { store } = workspace();
  const { port } = new URL((await serve(store)).url);
  await expect(startViewer({ store }, Number(port))).rejects.toThrow(/in use.*--port/);
});
