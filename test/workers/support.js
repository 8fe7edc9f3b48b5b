import { Redis } from "ioredis";
import { onTestFinished, test, vi } from "vitest";
import { openQueue } from "../../src/cli/queue.ts";
import { batch, evaluate } from "../../src/eval/index.ts";
import { queueAddress } from "../../src/workers/address.ts";
import { connect } from "../../src/workers/connection.ts";
import { work } from "../../src/workers/worker/worker.ts";
import { folder, newStore } from "../eval/support.js";
import { hasRedis, startRedis } from "./redis.js";

export const until = (check) => vi.waitFor(check, { timeout: 90_000, interval: 50 });

/** A test that is given its own Redis, with `keys()` and a `client`. */
export function redisTest(name, body, settings = []) {
  test(name, { timeout: 240_000 }, async ({ skip }) => {
    if (!hasRedis)
      skip("redis-server is not on PATH. Install it, as with `apt-get install redis-server` or `brew install redis`.");
    const redis = await startRedis(settings);
    const password = settings[0] === "--requirepass" ? settings[1] : undefined;
    const client = new Redis(redis.url, { password, maxRetriesPerRequest: null }).on("error", () => {});
    onTestFinished(async () => {
      client.disconnect();
      await redis.close();
    });
    await body({ ...redis, client, keys: () => client.keys("*") });
  });
}

/** A worker in this process, with `model` for whichever a job names. `cut` drops its connection for good. */
export async function startWorker({ url }, model, { concurrency, ...workerConfig } = {}) {
  const said = [];
  const say = (line) => said.push(line);
  const connection = await connect(queueAddress(url), say);
  const stopping = new AbortController();
  const working = work({
    connection,
    concurrency,
    say,
    signal: stopping.signal,
    workerConfig: {
      folder: folder(),
      load: async (settings) => settings,
      modelFor: ({ name }) => ({ name, choice: concurrency ? Object.assign(model, { concurrency }) : model }),
      ...workerConfig,
    },
  });
  async function stop() {
    stopping.abort();
    await working;
    connection.close();
  }
  onTestFinished(() => {
    connection.close();
    return stop();
  });
  return { said, stop, cut: connection.close };
}

/** `evaluate`, or with `method` a `batch`, through the queue. The promise has the coordinator's lines as `said`. */
export function onQueue({ url }, rows, { flags, settings, objects = {}, store = newStore(), ...options }) {
  const said = [];
  const setup = { folder: folder(), settings: { task: options.task, ...settings }, objects };
  const command = { setup, flags: { queue: url, stallTimeout: 60, ...flags } };
  async function run() {
    const queue = await openQueue(
      command,
      { methods: [], models: ["mock"] },
      { store, say: (line) => said.push(line) },
    );
    const start = options.method ? batch : evaluate;
    return start(rows, { ...options, store, model: queue.models[0], remote: queue.remote }).finally(queue.close);
  }
  return Object.assign(run(), { said });
}

/** What must not depend on where the rows ran. */
export const findings = ({ methods }) =>
  methods.map(({ name, n, correct, failed, notRun, usage, metrics, baseline }) => ({
    name,
    counts: [n, correct, failed, notRun],
    usage,
    metrics,
    baseline,
  }));

export function newGate() {
  let release;
  const gate = new Promise((resolve) => {
    release = resolve;
  });
  return { gate, release };
}
