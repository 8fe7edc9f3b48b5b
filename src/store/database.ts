import type Sqlite from "libsql";
import { CoppiceError } from "../core/errors.ts";
import { type Connection, connect, disconnect, whenUnlocked } from "./connection.ts";
import { isDamage, storeError, tooNew } from "./errors.ts";
import { MIGRATIONS } from "./format.ts";

type Values = readonly (string | number | null)[];

/** Every failure leaves it as a CoppiceError. */
export interface Database {
  readonly file: string;
  /** Returns how many rows changed. Outside `write`, it is a transaction of its own. */
  run(sql: string, values: Values): number;
  /** The same without the count, which libsql is slow to report. */
  insert(sql: string, values: Values): void;
  /** The parsed value of a query for one JSON text, or undefined if that has no row. */
  json<T>(sql: string, values: Values): T | undefined;
  /** Queries inside it see one state of the store. */
  read<T>(queries: () => T): T;
  write<T>(changes: () => T): T;
  /** The same, but it waits for the disk, so that the changes outlast a power cut. */
  writeToDisk(changes: () => void): void;
  /** Rebuilds the file and empties the WAL, so that no deleted byte is left in either. */
  compact(): void;
  close(): void;
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

export function openDatabase(file: string): Database {
  const statements = new Map<string, Sqlite.Statement<[Values]>>();
  let connection: Connection | undefined;
  let damage: CoppiceError | undefined;
  let closed = false;

  function use<T>(action: (connection: Connection) => T): T {
    if (closed) throw new CoppiceError("store", `The store ${file} is closed. Open it again with openStore().`);
    try {
      connection ??= connect(file);
      return action(connection);
    } catch (error) {
      if (error instanceof CoppiceError) throw error;
      // libsql cannot reset a statement that failed, and one left active would hold back later commits.
      hangUp();
      if (isDamage(error)) damage = storeError(file, error);
      throw storeError(file, error);
    }
  }

  function hangUp(): void {
    statements.clear();
    if (connection) disconnect(connection);
    connection = undefined;
  }

  function prepared(key: string, prepare: () => Sqlite.Statement<[Values]>): Sqlite.Statement<[Values]> {
    const statement = statements.get(key) ?? prepare();
    statements.set(key, statement);
    return statement;
  }

  function transaction<T>(begin: string, body: () => T): T {
    use((db) => db.exec(begin));
    try {
      const result = body();
      use((db) => db.exec("COMMIT"));
      return result;
    } catch (error) {
      if (connection?.inTransaction) use((db) => db.exec("ROLLBACK"));
      throw error;
    }
  }

  function write<T>(changes: () => T): T {
    return transaction("BEGIN IMMEDIATE", () => {
      checkFormat();
      return changes();
    });
  }

  /** A later version may upgrade the file while this one has it open. */
  function checkFormat(): void {
    const sql = "PRAGMA store.user_version";
    const [format] = use((db) => prepared(sql, () => db.prepare<[Values]>(sql).raw()).get([])) as [number];
    if (format > MIGRATIONS.length) throw tooNew(file, format, MIGRATIONS.length);
  }

  function checkpoint(db: Connection): void {
    const [busy] = db.prepare("PRAGMA store.wal_checkpoint(TRUNCATE)").raw().get([]) as [number];
    if (busy) throw Object.assign(new Error("the WAL is in use"), { code: "SQLITE_BUSY" });
  }

  use(() => {});
  return {
    file,
    run(sql, values) {
      if (damage) throw damage;
      return use((db) => prepared(sql, () => db.prepare(sql)).run(values).changes);
    },
    insert(sql, values) {
      if (damage) throw damage;
      use((db) => prepared(sql, () => db.prepare(sql)).get(values));
    },
    // One value, as bytes: libsql aborts the process on text that is not UTF-8, and holds memory for each list of rows.
    json: (sql, values) =>
      use((db) => {
        const statement = prepared(sql, () => db.prepare<[Values]>(`SELECT CAST((${sql}) AS BLOB)`).raw());
        const [bytes] = statement.get(values) as [Uint8Array | null];
        return bytes ? JSON.parse(utf8.decode(bytes)) : undefined;
      }),
    read: (queries) => transaction("BEGIN", queries),
    write,
    writeToDisk(changes) {
      use((db) => db.exec("PRAGMA store.synchronous = FULL"));
      write(changes);
      use((db) => db.exec("PRAGMA store.synchronous = NORMAL"));
    },
    compact() {
      if (damage) throw damage;
      use((db) => {
        // secure_delete alone misses the copies of a row that are left behind when pages are split.
        db.exec("VACUUM store");
        whenUnlocked(() => checkpoint(db));
      });
    },
    close() {
      hangUp();
      closed = true;
    },
  };
}
