// Version 0.1.0 wrote the fixture: three evaluations that stopped after 3 of 6 rows, of files that it read otherwise.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { evaluate } from "../../src/eval/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { openStore } from "../../src/store/index.ts";
import { folder } from "../eval/support.js";

test.each([
  ["dates.parquet", "2024-02-29"],
  ["floats.parquet", "0.1"],
  ["options.csv", "blue"],
])("an evaluation of %s resumes, and its earlier output is kept", async (name, answer) => {
  const copy = folder();
  cpSync(new URL("reread-0.1.0", import.meta.url), copy, { recursive: true });
  const [runId] = name.split(".");
  const out = join(copy, `${runId}-out.csv`);
  const earlier = readFileSync(out, "utf8");
  const store = openStore(copy);
  expect(store.get(runId).result.status).toBe("stopped");
  const options = { model: mockModel(() => `Answer: ${answer}`, { name: runId }), methods: ["io"], store, runId, out };
  const report = await evaluate(join(copy, name), options).finally(() => store.close());
  expect(report).toMatchObject({ runId, status: "finished", methods: [{ n: 6, correct: 6 }] });
  expect(readFileSync(join(copy, `${runId}-out.1.csv`), "utf8")).toBe(earlier);
});
