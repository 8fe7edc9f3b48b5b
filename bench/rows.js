// Peak memory of `eval` and `batch` over a large file, with the store on and a simulated model that answers at once.
// Usage: node bench/rows.js [ROWS] [eval|batch|workbook]
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { writeXlsx } from "hucre/xlsx";
import { batch, evaluate } from "../dist/eval/index.js";
import { openStore } from "../dist/store/index.js";

// A workbook is parsed whole, and the other files stream.
const LIMIT_MB = { batch: 500, eval: 500, workbook: 600 };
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

/** As Excel saves one: its text in a shared table, and its ids, dates and amounts with formats. */
async function writeWorkbook(path, rows) {
  const columns = Object.entries({ id: "000000", due: "dd/mm/yyyy", amount: "#,##0.00", question: "", answer: "" }).map(
    ([key, numFmt]) => ({ key, header: key, numFmt }),
  );
  const data = Array.from({ length: rows }, (_, n) => ({
    id: n,
    due: new Date(Date.UTC(2026, 0, n % 365)),
    amount: n / 7,
    question: `${STORY.repeat(2)}What is twice ${n}?`,
    answer: 2 * n,
  }));
  writeFileSync(path, await writeXlsx({ sheets: [{ name: "Rows", columns, data }] }));
}

async function measure(kind, rows) {
  const folder = mkdtempSync(join(tmpdir(), "coppice-bench-"));
  const data = join(folder, kind === "workbook" ? "rows.xlsx" : "rows.jsonl");
  const store = openStore(join(folder, "store"));
  try {
    if (kind === "workbook") apart("write", data);
    else writeRows(data, rows);
    const options = { model, store, out: join(folder, kind === "workbook" ? "out.xlsx" : "out.csv") };
    const { status, usage, seconds } =
      kind === "eval"
        ? await evaluate(data, { ...options, methods: ["io", "cot"] })
        : await batch(data, { ...options, method: "cot" });
    const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
    const [peak, cpu] = [maxRSS / 1024, (userCPUTime + systemCPUTime) / 1e6].map(Math.round);
    console.log(
      `${kind}: ${rows} rows, ${usage.calls} calls, ${status} in ${seconds} s (${cpu} s of CPU), peak ${peak} MB (simulated model)`,
    );
    return status === "finished" && peak < LIMIT_MB[kind];
  } finally {
    store.close();
    rmSync(folder, { recursive: true });
  }
}

const [rows = "100000", kind, path] = process.argv.slice(2);
// A process for each, so that none inherits another's peak.
const apart = (...args) =>
  spawnSync(process.execPath, [fileURLToPath(import.meta.url), rows, ...args], { stdio: "inherit" });
if (kind === "write") await writeWorkbook(path, Number(rows));
else if (kind) process.exitCode = (await measure(kind, Number(rows))) ? 0 : 1;
else
  process.exitCode = ["batch", "eval", "workbook"].map((one) => apart(one)).every(({ status }) => status === 0) ? 0 : 1;
