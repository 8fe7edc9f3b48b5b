import { spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import firstTo from "../../examples/first-to.ts";
import { loadConfig } from "../../src/config/file.ts";
import { resolveMethod } from "../../src/config/methods.ts";
import { folderOf } from "../data/files.js";
import { blocksOf, commandsIn, pages, specsOf } from "../support/manual.js";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** A user's project, with Coppice installed and each page's TypeScript blocks as files. */
function projectOfExamples() {
  const folder = mkdtempSync(join(tmpdir(), "coppice-docs-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(root, join(folder, "node_modules/coppice"), "junction");
  for (const name of ["zod", "@types", "ai", "@ai-sdk"]) {
    symlinkSync(join(root, "node_modules", name), join(folder, "node_modules", name), "junction");
  }
  for (const { name, text } of pages) {
    for (const [i, code] of blocksOf(text, "ts").entries()) {
      writeFileSync(join(folder, `${basename(name, ".md")}-${i + 1}.mts`), code);
    }
  }
  for (const name of readdirSync(join(root, "examples")).filter((name) => name.endsWith(".ts"))) {
    writeFileSync(join(folder, `${basename(name, ".ts")}.mts`), readFileSync(join(root, "examples", name)));
  }
  const compilerOptions = {
    strict: true,
    module: "nodenext",
    target: "es2023",
    types: ["node"],
    noEmit: true,
    skipLibCheck: true,
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  return folder;
}

test("every TypeScript example type-checks against the built package, and the mock's example runs", () => {
  const cwd = projectOfExamples();
  const node = (...args) => spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
  expect(node(join(root, "node_modules/typescript/bin/tsc"))).toMatchObject({ stdout: "", status: 0 });
  expect(node(join(root, "node_modules/jiti/lib/jiti-cli.mjs"), "tasks-2.mts")).toMatchObject({
    stderr: "",
    status: 0,
  });
});

function anchorsOf(file) {
  const headings = [...readFileSync(file, "utf8").matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading.replace(/\]\(.*?\)/, "").toLowerCase(),
  );
  return headings.map((heading) => heading.replaceAll(/[^\w -]/g, "").replaceAll(" ", "-"));
}

test.each(pages)("$name has no broken link", ({ name, text }) => {
  const links = [...text.matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?\)/g)];
  const broken = links.filter(([, path, anchor]) => {
    const file = path ? join(root, dirname(name), path) : join(root, name);
    return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the command line takes every command of the manual, and its methods", async () => {
  const commands = pages.flatMap(({ text }) => commandsIn(text));
  expect(commands.length).toBeGreaterThan(50);
  for (const [typed, words] of commands) {
    for (const spec of await specsOf(words)) expect(() => resolveMethod(spec, [firstTo]), typed).not.toThrow();
  }
});

test("every JSON example is a valid config file", async () => {
  const blocks = pages.flatMap(({ text }) => blocksOf(text, "json"));
  expect(blocks.length).toBeGreaterThan(0);
  for (const block of blocks) {
    const { settings, objects } = await loadConfig(folderOf({ "coppice.config.json": block }));
    expect(Object.keys({ ...settings, ...objects }).sort()).toEqual(Object.keys(JSON.parse(block)).sort());
  }
});
