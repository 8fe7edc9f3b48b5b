// llama.cpp rounds differently in each shape of batch. A simulated model does not, so here replies must match exactly.
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { createBatch } from "../../src/models/local/batch.ts";
import { seedAt, writeReplies } from "../../src/models/local/generation.ts";

const END = 9;

/** Mostly what followed the last token before, so that drafts are often right. Every earlier token has a say. */
const { nextToken } = vi.hoisted(() => ({
  nextToken(tokens, seed) {
    const mixed = (tokens.reduce((sum, token) => (sum * 31 + token + 1) % 1_000_003, 7) + seed) % 100;
    const before = tokens.lastIndexOf(tokens.at(-1), -2);
    return mixed < 75 && before >= 0 ? tokens[before + 1] : mixed % 10;
  },
}));

vi.mock("../../src/models/local/native.ts", () => {
  const files = new Map();
  function nativeContext({ contextSize, recurrent }) {
    const held = [];
    let batch = 0;
    function add({ sequence, position, tokens, wanted }) {
      const all = [...(held[sequence] ?? []), ...tokens];
      if (all.length !== position + tokens.length || all.length > contextSize) throw new Error("Misplaced tokens.");
      held[sequence] = all;
      const own = batch;
      const logitsAt = (at) => ({
        async draw({ seed }) {
          if (own !== batch) throw new Error("Stale logits.");
          return { token: nextToken(all.slice(0, at + 1), seed), probability: 1 };
        },
      });
      return new Map(wanted.flatMap((is, i) => (is ? [[position + i, logitsAt(position + i)]] : [])));
    }
    return {
      async evaluate(feeds) {
        batch++;
        return feeds.map(add);
      },
      truncate(sequence, length) {
        held[sequence] = held[sequence]?.slice(0, recurrent ? 0 : length) ?? [];
        return held[sequence].length;
      },
      save: async (sequence, _, path) => files.set(path, held[sequence]),
      async load(sequence, path) {
        held[sequence] = files.get(path);
        return held[sequence];
      },
      async dispose() {},
    };
  }
  return { nativeContext };
});

function simulatedModel(recurrent) {
  return {
    gpuLayers: 0,
    llama: {},
    fileInsights: { isRecurrent: recurrent, estimateContextResourceRequirements: () => ({ cpuRam: 0 }) },
    createContext: async ({ sequences, contextSize }) => ({ totalSequences: sequences, contextSize, recurrent }),
    isEogToken: (token) => token === END,
    detokenize: (tokens) => tokens.join(""),
  };
}

function alone(prompt, seed, maxTokens) {
  const reply = [];
  while (reply.length < maxTokens) {
    const token = nextToken([...prompt, ...reply], seedAt(seed, reply.length));
    if (token === END) break;
    reply.push(token);
  }
  return reply.join("");
}

test("every sample is the reply that its seed gives alone, however requests share, fork, draft and move", async () => {
  const tokens = (maxLength) => fc.array(fc.nat(END - 1), { minLength: 1, maxLength, size: "max" });
  const request = fc.record({
    shared: fc.constantFrom(0, 20, 150, 490),
    own: tokens(20),
    seeds: fc.array(fc.nat(50), { minLength: 1, maxLength: 10 }),
    maxTokens: fc.integer({ min: 1, max: 30 }),
    afterAnother: fc.boolean(),
  });
  const machine = fc.record({ slots: fc.constantFrom(1, 2, 5, 16), recurrent: fc.boolean() });
  const start = Array.from({ length: 490 }, (_, i) => (i * i) % END);

  const property = fc.asyncProperty(machine, fc.array(request, { maxLength: 6 }), async (given, requests) => {
    const model = simulatedModel(given.recurrent);
    const prefixes = { restore: async () => false, keep: async () => {} };
    const generate = createBatch(model, { ...given, contextTokens: 540, threads: 1, threadsNow: () => 1, prefixes });
    const firstReply = new Promise((resolve) => {
      model.onReply = resolve;
    });
    const writing = requests.map(async ({ shared, own, seeds, maxTokens, afterAnother }, place) => {
      if (afterAnother && place > 0) await firstReply;
      const prompt = { text: "", tokens: [...start.slice(0, shared), ...own] };
      const texts = [];
      await new Promise((resolve, fail) => {
        function onReply(index, { text }) {
          texts[index] = text;
          model.onReply();
          if (Object.keys(texts).length === seeds.length) resolve();
        }
        const { signal } = new AbortController();
        const job = { capacity: prompt.tokens.length + maxTokens, fixed: shared, signal, fail };
        generate(job, writeReplies(model, { prompt, maxTokens, seeds, sampling: { temperature: 1 }, onReply }));
      });
      expect(texts).toEqual(seeds.map((seed) => alone(prompt.tokens, seed, maxTokens)));
    });
    await Promise.all(writing);
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 40) });
});
