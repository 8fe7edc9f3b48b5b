// Questions about stories, with all the stories as the knowledge base and with none. It needs a real model.
//   node bench/stories.js FOLDER [--model NAME] [--rows 60] [--skip 0] [--neighbours 1] [--with | --without]
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { hotpotqaBenchmark } from "../dist/eval/benchmarks/hotpotqa.js";
import { evaluate, openKnowledge } from "../dist/eval/index.js";
import { openStore } from "../dist/store/index.js";

const option = (value) => ({ type: "string", default: value });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: option("local:HuggingFaceTB/SmolLM3-3B"),
    rows: option("60"),
    skip: option("0"),
    neighbours: option("1"),
    with: { type: "boolean" },
    without: { type: "boolean" },
    verbose: { type: "boolean" },
  },
});
const [folder = "../shared/data/stories"] = positionals;

const place = ({ file, question }) =>
  createHash("sha256")
    .update(file + question)
    .digest("hex");
const questions = readFileSync(join(folder, "questions.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .sort((a, b) => (place(a) < place(b) ? -1 : 1))
  .slice(Number(values.skip), Number(values.skip) + Number(values.rows));

function grade({ answer, label, alternatives = label }) {
  const { metrics } = hotpotqaBenchmark.grade({ label: alternatives, answer });
  return { correct: metrics.f1 >= 0.5, metrics };
}

const store = openStore(".coppice");
async function score(method, knowledge) {
  const rows = [];
  const { methods, usage, status } = await evaluate(
    questions.map(({ question, answers }) => ({ question, answers })),
    {
      model: values.model,
      methods: [method],
      instructions: "Answer in a few words.",
      baseline: false,
      concurrency: 1,
      knowledge,
      grade,
      store,
      onRow(row) {
        if (values.verbose) console.log(JSON.stringify([row.question, row.label, row.answer, row.citations]));
        rows.push({ ...row, story: questions[rows.length].file });
      },
    },
  );
  const [{ n, correct }] = methods;
  const f1 = rows.reduce((sum, { metrics }) => sum + (metrics?.f1 ?? 0), 0) / n;
  console.log(
    `${method}: ${status}, ${correct} of ${n} right, mean F1 ${f1.toFixed(3)}, ${usage.inputTokens} prompt tokens`,
  );
  return rows;
}

const direct = "io(temperature=0)";
if (!values.with) await score(direct);
if (!values.without) {
  const knowledge = await openKnowledge(join(folder, "texts"));
  const rows = await score(`cite(method=${direct},neighbours=${values.neighbours})`, knowledge);
  const flat = (text) => text.replace(/\s+/g, " ");
  const citations = rows.flatMap((row) => row.citations ?? []);
  const found = citations.filter(({ file, quote }) =>
    flat(readFileSync(join(folder, "texts", file), "utf8")).includes(quote),
  );
  console.log(`${found.length} of ${citations.length} citations are in the file that they name`);
  const isShown = ({ question, story }) =>
    knowledge(question, Number(values.neighbours)).some(({ file }) => file === story);
  const groups = {
    "with a citation": rows.filter((row) => row.citations?.length > 0),
    "said not to be in the documents": rows.filter((row) => row.citations?.length === 0),
  };
  for (const [name, some] of Object.entries(groups)) {
    const [right, missed] = [some.filter((row) => row.correct), some.filter((row) => !isShown(row))];
    console.log(
      `${name}: ${some.length}, of which ${right.length} right and ${missed.length} shown only other stories`,
    );
  }
  if (found.length < citations.length) process.exitCode = 1;
}
store.close();
