// Eight samples of one prompt on SmolLM2-1.7B: together, against one after another. Needs an idle machine.
import { cpus } from "node:os";
import { localModel } from "../dist/models/local/model.js";

const TARGET = 1.8;
const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8];
const REPLY_TOKENS = Number(process.argv[2] ?? 32);
const content =
  "A baker fills 7 trays with 12 rolls each, and sells three quarters of them. How many are left? Explain each step.";

const model = await localModel("HuggingFaceTB/SmolLM2-1.7B-Instruct", { replyTokens: REPLY_TOKENS });
const { signal } = new AbortController();
const said = new Set();

function onProgress({ message }) {
  if (!said.has(message)) console.error(message);
  said.add(message);
}

function draw(seeds, maxTokens) {
  return Promise.all(model.sample({ messages: [{ role: "user", content }], maxTokens }, { seeds, signal, onProgress }));
}

async function secondsFor(label, waves) {
  const start = performance.now();
  let tokens = 0;
  for (const seeds of waves) for (const reply of await draw(seeds)) tokens += reply.outputTokens;
  const seconds = (performance.now() - start) / 1000;
  console.log(`${label}: ${tokens} tokens in ${seconds.toFixed(1)} s, ${(tokens / seconds).toFixed(1)} a second`);
  return seconds;
}

// Loading and reading the prompt are paid once either way, so neither side is charged for them.
await draw([0], 1);
console.log(`${model.name} on ${cpus().length} x ${cpus()[0]?.model}, replies of up to ${REPLY_TOKENS} tokens`);
const singly = await secondsFor(
  "One after another",
  SEEDS.map((seed) => [seed]),
);
const together = await secondsFor("Together", [SEEDS]);
const ratio = singly / together;
console.log(`Together is ${ratio.toFixed(2)} times as fast (target ${TARGET}): ${ratio >= TARGET ? "met" : "MISSED"}`);
if (ratio < TARGET) process.exitCode = 1;
