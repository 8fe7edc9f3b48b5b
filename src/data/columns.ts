import type { Field } from "../answers/typed/fields.ts";
import { canonical, type Json, type JsonObject } from "../core/json.ts";
import { nearest } from "../core/suggest.ts";
import { problem, quote, quoteAll } from "../files/problem.ts";
import { findColumn, named, plainName } from "./column-names.ts";
import { columnsOfFields, labelColumns, listedFields, nameThem } from "./field-columns.ts";
import { slotsOf } from "./template.ts";
import type { DatasetOptions, RowFormat } from "./types.ts";

const CHAT = ["messages", "conversation", "conversations"];
/** Names in a later list count only when the file has none from an earlier one. */
const QUESTION = [
  ["question", "problem", "input", "prompt", "claim"],
  ["instruction", "query", "questions"],
  ["text"],
  CHAT,
];
const ANSWER = [
  ["answer", "target", "label", "expected"],
  ["expectedanswer", "expectedoutput", "correctanswer", "finalanswer", "groundtruth", "gold", "answerkey", "answers"],
  ["output"],
  ["ideal", "goldenanswers"],
];
const ID = [["id"], ["uniqueid", "questionid", "taskid", "uid", "uuid"], ["file"]];
const FILE = [["file", "filename", "path", "filepath", "document", "pdf", "image"]];
/** The score of a header that has a column named by flag, or a published layout. No count of usual names reaches it. */
export const NAMED_BY_USER = 10;

const OPTION_LISTS = [["choices"], ["options"], ["answerchoices", "answeroptions", "endings"]];
const OPTION_STEMS = ["option", "choice", "answerchoice", "answeroption", "opt", "ending", "alternative"];
/** Numbered, these may be several right answers, unless another column says which is the right one. */
const ANSWER_STEMS = ["answer", "ans", "sol"];
const PICKS_AN_OPTION = /^(correct|right|label|key|answerkey)/;
const WRONG_OPTION = /^(distractor|(incorrect|wrong)(answer|option|choice))(\d+|s)?$/;
const SUFFIXES = [
  "abcdefghijklmnopqrstuvwxyz".split(""),
  ...[0, 1].map((from) => Array.from({ length: 26 }, (_, at) => `${from + at}`)),
];

/** Which columns play which part. Where there are several candidates, every row must agree across them. */
export interface Layout {
  readonly format?: RowFormat;
  readonly question: readonly string[];
  readonly answer: readonly string[];
  /** Set where the question's columns are the slots of a template. */
  readonly template?: { readonly text: string; readonly columns: ReadonlyMap<string, string> };
  /** Set where each of the answer's columns holds one field of a typed answer. */
  readonly fields?: ReadonlyMap<string, Field>;
  /** Set where the label is the last turn of the conversation. */
  readonly endsInLabel?: boolean;
  readonly warning?: string;
  /** Text that goes before the question, and after it. */
  readonly before: readonly string[];
  readonly after: readonly string[];
  /** One column that holds a list, or one column for each option. */
  readonly choices: readonly string[];
  /** Set where one of those columns is always the right option, so that their order would give it away. */
  readonly shuffled?: boolean;
  /** The column that names each row's document. A question is then optional. */
  readonly file?: string;
  readonly id?: string;
  readonly group?: string;
}

/** How many of the parts (question, label, id) these names can play. */
export function countUsualNames(names: readonly string[]): number {
  return [QUESTION, ANSWER, [["id"]]].filter((tiers) => named(names, tiers).length > 0).length;
}

/** Scores a possible header. */
export function recogniser(options: DatasetOptions): (names: readonly string[]) => number {
  const { questionColumn, answerColumn, fileColumn, questionTemplate, fields = [] } = options;
  const given = [questionColumn, answerColumn, fileColumn, ...slotsOf(questionTemplate)].flatMap((name) =>
    name ? plainName(name) : [],
  );
  return (names) => {
    const filled = names.filter((name) => name !== "");
    const flagged = given.filter((name) => filled.some((other) => plainName(other) === name)).length;
    const published = options.formats?.some((format) => format.matches(filled)) ? 1 : 0;
    const labels = Math.min(1, columnsOfFields(filled, fields).size);
    return countUsualNames(filled) + labels + NAMED_BY_USER * (flagged + published);
  };
}

