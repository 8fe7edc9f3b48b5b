// The CPU time of tune on 10,000 labelled rows, with a store on disk and models that answer at once.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { tune } from "../dist/eval/index.js";
import { openStore } from "../dist/store/index.js";
import { itemModel, itemRow, labelModel, labelRow, labelTask } from "./support/simulated.js";
import { target } from "./support/targets.js";

const ROWS = 10_000;
const cheap = (modelOf) => modelOf("cheap", (hardness) => 0.7 * hardness ** 3, { price: { input: 0.1, output: 0.4 } });
const strong = (modelOf) => modelOf("strong", (hardness) => 0.3 * hardness ** 3, { price: { input: 2, output: 8 } });
/** Its words give the label away, so that examples are kept. */
const hinted = (id) => ({ ...labelRow(id), question: `About ${id % 3 ? labelRow(id).answer : "it"}. Case ${id}` });

for (const [name, rowOf, modelOf, task] of [
  ["open answers", itemRow, itemModel],
  ["labels, with examples", hinted, labelModel, labelTask],
]) {
  const folder = mkdtempSync(join(tmpdir(), "coppice-tune-"));
  const store = openStore(folder);
  const rows = Array.from({ length: ROWS }, (_, id) => rowOf(id));
  const before = process.cpuUsage();
  const { chosen, usage } = await tune(rows, { task, store, maxError: 0.05, model: [cheap(modelOf), strong(modelOf)] });
  const { user, system } = process.cpuUsage(before);
  store.close();
  rmSync(folder, { recursive: true });
  console.log(`${name}: ${usage.calls} calls, and ${chosen}`);
  target("seconds of CPU", (user + system) / 1e6, { most: 30 });
}
