import { readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { solve } from "../../src/index.ts";
import { encode } from "../../src/models/local/encoder.ts";
import { mockModel } from "../../src/testing.ts";
import { folder } from "../eval/support.js";
import { TICKETS } from "./support.js";

const signal = new AbortController().signal;
beforeAll(() => encode(["Hello"], { signal }), 900_000);

test.each([
  ["The courier lost the box", "shipping"],
  ["Locked out, credentials rejected", "login"],
  ["You took too much money", "billing"],
])("the encoder finds rows that mean the same as %j", async (question, answer) => {
  const options = { model: mockModel(""), examples: TICKETS, embedding: "local", method: "nearest(sure=0)" };
  expect(await solve(question, options)).toMatchObject({ answer });
});

test("vectors are kept only when asked, for their owner alone, and a damaged file is written again", async () => {
  const cache = folder();
  vi.stubEnv("COPPICE_CACHE_DIR", cache);
  onTestFinished(() => vi.unstubAllEnvs());
  const texts = ["Where is it?", "word ".repeat(400)];
  const vectors = await encode(texts, { signal });
  expect(readdirSync(cache)).toEqual([]);

  await encode(texts, { signal, keep: true });
  const path = join(cache, "prefixes", readdirSync(join(cache, "prefixes"))[0]);
  const { mode, size } = statSync(path);
  expect(mode & 0o077).toBe(0);
  expect(await encode(texts, { signal, keep: true })).toEqual(vectors);
  truncateSync(path, size / 2);
  expect(await encode(texts, { signal, keep: true })).toEqual(vectors);
  expect(statSync(path).size).toBe(size);
});
