import { existsSync, readFileSync } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { parse } from "csv-parse";
import { digest, isRecord } from "../../core/json.ts";
import { tryParse } from "../../files/json.ts";
import { filledLines, openText } from "../../files/text.ts";
import { cellText, isFormatted } from "./cells.ts";

export type Fields = Readonly<Record<string, unknown>>;

export interface Layout {
  readonly columns: readonly string[];
  /** The columns that hold a row's question. */
  readonly question: readonly string[];
  /** The columns that tell apart lines with one question. */
  readonly identity: readonly string[];
  /** The columns that name a line's method and model, where a row has several lines. */
  readonly variant?: readonly string[];
  /** The columns that differ between two runs with the same result. */
  readonly incidental: readonly string[];
  readonly status: string;
  /** The cells that an answer fills. */
  answerCells(answer: unknown): Fields;
  readonly runId: string;
  /** The statuses of a finished row, in groups from the worst to the best. */
  readonly ranks: readonly (readonly string[])[];
  /** The column that marks a person's answer. It is among `columns` only while the store has reviews. */
  readonly reviewed?: string;
  /** In a workbook: the column that marks the rows to review, and those that are left out when they are empty. */
  readonly needsReview?: string;
  readonly optional?: readonly string[];
}

/** What was last written to an output, kept in a hidden file beside it, so that a person's changes can be told from it. */
interface Checksums {
  /** The input's path, unless the rows came from code. */
  readonly input?: string;
  readonly sheet?: string;
  readonly columns?: readonly string[];
  /** The hash of a workbook, which may hold more than its cells once another program has saved it. */
  readonly bytes?: string;
  /** The checksums of a line's cells, by the line's tag. */
  readonly lines: ReadonlyMap<string, string>;
}

/** What a line is paired by, which does not grow with its text. */
interface LineKeys {
  readonly question: string;
  readonly variant: string;
  readonly identity: string;
  readonly tag: string;
  /** Zero for a row that did not finish. */
  readonly rank: number;
}

export interface Line extends LineKeys {
  /** A checksum for each column, with spaces between. */
  readonly cells: string;
}

/** Most cells are single-spaced ASCII that starts with a letter, which no spreadsheet rewrites unless it is a boolean. */
const REWRITABLE = /^[^a-z]|[^ -~]| {2}| $|^(?:true|false)$/i;

