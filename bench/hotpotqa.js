// The agent on HotpotQA, beside a chain with no pages and a chain after one retrieval. It needs a real model.
//   node bench/hotpotqa.js FILE [--model NAME] [--offset 40] [--limit 60] [--method SPEC]...
// FILE is a part of the distractor set. The paragraphs of all its rows are the encyclopedia.
import { parseArgs } from "node:util";
import { reportText } from "../dist/cli/report-text.js";
import { corpusSource } from "../dist/environments/wikipedia/corpus.js";
import { readCorpus } from "../dist/environments/wikipedia/corpus-files.js";
import { evaluate } from "../dist/eval/index.js";
import { openStore } from "../dist/store/index.js";
import { hotpotqa } from "../dist/tasks/index.js";

const option = (value) => ({ type: "string", default: value });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: option("local:HuggingFaceTB/SmolLM3-3B"),
    offset: option("40"),
    limit: option("60"),
    method: { ...option(["cot", "augment(method=cot,neighbours=3)", "react"]), multiple: true },
  },
});
const [corpus] = positionals;
if (!corpus) throw new Error("Name a file of HotpotQA's distractor set.");

// The retrieval has the agent's own index, and the whole question as its query.
const source = corpusSource(await readCorpus(corpus));
async function knowledge(question, count) {
  const { similar = [question] } = await source.search(question);
  const found = await Promise.all(similar.slice(0, count).map((title) => source.search(title)));
  return found.map(({ page }) => ({ text: `${page.title}: ${page.text}` }));
}

const store = openStore(".coppice");
const report = await evaluate(corpus, {
  model: values.model,
  task: hotpotqa({ corpus }),
  methods: values.method,
  offset: Number(values.offset),
  limit: Number(values.limit),
  baseline: false,
  knowledge,
  store,
});
store.close();
console.log(reportText(report));
