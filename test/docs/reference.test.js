import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PAGE, reference } from "../../scripts/reference/index.js";

test("the reference is current: `npm run docs` writes it again", async () => {
  expect(readFileSync(PAGE, "utf8").replaceAll("\r\n", "\n")).toBe(await reference());
});
