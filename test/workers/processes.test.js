import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { asked, doubles, jsonLines, linesOf } from "../eval/support.js";
import { project } from "../support/command.js";
import { freePort } from "./redis.js";
import { newGate, redisTest, until } from "./support.js";

/** Three calls, one after another, so that a run can be cut in the middle. */
const STEPS = `export default async (cx, problem) => {
  const step = (name) => ({
    name,
    prompt: (before) => name + ": " + (before.messages?.[0].content ?? before),
    parse: ({ text }) => [text],
  });
  let thought = problem;
  for (const name of ["read", "think", "answer"]) [thought] = thought ? await cx.generate(thought, step(name)) : [];
  return thought && cx.derive(thought, "end", { answer: thought.value.split(" ").at(-1), reply: { text: thought.value } });
};`;

const promptOf = (body) => body.messages.at(-1).content;
/** The same prompt gets the same reply, which is wrong on every fifth row. */
function reply(body) {
  const n = asked(promptOf(body));
  return `It is twice ${n}. Answer: ${n % 5 === 0 ? 1 : 2 * n}`;
}

/** A project whose workers each have a folder of their own. Every process is killed when the test ends. */
async function cluster(queue, script, files) {
  const { coppice, folder, ...rest } = await project(script, files);
  let workers = 0;

  function start(args, options) {
    const running = Object.assign(coppice(args, options), { said: "" });
    // The support's own reader has the stream, and this only listens in.
    running.child.stderr.on("data", (text) => {
      running.said += text;
    });
    onTestFinished(() => void running.child.kill("SIGKILL"));
    return running;
  }

  function worker(flags = [], own = {}) {
    const cwd = join(folder, `worker-${++workers}`);
    mkdirSync(cwd);
    const code = Object.entries({ ...files, ...own }).filter(([name]) => name.endsWith(".mjs"));
    for (const [name, text] of code) writeFileSync(join(cwd, name), text);
    return start(["worker", "--queue", queue, "--base-url", rest.endpoint.url, ...flags], { cwd });
  }
  return { ...rest, folder, start, worker };
}

async function kill(running) {
  running.child.kill("SIGKILL");
  await running;
}

const comparable = (path) => linesOf(path).map(({ runId: _id, seconds: _seconds, ...row }) => row);

redisTest("a worker, the coordinator and Redis are killed, and the results are those of one process", async (redis) => {
  // Once `allowed` requests have been answered, the rest are held, so that each kill falls in the middle of the run.
  let [allowed, answered, held, barrier] = [Infinity, 0, 0, newGate()];
  async function script(body, { request, index }) {
    while (index === 0 && answered >= allowed) {
      held++;
      await barrier.gate;
    }
    if (index === 0 && !request.aborted) answered++;
    return reply(body);
  }
  function allow(more) {
    barrier.release();
    [allowed, held, barrier] = [answered + more, 0, newGate()];
    return more < Infinity && until(() => expect([answered, held > 0]).toEqual([allowed, true]));
  }
  const files = { "rows.jsonl": jsonLines(doubles(40)), "steps.mjs": STEPS };
  const { start, worker, folder, model, endpoint } = await cluster(redis.url, script, files);
  const command = ["eval", "rows.jsonl", "--method", "./steps.mjs", "--method", "cot", "--skip-baseline", "--json"];
  const alone = await start([...command, ...model, "--store", "alone", "--out", "alone.jsonl"]);
  expect([alone.code, answered]).toEqual([0, 160]);

  [answered, allowed] = [0, 0];
  const workers = [1, 2, 3].map(() => worker(["--concurrency", "2"]));
  const queued = ["--queue", redis.url, "--stall-timeout", "3", "--model", "test", "--out", "queued.jsonl"];
  const first = start([...command, ...queued]);
  await until(() => expect(first.said).toContain("3 workers"));
  await allow(20);
  await kill(workers[0]);
  await allow(30);
  await kill(first);
  await allow(2);
  const [{ runId, status }] = (await start(["runs", "--json"])).json();
  expect(status).toBe("interrupted");
  const second = start(["resume", runId, "--json"]);
  await until(() => expect(second.said).toContain("2 workers"));
  await allow(25);
  await redis.client.save();
  await allow(20);
  // It comes back from a snapshot that is twenty calls old.
  await redis.kill();
  await until(() => expect(second.said).toContain("Lost the queue"));
  await redis.start();
  await allow(20);
  // And now with nothing.
  await redis.kill();
  redis.wipe();
  await redis.start();
  await allow(Infinity);

  const resumed = await second;
  const totals = ({ methods }) => methods.map(({ n, correct, usage }) => [n, correct, usage.calls, usage.outputTokens]);
  expect(resumed.code).toBe(0);
  expect(totals(resumed.json())).toEqual(totals(alone.json()));
  expect(comparable(join(folder, "queued.jsonl"))).toEqual(comparable(join(folder, "alone.jsonl")));
  // Only calls in flight are paid for twice: at each kill, those that were held and those not yet journalled.
  expect(answered).toBeLessThanOrEqual(160 + 2 * (2 + 3 * 4));
  expect(endpoint.requests.length).toBeGreaterThan(320);
  const shown = await start(["show", linesOf(join(folder, "queued.jsonl"))[2].runId]);
  expect(shown.stdout).toContain("It is twice 1.");
  await until(async () => expect(await redis.keys()).toEqual([]));
  expect(readdirSync(join(folder, "worker-2"))).toEqual(["steps.mjs"]);
});

