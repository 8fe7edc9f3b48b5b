import type { Field } from "../answers/typed/fields.ts";
import type { Json, JsonObject } from "../core/json.ts";
import type { Message } from "../core/model.ts";
import type { SizeLimit } from "../files/text.ts";

/** One right answer, or a pattern that a right answer contains. */
export type Alternative = Json | RegExp;

/** A workbook's cell that holds a number or a date. */
export interface NumberCell {
  /** A date is a count of days, as in Excel. */
  readonly value: number;
  readonly numFmt: string;
  /** What the cell shows. */
  readonly text: string;
  /** A date in ISO 8601. */
  readonly date?: string;
}

export interface TableRecord {
  /** The line on which the record starts, or its number where there are no lines (Parquet, a folder). */
  readonly line: number;
  readonly fields: JsonObject;
  /** In a workbook, what stands behind the text of these fields. */
  readonly numbers?: ReadonlyMap<string, NumberCell | undefined>;
  /** What an environment loads, such as a game file. The fields then only describe it. */
  readonly source?: string;
}

export interface Table {
  readonly columns: readonly string[];
  /** Reads from the start each time that it is called. */
  records(): AsyncIterable<TableRecord>;
  /** Set where every value is a string. Empty for a workbook, and for delimited text of one column. */
  readonly separator?: string;
  /** The names of all a workbook's sheets. */
  readonly sheets?: readonly string[];
  readonly sheet?: string;
  /** Names a record in a message, where "path, line N" would be wrong. */
  readonly place?: (record: TableRecord) => string;
  /** Set where the kind of file says what the rows are, whatever their columns. */
  readonly format?: RowFormat;
  /** Set where the rows are the files of this folder, which the column `file` names. */
  readonly folder?: string;
  /** The column to group by, unless the user names one. */
  readonly groupBy?: string;
  /** Says what has been passed over in the records read so far, if anything. */
  readonly skipped?: () => string | undefined;
  /** Names the lines, among those read so far, that have not become rows. */
  readonly warnings?: () => readonly string[];
}

export interface TableOptions {
  /** How many of these names the caller knows as columns. It tells the header from a title above it. */
  readonly recognise: (names: readonly string[]) => number;
  readonly sheet?: string;
  /** Where several sheets could hold the rows, the first is read. A person then sees it, and can pick another. */
  readonly anySheet?: boolean;
}

/** A published set with a layout of its own. */
export interface RowFormat {
  readonly name: string;
  readonly task: string;
  matches(columns: readonly string[]): boolean;
  row(fields: JsonObject): { question: string; label?: Json };
}

export interface Row extends Pick<TableRecord, "numbers"> {
  /** Counts from 0 among the selected rows. */
  readonly index: number;
  readonly line: number;
  /** From an id column, else the row's number in the file, from 1. A file's own ids may repeat. */
  readonly id: string;
  readonly question: string;
  /** What the model is given, where that is more than the question's text. */
  readonly messages?: readonly Message[];
  /** Why the row cannot be run. It fails with this, and the others go on. */
  readonly fault?: string;
  /** What reports show in place of a question that is a whole file. */
  readonly shown?: string;
  readonly label?: Json;
  /** The right answers, where the file shows that the label lists several or wraps one. */
  readonly alternatives?: readonly Alternative[];
  readonly group?: string;
  /** The row as the file has it, its label included. */
  readonly fields: JsonObject;
}

/** What a row's problem is made from. */
export function inputOf({ messages, question }: Row): string | readonly Message[] {
  return messages ?? question;
}

export interface Dataset extends Pick<Table, "sheet"> {
  readonly name: string;
  readonly columns: readonly string[];
  readonly count: number;
  /** A hash of the selected rows' ids, questions, labels and groups, however the file was saved. */
  readonly fingerprint: string;
  readonly format?: RowFormat;
  /** The columns that a question is made of. */
  readonly questionColumns: readonly string[];
  readonly idColumn?: string;
  readonly warnings: readonly string[];
  rows(): AsyncIterable<Row>;
  /** The rows before the offset. */
  skippedRows(): AsyncIterable<Row> | Iterable<Row>;
}

export interface DatasetOptions {
  readonly labelled: boolean;
  /** The sheet of a workbook. The default is the one whose header has the usual names. */
  readonly sheet?: string;
  readonly questionColumn?: string;
  /** The column that holds the path of each row's document or picture, from the data file's folder. */
  readonly fileColumn?: string;
  /** The question, with the names of columns in braces: `"{subject}\n\n{body}"`. */
  readonly questionTemplate?: string;
  /** The column of labels, or for a typed answer those of its fields: `"vendor,total=Checked total"`. */
  readonly answerColumn?: string;
  /** The fields of the task's answer, where it has any. */
  readonly fields?: readonly Field[];
  readonly groupBy?: string;
  readonly limit?: number;
  readonly offset?: number;
  readonly decimal?: "." | ",";
  readonly formats?: readonly RowFormat[];
  readonly sizeLimit?: SizeLimit;
}
