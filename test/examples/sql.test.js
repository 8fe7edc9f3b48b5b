import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runQuery } from "../../examples/sql/database.ts";

test("a query gives its rows, or the database's error", async () => {
  expect(await runQuery("SELECT sum(quantity) AS units FROM orders;")).toEqual({ rows: [{ units: 8 }] });
  expect(await runQuery("SELECT title FROM products")).toEqual({ rows: [], error: "no such column: title" });
});

test("a query can change neither the database nor a file", async () => {
  const folder = mkdtempSync(join(tmpdir(), "coppice-sql-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "written");
  expect((await runQuery("DELETE FROM orders RETURNING id")).error).toMatch(/syntax error/);
  expect((await runQuery(`SELECT writefile('${file}', 'text')`)).error).toMatch(/unsafe use/);
  expect((await runQuery(`SELECT name FROM fsdir('${folder}')`)).error).toMatch(/unsafe use/);
  await runQuery(`SELECT 1; VACUUM INTO '${file}'`);
  expect(existsSync(file)).toBe(false);
});

test("an endless query is stopped", async () => {
  const forever = "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers)";
  expect((await runQuery(`${forever} SELECT n FROM numbers`)).rows).toHaveLength(100);
  expect((await runQuery(`${forever} SELECT max(n) FROM numbers`, 1)).error).toMatch(/did not end/);
});
