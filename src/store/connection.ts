import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import Sqlite from "libsql";
import { isBusy, needsRollback, notOurs, tooNew } from "./errors.ts";
import { APPLICATION_ID, MIGRATIONS } from "./format.ts";

export type Connection = Sqlite.Database;

/** Long enough to outlast another process that is compacting a large store. */
const LOCK_WAIT_MS = 60_000;
/** Checking every page takes too long above this size. There, damage is found when it is read. */
const CHECKED_BYTES = 8_000_000;

/** Opens the store's file, creating or upgrading it as needed. A file that we cannot use is only ever read. */
export function connect(file: string): Connection {
  createFiles(file);
  whenUnlocked(() => inspect(file));
  return whenUnlocked(() => {
    const connection = attach(file, "rw");
    try {
      prepare(connection, file);
      return connection;
    } catch (error) {
      disconnect(connection);
      throw error;
    }
  });
}

export function disconnect(connection: Connection): void {
  try {
    if (connection.inTransaction) connection.exec("ROLLBACK");
    connection.exec("DETACH store");
  } catch {
    // A statement that failed can pin the file. It is then closed when that statement is collected.
  }
  connection.close();
}

/** Tries again where SQLite reports a lock without waiting for it, as it does when two processes switch to WAL. */
export function whenUnlocked<T>(attempt: () => T): T {
  const deadline = Date.now() + LOCK_WAIT_MS;
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (!isBusy(error) || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5 + Math.random() * 20);
    }
  }
}

/** libsql's own close() leaves the file open until every statement is collected. An attached file closes on demand. */
function attach(file: string, mode: "ro" | "rw"): Connection {
  const connection = new Sqlite(":memory:");
  const uri = `${pathToFileURL(file).href}?mode=${mode}`.replaceAll("'", "''");
  try {
    connection.exec(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}; PRAGMA temp_store = FILE; ATTACH '${uri}' AS store`);
    return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
}

function createFiles(file: string): void {
  if (statSync(dirname(file), { throwIfNoEntry: false })?.isFile()) throw new Error(`${dirname(file)} is not a folder`);
  const isNewFolder = mkdirSync(dirname(file), { recursive: true, mode: 0o700 }) !== undefined;
  keepOutOfGit(file, isNewFolder);
  // SQLite gives its -wal and -shm files the permissions of this one.
  if (!existsSync(file)) writeFileSync(file, "", { flag: "a", mode: 0o600 });
}

/** Names only our own files, since the folder and its .gitignore may be the user's. */
function keepOutOfGit(file: string, isNewFolder: boolean): void {
  const path = join(dirname(file), ".gitignore");
  const pattern = `/${basename(file)}`;
  const rules = existsSync(path) ? readFileSync(path, "utf8") : "";
  const lines = rules.split(/\r?\n/);
  if (lines.includes(`${pattern}*`) || [pattern, `${pattern}-*`].every((line) => lines.includes(line))) return;
  const added = [...(lines.at(-1) ? [""] : []), pattern, `${pattern}-*`, ...(isNewFolder ? ["/.gitignore"] : []), ""];
  try {
    appendFileSync(path, added.join(rules.includes("\r\n") ? "\r\n" : "\n"), { mode: isNewFolder ? 0o600 : 0o666 });
  } catch (error) {
    // Runs that are already stored must still open.
    if (!existsSync(file)) throw error;
  }
}

/** Read-only, because even closing a writable connection moves a waiting WAL into the file. */
function inspect(file: string): void {
  const { size } = statSync(file);
  // SQLite takes a file of one byte for an empty one.
  if (size === 1) throw notOurs(file);
  let connection: Connection | undefined;
  try {
    connection = attach(file, "ro");
    connection.exec("BEGIN");
    formatOf(connection, file);
    if (size <= CHECKED_BYTES && scalar(connection, "SELECT min(quick_check = 'ok') FROM pragma_quick_check") !== 1) {
      throw Object.assign(new Error("it fails SQLite's check"), { code: "SQLITE_CORRUPT" });
    }
  } catch (error) {
    // Its creator was killed halfway, and only a writable connection can roll that back.
    if (!needsRollback(error)) throw error;
  } finally {
    if (connection) disconnect(connection);
  }
}

function prepare(connection: Connection, file: string): void {
  connection.exec("BEGIN");
  const format = formatOf(connection, file);
  // In WAL mode, NORMAL hands each commit to the operating system and waits for the disk only at a checkpoint.
  connection.exec(`
    COMMIT;
    PRAGMA store.journal_mode = WAL;
    PRAGMA store.synchronous = NORMAL;
    PRAGMA store.secure_delete = ON;
    PRAGMA store.journal_size_limit = 33554432;
    PRAGMA wal_autocheckpoint = 4000;
  `);
  if (format === MIGRATIONS.length) return;
  connection.exec("BEGIN IMMEDIATE");
  // Asked again under the lock, since another process may have got here first.
  for (const step of MIGRATIONS.slice(formatOf(connection, file))) connection.exec(step);
  connection.exec(`
    PRAGMA store.application_id = ${APPLICATION_ID};
    PRAGMA store.user_version = ${MIGRATIONS.length};
    COMMIT;
  `);
}

/** Zero for an empty file. Call it inside a transaction, so that its three readings agree. */
function formatOf(connection: Connection, file: string): number {
  const tables = scalar(connection, "SELECT count(*) FROM store.sqlite_schema");
  const application = scalar(connection, "PRAGMA store.application_id");
  const format = scalar(connection, "PRAGMA store.user_version");
  if (tables === 0 && application === 0 && format === 0) return 0;
  if (application !== APPLICATION_ID || format < 1) throw notOurs(file);
  if (format > MIGRATIONS.length) throw tooNew(file, format, MIGRATIONS.length);
  return format;
}

function scalar(connection: Connection, sql: string): number {
  const [value] = connection.prepare(sql).raw().get([]) as [number];
  return value;
}
