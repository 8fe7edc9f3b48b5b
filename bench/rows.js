// Peak memory of `eval` and `batch` over a large file, with the store on and a simulated model that answers at once.
// Usage: node bench/rows.js [ROWS] [eval|batch]
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { batch, evaluate } from "../dist/eval/index.js";
import { openStore } from "../dist/store/index.js";

const LIMIT_MB = 500;
const STORY = "A farmer counts the crates in her barn before the market opens, and plans the week's deliveries. ";

// The shipped mock remembers every call, which would be measured too.
const model = {
  name: "simulated",
  id: "simulated",
  price: { input: 1, output: 4 },
  sample: ({ messages }, { seeds }) =>
    seeds.map(async (seed) => {
      const n = Number(/twice (\d+)/.exec(messages.at(-1).content)[1]);
      const text = `${STORY.repeat(4)}\nAnswer: ${seed % 4 === 0 ? 1 : 2 * n}`;
      return { text, finish: "stop", inputTokens: 90, outputTokens: 100 };
    }),
};

function writeRows(path, rows) {
  const line = (n) => `${JSON.stringify({ question: `${STORY.repeat(2)}What is twice ${n}?`, answer: 2 * n })}\n`;
  for (let from = 0; from < rows; from += 1000) {
    appendFileSync(path, Array.from({ length: Math.min(1000, rows - from) }, (_, i) => line(from + i)).join(""));
  }
}

async function measure(kind, rows) {
  const folder = mkdtempSync(join(tmpdir(), "coppice-bench-"));
  const data = join(folder, "rows.jsonl");
  const store = openStore(join(folder, "store"));
  try {
    writeRows(data, rows);
    const options = { model, store, out: join(folder, "out.csv") };
    const { status, usage, seconds } =
      kind === "eval"
        ? await evaluate(data, { ...options, methods: ["io", "cot"] })
        : await batch(data, { ...options, method: "cot" });
    const peak = Math.round(process.resourceUsage().maxRSS / 1024);
    console.log(
      `${kind}: ${rows} rows, ${usage.calls} calls, ${status} in ${seconds} s, peak ${peak} MB (simulated model)`,
    );
    return status === "finished" && peak < LIMIT_MB;
  } finally {
    store.close();
    rmSync(folder, { recursive: true });
  }
}

const [rows = "100000", kind] = process.argv.slice(2);
// A process for each, so that neither inherits the other's peak.
const apart = (one) => spawnSync(process.execPath, [fileURLToPath(import.meta.url), rows, one], { stdio: "inherit" });
const passed = kind
  ? await measure(kind, Number(rows))
  : ["batch", "eval"].map(apart).every(({ status }) => status === 0);
process.exitCode = passed ? 0 : 1;
