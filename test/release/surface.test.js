import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { surface } from "./surface.js";

const promised = readFileSync(new URL("surface.txt", import.meta.url), "utf8")
  .trim()
  .split(/\r?\n/);
const present = await surface();

test("nothing that users can depend on is gone", () => {
  expect(promised.filter((line) => !present.includes(line))).toEqual([]);
});

test("nothing is public by accident: what is added to surface.txt has to be kept for good", () => {
  expect(present.filter((line) => !promised.includes(line))).toEqual([]);
});
