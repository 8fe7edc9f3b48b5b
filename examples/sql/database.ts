import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const QUERY = fileURLToPath(new URL("query.mjs", import.meta.url));

export const schema = readFileSync(new URL("schema.sql", import.meta.url), "utf8");

/** A query blocks its thread, where no timer can stop it. So each has a process, which is killed if it runs on. */
export function runQuery(sql: string, seconds = 10): Promise<{ rows: unknown[]; error?: string }> {
  return new Promise((resolve) => {
    execFile(process.execPath, [QUERY, sql], { timeout: seconds * 1000 }, (failure, stdout, stderr) => {
      if (!failure) resolve({ rows: JSON.parse(stdout) });
      else if (failure.killed) resolve({ rows: [], error: `The query did not end in ${seconds} s.` });
      else resolve({ rows: [], error: stderr.trim() || failure.message });
    });
  });
}
