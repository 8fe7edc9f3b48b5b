import type { Json, JsonObject } from "../core/json.ts";
import { tryParse } from "../files/json.ts";
import { problem, quote, quoteAll } from "../files/problem.ts";
import { alternativesOf, hasAliases, isTextList } from "./alternatives.ts";
import { choicesOf, letterAt, letterOf, NUMBERINGS, needsNumbering, optionNames } from "./choices.ts";
import { agreedValue, isBlank, type Layout, textOf } from "./columns.ts";
import { type Evidence, type Mark, numberReader, readNumber, weigh } from "./numbers.ts";
import type { Row, Table } from "./types.ts";

/** GSM8K's worked solutions end in a line such as "#### 1,250". */
const FINAL_ANSWER = /(?:^|\s)####([^#\n]*)$/;
const SPREADSHEET_ERROR = /^#(N\/A|REF!|VALUE!|DIV\/0!|NAME\?|NUM!|NULL!)$/;

export type LabelReader = (place: string, fields: JsonObject) => Pick<Row, "label" | "alternatives">;

/** Surveys the whole column, so that a row's label is the same whichever rows are selected. */
export async function labelReader(table: Table, layout: Layout, decimal: Mark | undefined): Promise<LabelReader> {
  const evidence: Evidence = {};
  let numberings = NUMBERINGS;
  let lists = 0;
  let listsOfAliases = 0;
  for await (const { fields } of table.records()) {
    const value = layout.answer.map((column) => fields[column]).find((each) => !isBlank(each));
    const label = textOf(value);
    if (typeof value === "string") weigh(evidence, label);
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

  function labelOf(place: string, fields: JsonObject): Json {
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

    const choices = choicesOf(fields, layout);
    const letter = layout.shuffled ? letterAt(text, choices, "text") : letterOf(place, text, choices, numberings);
    if (letter !== undefined) return letter;
    if (typeof value !== "string") return value;
    return (table.separator === undefined ? undefined : structured(text, evidence)) ?? plainNumber(place, text);
  }

  return (place, fields) => {
    const label = labelOf(place, fields);
    const alternatives =
      optionNames(label, choicesOf(fields, layout)) ??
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
