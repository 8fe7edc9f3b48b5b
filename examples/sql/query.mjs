// Runs one query on a new database in memory, and prints its first rows as JSON: node query.mjs "SELECT …"
import { readFileSync } from "node:fs";
import Database from "libsql";

const db = new Database(":memory:");
for (const file of ["schema.sql", "rows.sql"]) db.exec(readFileSync(new URL(file, import.meta.url), "utf8"));
db.exec("PRAGMA trusted_schema = OFF; PRAGMA temp_store = MEMORY; PRAGMA hard_heap_limit = 100000000");

try {
  // Being read-only is not enough, since libsql has readfile() and writefile(). A view can only be a SELECT, and in an
  // untrusted schema it can call only harmless functions. `prepare` ignores whatever follows the first statement.
  db.prepare(`CREATE VIEW answer AS ${process.argv[2]}`).run();
  db.exec("PRAGMA query_only = ON");
  console.log(JSON.stringify(db.prepare("SELECT * FROM answer LIMIT 100").all()));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