/** Spreadsheets rewrite numbers, booleans and line breaks when they save, which is nobody's correction. */
function plainText(value: unknown): string {
  if (value === null || (typeof value === "string" && !REWRITABLE.test(value))) return value ?? "";
  // A workbook's text stays as it was typed, so there "0123" corrects "123".
  if (isFormatted(value)) return String(value.value).replace(/\s+/g, " ").trim();
  const text = cellText(value).replace(/^'/, "").replace(/\s+/g, " ").trim().normalize();
  if (/^(?:true|false)$/i.test(text)) return text.toLowerCase();
  return /^-?[\d.]{1,15}(?:e[-+]?\d+)?$/i.test(text) && Number.isFinite(Number(text)) ? String(Number(text)) : text;
}

/** FNV-1a, in six characters. Every cell gets one, and a digest takes several times as long. */
export function checksum(column: string, value: unknown): string {
  let sum = 0x811c9dc5;
  for (const text of [column, "\n", plainText(value)]) {
    for (let at = 0; at < text.length; at++) sum = Math.imul(sum ^ text.charCodeAt(at), 0x01000193);
  }
  return (((sum ^ (sum >>> 29)) & (2 ** 29 - 1)) + 2 ** 29).toString(36);
}

export function keyOf(fields: Fields, columns: readonly string[]): string {
  return columns.length === 0 ? "" : digest(columns.map((column) => plainText(fields[column])).join("\n"));
}

export function keysOf(fields: Fields, layout: Layout): LineKeys {
  const question = keyOf(fields, layout.question);
  return {
    question,
    variant: question + keyOf(fields, layout.variant ?? []),
    identity: keyOf(fields, [...layout.question, ...(layout.variant ?? []), ...layout.identity]),
    tag: plainText(fields[layout.runId]) || question,
    rank: layout.ranks.findIndex((statuses) => statuses.includes(String(fields[layout.status]))) + 1,
  };
}

export function lineOf(fields: Fields, layout: Layout): Line {
  const { question, variant, identity, tag, rank } = keysOf(fields, layout);
  const cells = layout.columns.map((column) => checksum(column, fields[column])).join(" ");
  return { question, variant, identity, tag, rank, cells };
}

export function readChecksums(path: string): Checksums {
  const [head = "", ...rest] = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
  const lines = new Map<string, string>();
  for (const line of rest) {
    const [tag = "", cells = ""] = line.split("\t");
    const known = lines.get(tag);
    if (!known?.includes(cells)) lines.set(tag, known ? `${known} ${cells}` : cells);
  }
  return { ...(tryParse(head) as object), lines };
}

/** Each line's fields under our own column names, or undefined for a line that cannot be read. */
export async function* readOutput(path: string, separator: string, layout: Layout): AsyncGenerator<Fields | undefined> {
  const file = await openText(path);
  if (!separator) {
    for await (const { text } of filledLines(file)) yield [tryParse(text)].find(isRecord) as Fields | undefined;
    return;
  }
  const names = new Map(layout.columns.flatMap((column) => [cellText(column), column].map((as) => [as, column])));
  const parser = parse({
    delimiter: separator,
    columns: (header: string[]) => header.map((name) => names.get(name) ?? name),
    skip_empty_lines: true,
    skip_records_with_error: true,
  });
  let isWhole = true;
  parser.on("skip", () => {
    isWhole = false;
  });
  yield* pipeline(Readable.from(file.chunks()), parser, () => {});
  if (!isWhole) yield undefined;
}

/** What a line of the new output takes from the earlier one. */
interface Patch {
  readonly fields: Fields;
  /** The columns that a person changed, or all of them where that cannot be told. */
  readonly edited: readonly string[];
}

export interface Earlier {
  readonly lines: AsyncIterable<Fields | undefined> | readonly Fields[];
  readonly checksums: Checksums;
  /** For a line with no checksums, the checksums of the answer that the store had for its run. */
  readonly storedAnswers: ReadonlyMap<string, string>;
  readonly isOtherInput: boolean;
}

/** Finds what the new lines must take from the earlier output, and whether replacing that would still lose something. */
export async function compareOutputs(earlier: Earlier, fresh: readonly Line[], layout: Layout) {
  const patches = new Map<number, Patch>();
  const counts = { finished: 0, missing: 0, corrected: 0, better: 0 };
  const questions = new Set(fresh.map(({ question }) => question));
  const paired = new Set<number>();
  const exactly = finder(fresh, (line) => line.identity, paired);
  const unpaired: Fields[] = [];
  const answerColumns = Object.keys(layout.answerCells(null));
  let isLossy = false;
  let dropped = 0;

  const { reviewed = "" } = layout;
  const isReviewed = (fields: Fields) => layout.reviewed !== undefined && Boolean(fields[reviewed]);
  const isReviewedNow = ({ cells }: Line) =>
    layout.columns.includes(reviewed) && !cells.includes(checksum(reviewed, null));

  function take(fields: Fields, line: LineKeys, at: number | undefined): void {
    const written = earlier.checksums.lines.get(line.tag);
    const isEdited = (column: string) => {
      const ours = written ?? (answerColumns.includes(column) ? earlier.storedAnswers.get(line.tag) : undefined);
      return ours !== undefined && !ours.includes(checksum(column, fields[column]));
    };
    const edited = Object.keys(fields).filter(isEdited);
    const now = at === undefined ? undefined : fresh[at];
    if (at === undefined || !now) {
      if (line.rank > 0) dropped++;
      if (line.rank > 0 && !questions.has(line.question)) counts.missing++;
      isLossy ||= edited.length > 0 || !written || isReviewed(fields);
      return;
    }
    const present = layout.columns.filter((column) => column in fields);
    // The review was undone, or is in another store.
    const lostReview = isReviewed(fields) && !isReviewedNow(now);
    isLossy ||= lostReview;
    const isBetter = line.rank > now.rank && !lostReview;
    const kept = present.filter((column) => edited.includes(column) || (isBetter && !layout.identity.includes(column)));
    // With no checksums, any cell that the new line changes may hold a correction.
    const mayBeCorrected = (column: string) =>
      !written &&
      !(answerColumns.includes(column) && earlier.storedAnswers.has(line.tag)) &&
      !layout.incidental.includes(column) &&
      (line.rank > 0 || (answerColumns.includes(column) && plainText(fields[column]) !== "")) &&
      !now.cells.includes(checksum(column, fields[column]));
    isLossy ||= edited.some((column) => !present.includes(column));
    isLossy ||= present.some((column) => !kept.includes(column) && mayBeCorrected(column));
    if (kept.length === 0) return;
    const cells = Object.fromEntries(kept.map((column) => [column, fields[column]]));
    patches.set(at, { fields: cells, edited: isBetter && !written ? layout.columns : edited });
    counts.corrected += edited.length;
    if (isBetter) counts.better++;
  }

  for await (const fields of earlier.lines) {
    isLossy ||= !fields;
    if (!fields) continue;
    const line = keysOf(fields, layout);
    if (line.rank > 0) counts.finished++;
    const at = exactly(line);
    // Exact pairs go first, so that a correction does not pass to another row with the same question.
    if (at === undefined && questions.has(line.question)) unpaired.push(fields);
    else take(fields, line, at);
  }
  const inOrder = finder(unpaired.length > 0 ? fresh : [], (line) => line.variant, paired);
  for (const fields of unpaired) {
    const line = keysOf(fields, layout);
    take(fields, line, inOrder(line));
  }

  const hasFewer = fresh.filter(({ rank }) => rank > 0).length < counts.finished;
  isLossy ||= counts.missing > 0 || (hasFewer && dropped > 0) || (earlier.isOtherInput && unpaired.length > 0);
  return { patches, ...counts, hasFewer, isLossy };
}

/** Gives a function that pairs a line with the first free one that has its key. */
function finder(lines: readonly Line[], key: (line: LineKeys) => string, paired: Set<number>) {
  const first = new Map<string, number | undefined>();
  const next = new Array<number | undefined>(lines.length);
  for (let at = lines.length - 1; at >= 0; at--) {
    const own = key(lines[at] as Line);
    next[at] = first.get(own);
    first.set(own, at);
  }
  return (line: LineKeys): number | undefined => {
    let at = first.get(key(line));
    while (at !== undefined && paired.has(at)) at = next[at];
    if (at === undefined) return undefined;
    first.set(key(line), at);
    paired.add(at);
    return at;
  };
}
