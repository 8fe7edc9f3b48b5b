// One job through the library, with the store on: node library-job.js batch|eval|tune BASE_URL
// It reads rows.jsonl and recipe.json from the working folder.
import { batch, evaluate, tune } from "../../dist/eval/index.js";
import { openStore } from "../../dist/store/index.js";

const [job, baseUrl] = process.argv.slice(2);
const store = openStore(".coppice");
const options = { recipe: "recipe.json", model: { name: "simulated", baseUrl }, store };
const JOBS = { batch: (data) => batch(data, { ...options, out: "out.csv" }), eval: evaluate, tune };
const { status } = await JOBS[job]("rows.jsonl", options);
store.close();
if (status !== "finished") throw new Error(`It ended ${status}.`);
