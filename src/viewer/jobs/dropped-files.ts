import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, sep } from "node:path";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import { chooseLayout, textOf } from "../../data/columns.ts";
import { openTable } from "../../data/table.ts";
import { problem } from "../../files/problem.ts";
import { oneLine } from "../text.ts";
import type { UploadView } from "./api.ts";

const PREVIEW = { rows: 5, characters: 120 };
const LONGEST_NAME = 80;

export type DroppedFiles = ReturnType<typeof droppedFiles>;

/** The files that were dropped on the page. They wait in a private folder, and only one that is run enters the store. */
export function droppedFiles() {
  const paths = new Map<string, string>();
  let folder: string | undefined;

  function pathOf(id: string): string {
    const path = paths.get(id);
    if (!path) throw new CoppiceError("input", "The viewer has been restarted since. Drop the file again.");
    return path;
  }

  return {
    pathOf,

    /** Resolves to the file's id, which is a hash of its name and bytes. */
    async add(given: string, bytes: Uint8Array): Promise<string> {
      const name = [...given.replace(/[\p{Cc}/\\:*?"<>|]|^\.+|[. ]+$/gu, "_")].slice(-LONGEST_NAME).join("") || "rows";
      const id = createHash("sha256").update(`${name}\n`).update(bytes).digest("hex").slice(0, 24);
      folder ??= mkdtempSync(join(tmpdir(), "coppice-dropped-"));
      mkdirSync(join(folder, id), { recursive: true });
      await writeFile(join(folder, id, name), bytes);
      paths.set(id, join(folder, id, name));
      return id;
    },

    describe: (id: string, sheet?: string): Promise<UploadView> =>
      underOwnName(pathOf(id), () => describe(id, pathOf(id), sheet)),

    close(): void {
      if (folder) rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Errors name the file as the person knows it, and not by the folder that holds its copy. */
export function underOwnName<T>(path: string, read: () => Promise<T>): Promise<T> {
  return read().catch((error) => {
    if (!(error instanceof CoppiceError)) throw error;
    throw new CoppiceError(error.code, messageOf(error).replaceAll(dirname(path) + sep, ""), { cause: error });
  });
}

async function describe(id: string, path: string, sheet: string | undefined): Promise<UploadView> {
  const table = await openTable(path, { sheet, anySheet: true });
  const { columns, sheets = [] } = table;
  const preview: string[][] = [];
  let total = 0;
  for await (const { fields } of table.records()) {
    if (total++ < PREVIEW.rows) preview.push(columns.map((name) => oneLine(textOf(fields[name]), PREVIEW.characters)));
  }
  if (total === 0 && sheets.length < 2) throw problem(path, "there are no rows.");
  const name = path.slice(dirname(path).length + 1);
  return { id, name, sheets, sheet: table.sheet, columns, usual: usualColumns(columns), total, preview };
}

function usualColumns(columns: readonly string[]): readonly string[] {
  try {
    return chooseLayout("", columns, { labelled: false }).question.slice(0, 1);
  } catch {
    // No column has a usual name, so the person picks.
    return [];
  }
}