/** Whether this reads as a column's name, and not as the first question of a file with no header. */
export function isNameLike(text: string): boolean {
  return text.split(" ").length <= 3 && !/[?.!=]$|^\d+ /.test(text);
}

export function chooseLayout(name: string, columns: readonly string[], options: DatasetOptions): Layout {
  const byFlag = (flag: string, wanted?: string) =>
    wanted === undefined ? undefined : findColumn(name, columns, flag, wanted);
  const template = templateOf(name, columns, options);
  const questionColumn = byFlag("--question-column", options.questionColumn);
  const givenQuestion = template
    ? [...template.columns.values()]
    : questionColumn === undefined
      ? []
      : [questionColumn];
  const givenFields = listedFields(name, columns, options);
  const givenAnswer = [...(givenFields?.keys() ?? [byFlag("--answer-column", options.answerColumn) ?? []].flat())];
  const group = byFlag("--group-by", options.groupBy);
  const both = givenQuestion.find((column) => givenAnswer.includes(column));
  if (both !== undefined) {
    const flag = template ? "--question-template" : "--question-column";
    throw problem(name, `${flag} and --answer-column both name ${quote(both)}. Change one of them.`);
  }
  const file = byFlag("--file-column", options.fileColumn);
  const [id = file] = named(columns, ID);
  const flagged = options.labelled ? { answer: givenAnswer, fields: givenFields } : { answer: [] };
  const format =
    givenQuestion.length === 0 && file === undefined
      ? options.formats?.find((each) => each.matches(columns))
      : undefined;
  const alone = { before: [], after: [], choices: [], file, id, group };
  if (format) return { format, question: [], ...flagged, ...alone };

  const free = columns.filter((column) => ![...givenAnswer, ...givenQuestion, file].includes(column));
  const question = givenQuestion.length > 0 ? givenQuestion : findQuestion(name, free, columns, options);
  const unused = free.filter((column) => !question.includes(column) && column !== id);
  const isSought = options.labelled && givenAnswer.length === 0;
  const found = isSought ? labelColumns(name, unused, named(unused, ANSWER), options.fields ?? []) : flagged;
  const endsInLabel = isSought && found.answer.length === 0;
  if (endsInLabel && (template || named(question, [CHAT]).length === 0)) {
    throw missing(name, columns, "answer", ANSWER, options.fields);
  }
  const labels: Pick<Layout, "answer" | "fields" | "warning" | "endsInLabel"> = { ...found, endsInLabel };
  if (template) return { question, template, ...labels, ...alone };

  const { answer } = labels;
  const others = free.filter((column) => !question.includes(column) && !answer.includes(column));
  const isInstruction = question.some((column) => plainName(column) === "instruction");
  const before = named(others, [["instruction", "context", "passage"]]);
  const after = isInstruction ? named(others, [["input"]]) : [];
  const choices = findChoices(others, [...answer, ...others]);
  const wrong = others.filter((column) => WRONG_OPTION.test(plainName(column)));
  const [right] = answer.length > 0 ? answer : named(others, ANSWER);
  const layout = { question, ...labels, before, after, file, id, group };
  if (choices.length > 0 || wrong.length === 0 || right === undefined) return { ...layout, choices };
  return { ...layout, choices: [right, ...wrong], shuffled: true };
}

function templateOf(name: string, columns: readonly string[], options: DatasetOptions): Layout["template"] {
  const { questionTemplate: text, questionColumn } = options;
  if (text === undefined) return undefined;
  if (questionColumn !== undefined) throw problem(name, "give --question-template or --question-column, not both.");
  const slots = slotsOf(text).map((slot) => [slot, findColumn(name, columns, "--question-template", slot)] as const);
  if (slots.length > 0) return { text, columns: new Map(slots) };
  throw problem(name, `--question-template names no column. Put each in braces, as in {${columns[0]}}.`);
}

