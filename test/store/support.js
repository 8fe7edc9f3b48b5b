/** Plays the engine's part. It imports nothing, so that child processes can use it too. */
export const usage = { calls: 1, cachedCalls: 0, inputTokens: 5, outputTokens: 2, costUsd: null, spentUsd: null };

export const ask = (content) => ({ messages: [{ role: "user", content }] });

export const entry = (runId, key, text = `reply ${key}`) => ({
  runId,
  key,
  reply: { text, finish: "stop", inputTokens: 5, outputTokens: 2 },
});

export const thought = (id, value, parents = []) => ({
  id,
  operation: "generate",
  step: "s",
  parents,
  index: 0,
  value,
});

export const job = (runId) => ({ runId, kind: "eval", method: "cot", model: "mock", title: "a.csv", recipe: { n: 3 } });

export function start(store, runId, { question = "What is 6 x 7?", root = "root", parent, at = Date.now() } = {}) {
  const header = { root, problem: ask(question), seed: 0, method: "cot", model: "mock", task: "t", budget: {}, parent };
  const send = (event) => store.record({ ...event, runId, at: event.at ?? at });
  send({ type: "run-started", header });
  return {
    header,
    send,
    async call(key, request = ask(question), text = `reply ${key}`) {
      send({ type: "request", keys: [key], model: "mock", request });
      await store.journal.append(root, [entry(runId, key, text)]);
      send({ type: "reply", key, cached: false, usage, at: at + 5 });
      send({ type: "thought", thought: thought(key, text) });
    },
    finish(answer = "42") {
      const summary = { runId, status: "answered", answer, warnings: ["careful"], seconds: 1.5, usage };
      send({ type: "run-finished", summary });
      return summary;
    },
  };
}
