// LangGraph.js's side of race-langgraph.js. It is copied beside the peer's node_modules and run there:
// node langgraph.mjs API SHAPE THOUGHTS FOLDER
import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { Annotation, END, entrypoint, Send, START, StateGraph, task } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";

const [api, shape, size, folder] = process.argv.slice(2);
const THOUGHTS = Number(size);
const branches = () => Array.from({ length: THOUGHTS }, (_, i) => `Take branch ${i}`);

// Every task of a wide step listens to one signal, which Node would warn of.
setMaxListeners(0);

let calls = 0;
const model = async (_prompt) => `Thought ${++calls}`;

const WORKFLOWS = {
  graph: {
    wide(checkpointer) {
      const reducer = (all, more) => all.concat(more);
      return new StateGraph(Annotation.Root({ thoughts: Annotation({ reducer, default: () => [] }) }))
        .addNode("think", async ({ prompt }) => ({ thoughts: [await model(prompt)] }))
        .addConditionalEdges(START, () => branches().map((prompt) => new Send("think", { prompt })))
        .compile({ checkpointer });
    },
    // The state holds the last thought alone: a list of all of them would be written again at every step.
    chained(checkpointer) {
      return new StateGraph(Annotation.Root({ last: Annotation(), steps: Annotation() }))
        .addNode("think", async ({ last, steps = 0 }) => ({
          last: await model(`Go on from: ${last}`),
          steps: steps + 1,
        }))
        .addEdge(START, "think")
        .addConditionalEdges("think", ({ steps }) => (steps < THOUGHTS ? "think" : END))
        .compile({ checkpointer });
    },
  },
  functional: {
    wide(checkpointer) {
      const think = task("think", model);
      return entrypoint({ name: "wide", checkpointer }, async () => {
        return (await Promise.all(branches().map((prompt) => think(prompt)))).at(-1);
      });
    },
    chained(checkpointer) {
      const think = task("think", model);
      return entrypoint({ name: "chained", checkpointer }, async ({ last }) => {
        for (let i = 0; i < THOUGHTS; i++) last = await think(`Go on from: ${last}`);
        return last;
      });
    },
  },
};

const began = performance.now();
const before = process.cpuUsage();
const checkpointer = SqliteSaver.fromConnString(join(folder, "checkpoints.db"));
// "async" writes each step while the next one runs. "sync" is slower, and "exit" writes nothing until the end.
const config = { configurable: { thread_id: "race" }, durability: "async", recursionLimit: THOUGHTS + 10 };
await WORKFLOWS[api][shape](checkpointer).invoke({ last: "the start" }, config);
const stored = checkpointer.db.prepare("SELECT count(DISTINCT task_id) FROM writes").pluck().get();
checkpointer.db.close();
const seconds = (performance.now() - began) / 1000;
const { user, system } = process.cpuUsage(before);

if (calls !== THOUGHTS || stored < THOUGHTS) throw new Error(`It made ${calls} calls and stored ${stored} steps.`);
const megabytes = process.resourceUsage().maxRSS / 1024;
console.log(JSON.stringify({ seconds, cpuSeconds: (user + system) / 1e6, megabytes }));
