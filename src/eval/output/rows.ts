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
import { isRecord } from "../../answers/json.ts";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import { delimitedLine } from "./cells.ts";
import { badOutput, checkOutput } from "./paths.ts";

const SEPARATORS: Readonly<Record<string, string>> = { ".csv": ",", ".tsv": "\t", ".jsonl": "", ".ndjson": "" };
const FINISHED: readonly unknown[] = ["answered", "no-answer", "stopped"];

type Fields = Readonly<Record<string, unknown>>;

export interface Layout {
  readonly columns: readonly string[];
  /** The columns by which an earlier output is known. The first holds a row's status. */
  readonly marks: readonly [status: string, ...others: string[]];
}

export interface RowFile {
  write(fields: Fields): void;
  /** False when an earlier output was kept, because this attempt ended early with fewer rows finished. */
  close(endedEarly: boolean): boolean;
}

/**
 * Checks an output file before anything is spent. Rows are written as they end, so a kill leaves whole lines. An
 * earlier output stays in place until the new one, written beside it, is complete.
 */
export async function rowFile(path: string, input: string | undefined, layout: Layout): Promise<RowFile> {
  const separator = SEPARATORS[extname(path).toLowerCase()];
  if (separator === undefined) throw badOutput("--out", path, "the name must end in .csv, .tsv or .jsonl.");
  const earlier = checkOutput("--out", path, input) ? await countFinished(path, separator, layout) : undefined;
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
      if (FINISHED.includes(fields[layout.marks[0]])) finished++;
      const cells = () => layout.columns.map((column) => (Object.hasOwn(fields, column) ? fields[column] : null));
      guarded(() => append(separator ? delimitedLine(cells(), separator) : `${JSON.stringify(fields)}\n`));
    },
    close: (endedEarly) =>
      guarded(() => {
        if (descriptor === undefined) return earlier === undefined;
        closeSync(descriptor);
        if (earlier === undefined) return true;
        const isWorse = endedEarly && finished < earlier;
        if (isWorse) rmSync(target);
        else renameSync(target, final);
        return !isWorse;
      }),
  };
}

/** Refuses any file but an earlier output. One with a column that we would not write holds someone's own work. */
async function countFinished(path: string, separator: string, { columns, marks }: Layout): Promise<number> {
  const plain = (name: string) => name.replace(/^'/, "");
  const ours = new Set(columns.map(plain));
  let rows = 0;
  let finished = 0;
  let isOurs = true;
  try {
    for await (const fields of recordsOf(path, separator)) {
      isOurs =
        isRecord(fields) &&
        marks.every((mark) => mark in fields) &&
        Object.keys(fields).every((name) => ours.has(plain(name)));
      if (!isOurs || !isRecord(fields)) break;
      rows++;
      if (FINISHED.includes(fields[marks[0]])) finished++;
    }
  } catch {
    // A full disk can leave half a line at the end. The rows before it tell whose file this is.
  }
  if (isOurs && rows > 0) return finished;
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