function findQuestion(
  name: string,
  free: readonly string[],
  all: readonly string[],
  options: DatasetOptions,
): string[] {
  // Beside a document, a column such as "claim" that is named after a field holds its labels.
  const labels = columnsOfFields(free, (options.fileColumn !== undefined && options.fields) || []);
  const found = named(free, QUESTION).filter((column) => !labels.has(column));
  const instruction = named(free, [["instruction"]]);
  // In Alpaca's layout the instruction is the question, and the input is often empty.
  if (instruction.length > 0 && found.every((column) => plainName(column) === "input")) return instruction;
  if (found.length > 0 || options.fileColumn !== undefined) return found;
  if (!options.labelled && free.length === 1 && free.every(isNameLike)) return [...free];
  throw missing(name, all, "question", QUESTION);
}

function findChoices(columns: readonly string[], withLabel: readonly string[]): string[] {
  const [list] = named(columns, OPTION_LISTS);
  if (list !== undefined) return [list];
  const isPicked = withLabel.some((column) => PICKS_AN_OPTION.test(plainName(column)));
  const [letters = []] = SUFFIXES;
  const series = [
    ...[...OPTION_STEMS, ...(isPicked ? ANSWER_STEMS : [])].flatMap((stem) =>
      SUFFIXES.map((suffixes) => seriesOf(columns, stem, suffixes, 2)),
    ),
    ...["answer", "op"].map((stem) => seriesOf(columns, stem, letters, 3)),
    // Columns "a" and "b" alone are more often operands than options.
    seriesOf(columns, "", letters, 4),
  ];
  return series.find((found) => found.length > 0) ?? [];
}

/** The columns such as "option 1", "option 2" and so on, if there are at least `fewest`. */
function seriesOf(columns: readonly string[], stem: string, suffixes: readonly string[], fewest: number): string[] {
  const found: string[] = [];
  for (const suffix of suffixes) {
    const column = columns.find((each) => plainName(each).replace(/[().]/g, "") === stem + suffix);
    if (column === undefined) break;
    found.push(column);
  }
  return found.length >= fewest ? found : [];
}

function missing(
  name: string,
  columns: readonly string[],
  part: string,
  [usual = []]: readonly string[][],
  fields: readonly Field[] = [],
): Error {
  const guess = usual.map((each) => nearest(each, columns)).find((column) => column !== undefined);
  const example = guess === undefined ? "" : ` (perhaps ${quote(guess)})`;
  const header = columns.every(isNameLike) ? "" : ` If that is the first row of data, add a header row above it.`;
  const [file] = part === "question" ? named(columns, FILE) : [];
  const files = file === undefined ? "" : ` If ${quote(file)} names a document for each row, give it to --file-column.`;
  return problem(
    name,
    `no ${part} column (${usual.join(", ")}) among ${quoteAll(columns)}. ` +
      (fields.length > 0 ? nameThem(fields) : `Name it with --${part}-column${example}.`) +
      (part === "question" && columns.length > 1 ? " To join several, give --question-template." : "") +
      files +
      header,
  );
}

export function isBlank(value: Json | undefined): value is null | undefined | "" {
  return value === undefined || value === null || (typeof value === "string" && value.trim() === "");
}

export function textOf(value: Json | undefined): string {
  if (isBlank(value)) return "";
  return typeof value === "string" ? value.trim() : JSON.stringify(value);
}

/** The value that the candidate columns hold in this row, or undefined when all are blank. */
export function agreedValue(place: string, fields: JsonObject, columns: readonly string[], flag: string) {
  const [first, ...others] = columns.filter((column) => !isBlank(fields[column]));
  if (first === undefined) return undefined;
  const comparable = (value?: Json) => (typeof value === "string" ? value.trim() : canonical(value));
  const rival = others.find((column) => comparable(fields[column]) !== comparable(fields[first]));
  if (rival === undefined) return fields[first];
  throw problem(place, `the columns ${quote(first)} and ${quote(rival)} differ. Choose one with ${flag}.`);
}
