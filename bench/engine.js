// The engine's own cost: an in-process model that answers at once, with the store on.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { solve } from "../dist/index.js";
import { openStore } from "../dist/store/index.js";
import { median, target } from "./support/targets.js";

const THOUGHTS = 100_000;
const REPEATS = 3;

const model = {
  name: "instant",
  id: "instant",
  price: { input: 0, output: 0 },
  sample: (_, { seeds }) =>
    seeds.map(async (seed) => ({ text: `Thought ${seed}`, finish: "stop", inputTokens: 12, outputTokens: 4 })),
};
const think = { name: "think", prompt: (last) => `Go on from: ${last}`, parse: ({ text }) => [text] };

const SHAPES = {
  async "wide, one request"(cx, start) {
    return (await cx.generate(start, think, { n: THOUGHTS })).at(-1);
  },
  async "wide, a request each"(cx, start) {
    const branch = (i) => cx.generate(start, { ...think, prompt: () => `Take branch ${i}` });
    return (await Promise.all(Array.from({ length: THOUGHTS }, (_, i) => branch(i)))).at(-1)[0];
  },
  async chained(cx, start) {
    let last = start;
    for (let i = 0; i < THOUGHTS; i++) [last] = await cx.generate(last, think);
    return last;
  },
};

async function measure(shape) {
  const folder = mkdtempSync(join(tmpdir(), "coppice-bench-"));
  const store = openStore(folder);
  const method = async (cx, problem) => {
    const last = await shape(cx, cx.derive(problem, "start", "the start"));
    return cx.derive(last, "answer", { answer: last.value, reply: { text: last.value } });
  };
  const before = process.cpuUsage();
  const { status, usage } = await solve("Think.", { model, method, store, budget: { calls: THOUGHTS } });
  store.close();
  const { user, system } = process.cpuUsage(before);
  rmSync(folder, { recursive: true });
  if (status !== "answered" || usage.calls !== THOUGHTS)
    throw new Error(`The run ended ${status}, at ${usage.calls} calls.`);
  return { micros: (user + system) / THOUGHTS, megabytes: process.resourceUsage().maxRSS / 1024 };
}

const node = (...args) => execFileSync(process.execPath, args, { encoding: "utf8" });

function milliseconds(...args) {
  const began = performance.now();
  node(...args);
  return performance.now() - began;
}

if (process.argv[2]) {
  console.log(JSON.stringify(await measure(SHAPES[process.argv[2]])));
} else {
  for (const name of Object.keys(SHAPES)) {
    const runs = Array.from({ length: REPEATS }, () => JSON.parse(node(fileURLToPath(import.meta.url), name)));
    target(`100,000 thoughts, ${name}: microseconds of CPU each`, median(runs.map(({ micros }) => micros)), {
      most: 150,
    });
    target(`100,000 thoughts, ${name}: peak MB`, Math.max(...runs.map(({ megabytes }) => megabytes)), { most: 400 });
  }
  const main = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
  const ratios = Array.from({ length: 15 }, () => milliseconds(main, "--help") / milliseconds("-e", "0"));
  target("coppice --help, times bare node", median(ratios), { most: 3 });
}
