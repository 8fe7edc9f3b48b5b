import Sqlite from "libsql";
import { expect, test } from "vitest";
import { start } from "../store/support.js";
import { workspace } from "./support.js";

const ids = (runs) => runs.map(({ runId }) => runId);

test("a search needs every word, in either case, and takes no sign for a wildcard", () => {
  const { store } = workspace();
  start(store, "r1", { question: 'Où est "Émile"? 100% [sure]', at: 1 }).finish("Paris");
  start(store, "r2", { question: "Where is Emil, and what does it cost?", at: 2 }).finish({ city: "Rome" });
  const found = (search) => ids(store.list({ search }));
  expect(found("émile PARIS")).toEqual(["r1"]);
  expect(found('"émile"? [sure] 100%')).toEqual(["r1"]);
  expect(found("  cot answered ")).toEqual(["r2", "r1"]);
  expect(found("rome")).toEqual(["r2"]);
  expect(found("cost")).toEqual(["r2"]);
  for (const search of ["émile rome", "e*l", "em_l", "usage", "interrupted"]) expect(found(search)).toEqual([]);
  expect(() => found("word ".repeat(40))).toThrow("Shorten it");
});

test("a run whose process died is found as interrupted", () => {
  const { store, folder } = workspace();
  start(store, "live");
  start(store, "dead").finish();
  new Sqlite(`${folder}/coppice.db`).exec(`
    UPDATE runs SET status = 'running', owner = (SELECT json_set(owner, '$.birth', 'x') FROM runs WHERE id = 'live')
    WHERE id = 'dead'`);
  expect(ids(store.list({ search: "interrupted" }))).toEqual(["dead"]);
  expect(ids(store.list({ search: "running" }))).toEqual(["live"]);
  expect(store.runningIn("dead")).toBeUndefined();
});

test("pages miss and repeat nothing, though runs start at the same instant or between pages", () => {
  const { store } = workspace();
  for (const id of "abcde") start(store, id, { at: 7 }).finish();
  expect(ids(store.list({ limit: 2 }))).toEqual(["e", "d"]);
  start(store, "f", { at: 8 }).finish();
  expect(ids(store.list({ after: "d" }))).toEqual(["c", "b", "a"]);
});

test("a run's revision changes with it, and only with it", async () => {
  const { store } = workspace();
  const run = start(store, "a");
  const first = store.revision("a");
  start(store, "b").finish();
  expect(store.revision("a")).toBe(first);
  await run.call("k");
  const second = store.revision("a");
  run.finish();
  expect(new Set([first, second, store.revision("a")]).size).toBe(3);
});
