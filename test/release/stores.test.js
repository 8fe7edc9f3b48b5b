import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { openMemory } from "../../dist/config/memory.js";
import { solve } from "../../dist/index.js";
import { openStore } from "../../dist/store/index.js";
import { folder } from "../eval/support.js";
import { contentsOf, newModel, ownMethod, QUESTION } from "./stored-runs.js";

const stores = fileURLToPath(new URL("stores", import.meta.url));
const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));

test("this version has a fixture", () => {
  expect(readdirSync(stores)).toContain(version);
});

describe.each(readdirSync(stores))("a store written by %s", (name) => {
  const written = JSON.parse(gunzipSync(readFileSync(join(stores, name, "contents.json.gz"))));

  function openCopy() {
    const copy = folder();
    cpSync(join(stores, name), copy, { recursive: true });
    const store = openStore(copy);
    onTestFinished(() => store.close());
    return { store, copy };
  }

  test("opens with every run, graph and call", () => {
    const endings = new Set(written.map(({ status }) => status));
    expect([...endings].sort()).toEqual(["answered", "finished", "no-answer", "stopped", "waiting"]);
    expect(contentsOf(openCopy().store)).toMatchObject(written);
  });

  test("replays a run, and an edit of it, with no call", async () => {
    const { store } = openCopy();
    const model = newModel();
    const runs = written.filter(({ runId, header }) => runId === "own" || header.edit?.runId === "own");
    expect(runs).toHaveLength(2);
    for (const { runId, answer, graph } of runs) {
      const again = await solve(QUESTION, { store, model, method: ownMethod, runId, seed: 1, replay: true });
      expect(again).toMatchObject({ answer, graph });
    }
    expect(model.calls).toEqual([]);
  });

  test("resumes a stopped run, and pays only for the rest", async () => {
    const options = { store: openCopy().store, model: newModel(), method: ownMethod, runId: "stopped", seed: 2 };
    expect(await solve(QUESTION, options)).toMatchObject({ status: "answered", usage: { calls: 6, cachedCalls: 4 } });
  });

  test("its memory of failures is recalled", async () => {
    const memory = await openMemory(join(openCopy().copy, "failures.jsonl"));
    expect(await memory.recall(QUESTION)).toMatchObject([{ cause: "42 / 6 is 7, not 8." }]);
  });
});
