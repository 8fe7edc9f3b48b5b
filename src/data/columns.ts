import { canonical, type Json, type JsonObject } from "../core/json.ts";
import { nearest } from "../core/suggest.ts";
import { problem, quote, quoteAll } from "../files/problem.ts";
import type { DatasetOptions, RowFormat } from "./types.ts";

/** Names in a later list count only when the file has none from an earlier one. */
const QUESTION = [["question", "problem", "input", "prompt", "claim"], ["instruction", "query", "questions"], ["text"]];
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

/** "Expected Answer", "expected_answer" and a second copy, "expected_answer (2)", are one name. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/ \(\d+\)$|[\s_:*-]/g, "");
}

function named(columns: readonly string[], tiers: readonly (readonly string[])[]): string[] {
  const found = tiers.map((names) => columns.filter((column) => names.includes(plainName(column))));
  return found.find((matches) => matches.length > 0) ?? [];
}

/** How many of the parts (question, label, id) these names can play. */
export function countUsualNames(names: readonly string[]): number {
  return [QUESTION, ANSWER, [["id"]]].filter((tiers) => named(names, tiers).length > 0).length;
}

/** Scores a possible header. */
export function recogniser(options: DatasetOptions): (names: readonly string[]) => number {
  const given = [options.questionColumn, options.answerColumn, options.fileColumn].flatMap((name) =>
    name ? plainName(name) : [],
  );
  return (names) => {
    const filled = names.filter((name) => name !== "");
    const flagged = given.filter((name) => filled.some((other) => plainName(other) === name)).length;
    const published = options.formats?.some((format) => format.matches(filled)) ? 1 : 0;
    return countUsualNames(filled) + NAMED_BY_USER * (flagged + published);
  };
}

/** Whether this reads as a column's name, and not as the first question of a file with no header. */
export function isNameLike(text: string): boolean {
  return text.split(" ").length <= 3 && !/[?.!=]$|^\d+ /.test(text);
}

export function chooseLayout(name: string, columns: readonly string[], options: DatasetOptions): Layout {
  const byFlag = (flag: string, wanted?: string) =>
    wanted === undefined ? undefined : findColumn(name, columns, flag, wanted);
  const givenQuestion = byFlag("--question-column", options.questionColumn);
  const givenAnswer = byFlag("--answer-column", options.answerColumn);
  const group = byFlag("--group-by", options.groupBy);
  if (givenQuestion !== undefined && givenQuestion === givenAnswer) {
    throw problem(name, `--question-column and --answer-column both name ${quote(givenAnswer)}. Change one of them.`);
  }
  const file = byFlag("--file-column", options.fileColumn);
  const [id = file] = named(columns, ID);
  const flaggedAnswer = options.labelled && givenAnswer !== undefined ? [givenAnswer] : [];
  const format =
    (givenQuestion ?? file) === undefined ? options.formats?.find((each) => each.matches(columns)) : undefined;
  if (format) return { format, question: [], answer: flaggedAnswer, before: [], after: [], choices: [], id, group };

  const free = columns.filter((column) => ![givenAnswer, givenQuestion, file].includes(column));
  const question = givenQuestion === undefined ? findQuestion(name, free, columns, options) : [givenQuestion];
  const answer = options.labelled && givenAnswer === undefined ? named(free, ANSWER) : flaggedAnswer;
  if (options.labelled && answer.length === 0) throw missing(name, columns, "answer", ANSWER);

  const others = free.filter((column) => !question.includes(column) && !answer.includes(column));
  const isInstruction = question.some((column) => plainName(column) === "instruction");
  const before = named(others, [["instruction", "context", "passage"]]);
  const after = isInstruction ? named(others, [["input"]]) : [];
  const choices = findChoices(others, [...answer, ...others]);
  const wrong = others.filter((column) => WRONG_OPTION.test(plainName(column)));
  const [right] = answer.length > 0 ? answer : named(others, ANSWER);
  const layout = { question, answer, before, after, file, id, group };
  if (choices.length > 0 || wrong.length === 0 || right === undefined) return { ...layout, choices };
  return { ...layout, choices: [right, ...wrong], shuffled: true };
}

function findQuestion(
  name: string,
  free: readonly string[],
  all: readonly string[],
  options: DatasetOptions,
): string[] {
  const found = named(free, QUESTION);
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

function findColumn(name: string, columns: readonly string[], flag: string, wanted: string): string {
  if (columns.includes(wanted)) return wanted;
  const [match, ...others] = named(columns, [[plainName(wanted)]]);
  if (match !== undefined && others.length === 0) return match;
  const guess = match ?? nearest(wanted, columns);
  const hint = guess === undefined ? "" : ` Did you mean ${quote(guess)}?`;
  throw problem(name, `${flag} names ${quote(wanted)}, which is not a column.${hint} It has ${quoteAll(columns)}.`);
}

function missing(name: string, columns: readonly string[], part: string, [usual = []]: readonly string[][]): Error {
  const guess = usual.map((each) => nearest(each, columns)).find((column) => column !== undefined);
  const example = guess === undefined ? "" : ` (perhaps ${quote(guess)})`;
  const header = columns.every(isNameLike) ? "" : ` If that is the first row of data, add a header row above it.`;
  const [file] = part === "question" ? named(columns, FILE) : [];
  const files = file === undefined ? "" : ` If ${quote(file)} names a document for each row, give it to --file-column.`;
  return problem(
    name,
    `no ${part} column (${usual.join(", ")}) among ${quoteAll(columns)}. ` +
      `Name it with --${part}-column${example}.${files}${header}`,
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
