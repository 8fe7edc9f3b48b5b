import { constants, copyFileSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Database } from "./database.ts";
import type { Uploads } from "./job-types.ts";

/** The store's .gitignore covers this name. */
const FOLDER = "coppice.db-uploads";

export function isUpload(path: unknown): boolean {
  return typeof path === "string" && basename(dirname(dirname(path))) === FOLDER;
}

export function openUploads(db: Database): Uploads {
  const root = join(dirname(db.file), FOLDER);
  const readers = `SELECT count(*) FROM runs JOIN details USING (number)
    WHERE parent IS NULL AND kind = 'batch' AND instr(header ->> '$.recipe.data', ?)`;
  return {
    keep(hash, file) {
      const path = join(root, hash, basename(file));
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      if (!existsSync(path)) copyFileSync(file, path, constants.COPYFILE_FICLONE);
      return path;
    },
    eraseUnused(only) {
      for (const hash of existsSync(root) ? readdirSync(root) : []) {
        const isUnused = hash === (only ?? hash) && db.json<number>(readers, [hash]) === 0;
        if (isUnused) rmSync(join(root, hash), { recursive: true, force: true });
      }
    },
  };
}