redisTest(
  "a stalled worker's row is taken over from its journal, and its late reply changes nothing",
  async (redis) => {
    const gates = { slow: newGate(), test: newGate() };
    async function script(body) {
      if (!promptOf(body).startsWith("answer")) return reply(body);
      await gates[body.model].gate;
      return body.model === "slow" ? "Answer: 999" : reply(body);
    }
    const files = { "rows.jsonl": jsonLines(doubles(3).slice(1)), "steps.mjs": STEPS };
    const { start, worker, folder, endpoint } = await cluster(redis.url, script, files);
    const stalled = worker(["--model", "slow"]);
    const flags = ["--queue", redis.url, "--stall-timeout", "3", "--model", "test", "--method", "steps.mjs"];
    const running = start(["batch", "rows.jsonl", "--out", "out.jsonl", "--json", ...flags]);
    await until(() => expect(endpoint.requests).toHaveLength(6));
    stalled.child.kill("SIGSTOP");
    worker();
    await until(() => expect(endpoint.requests).toHaveLength(8));
    // The stalled worker gets its replies first, and has tried to deliver them by the time that it has left.
    gates.slow.release();
    stalled.child.kill("SIGCONT");
    stalled.child.kill("SIGTERM");
    expect((await stalled).code).toBe(0);
    gates.test.release();
    const summary = (await running).json();
    expect(linesOf(join(folder, "out.jsonl")).map((row) => row.coppice_answer)).toEqual(["2", "4"]);
    expect(summary).toMatchObject({ rows: { answered: 2 }, usage: { calls: 6, cachedCalls: 0 } });
    expect(summary.warnings).toContainEqual(expect.stringContaining("answers for test with its own model, slow"));
    expect(endpoint.requests).toHaveLength(8);
  },
);

redisTest("a row that kills its workers is reported, and takes no other row with it", async (redis) => {
  const task = `export default { answer: "number", check: (answer) => answer !== "4" || process.exit(7) };`;
  const files = { "rows.jsonl": jsonLines(doubles(4)), "task.mjs": task };
  const { start, worker, folder } = await cluster(redis.url, reply, files);
  const flags = ["--queue", redis.url, "--stall-timeout", "2", "--model", "test", "--task", "task.mjs"];
  const running = start(["batch", "rows.jsonl", "--out", "out.jsonl", ...flags]);
  for (let deaths = 0; deaths < 3; deaths++) expect((await worker()).code).toBe(7);
  worker();
  expect(await running).toMatchObject({ code: 1, stderr: expect.stringContaining("3 workers in a row died") });
  const statuses = linesOf(join(folder, "out.jsonl")).map(({ status }) => status);
  expect(statuses).toEqual(["answered", "answered", "failed", "answered"]);
});

redisTest(
  "a worker with another task module refuses, and the queue's password is never printed or stored",
  async (redis) => {
    const queue = redis.url.replace("//", "//:hunter%402@");
    const files = {
      "rows.jsonl": jsonLines(doubles(2)),
      "task.mjs": `import { answer } from "./kind.mjs"; export default { answer };`,
      "kind.mjs": `export const answer = "number";`,
    };
    const { start, worker, folder } = await cluster(queue, reply, files);
    const flags = ["--queue", queue, "--task", "task.mjs", "--model", "test", "--method", "cot", "--json"];
    const running = start(["eval", "rows.jsonl", ...flags]);
    const differing = worker([], { "kind.mjs": `process.exit(7);` });
    const refusal = /refuses.*task\.mjs, or a file that it imports, differs from the coordinator's/;
    await until(() => expect(running.said).toMatch(refusal));
    await until(() => expect(differing.said).toMatch(refusal));
    const same = worker();
    const { runId, methods } = (await running).json();
    expect(methods).toMatchObject([{ n: 2 }]);

    const locked = await start(["resume", runId]);
    expect(locked).toMatchObject({ code: 1, stderr: expect.stringContaining("COPPICE_QUEUE_PASSWORD") });
    expect((await start(["resume", runId], { env: { COPPICE_QUEUE_PASSWORD: "hunter@2" } })).code).toBe(0);
    const stored = readdirSync(join(folder, ".coppice")).map((name) => readFileSync(join(folder, ".coppice", name)));
    expect([running.said, differing.said, same.said, locked.stderr, ...stored].join()).not.toContain("hunter");
  },
  ["--requirepass", "hunter@2"],
);

test("with no Redis, the coordinator and a worker fail at once and leave nothing behind", async () => {
  const queue = `redis://127.0.0.1:${await freePort()}`;
  const { coppice, folder } = await project(reply, { "rows.jsonl": jsonLines(doubles(1)) });
  for (const command of [["eval", "rows.jsonl"], ["worker"]]) {
    const result = await coppice([...command, "--queue", queue]);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(`Cannot reach the queue at ${queue}`) });
  }
  expect(readdirSync(folder)).toEqual(["rows.jsonl"]);
});
