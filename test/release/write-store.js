// Writes this version's fixture: `npm run build && node test/release/write-store.js`. A released one is never rewritten.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { batch, evaluate } from "../../dist/eval/index.js";
import { edit, solve } from "../../dist/index.js";
import { openStore } from "../../dist/store/index.js";
import { mockModel } from "../../dist/testing.js";
import { contentsOf, newModel, order, ownMethod, QUESTION } from "./stored-runs.js";

const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
const folder = fileURLToPath(new URL(`stores/${version}`, import.meta.url));
mkdirSync(folder);
const store = openStore(folder);
const model = newModel();
const run = (runId, options) => solve(QUESTION, { store, model, runId, seed: 1, ...options });

const { graph } = await run("own", { method: ownMethod });
await edit("own", graph.thoughts.find(({ step }) => step === "merge").id, "Answer: 8", {
  store,
  model,
  method: ownMethod,
});
await run("stopped", { method: ownMethod, seed: 2, budget: { calls: 4 } });
await run("vote", { method: "self-consistency(samples=5,stop=none)" });
await run("cut-short", { method: "cot", model: mockModel({ text: "So", finish: "length" }, { name: "brief" }) });

const slips = mockModel("So 42 / 6 = 8.\nAnswer: 8", { name: "slips" });
await run("forest", { task: "math", method: "fot(tree=cot,size=2)", model: slips, memory: `${folder}/failures.jsonl` });

const orders = mockModel(
  ({ prompt }) => `Thought: Go on.\nAction: ${prompt.includes("on their way") ? "finish[7]" : 'order[{"crates":7}]'}`,
  { name: "orders" },
);
const agent = { method: "react(protocol=text)", model: orders, tools: [order] };
await run("agent", { ...agent, approve: () => true });
await run("waiting", { ...agent, seed: 2 });

const rows = [7, 6].map((answer) => ({ question: `What is 42 / ${42 / answer}?`, answer }));
await evaluate(rows, { store, model, runId: "evaluation", methods: ["cot", "self-consistency(samples=3)"] });
await batch(rows, { store, model, runId: "batch", method: "cot" });

writeFileSync(`${folder}/contents.json.gz`, gzipSync(JSON.stringify(contentsOf(store))));
store.close();
// A store hides itself from git.
rmSync(`${folder}/.gitignore`);
