// Installs the package in a temporary project, with none of its optional peers, and uses it as a user would.
//
//   node scripts/check-package.js         from `npm pack`, which builds dist/ afresh
//   node scripts/check-package.js --git   from the last commit, by a git+file:// URL
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, lstatSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { startEndpoint } from "../test/support/endpoint.js";

const MAX_MEGABYTES = 95;
const QUESTION = "What is 6 times 7?";

const { values: flags } = parseArgs({ options: { git: { type: "boolean" } } });
const root = fileURLToPath(new URL("..", import.meta.url));
const project = mkdtempSync(join(tmpdir(), "coppice-package-"));
const installed = (...path) => join(project, "node_modules", ...path);
const manifest = () => JSON.parse(readFileSync(installed("coppice/package.json"), "utf8"));

const ticket = { team: "billing", urgent: false, order: null };
const endpoint = await startEndpoint(({ response_format }) =>
  response_format ? JSON.stringify({ reasoning: "It is about a charge.", answer: ticket }) : "Answer: 42",
);
const model = ["--model", "test", "--base-url", endpoint.url];
/** No settings or keys of the developer's, and a download that should never start can only reach the mock. */
const env = { PATH: process.env.PATH, COPPICE_CACHE_DIR: join(project, "cache"), HF_ENDPOINT: endpoint.url };

/** Gives the program's output, and throws with it unless the exit code is `exit`. */
async function run(program, args, { exit = 0, ...options } = {}) {
  const stdio = ["ignore", "pipe", "pipe"];
  const child = spawn(program, args, { cwd: project, env, stdio, timeout: 120_000, ...options });
  const [[code], stdout, stderr] = await Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
  if (code !== exit) throw new Error(`${program} ${args.join(" ")} exited with ${code}:\n${stdout}${stderr}`);
  return { stdout, stderr };
}
const npm = (args, cwd) => run("npm", args, { cwd, env: process.env, timeout: 900_000 });
const node = (...args) => run(process.execPath, args);
const coppice = (args, options) => run(installed(".bin/coppice"), args, options);
const coppiceJson = async (...args) => JSON.parse((await coppice([...args, ...model, "--json"])).stdout);

async function pack() {
  await npm(["pack", "--pack-destination", project], root);
  return `./${readdirSync(project).find((name) => name.endsWith(".tgz"))}`;
}

async function install() {
  writeFileSync(join(project, "package.json"), JSON.stringify({ private: true }));
  const source = flags.git ? `git+${pathToFileURL(root)}` : await pack();
  await npm(["install", "--no-audit", "--no-fund", "--prefer-offline", source], project);
}

function checkSize() {
  const files = readdirSync(installed(), { recursive: true }).map((name) => lstatSync(installed(name)));
  // A small file takes a whole block of the disk.
  const megabytes = files.reduce((sum, { size, blocks }) => sum + Math.max(size, blocks * 512), 0) / 1e6;
  const size = `${megabytes.toFixed(1)} MB on disk`;
  assert.ok(megabytes < MAX_MEGABYTES, `The install takes ${size}, and the limit is ${MAX_MEGABYTES} MB.`);
  return size;
}

async function checkSolve() {
  assert.equal((await coppiceJson("solve", QUESTION)).answer, "42");
  cpSync(join(root, "examples/tickets/task.ts"), join(project, "task.ts"));
  assert.deepEqual((await coppiceJson("solve", "I was charged twice.", "--task", "task.ts")).answer, ticket);
}

async function checkEval() {
  writeFileSync(join(project, "rows.csv"), `question,answer\n${QUESTION},42\nWhat is 1 + 1?,2\n`);
  const { methods } = await coppiceJson("eval", "rows.csv", "--method", "cot", "--report", "report.html");
  assert.deepEqual([methods[0].n, methods[0].correct], [2, 1]);
  assert.match(readFileSync(join(project, "report.html"), "utf8"), /<svg/);
}

async function checkLibrary() {
  const consumer = readFileSync(join(root, "test/package/consumer.mts"), "utf8");
  for (const subpath of Object.keys(manifest().exports).filter((subpath) => subpath !== "./package.json")) {
    const name = subpath.replace(".", "coppice");
    assert.ok(consumer.includes(`from "${name}"`), `test/package/consumer.mts should use ${name}.`);
  }
  writeFileSync(join(project, "consumer.mts"), consumer);
  const types = { types: ["node"], typeRoots: [join(root, "node_modules/@types")] };
  const compilerOptions = { strict: true, skipLibCheck: false, module: "nodenext", target: "es2023", ...types };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["consumer.mts"] }));
  await node(join(root, "node_modules/typescript/bin/tsc"));
  await node("consumer.mjs", endpoint.url);
}

async function checkViewer() {
  const { runId } = await coppiceJson("solve", QUESTION, "--method", "cot");
  const stdio = ["ignore", "pipe", "inherit"];
  const args = ["view", "--port", "0", "--no-open"];
  const viewer = spawn(installed(".bin/coppice"), args, { cwd: project, env, stdio, timeout: 120_000 });
  const closed = once(viewer, "close");
  try {
    const url = await firstUrl(viewer.stdout);
    const page = await (await fetch(url)).text();
    assert.match(page, /<script>.{50000}/s, "The page has no script inline.");
    assert.match(page, /<style>.*url\(data:font\/woff2.*<\/style>/s, "The page has no styles and font inline.");
    assert.ok(
      (await (await fetch(url.replace("/?", "/api/runs?"))).text()).includes(runId),
      "The viewer lists no run.",
    );
  } finally {
    viewer.kill();
    await closed;
  }
}

async function firstUrl(output) {
  for await (const line of createInterface(output)) {
    const url = line.match(/http:\/\/127\.0\.0\.1:\d+\S*/);
    if (url) return url[0];
  }
  throw new Error("The viewer ended before it printed its address.");
}

async function checkMissingPeers() {
  writeFileSync(join(project, "model.gguf"), "GGUF");
  const worker = ["worker", ...model, "--queue", `redis://${new URL(endpoint.url).host}`];
  const commands = {
    "node-llama-cpp": ["solve", QUESTION, "--model", "local:./model.gguf"],
    "@modelcontextprotocol/client": ["solve", QUESTION, ...model, "--tool", `mcp:${endpoint.url}`],
    bullmq: worker,
    ioredis: worker,
  };
  for (const peer of Object.keys(manifest().peerDependencies)) {
    assert.ok(!existsSync(installed(peer)), `${peer} should be optional, but was installed.`);
    assert.ok(commands[peer], `Add a command that needs ${peer} to this check.`);
    const { stderr } = await coppice(commands[peer], { exit: 2 });
    assert.match(stderr, new RegExp(`npm install .*${peer}`));
    assert.doesNotMatch(stderr, /^\s+at /m);
  }
}

/** Prints a line on how the step went, and says whether it passed. */
async function step(name, work) {
  const started = performance.now();
  try {
    const note = await work();
    console.log(`ok    ${name}${note ? `: ${note}` : ""} (${((performance.now() - started) / 1000).toFixed(1)} s)`);
    return true;
  } catch (error) {
    console.error(`FAIL  ${name}\n${error.message}`);
    process.exitCode = 1;
    return false;
  }
}

if (await step(flags.git ? "install from git" : "pack and install", install)) {
  await step("size", checkSize);
  await step("solve", checkSolve);
  await step("eval", checkEval);
  await step("library and types", checkLibrary);
  await step("viewer", checkViewer);
  await step("missing peers", checkMissingPeers);
}
await endpoint.close();
if (process.exitCode) console.error(`The project is kept in ${project}.`);
else rmSync(project, { recursive: true });
