import { createHash } from "node:crypto";
import {
  appendFileSync,
  closeSync,
  constants,
  existsSync,
  fstatSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import type { Dataset, Row } from "../../data/dataset.ts";
import { lockFile, STALE_LOCK_MS } from "../../files/lock.ts";
import { quote } from "../../files/problem.ts";
import { plural } from "../format.ts";
import { headerLine, isCut, rowLine, sheetCells } from "./cells.ts";
import {
  checksum,
  compareOutputs,
  type Earlier,
  type Fields,
  keyOf,
  keysOf,
  type Layout,
  type Line,
  lineOf,
  readChecksums,
  readOutput,
} from "./earlier-output.ts";
import { badOutput, checkOutput, formatOf, keepCopy, realPath, writeError } from "./paths.ts";

const SEPARATORS = { csv: ",", tsv: "\t", jsonl: "", xlsx: "" };
const WORKBOOK_ROWS = 2 ** 20 - 1;
const { O_WRONLY, O_CREAT, O_TRUNC, O_APPEND } = constants;
const NOT_OURS = "the file exists, and is not an earlier output with these columns. Delete it, or name another.";
const CUT = "since Excel holds 32,767 characters in one. A .csv or .jsonl file keeps all the text.";
const TOO_MANY = `a sheet holds ${plural(WORKBOOK_ROWS, "row")} at most. Name a .csv or .jsonl file.`;

export interface RowSource {
  readonly layout: Layout;
  /** The input's path, unless the rows came from code. */
  readonly input: string | undefined;
  readonly dataset: Pick<Dataset, "rows" | "count" | "sheet">;
  /** The fields of a row's line that hold its question. */
  fieldsOf(row: Row): Fields;
}

interface Attempt {
  /** Only some of the input's rows were asked for. */
  readonly isPart: boolean;
  readonly endedEarly: boolean;
  warn(message: string): void;
}

export interface RowFile {
  write(fields: Fields): void;
  /** Writes a line ahead of its turn. The next `write` takes it out again. */
  writeEarly(fields: Fields): void;
  /** False when an earlier output was left as it was, because it has more. */
  close(attempt: Attempt): Promise<boolean>;
  release(): Promise<void>;
}

/** `storedRun` finds the run that an earlier output's line names, and `resumed` is the id of a job that goes on. */
export type OpenRowFile = (
  storedRun: (runId: string) => { answer: unknown } | undefined,
  resumed?: string,
) => Promise<RowFile>;

/** Checks an output's path, and gives the function that locks it and checks what it holds before anything is spent. */
export function rowFile(path: string, source: RowSource): OpenRowFile {
  const format = formatOf(path);
  // A workbook cannot be written a line at a time, so its lines gather as JSON Lines, and become one at the end.
  const isWorkbook = format === "xlsx";
  const separator = SEPARATORS[format];
  if (isWorkbook && source.dataset.count > WORKBOOK_ROWS) throw badOutput("--out", path, TOO_MANY);
  checkOutput("--out", path, source.input);
  const { layout } = source;
  const input = source.input === undefined || !existsSync(source.input) ? source.input : resolve(source.input);
  const final = realPath(path);
  const partial = `${final}.coppice-partial`;
  const checksumFile = join(dirname(final), `.${basename(final)}.coppice`);
  const readPartial = () => readOutput(partial, separator, layout);
  const readFinal = async () =>
    isWorkbook ? (await import("./workbook.ts")).readWorkbook(final) : readOutput(final, separator, layout);
  const asWritten = (fields: Fields) => (isWorkbook ? sheetCells(fields) : fields);
  const checksumHead = (bytes?: string) =>
    `${JSON.stringify({ input, sheet: source.dataset.sheet, columns: layout.columns, bytes })}\n`;
  const checksumLine = ({ tag, cells }: Pick<Line, "tag" | "cells">) => `${tag}\t${cells}\n`;

  function writer(file: string) {
    const descriptor = openSync(
      file,
      O_WRONLY | O_CREAT | O_TRUNC | O_APPEND,
      statSync(final, { throwIfNoEntry: false })?.mode,
    );
    writeFileSync(descriptor, headerLine(layout.columns, separator));
    let earlyFrom: number | undefined;
    function dropEarly(): void {
      if (earlyFrom !== undefined) truncateSync(file, earlyFrom);
      earlyFrom = undefined;
    }
    return {
      write(fields: Fields, isEarly = false): void {
        if (isEarly) earlyFrom ??= fstatSync(descriptor).size;
        else dropEarly();
        writeFileSync(descriptor, rowLine(fields, layout.columns, separator));
      },
      close(): void {
        closeSync(descriptor);
        dropEarly();
      },
    };
  }

  /** Refuses any file but an earlier output of these rows, and notes the stored answers before this job changes them. */
  async function inspect(...[storedRun, resumed]: Parameters<OpenRowFile>) {
    if (!checkOutput("--out", path, source.input)) return undefined;
    const checksums = readChecksums(checksumFile);
    const ours = new Set([...layout.columns, ...(checksums.columns ?? [])]);
    const storedAnswers = new Map<string, string>();
    const answered = new Set<string>();
    const isSameInput = input !== undefined && input === checksums.input && source.dataset.sheet === checksums.sheet;
    let isOurs = false;
    for await (const fields of await readFinal()) {
      if (!fields) continue;
      const hasMarks = layout.status in fields && layout.runId in fields;
      isOurs = hasMarks && Object.keys(fields).every((name) => ours.has(name));
      if (!isOurs) break;
      if (isSameInput && checksums.lines.has(String(fields[layout.runId]))) continue;
      const { tag, question, rank } = keysOf(fields, layout);
      // The job's own lines are this input's, even where an earlier version made other questions of its columns.
      if (rank > 0 && !(resumed && tag.endsWith(`-${resumed}`))) answered.add(question);
      const run = rank > 0 && !checksums.lines.has(tag) && storedRun(String(fields[layout.runId]));
      const cells = run ? Object.entries(asWritten(layout.answerCells(run.answer))) : [];
      if (run) storedAnswers.set(tag, cells.map(([name, cell]) => checksum(name, cell)).join(" "));
    }
    if (!isOurs) throw badOutput("--out", path, NOT_OURS);
    if (isSameInput) return { storedAnswers, isOtherInput: false };

    // An input that is no longer where it was may be this one, renamed.
    const isOtherInput = checksums.input !== undefined && existsSync(checksums.input);
    const count = answered.size;
    for await (const row of source.dataset.rows()) {
      answered.delete(keyOf(asWritten(source.fieldsOf(row)), layout.question));
    }
    if (answered.size > 0 && (isOtherInput || answered.size === count)) {
      const whose = `${checksums.input ?? "other rows"}${checksums.sheet ? `, sheet ${quote(checksums.sheet)}` : ""}`;
      throw badOutput("--out", path, `the file holds the answers to ${whose}. Delete it, or name another.`);
    }
    return { storedAnswers, isOtherInput };
  }

  /** Turns the lines that have gathered into a workbook, and gives its hash. */
  async function makeWorkbook(count: number, corrected: (index: number) => readonly string[] | undefined) {
    if (count > WORKBOOK_ROWS) throw new Error(TOO_MANY);
    const { workbookOf } = await import("./workbook.ts");
    const { mode } = statSync(partial);
    await writeFile(`${partial}-merged`, await workbookOf(layout, readPartial, corrected), { mode });
    renameSync(`${partial}-merged`, partial);
    return hashOf(partial);
  }

  /** Puts the finished attempt in the earlier output's place, with what it has to keep of that. */
  async function replace(lines: Line[], known: Pick<Earlier, "storedAnswers" | "isOtherInput">, attempt: Attempt) {
    const { isPart, endedEarly, warn } = attempt;
    // Read only now, since a person may have corrected it while the job ran.
    const exists = Boolean(statSync(final, { throwIfNoEntry: false })?.size);
    const earlier = { ...known, lines: exists ? await readFinal() : [], checksums: readChecksums(checksumFile) };
    const { patches, hasFewer, missing, corrected, better, isLossy } = await compareOutputs(earlier, lines, layout);
    if (((isPart || endedEarly) && hasFewer) || (isPart && missing > 0)) {
      rmSync(partial);
      const advice = isPart ? " To write these rows, delete it, or name another file with --out." : "";
      warn(`${path} is left as it was, because it has finished rows that this attempt lacks.${advice}`);
      return false;
    }
    let checksums = lines.map(checksumLine);
    if (patches.size > 0) {
      const merged = writer(`${partial}-merged`);
      checksums = [];
      for await (const own of readPartial()) {
        const { fields: kept, edited = [] } = patches.get(checksums.length) ?? {};
        const fields = { ...own, ...kept };
        merged.write(fields);
        // A corrected cell gets no checksum, so that it still counts as corrected next time.
        const cells = layout.columns.flatMap((name) => (edited.includes(name) ? [] : checksum(name, fields[name])));
        checksums.push(cells.length > 0 ? checksumLine({ ...lineOf(fields, layout), cells: cells.join(" ") }) : "");
      }
      merged.close();
      renameSync(`${partial}-merged`, partial);
    }
    const bytes = isWorkbook ? await makeWorkbook(lines.length, (index) => patches.get(index)?.edited) : undefined;
    if (isLossy) {
      warn(`The earlier ${path} holds rows or changes that the new one lacks, so it is kept as ${keepCopy(final)}.`);
    } else if (isWorkbook && exists && hashOf(final) !== earlier.checksums.bytes) {
      warn(`The earlier ${path} may hold notes, formatting or other sheets, so it is kept as ${keepCopy(final)}.`);
    }
    // Both sets of checksums stand until the rename, so that a kill here makes no cell look corrected.
    const written = checksums.join("");
    appendFileSync(checksumFile, `\n${written}`);
    renameSync(partial, final);
    writeFileSync(checksumFile, checksumHead(bytes) + written);
    if (corrected > 0) warn(`${path} keeps ${plural(corrected, "cell")} that had been changed by hand.`);
    if (better > 0)
      warn(`${path} keeps the earlier result of ${plural(better, "row")} on which this attempt did worse.`);
    return true;
  }

  return async (storedRun, resumed) => {
    let isLockLost = false;
    const deadline = Date.now() + STALE_LOCK_MS + 2000;
    const unlock = await lockFile(checksumFile, {
      onWait() {
        if (Date.now() < deadline) return;
        throw badOutput("--out", path, "another job is writing this file. Let it finish, or name another.");
      },
      onLost() {
        isLockLost = true;
      },
    });
    const found = await inspect(storedRun, resumed).catch(async (error) => {
      await unlock();
      throw error;
    });
    const known = found ?? (isWorkbook ? { storedAnswers: new Map(), isOtherInput: false } : undefined);
    let cutCells = 0;
    const lines: Line[] = [];
    let file: ReturnType<typeof writer> | undefined;

    function checkLock(): void {
      if (isLockLost) throw new Error("another job took the file over while this one was stalled");
    }

    // Rows are written as they end, so a kill leaves whole lines. An earlier output stays until the new one is complete.
    function write(given: Fields, isEarly: boolean): void {
      const fields = asWritten(given);
      if (isWorkbook && !isEarly) cutCells += Object.values(fields).filter(isCut).length;
      try {
        checkLock();
        if (!file && !known) writeFileSync(checksumFile, checksumHead());
        file ??= writer(known ? partial : final);
        if (!known) appendFileSync(checksumFile, checksumLine(lineOf(fields, layout)));
        else if (!isEarly) lines.push(lineOf(fields, layout));
        file.write(fields, isEarly);
      } catch (error) {
        throw writeError(path, error);
      }
    }

    return {
      release: unlock,
      write: (fields) => write(fields, false),
      writeEarly: (fields) => write(fields, true),
      async close(attempt) {
        try {
          file?.close();
          checkLock();
          if (cutCells > 0) attempt.warn(`${path}: ${plural(cutCells, "cell")} had to be cut, ${CUT}`);
          return !known || (file !== undefined && (await replace(lines, known, attempt)));
        } catch (error) {
          throw writeError(path, error);
        }
      },
    };
  };
}

function hashOf(path: string): string {
  return createHash("sha256").update(readFileSync(path)).digest("hex");
}
