import { readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { expect, test, vi } from "vitest";
import { child, failure, fileIn, folder, open } from "./fixtures.js";
import { entry, job, start } from "./support.js";

vi.setConfig({ testTimeout: 60_000 });
const patiently = { timeout: 20_000 };

test("a live run can be followed but not resumed or deleted, until its process is killed", async () => {
  const dir = folder();
  const holder = child(["hold", dir]);
  const pid = await holder.next();
  const store = open(dir);
  await expect.poll(() => store.graph("held").thoughts.length, patiently).toBe(1);
  expect(store.list().map((run) => run.status)).toEqual(["running", "running"]);
  const refusal = failure("input", new RegExp(`still running, in process ${pid}`));
  expect(() => start(store, "held")).toThrow(refusal);
  expect(() => store.startJob(job("job"))).toThrow(refusal);
  expect(() => store.delete("held")).toThrow(refusal);

  await holder.kill();
  expect(store.list().map((run) => run.status)).toEqual(["interrupted", "interrupted"]);
  start(store, "held").finish();
  expect(store.get("held").status).toBe("answered");
});

test("an appended reply survives kill -9", async () => {
  const dir = folder();
  expect(await child(["dieAfterAppend", dir]).exited).toEqual([null, "SIGKILL"]);
  const store = open(dir);
  expect(await store.journal.read("root")).toEqual([entry("dead", "k")]);
  expect(store.calls("dead")).toMatchObject([{ key: "k", entry: entry("dead", "k") }]);
});

test.runIf(process.platform === "linux")("a zombie's run is interrupted", async () => {
  const dir = folder();
  const pid = await child(["hold", dir], '"$@" & exec sleep 60').next();
  process.kill(pid, "SIGKILL");
  await expect.poll(() => readFileSync(`/proc/${pid}/stat`, "utf8"), patiently).toContain(") Z ");
  expect(open(dir).get("held").status).toBe("interrupted");
});

test("a reused pid is not the owner, and an owner on another host lives until it falls silent", () => {
  const dir = folder();
  const store = open(dir);
  const sql = new Sqlite(fileIn(dir));
  start(store, "a");
  sql.exec(`UPDATE runs SET owner = json_set(owner, '$.pid', ${process.ppid})`);
  expect(store.get("a").status).toBe("interrupted");
  sql.exec("UPDATE runs SET owner = json_set(owner, '$.host', 'elsewhere')");
  expect(store.get("a").status).toBe("running");
  sql.exec("UPDATE runs SET active_at = active_at - 61000");
  expect(store.get("a").status).toBe("interrupted");
  expect(() => store.close()).toThrow(failure("store", /resumed or deleted by another process/));
});

test("a run that is deleted under its owner spoils neither the next run nor its neighbours", async () => {
  const dir = folder();
  const store = open(dir);
  const [kept, gone] = [start(store, "kept"), start(store, "gone")];
  new Sqlite(fileIn(dir)).exec("DELETE FROM runs WHERE id = 'gone'");
  start(store, "next").finish();
  await gone.call("late");
  await kept.call("k");
  expect(store.calls("next")).toEqual([]);
  expect(new Sqlite(fileIn(dir)).prepare("SELECT count(*) FROM journal").raw().get()).toEqual([1]);
  expect(store.calls("kept")).toHaveLength(1);
  kept.finish();
  expect(() => gone.finish()).toThrow(failure("store", /gone was resumed or deleted/));
});

test("an open store stops once a later version has upgraded its file", () => {
  const dir = folder();
  const store = open(dir);
  start(store, "before").finish();
  new Sqlite(fileIn(dir)).exec("PRAGMA user_version = 99");
  expect(() => start(store, "after")).toThrow(failure("store", /newer version/));
});

test("processes that create one store at once lose nothing, and only one gets a contested run", async () => {
  const dir = join(folder(), "new");
  const racers = ["a", "b", "c"].map((name) => child(["race", dir, name]));
  for (const racer of racers) await racer.next();
  for (const racer of racers) racer.go();
  const ends = await Promise.all(racers.map((racer) => racer.next()));
  expect(ends.map((end) => end.code ?? end).sort()).toEqual(["input", "input", "won"]);
  const store = open(dir);
  expect(await store.journal.read("root")).toHaveLength(300);
  for (const name of ["a", "b", "c"]) expect(store.graph(name).thoughts).toHaveLength(100);
});
