import type { Database } from "./database.ts";
import type { BatchTable } from "./types.ts";

const ALL = "SELECT json_group_array(json_object('job', job, 'batch', json(body))) FROM batches";

export function openBatches(db: Database): BatchTable {
  return {
    save(job, batch) {
      db.writeToDisk(() =>
        db.run("INSERT OR REPLACE INTO batches VALUES (?, ?, ?)", [batch.label, job, JSON.stringify(batch)]),
      );
    },
    forget: (label) => void db.run("DELETE FROM batches WHERE label = ?", [label]),
    all: () => db.json(ALL, []) ?? [],
  };
}

export function eraseBatches(db: Database, job: number): void {
  db.run("DELETE FROM batches WHERE job = (SELECT id FROM runs WHERE number = ?)", [job]);
}
