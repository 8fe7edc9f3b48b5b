import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../support/command.js";
import { startProvider } from "../support/providers/index.js";

/** The files and packages that loading a built file loads at once. */
function loadedBy(url, found = new Set()) {
  for (const [, name] of readFileSync(url, "utf8").matchAll(/^(?:import|export) (?:.* from )?"(.+)";$/gm)) {
    const isNew = !found.has(basename(name));
    found.add(basename(name));
    if (isNew && name.startsWith(".")) loadedBy(new URL(name, url), found);
  }
  return [...found];
}
const built = (path) => loadedBy(new URL(`../../dist/${path}`, import.meta.url));

test("the command starts without the engine, and the root export without the store or the HTTP client", () => {
  expect(built("cli/main.js")).toContain("settings.js");
  expect(built("cli/main.js")).not.toContain("engine.js");
  expect(built("index.js")).toContain("engine.js");
  for (const heavy of ["libsql", "undici.js"]) expect(built("index.js")).not.toContain(heavy);
});

test("a user's module shares the command's classes, and its own zod works with the bundled one", async () => {
  const { coppice, model } = await project(() => "Answer: 4", {
    "coppice.config.mjs": `
      import { CoppiceError, defineMethod } from "coppice";
      import { z } from "zod";
      const refuse = (_cx, _problem, { times }) => { throw new CoppiceError("quota", \`Spent \${times + 1} times.\`); };
      export default { methods: [defineMethod({ name: "refuse", options: z.object({ times: z.number().max(5) }), run: refuse })] };`,
  });
  const solve = (spec) => coppice(["solve", "2 + 2?", "--method", spec, "--json", ...model]);
  const [thrown, tooMany] = await Promise.all([solve("refuse(times=2)"), solve("refuse(times=9)")]);
  expect(thrown.json()).toMatchObject({ error: "quota", reason: "Spent 3 times." });
  expect(tooMany.code).toBe(2);
  expect(tooMany.stderr).toMatch(/times.*5/);
});

test.each([
  ["anthropic", "claude-haiku-4-5"],
  ["google", "gemini-2.5-flash"],
])("the bundled client of %s answers", async (name, model) => {
  const provider = await startProvider(name, () => "Answer: 4");
  onTestFinished(provider.close);
  const { coppice } = await project(() => "");
  const result = await coppice(["solve", "2 + 2?", "--method", "cot", "--model", `${name}:${model}`], provider);
  expect(result).toMatchObject({ code: 0, stdout: "4\n" });
});
