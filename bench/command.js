// The CPU time of the command from start to exit, beside bare Node, on a simulated model on loopback.
// Usage: node bench/command.js [ROWS]. With 0 rows, `batch` is left out.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startEndpoint } from "../test/support/endpoint.js";
import { cpuOf, MAIN } from "./support/cpu.js";
import { median, target } from "./support/targets.js";

const ROWS = Number(process.argv[2] ?? 10_000);
const ROUNDS = 7;
const BARE_BATCH = fileURLToPath(new URL("support/bare-batch.js", import.meta.url));
const question = (n) => `A farmer packs ${n} eggs in boxes of four. How many are left over?`;

const folder = mkdtempSync(join(tmpdir(), "coppice-bench-"));
const endpoint = await startEndpoint(() => "She fills the boxes, and counts the rest.\nAnswer: 2");
const model = ["--model", "simulated", "--base-url", endpoint.url];

async function starting() {
  const commands = { bare: ["-e", "0"], "--help": [MAIN, "--help"], solve: [MAIN, "solve", question(42), ...model] };
  const times = { bare: [], "--help": [], solve: [] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, args] of Object.entries(commands)) times[name].push(1000 * (await cpuOf(folder, args)));
  }
  const bare = median(times.bare);
  for (const [name, most] of Object.entries({ "--help": 3, solve: 3.5 })) {
    const ms = median(times[name]);
    target(`coppice ${name}, ${ms.toFixed(0)} ms: times bare node's ${bare.toFixed(0)}`, ms / bare, { most });
  }
}

async function batch() {
  const lines = Array.from({ length: ROWS }, (_, n) => `${JSON.stringify({ question: question(n) })}\n`);
  writeFileSync(join(folder, "rows.jsonl"), lines.join(""));
  endpoint.requests.length = 0;
  const ours = await cpuOf(folder, [MAIN, "batch", "rows.jsonl", "--method", "cot", "--out", "out.csv", ...model]);
  const bodies = endpoint.requests.map(({ body }) => body);
  if (bodies.length !== ROWS) throw new Error(`${ROWS} rows made ${bodies.length} requests.`);
  writeFileSync(join(folder, "requests.json"), JSON.stringify(bodies));
  for (const client of ["fetch", "undici"]) {
    const bare = await cpuOf(folder, [BARE_BATCH, client, `${endpoint.url}/chat/completions`, "requests.json"]);
    const name = `batch of ${ROWS} rows, ${ours.toFixed(1)} s: times the ${bare.toFixed(1)} of a bare script with ${client}`;
    target(name, ours / bare, { most: 3 });
  }
}

try {
  await starting();
  if (ROWS > 0) await batch();
} finally {
  await endpoint.close();
  rmSync(folder, { recursive: true });
}
