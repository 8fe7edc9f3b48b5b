import {
  closeSync,
  createReadStream,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, extname } from "node:path";
import { createInterface } from "node:readline";
import { parse } from "csv-parse";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import { hash, isRecord } from "../../core/json.ts";
import { cellText, delimitedLine } from "./cells.ts";
import { badOutput, checkOutput } from "./paths.ts";

const SEPARATORS: Readonly<Record<string, string>> = { ".csv": ",", ".tsv": "\t", ".jsonl": "", ".ndjson": "" };
const FINISHED: readonly unknown[] = ["answered", "no-answer", "stopped"];

type Fields = Readonly<Record<string, unknown>>;

export interface Layout {
  readonly columns: readonly string[];
  /** The columns that tell which row of the input a line is for. */
  readonly identity: readonly string[];
  /** The columns by which an earlier output is known. The first holds a row's status. */
  readonly marks: readonly [status: string, ...others: string[]];
}

export interface RowFile {
  write(fields: Fields): void;
  /** False when an earlier output was kept, because it has more. `isPart`: only some of the rows were asked for. */
  close(attempt: { readonly isPart: boolean; readonly endedEarly: boolean }): boolean;
}

/**
 * Checks an output file before anything is spent. Rows are written as they end, so a kill leaves whole lines. An
 * earlier output stays in place until the new one, written beside it, is complete.
 */
export async function rowFile(path: string, input: string | undefined, layout: Layout): Promise<RowFile> {
  const separator = SEPARATORS[extname(path).toLowerCase()];
  if (separator === undefined) throw badOutput("--out", path, "the name must end in .csv, .tsv or .jsonl.");
  const earlier = checkOutput("--out", path, input) ? await finishedIn(path, separator, layout) : undefined;
  const final = earlier === undefined ? path : realpathSync(path);
  const target = earlier === undefined ? path : `${final}.coppice-partial`;
  let descriptor: number | undefined;
  let finished = 0;

  function append(text: string): void {
    if (descriptor === undefined) {
      mkdirSync(dirname(target), { recursive: true });
      descriptor = openSync(target, "w");
      // Without the byte-order mark, Excel reads UTF-8 as Windows-1252.
      if (separator) writeFileSync(descriptor, `\uFEFF${delimitedLine(layout.columns, separator)}`);
    }
    writeFileSync(descriptor, text);
  }

  function guarded<T>(write: () => T): T {
    try {
      return write();
    } catch (error) {
      throw new CoppiceError("store", `Could not write ${path}: ${messageOf(error)}`, { cause: error });
    }
  }

  return {
    write(fields) {
      if (earlier && FINISHED.includes(fields[layout.marks[0]])) {
        finished++;
        earlier.rows.delete(rowKey(fields, layout));
      }
      const cells = () => layout.columns.map((column) => (Object.hasOwn(fields, column) ? fields[column] : null));
      guarded(() => append(separator ? delimitedLine(cells(), separator) : `${JSON.stringify(fields)}\n`));
    },
    close: ({ isPart, endedEarly }) =>
      guarded(() => {
        if (descriptor === undefined) return earlier === undefined;
        closeSync(descriptor);
        if (earlier === undefined) return true;
        const isWorse = ((isPart || endedEarly) && finished < earlier.lines) || (isPart && earlier.rows.size > 0);
        if (isWorse) rmSync(target);
        else renameSync(target, final);
        return !isWorse;
      }),
  };
}

/** The same for a row that is being written as for one that is read back, whose cells and headings may be text. */
function rowKey(fields: Fields, { identity }: Layout): string {
  return hash(identity.map((column) => cellText(fields[column] ?? fields[cellText(column)])));
}

/** Refuses any file but an earlier output. One with a column that we would not write holds someone's own work. */
async function finishedIn(path: string, separator: string, layout: Layout) {
  const { columns, marks } = layout;
  const plain = (name: string) => name.replace(/^'/, "");
  const ours = new Set(columns.map(plain));
  const finished = { lines: 0, rows: new Set<string>() };
  let isOurs = false;
  try {
    for await (const fields of recordsOf(path, separator)) {
      isOurs =
        isRecord(fields) &&
        marks.every((mark) => mark in fields) &&
        Object.keys(fields).every((name) => ours.has(plain(name)));
      if (!isOurs || !isRecord(fields)) break;
      if (!FINISHED.includes(fields[marks[0]])) continue;
      finished.lines++;
      finished.rows.add(rowKey(fields, layout));
    }
  } catch {
    // A full disk can leave half a line at the end. The rows before it tell whose file this is.
  }
  if (isOurs) return finished;
  throw badOutput(
    "--out",
    path,
    "the file exists, and is not an earlier output with these columns. Delete it, or name another.",
  );
}

async function* recordsOf(path: string, separator: string): AsyncGenerator<unknown> {
  const input = createReadStream(path);
  try {
    if (separator) {
      const parser = parse({ delimiter: separator, columns: true, bom: true, skip_records_with_error: true });
      yield* input.on("error", (error) => parser.destroy(error)).pipe(parser);
    } else for await (const line of createInterface({ input, crlfDelay: Infinity })) yield JSON.parse(line);
  } finally {
    input.destroy();
  }
}
