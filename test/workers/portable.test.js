import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workerConfigOf } from "../../src/cli/commands/worker.ts";
import { selfConsistency } from "../../src/methods/self-consistency.ts";
import { general } from "../../src/tasks/basic.ts";
import { documentSearch } from "../../src/tools/document-search.ts";
import { queueAddress } from "../../src/workers/address.ts";
import { checkPortable } from "../../src/workers/coordinator/manifest.ts";
import { codeFingerprint, dataFingerprint, digestsOf, taskFingerprint } from "../../src/workers/fingerprint.ts";
import { namedModel } from "../../src/workers/models.ts";
import { WORKER_VERSION } from "../../src/workers/protocol.ts";
import { ownFiles } from "../../src/workers/worker/files.ts";
import { loadJobSetup } from "../../src/workers/worker/job-setup.ts";
import { folder } from "../eval/support.js";

function write(files) {
  const here = folder();
  mkdirSync(join(here, "lib"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(here, name), text);
  return here;
}

test.each([
  ["redis://host", { shown: "redis://host", host: "host", port: 6379, db: 0, tls: false }],
  ["rediss://me:p%40ss@[::1]:7000/3", { shown: "rediss://me@[::1]:7000/3", host: "::1", db: 3, password: "p@ss" }],
  ["valkeys://host", { tls: true }],
  ["redis://secret@host", { shown: "redis://host", password: "secret" }],
])("the address %s is read", (text, expected) => {
  expect(queueAddress(text, {})).toMatchObject(expected);
});

test.each([
  "host:6379",
  "http://:secret@host",
  "redis://host?password=secret",
  "redis://me:12/secret@host",
  "redis://",
])("the address %s is refused, and not quoted", (text) =>
  expect(() => queueAddress(text, {})).toThrow(/^--queue takes an address(?!.*secret)/),
);

test("a model's identity has its settings, and neither its address nor its key", () => {
  const here = namedModel("m", { baseUrl: "http://gpu-1/v1", apiKey: "secret", temperature: 0.5 });
  expect(here).toEqual(namedModel("m", { baseUrl: "http://gpu-2/v1", temperature: 0.5 }));
  expect(here.id).not.toBe(namedModel("m", {}).id);
  expect(JSON.stringify(here)).not.toMatch(/gpu-1|secret/);
});

test("what exists only as code is refused", () => {
  const check = (parts) => () => checkPortable({ methods: [], ...parts }, { settings: {}, methodFiles: new Map() });
  const own = async () => undefined;
  expect(check({ task: {} })).toThrow(/--task FILE/);
  expect(check({ methods: [own] })).toThrow(/--method FILE/);
  expect(check({ methods: [selfConsistency({ method: own })] })).toThrow(/--method FILE/);
  expect(check({ knowledge: () => [] })).toThrow(/has no id/);
  expect(check({ methods: [selfConsistency({ samples: 3 }), "cot", undefined] })).not.toThrow();
});

test("a module matches across line ends, and not when an import differs or changed after it was loaded", () => {
  const files = { "task.ts": 'import "./lib/rule.js";\nexport default {};\n', "lib/rule.ts": 'import "../task.ts";\n' };
  const sourceIn = (here) => ({ name: "task.ts", fingerprint: codeFingerprint(digestsOf(join(here, "task.ts"))) });
  const source = sourceIn(write(files));
  const here = write({ ...files, "task.ts": `\uFEFF${files["task.ts"].replaceAll("\n", "\r\n")}` });
  const { moduleFor } = ownFiles(here);
  expect(moduleFor("task", source)).toBe(join(here, "task.ts"));
  expect(moduleFor("task", { ...source, name: "../../elsewhere/task.ts" })).toBe(join(here, "task.ts"));
  expect(() => moduleFor("task", { ...source, name: "other.ts" })).toThrow(/there is no file at/);

  writeFileSync(join(here, "lib/rule.ts"), "// Edited.\n");
  expect(() => moduleFor("task", source)).toThrow(/differs from the coordinator's/);
  expect(() => moduleFor("task", sourceIn(here))).toThrow(/rule\.ts has changed since this worker loaded it/);
});

test("a built-in task's corpus matches by its contents, wherever it is", async () => {
  const pages = { "lib/a.md": "Oslo is in Norway.", "lib/b.md": "Bern is not." };
  const wanted = {
    name: "hotpotqa(corpus=lib)",
    fingerprint: await dataFingerprint(write(pages), "hotpotqa(corpus=lib)"),
  };
  const elsewhere = `hotpotqa(corpus="${join(write(pages), "lib")}")`;
  const here = write({ ...pages, "lib/b.md": "Bern is too." });
  const taskUnder = (ownTask) => ownFiles(here, ownTask).taskFor(wanted);
  expect(await taskUnder(elsewhere)).toBe(elsewhere);
  await expect(taskUnder()).rejects.toThrow(/differs from the coordinator's/);
  await expect(taskUnder("hotpotqa")).rejects.toThrow(/is missing/);
  await expect(taskUnder("fever(corpus=lib)")).rejects.toThrow(/Change or leave out its --task/);
});

test("a worker's own --task that was changed after it started is not taken for the new text", async () => {
  const here = write({ "task.ts": "export default { check: () => true };" });
  const { taskFor } = ownFiles(here, "task.ts");
  writeFileSync(join(here, "task.ts"), "export default { check: () => false };");
  const fingerprint = codeFingerprint(digestsOf(join(here, "task.ts")));
  await expect(taskFor({ name: "task.ts", fingerprint })).rejects.toThrow(/has changed since this worker loaded it/);
});

test("a task is the same only where its tools search the same documents", async () => {
  const fingerprintOf = async (text) =>
    taskFingerprint({ ...general, tools: [await documentSearch(write({ "leave.md": text }))] });
  expect(await fingerprintOf("20 days")).toBe(await fingerprintOf("20 days"));
  expect(await fingerprintOf("20 days")).not.toBe(await fingerprintOf("25 days"));
});

test("of what a job says, a worker takes only the settings that are sent to workers", async () => {
  const baseUrl = "http://127.0.0.1:8000/v1";
  const setup = { folder: folder(), settings: { baseUrl, temperature: 1, context: 99 }, objects: {} };
  const config = workerConfigOf(setup);
  const model = { name: "a", id: "a", settings: { replyTokens: 9, baseUrl: "http://127.0.0.1:9000/v1" } };
  expect(config.modelFor(model, true).choice).toEqual({ name: "a", baseUrl, replyTokens: 9, contextTokens: 99 });

  const instructions = "Be brief.";
  const fingerprint = await dataFingerprint(setup.folder, "general");
  const manifest = {
    version: WORKER_VERSION,
    task: { name: "general", title: "general", fingerprint, traits: taskFingerprint({ ...general, instructions }) },
    settings: { instructions, tools: ["calculator"] },
    methods: [],
    customMethods: [],
    models: [model],
  };
  // A tool would change the task's fingerprint, and the job would be refused.
  await expect(loadJobSetup(manifest, config, ownFiles(setup.folder))).resolves.toMatchObject({ slots: 16 });
});
