import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { isShown, surface } from "./surface.js";

const promised = readFileSync(new URL("surface.txt", import.meta.url), "utf8")
  .trim()
  .split(/\r?\n/);
const present = await surface();

test("no name that the last release's manual shows is gone", () => {
  expect(promised.filter((line) => !present.includes(line))).toEqual([]);
});

test("no name that the last release's manual shows has left today's", () => {
  expect(promised.filter((line) => !isShown(line))).toEqual([]);
});

test("today's manual shows every command, flag, setting and exported function", () => {
  const usable = present.filter((line) => /^(command|setting|export \S+ [a-z])/.test(line));
  expect(usable.length).toBeGreaterThan(200);
  expect(usable.filter((line) => !isShown(line))).toEqual([]);
});
