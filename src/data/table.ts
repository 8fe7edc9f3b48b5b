import { stat } from "node:fs/promises";
import { extname } from "node:path";
import { messageOf } from "../core/errors.ts";
import { listDocuments } from "../files/folders.ts";
import { problem } from "../files/problem.ts";
import {
  checkSize,
  filledLines,
  firstChunk,
  openText,
  readBytes,
  type SizeLimit,
  type TextFile,
} from "../files/text.ts";
import { countUsualNames, isNameLike } from "./columns.ts";
import { openCsv } from "./csv.ts";
import { isGame, openGame, openGames } from "./games.ts";
import { findHeader, type Header } from "./header.ts";
import { openJsonTable } from "./json.ts";
import { folderTable } from "./row-documents.ts";
import type { Table, TableOptions } from "./types.ts";

/** A zip archive, and the container of older and of encrypted Office files. */
const OFFICE_SIGNATURES = ["PK\x03\x04", "\xd0\xcf\x11\xe0"];

/** Opens a data file, or a folder of documents or games. The content decides the format; the extension only breaks ties. */
export async function openTable(
  path: string,
  { recognise = countUsualNames, sheet, anySheet }: Partial<TableOptions> = {},
  limit?: SizeLimit,
): Promise<Table> {
  const entry = await stat(path).catch((error: NodeJS.ErrnoException) => {
    throw problem(path, error.code === "ENOENT" ? "there is no such file or folder." : messageOf(error));
  });
  if (entry.isDirectory()) {
    const files = await listDocuments(path);
    return files.some(isGame) ? openGames(path, files.filter(isGame)) : folderTable(path, files);
  }
  if (!entry.isFile()) throw problem(path, "data is read more than once, so it cannot be a pipe. Save it to a file.");
  if (isGame(path)) return openGame(path);

  const signature = (await firstChunk(readBytes(path))).toString("latin1", 0, 4);
  if (OFFICE_SIGNATURES.includes(signature)) {
    checkSize(path, entry.size, limit);
    const { openWorkbook } = await import("./workbook.ts");
    return openWorkbook(path, { recognise, sheet, anySheet });
  }
  if (sheet !== undefined) throw problem(path, "--sheet is for a workbook, and this is not one.");
  if (signature === "PAR1") {
    const { openParquet } = await import("./parquet.ts");
    return openParquet(path);
  }
  return openTextTable(await openText(path, limit), { recognise });
}

function openTextTable(file: TextFile, options: TableOptions): Promise<Table> | Table {
  const extension = extname(file.path.replace(/\.gz$/i, "")).toLowerCase();
  const start = file.head.trimStart();
  if (start === "") throw problem(file.path, "the file is empty.");
  if (/^<(!doctype html|html|\?xml)/i.test(start)) {
    throw problem(
      file.path,
      "this is a web page or XML, not rows of data. Download the raw file, or export it as CSV.",
    );
  }
  if (start.startsWith("version https://git-lfs")) {
    throw problem(file.path, "this is a Git LFS pointer, not the data. Run `git lfs pull`.");
  }

  const namedJson = [".json", ".jsonl", ".ndjson"].includes(extension);
  if (/^(\[\s*)?\{\s*"/.test(start) || (namedJson && /^[[{]/.test(start))) {
    return openJsonTable(file, options);
  }
  const header = findHeader(file, options);
  if (namedJson && !header?.recognised) return openJsonTable(file, options);
  if (extension === ".txt" && !isCertain(header)) return questionPerLine(file);
  if (!header) throw problem(file.path, "there is no header row. Check for a quote that is never closed.");
  return openCsv(file, header);
}

/** Excel saves tab-separated sheets as .txt, so a sure header makes a table of one. */
function isCertain(header: Header | undefined): boolean {
  if (!header?.names.every(isNameLike) || header.doubt) return false;
  return header.recognised > 1 || (header.recognised === 1 && header.skip === 0);
}

function questionPerLine(file: TextFile): Table {
  return {
    columns: ["question"],
    async *records() {
      for await (const { line, text } of filledLines(file)) yield { line, fields: { question: text } };
    },
  };
}
