import { expect, test } from "vitest";
import { memoryJournal } from "../../src/core/journal.ts";
import { recoverCalls } from "../../src/workers/coordinator/run-recorder.ts";
import { roundKeys } from "../../src/workers/keys.ts";
import { drain } from "../../src/workers/stream.ts";
import { openReportChannel } from "../../src/workers/worker/report-channel.ts";
import { redisTest } from "./support.js";

redisTest("a successor reads the journal, and from then on only it can write", async ({ client, keys }) => {
  const ticket = { id: "t", root: "root" };
  const attempt = (number) => openReportChannel({ redis: client, round: "r", worker: `w${number}` }, ticket, number);
  const entry = (key) => ({ runId: "run", key, reply: { text: key } });
  await client.hset(roundKeys("r").holders, "t", 0);

  const stalled = await attempt(1);
  await stalled.send({ type: "entries", entries: [entry("in time")] });
  const successor = await attempt(3);
  expect(successor.inherited).toEqual([entry("in time")]);
  expect(await attempt(2)).toBeUndefined();

  await stalled.send({ type: "entries", entries: [entry("too late")] });
  await stalled.send({ type: "end", trial: {} });
  await successor.send({ type: "end", trial: {} });
  expect([stalled.fenced.aborted, successor.fenced.aborted]).toEqual([true, false]);
  expect(await attempt(4)).toBeUndefined();
  const reports = (await client.xrange(roundKeys("r").inbox, "-", "+")).map(([, [, json]]) => JSON.parse(json));
  expect(reports.map(({ worker, notes }) => `${worker} ${notes[0].type}`)).toEqual(["w1 entries", "w3 end"]);
  expect(await keys()).toEqual([roundKeys("r").inbox]);
});

redisTest("a drain takes in a long backlog in order, and ends though messages keep coming", async ({ client }) => {
  const send = (message) => client.xadd("stream", "*", "json", JSON.stringify(message));
  const backlog = Array.from({ length: 450 }, (_, index) => index);
  await Promise.all(backlog.map(send));
  const taken = [];
  await drain(client, "stream", (message) => {
    taken.push(message);
    return send("later");
  });
  expect(taken.slice(0, 450)).toEqual(backlog);
});

test("a call that was only announced to a coordinator that died is not taken for one that was cut off", async () => {
  const store = { journal: memoryJournal() };
  const started = { runId: "run", key: "call", effect: { state: "started", tool: "refund" } };
  const reply = { runId: "run", key: "draw", reply: { text: "Refund it." } };
  const notes = [reply, started].map((entry) => ({ type: "entries", entries: [entry] }));
  await recoverCalls(store, { root: "root", notes });
  expect(await store.journal.read("root")).toEqual([reply]);
});
