import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { CoppiceError } from "../core/errors.ts";
import type { Part } from "../core/model.ts";
import { documentBytes, documentInput, documentOf, partsOf } from "../files/document.ts";
import { MAX_PROBLEM_BYTES, problem, quote } from "../files/problem.ts";
import { textOf } from "./columns.ts";
import { withParts } from "./conversation.ts";
import type { Row, Table } from "./types.ts";

/** An evaluation reads its rows several times, so this many characters of the first documents are kept. */
const KEPT_CHARACTERS = 16_000_000;
/** A whole one of these is too much for a cell of the output. */
const NOT_TEXT = /\.(pdf|docx?|odt|rtf|pptx?|odp|epub|png|jpe?g|gif|webp)$/i;

/** One row for each file. Where all are text, the column `question` holds it. */
export function folderTable(folder: string, files: readonly string[]): Table {
  return {
    columns: files.some((file) => NOT_TEXT.test(file)) ? ["file"] : ["file", "question"],
    folder,
    place: ({ fields }) => join(folder, String(fields.file)),
    async *records() {
      for (const [at, file] of files.entries()) yield { line: at + 1, fields: { file } };
    },
  };
}

/** Joins rows to the documents that `column` names. A document is read only when its row is wanted. */
export function rowDocuments(table: Table, column: string, dataFolder: string) {
  const kept = new Map<string, Part[]>();
  let room = KEPT_CHARACTERS;
  const showsText = table.folder !== undefined && table.columns.includes("question");
  const nameIn = ({ fields }: Row) => (table.folder === undefined ? textOf(fields[column]) : String(fields[column]));
  const bytesOf = async (name: string) =>
    documentBytes(table.folder === undefined ? pathWithin(dataFolder, name, column) : join(table.folder, name));

  async function read(name: string): Promise<Part[]> {
    const parts = partsOf(await documentOf(name, await bytesOf(name)));
    room -= parts.reduce((sum, part) => sum + (part.type === "text" ? part.text : part.url).length, 0);
    if (room > 0) kept.set(name, parts);
    return parts;
  }

  async function joined(row: Row): Promise<Row> {
    if (row.fault) return row;
    const name = nameIn(row);
    const shown = [name, row.question].filter(Boolean).join("\n\n");
    try {
      const parts = kept.get(name) ?? (await read(name));
      const first = row.messages?.findIndex(({ role }) => role === "user") ?? 0;
      const input = {
        ...documentInput(parts, row.question),
        ...(row.messages && { messages: withParts(row.messages, first, parts) }),
      };
      if (Buffer.byteLength(input.question) > MAX_PROBLEM_BYTES) {
        throw problem(name, "with its question, it is over the limit of 2 MB. Split it.");
      }
      return { ...row, ...input, ...(showsText ? { fields: { ...row.fields, question: input.question } } : { shown }) };
    } catch (error) {
      if (!(error instanceof CoppiceError)) throw error;
      return { ...row, question: shown, fault: error.message };
    }
  }

  return {
    async *join(rows: AsyncIterable<Row>): AsyncGenerator<Row> {
      for await (const row of rows) yield await joined(row);
    },

    /** Stands for the row's question in a fingerprint. It is known without converting the file, unless that is text. */
    async mark(row: Row): Promise<string> {
      if (showsText) return (await joined(row)).question;
      const bytes = await bytesOf(nameIn(row)).catch(() => "");
      return createHash("sha256").update(bytes).update(row.question).digest("hex");
    },
  };
}

/** A sheet may be anyone's, and what it names is sent to a model. So it can name only what lies beside or below it. */
function pathWithin(folder: string, name: string, column: string): string {
  if (name === "") throw problem(`The column ${quote(column)}`, "it is empty in this row. Fill in the file's path.");
  const refuse = (cause: string) => problem(quote(name), cause);
  if (/^[a-z][\w+.-]+:\/\//i.test(name)) throw refuse("this is an address. Download the file, and give its path.");
  function check(root: string, path: string): string {
    const inner = relative(root, path);
    if (isAbsolute(inner) || inner.split(sep)[0] === "..") {
      throw refuse(`it is outside ${root}. Put the data file in a folder that holds its documents.`);
    }
    if (inner.split(sep).some((step) => step.startsWith("."))) throw refuse("a hidden file is never read. Rename it.");
    return path;
  }
  // Windows writes backslashes, and macOS stores accents apart from their letters.
  const slashed = name.replaceAll("\\", "/");
  const spellings = [slashed, slashed.normalize("NFC"), slashed.normalize("NFD")];
  const found = spellings.map((one) => check(resolve(folder), resolve(folder, one))).find(existsSync);
  if (!found) throw refuse(`there is no such file in ${resolve(folder)}.`);
  return check(realpathSync.native(folder), realpathSync.native(found));
}
