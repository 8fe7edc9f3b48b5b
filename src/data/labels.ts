import type { Json, JsonObject } from "../core/json.ts";
import { tryParse } from "../files/json.ts";
import { problem, quote, quoteAll } from "../files/problem.ts";
import { alternativesOf, hasAliases, isTextList } from "./alternatives.ts";
import { choicesOf, letterAt, letterOf, NUMBERINGS, needsNumbering, optionNames } from "./choices.ts";
import { agreedValue, isBlank, type Layout, textOf } from "./columns.ts";
import { replyIn, turnsIn } from "./conversation.ts";
import { type Evidence, type Mark, numberReader, plainCell, readNumber, weigh } from "./numbers.ts";
import type { Row, Table, TableRecord } from "./types.ts";

/** GSM8K's worked solutions end in a line such as "#### 1,250". */
const FINAL_ANSWER = /(?:^|\s)####([^#\n]*)$/;
const SPREADSHEET_ERROR = /^#(N\/A|REF!|VALUE!|DIV\/0!|NAME\?|NUM!|NULL!)$/;

export type LabelReader = (place: string, record: TableRecord) => Pick<Row, "label" | "alternatives">;

/** The cells that hold a row's label. */
function labelCells(fields: JsonObject, { question, answer, endsInLabel }: Layout): (Json | undefined)[] {
  return endsInLabel
    ? question.map((column) => replyIn(turnsIn(fields[column])))
    : answer.map((column) => fields[column]);
}

export function isLabelled({ fields }: TableRecord, layout: Layout): boolean {
  return !labelCells(fields, layout).every(isBlank);
}

export function checkLabel(place: string, columns: readonly string[], text: string): void {
  if (!SPREADSHEET_ERROR.test(text) && FINAL_ANSWER.exec(text)?.[1]?.trim() !== "") return;
  throw problem(
    place,
    `the label (${quoteAll(columns)}) holds no answer: ${quote(text)}. ` +
      "Correct it, empty it, or name another column with --answer-column.",
  );
}

/** Surveys the whole column, so that a row's label is the same whichever rows are selected. */
export async function labelReader(table: Table, layout: Layout, decimal: Mark | undefined): Promise<LabelReader> {
  const evidence: Evidence = {};
  let numberings = NUMBERINGS;
  let lists = 0;
  let listsOfAliases = 0;
  const cellIn = (numbers: TableRecord["numbers"]) => layout.answer.map((name) => numbers?.get(name)).find(Boolean);
  for await (const { fields, numbers } of table.records()) {
    const value = labelCells(fields, layout).find((each) => !isBlank(each));
    const label = textOf(value);
    if (typeof value === "string" && !cellIn(numbers)) weigh(evidence, label);
    const list = label.startsWith("[") ? tryParse(label) : undefined;
    if (isTextList(list) && list.length > 1) {
      lists++;
      if (hasAliases(list)) listsOfAliases++;
    }
    const choices = choicesOf(fields, layout);
    if (needsNumbering(label, choices)) numberings = numberings.filter((each) => letterAt(label, choices, each));
  }
  // Columns such as "option1" and "option2" show how the labels count, where the labels themselves do not.
  const counted = `from ${/\d+$/.exec(layout.choices[0] ?? "")?.[0]}`;
  if (!numberings.includes("text") && numberings.some((each) => each === counted)) {
    numberings = numberings.filter((each) => each === counted);
  }
  const plainNumber = numberReader(evidence, table.separator, decimal);

  function labelOf(place: string, { fields, numbers }: TableRecord): Json {
    const value = agreedValue(place, fields, layout.answer, "--answer-column") ?? labelCells(fields, layout)[0] ?? "";
    const text = textOf(value);
    checkLabel(place, layout.answer, text);
    const final = FINAL_ANSWER.exec(text)?.[1]?.trim();
    if (final !== undefined) return readNumber(final, decimal ?? ".") ?? final;

    const choices = choicesOf(fields, layout);
    const letter = layout.shuffled ? letterAt(text, choices, "text") : letterOf(place, text, choices, numberings);
    if (letter !== undefined) return letter;
    if (typeof value !== "string") return value;
    const cell = cellIn(numbers);
    if (cell) return plainCell(cell);
    return (table.separator === undefined ? undefined : structured(text, evidence)) ?? plainNumber(place, text);
  }

  return (place, record) => {
    const label = labelOf(place, record);
    const { text, date = text } = cellIn(record.numbers) ?? {};
    const alternatives =
      optionNames(label, choicesOf(record.fields, layout)) ??
      (date !== undefined && date !== text ? [label, date] : undefined) ??
      alternativesOf(label, layout.answer[0] ?? "", listsOfAliases > lists / 10);
    return { label, ...(alternatives && { alternatives }) };
  };
}

/** A cell can hold an object or a list only as JSON text. Among maths labels, though, [2,5] is an interval. */
function structured(text: string, evidence: Evidence): Json | undefined {
  if (!/^[[{]/.test(text)) return undefined;
  const mayBeInterval = /^\[[-\d.\s]+,[-\d.\s]+\]$/.test(text);
  return mayBeInterval && evidence.maths ? undefined : tryParse(text);
}
