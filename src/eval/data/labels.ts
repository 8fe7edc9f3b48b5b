import type { Json, JsonObject } from "../../core/json.ts";
import { problem, quote, quoteAll } from "../../files/problem.ts";
import { choicesOf, letterAt, letterOf, NUMBERINGS, needsNumbering } from "./choices.ts";
import { agreedValue, isBlank, type Layout, textOf } from "./columns.ts";
import { tryParse } from "./json-text.ts";
import { type Evidence, type Mark, numberReader, readNumber, weigh } from "./numbers.ts";
import type { Table } from "./types.ts";

/** GSM8K's worked solutions end in a line such as "#### 1,250". */
const FINAL_ANSWER = /(?:^|\s)####([^#\n]*)$/;
const SPREADSHEET_ERROR = /^#(N\/A|REF!|VALUE!|DIV\/0!|NAME\?|NUM!|NULL!)$/;

export type LabelReader = (place: string, fields: JsonObject) => Json;

/** Surveys the whole column, so that a row's label is the same whichever rows are selected. */
export async function labelReader(table: Table, layout: Layout, decimal: Mark | undefined): Promise<LabelReader> {
  const evidence: Evidence = {};
  let numberings = NUMBERINGS;
  for await (const { fields } of table.records()) {
    const value = layout.answer.map((column) => fields[column]).find((each) => !isBlank(each));
    const label = textOf(value);
    if (typeof value === "string") weigh(evidence, label);
    const choices = choicesOf(fields, layout.choices);
    if (needsNumbering(label, choices)) numberings = numberings.filter((each) => letterAt(label, choices, each));
  }
  const plainNumber = numberReader(evidence, table.separator, decimal);

  return (place, fields) => {
    const value = agreedValue(place, fields, layout.answer, "--answer-column") ?? "";
    const text = textOf(value);
    const final = FINAL_ANSWER.exec(text)?.[1]?.trim();
    if (text === "" || final === "" || SPREADSHEET_ERROR.test(text)) {
      throw problem(
        place,
        `the label (${quoteAll(layout.answer)}) ${text === "" ? "is empty" : `holds no answer: ${quote(text)}`}. ` +
          "Fill it in, remove the row, or name another column with --answer-column.",
      );
    }
    if (final !== undefined) return readNumber(final, decimal ?? ".") ?? final;

    const choices = choicesOf(fields, layout.choices);
    const letter = letterOf(place, text, choices, numberings);
    if (letter !== undefined) return letter;
    if (typeof value !== "string") return value;
    return (table.separator === undefined ? undefined : structured(text, evidence)) ?? plainNumber(place, text);
  };
}

/** A cell can hold an object or a list only as JSON text. Among maths labels, though, [2,5] is an interval. */
function structured(text: string, evidence: Evidence): Json | undefined {
  if (!/^[[{]/.test(text)) return undefined;
  const mayBeInterval = /^\[[-\d.\s]+,[-\d.\s]+\]$/.test(text);
  return mayBeInterval && evidence.maths ? undefined : tryParse(text);
}
