// Runs the programs of each release's manual, with a mock in place of every model.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { program } from "../../src/cli/program.ts";
import { resolveMethod } from "../../src/config/methods.ts";
import { kitchen } from "../alfworld/kitchen.js";
import { folderOf } from "../data/files.js";
import { completion } from "../support/endpoint.js";
import { blocksOf, commandsIn, specsOf } from "../support/manual.js";

const { modelNamed, REPLY } = await vi.hoisted(async () => {
  const { mockModel } = await import("../../src/models/mock.ts");
  const REPLY = "Answer: 4";
  return { REPLY, modelNamed: (name) => mockModel(REPLY, { name }) };
});
vi.mock("../../src/models/local/model.ts", () => ({ localModel: async () => modelNamed("local:mock") }));
vi.mock("../../src/models/openai/model.ts", () => ({ endpointModel: async ({ name }) => modelNamed(name) }));

const root = fileURLToPath(new URL("../..", import.meta.url));
const textOf = (path) => readFileSync(join(root, path), "utf8");
const { exports } = JSON.parse(textOf("package.json"));

/** What needs another program, a site or a public set is checked, but not run. */
const NEEDS_OUTSIDE =
  /mcp:|mcpTools|contact=|url[=:] ?"?http|--queue|\b(gsm8k|sorting-32|eval alfworld|PAGES|plan\.json|data\/|dev\.json)/;

const row = { id: 1, question: "What is 2 + 2?", answer: "4" };
const named = (names, content) => Object.fromEntries(names.split(" ").map((name) => [name, content]));
const FILES = {
  ...named("labelled.csv questions.csv tickets.csv", "id,question,answer\n1,What is 2 + 2?,4\n"),
  ...named("questions.jsonl test.jsonl", JSON.stringify(row)),
  ...named("problem.txt question.txt report.txt ticket.txt handbook/leave.md contracts/a.txt", "What is 2 + 2?"),
  ...named("ticket.ts clauses.ts", "export default {};"),
  ...named("game.tw-pddl path/to/game.tw-pddl", kitchen()),
  "worked.jsonl": Array(1001).fill('{"question": "What is 3 + 3?", "answer": "6"}').join("\n"),
  "pages.json": textOf("test/contract/pages.jsonl"),
};

/** Makes a user's project the working directory, with the files that the programs name. */
function enterProject(files) {
  const folder = folderOf({ ...FILES, ...files });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(root, join(folder, "node_modules/coppice"), "junction");
  symlinkSync(join(root, "examples"), join(folder, "examples"), "junction");
  for (const name of ["zod", "@types", "ai", "@ai-sdk"]) {
    symlinkSync(join(root, "node_modules", name), join(folder, "node_modules", name), "junction");
  }
  process.chdir(folder);
  const quiet = [console, "log", process.stdout, "write", process.stderr, "write"];
  for (let at = 0; at < quiet.length; at += 2) vi.spyOn(quiet[at], quiet[at + 1]).mockReturnValue(true);
  vi.spyOn(process, "on").mockReturnThis();
  onTestFinished(() => {
    vi.restoreAllMocks();
    vi.unstubAllGlobals();
    vi.unstubAllEnvs();
    process.chdir(root);
    process.exitCode = undefined;
  });
  return folder;
}

/** The AI SDK's providers call `fetch`, for chat completions or for a response. */
function answerFetches() {
  const content = [{ type: "output_text", text: '{"price": 10.5}', annotations: [] }];
  const output = [{ type: "message", role: "assistant", id: "1", content }];
  const response = { id: "1", output, usage: { input_tokens: 1, output_tokens: 1 } };
  vi.stubEnv("OPENAI_API_KEY", "unused");
  vi.stubGlobal("fetch", async (url) => Response.json(/responses$/.test(url) ? response : completion([REPLY])));
}

describe.each(readdirSync(join(root, "test/release/programs")))("the manual %s", (name) => {
  const text = textOf(`test/release/programs/${name}`);
  const programs = blocksOf(text, "ts");
  const ownMethod = { "restate-first.ts": programs.find((code) => code.includes("export default restateFirst")) ?? "" };

  test("its programs type-check", () => {
    const compilerOptions = { strict: true, module: "nodenext", target: "es2023", types: ["node"], skipLibCheck: true };
    const files = Object.fromEntries(programs.map((code, i) => [`programs/${i}.mts`, code]));
    enterProject({ ...files, "tsconfig.json": JSON.stringify({ compilerOptions, include: ["programs"] }) });
    const tsc = spawnSync(process.execPath, [join(root, "node_modules/typescript/bin/tsc"), "--noEmit"]);
    expect([String(tsc.stdout), tsc.status]).toEqual(["", 0]);
  });

  test.each(programs.flatMap((code, i) => (NEEDS_OUTSIDE.test(code) ? [] : [[i, code]])))(
    "program %i runs",
    async (_, code) => {
      const sourceOf = (path) => join(root, exports[`.${path}`].replace("dist", "src").replace(/js$/, "ts"));
      const file = join(enterProject(), "program.ts");
      writeFileSync(
        file,
        code.replace(/(?<=from )"coppice([^"]*)"/g, (_, path) => JSON.stringify(sourceOf(path))),
      );
      answerFetches();
      await expect(import(file)).resolves.toBeDefined();
    },
  );

  test.each(commandsIn(text))("coppice %s", async (typed, words) => {
    for (const spec of await specsOf(words)) resolveMethod(spec);
    if (NEEDS_OUTSIDE.test(typed) || !["solve", "eval", "batch"].includes(words[0])) return;
    enterProject(ownMethod);
    await program().parseAsync([...words, "--json"], { from: "user" });
    const { status } = JSON.parse(process.stdout.write.mock.calls.at(-1)[0]);
    expect(["answered", "no-answer", "finished"]).toContain(status);
  });
});
