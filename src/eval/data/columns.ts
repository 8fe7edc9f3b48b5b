import { canonical, type Json, type JsonObject } from "../../core/json.ts";
import { nearest } from "../../core/suggest.ts";
import { problem, quote, quoteAll } from "../../files/problem.ts";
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
const USUAL = new Set([...QUESTION, ...ANSWER, ["id"]].flat(2));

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

export function countUsualNames(names: readonly string[]): number {
  return new Set(names.map(plainName).filter((name) => USUAL.has(name))).size;
}

/** Scores a possible header. A name given by flag, or a published layout, is as sure as two usual names. */
export function recogniser(options: DatasetOptions): (names: readonly string[]) => number {
  const given = [options.questionColumn, options.answerColumn].flatMap((name) => (name ? plainName(name) : []));
  return (names) => {
    const filled = names.filter((name) => name !== "");
    const flagged = given.filter((name) => filled.some((other) => plainName(other) === name)).length;
    const published = options.formats?.some((format) => format.matches(filled)) ? 1 : 0;
    return countUsualNames(filled) + 2 * (flagged + published);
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
  const [id] = named(columns, ID);
  const flaggedAnswer = options.labelled && givenAnswer !== undefined ? [givenAnswer] : [];
  const format = givenQuestion === undefined ? options.formats?.find((each) => each.matches(columns)) : undefined;
  if (format) return { format, question: [], answer: flaggedAnswer, before: [], after: [], choices: [], id, group };

  const free = columns.filter((column) => column !== givenAnswer && column !== givenQuestion);
  const question = givenQuestion === undefined ? findQuestion(name, free, columns, options) : [givenQuestion];
  const answer = options.labelled && givenAnswer === undefined ? named(free, ANSWER) : flaggedAnswer;
  if (options.labelled && answer.length === 0) throw missing(name, columns, "answer", ANSWER);

  const others = free.filter((column) => !question.includes(column) && !answer.includes(column));
  const isInstruction = question.some((column) => plainName(column) === "instruction");
  const before = named(others, [["instruction", "context", "passage"]]);
  const after = isInstruction ? named(others, [["input"]]) : [];
  return { question, answer, before, after, choices: findChoices(others), id, group };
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
  if (found.length > 0) return found;
  if (!options.labelled && free.length === 1 && free.every(isNameLike)) return [...free];
  throw missing(name, all, "question", QUESTION);
}

function findChoices(columns: readonly string[]): string[] {
  const [list] = named(columns, [["choices"], ["options"]]);
  if (list !== undefined) return [list];
  const lettered: string[] = [];
  for (const letter of "abcdefghij") {
    const [column] = named(columns, [[`option${letter}`, `choice${letter}`, letter]]);
    if (column === undefined) break;
    lettered.push(column);
  }
  // Columns "a" and "b" alone are more often operands than options.
  const bare = lettered.every((column) => column.length === 1);
  return lettered.length >= (bare ? 4 : 2) ? lettered : [];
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
  return problem(
    name,
    `no ${part} column (${usual.join(", ")}) among ${quoteAll(columns)}. ` +
      `Name it with --${part}-column${example}.${header}`,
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
