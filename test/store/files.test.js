import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { expect, onTestFinished, test, vi } from "vitest";
import { openStore } from "../../src/store/index.ts";
import { project } from "../support/command.js";
import { child, failure, fileIn, folder, open } from "./fixtures.js";
import { start, thought } from "./support.js";

vi.setConfig({ testTimeout: 60_000 });

async function storeWithRun() {
  const dir = folder();
  const store = openStore(dir);
  const run = start(store, "a");
  await run.call("k");
  run.finish();
  store.close();
  return dir;
}

function overwrite(file, change) {
  const bytes = readFileSync(file);
  change(bytes);
  writeFileSync(file, bytes);
}

test("its files are private, versioned and ignored by git, and the user's own are not ignored", () => {
  const project = folder();
  execFileSync("git", ["init", "-q"], { cwd: project });
  const dir = join(project, "it's a #store? 100% é");
  start(open(dir), "a");
  expect(statSync(dir).mode & 0o777).toBe(0o700);
  expect(readdirSync(dir).map((name) => statSync(join(dir, name)).mode & 0o777)).toEqual([0o600, 0o600, 0o600, 0o600]);
  writeFileSync(join(dir, "mine.txt"), "");
  const untracked = execFileSync("git", ["status", "--porcelain", "-uall"], { cwd: project, encoding: "utf8" });
  expect(untracked).toMatch(/^[^\n]*mine\.txt"\n$/);
  const pragmas = "SELECT * FROM pragma_application_id, pragma_user_version, pragma_journal_mode";
  expect(new Sqlite(fileIn(dir)).prepare(pragmas).raw().get()).toEqual([0x436f7070, 2, "wal"]);
});

test.each([
  ["no .gitignore", undefined],
  ["a .gitignore of its own", "*.log\n"],
  ["one with no last line break", "*.log"],
  ["one saved on Windows", "\uFEFF*.log\r\n"],
])("in a project's folder with %s, git adds the user's files and no prompt", async (_, rules) => {
  const { folder: dir, coppice, model } = await project(() => "Answer: 4", { "coppice.dbml": "" });
  const git = (...args) => execFileSync("git", args, { cwd: dir, encoding: "utf8" });
  git("init", "-q");
  if (rules) for (const name of [".gitignore", "a.log"]) writeFileSync(join(dir, name), rules);
  expect((await coppice(["solve", "2 + 2?", "--store", ".", ...model])).code).toBe(0);
  const written = readFileSync(join(dir, ".gitignore"), "utf8");
  start(open(dir), "a");
  git("add", "--all");
  expect(git("ls-files")).toBe(".gitignore\ncoppice.dbml\n");
  expect(readFileSync(join(dir, ".gitignore"), "utf8")).toBe(written);
});

test("a store that git could see is ignored from the next time that it is opened", async () => {
  const dir = await storeWithRun();
  execFileSync("git", ["init", "-q"], { cwd: dir });
  writeFileSync(join(dir, ".gitignore"), "*.log\n");
  open(dir);
  expect(execFileSync("git", ["status", "--porcelain"], { cwd: dir, encoding: "utf8" })).toBe("?? .gitignore\n");
});

test.each([
  ["a text file", /corrupt/, (file) => writeFileSync(file, "my notes\n".repeat(100))],
  ["a single byte", /not a Coppice store/, (file) => writeFileSync(file, "x")],
  ["a file cut short", /corrupt/, (file) => truncateSync(file, statSync(file).size / 2)],
  ["a damaged page", /corrupt/, (file) => overwrite(file, (bytes) => bytes.fill(0xab, bytes.length - 4096))],
  ["a newer format", /newer version.*format 3/, (file) => overwrite(file, (bytes) => bytes.writeUInt32BE(3, 60))],
  [
    "another program's database",
    /not a Coppice store/,
    (file) => {
      truncateSync(file);
      new Sqlite(file).exec("CREATE TABLE theirs (a)");
    },
  ],
])("%s is refused and left as it is", async (_, message, spoil) => {
  const dir = await storeWithRun();
  spoil(fileIn(dir));
  const before = readFileSync(fileIn(dir));
  expect(() => openStore(dir)).toThrow(failure("store", message));
  expect(readFileSync(fileIn(dir)).equals(before)).toBe(true);
});

test("a newer store with a waiting WAL is left as it is", async () => {
  const dir = await storeWithRun();
  await child(["upgradeAndDie", dir]).exited;
  const contents = () => ["", "-wal"].map((suffix) => readFileSync(fileIn(dir) + suffix, "hex"));
  const before = contents();
  expect(() => openStore(dir)).toThrow(failure("store", /format 99/));
  expect(contents()).toEqual(before);
});

test("damaged text is an error when it is read, and nothing is written after it", async () => {
  const dir = await storeWithRun();
  overwrite(fileIn(dir), (bytes) => bytes.writeUInt8(0xff, bytes.indexOf("reply k")));
  const before = readFileSync(fileIn(dir));
  const store = open(dir);
  await expect(store.journal.read("root")).rejects.toEqual(failure("store", /corrupt/));
  expect(() => start(store, "b")).toThrow(failure("store", /corrupt/));
  store.close();
  expect(readFileSync(fileIn(dir)).equals(before)).toBe(true);
});

test("a path that is not a folder is refused", () => {
  const file = join(folder(), "file");
  writeFileSync(file, "mine");
  expect(() => openStore(file)).toThrow(failure("store", /not a folder/));
  expect(() => openStore("")).toThrow(failure("input", /path of a folder/));
});

test("a read-only folder is refused and left as it is", async () => {
  const dir = await storeWithRun();
  const before = readFileSync(fileIn(dir));
  chmodSync(fileIn(dir), 0o444);
  chmodSync(dir, 0o555);
  onTestFinished(() => chmodSync(dir, 0o700));
  for (const path of [dir, join(dir, "new")]) {
    expect(await child(["unprivileged", path]).next()).toEqual(failure("store", /read-only/));
  }
  expect(readFileSync(fileIn(dir)).equals(before)).toBe(true);
});

test("when no more can be written, the error says so and every reply stored before is kept", async () => {
  const dir = await storeWithRun();
  const writer = child(["fill", dir], 'ulimit -f 500; exec "$@"');
  const error = await writer.next();
  await writer.exited;
  expect(error).toEqual(failure("store", /disk is full/));
  expect(error.paid).toBeGreaterThan(0);
  const store = open(dir);
  expect((await store.journal.read("root")).length - 1).toBeGreaterThanOrEqual(error.paid);
  expect(store.get("a").status).toBe("answered");
  start(store, "big").finish();
});

test("a failure in the timer is thrown by the next call, and its events are written later", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const dir = folder();
  const store = open(dir);
  const run = start(store, "a");
  const sql = new Sqlite(fileIn(dir));
  sql.exec("CREATE TRIGGER fail BEFORE INSERT ON events BEGIN SELECT raise(ABORT, 'out of luck'); END");
  run.send({ type: "thought", thought: thought("t", 1) });
  vi.advanceTimersByTime(250);
  expect(() => run.send({ type: "votes", votes: [] })).toThrow(failure("store", /out of luck/));
  sql.exec("DROP TRIGGER fail");
  run.finish();
  expect(open(dir).graph("a").thoughts).toEqual([thought("t", 1)]);
});
