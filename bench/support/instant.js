import { solve } from "../../dist/index.js";

/** A simulated model that answers at once. The shipped mock remembers every call, which would be measured too. */
export function instantModel(write) {
  return {
    name: "instant",
    id: "instant",
    price: { input: 0, output: 0 },
    sample: (_, { seeds }) =>
      seeds.map(async (seed) => ({ text: write(seed), finish: "stop", inputTokens: 12, outputTokens: 4 })),
  };
}

const step = { name: "think", prompt: (last) => `Go on from: ${last}`, parse: ({ text }) => [text] };

const SHAPES = {
  async sampled(cx, start, n) {
    return (await cx.generate(start, step, { n })).at(-1);
  },
  async wide(cx, start, n) {
    const branch = (i) => cx.generate(start, { ...step, prompt: () => `Take branch ${i}` });
    return (await Promise.all(Array.from({ length: n }, (_, i) => branch(i)))).at(-1)[0];
  },
  async chained(cx, start, n) {
    let last = start;
    for (let i = 0; i < n; i++) [last] = await cx.generate(last, step);
    return last;
  },
};

/** One stored run of `calls` trivial thoughts, each from a call of its own. */
export async function think(store, shape, calls) {
  async function method(cx, problem) {
    const last = await SHAPES[shape](cx, cx.derive(problem, "start", "the start"), calls);
    return cx.derive(last, "answer", { answer: last.value, reply: { text: last.value } });
  }
  const model = instantModel((seed) => `Thought ${seed}`);
  const { status, usage } = await solve("Think.", { model, method, store, budget: { calls } });
  if (status !== "answered" || usage.calls !== calls) {
    throw new Error(`The run ended ${status}, at ${usage.calls} calls.`);
  }
}
