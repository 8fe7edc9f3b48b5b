import { isRecord, type Json, type JsonObject, parseStrictly } from "../core/json.ts";
import { isList } from "../files/json.ts";
import { plainName } from "./column-names.ts";
import { textOf } from "./columns.ts";
import type { Alternative } from "./types.ts";

/** By custom, a list in one of these columns holds several ways to give one answer. */
const ALTERNATIVES_COLUMN =
  /^(ideal|references|(answer)?(aliases|alternatives)|(gold|golden|correct|accepted|acceptable|possible|valid)?answers)$/;
/** pandas stores a date as a time. */
const MIDNIGHT = /^\d{4}-\d\d-\d\d[T ]00:00:00(\.0+)?Z?$/;
const PROMPTFOO_ASSERTION = /^([a-z]+(?:-[a-z]+)*)(?:\([\d.]+\))?:\s*(.*)$/s;
const OTHER_ASSERTION =
  /^(not-|is-|i?contains-)|rubric|^(regex|starts-with|similar|javascript|fn|python|grade|factuality|levenshtein|file)$/;

/** The right answers that a label stands for, where the file shows that it is not itself the answer. */
export function alternativesOf(label: Json, column: string, listsAreAliases: boolean): Alternative[] | undefined {
  if (isRecord(label))
    return inPublishedLayout({ value: label.Value as Json, aliases: label.Aliases as Json, ...label });
  if (isTextList(label)) return listsAreAliases || ALTERNATIVES_COLUMN.test(plainName(column)) ? [...label] : undefined;
  if (isList(label) && label.length > 0 && label.every((each) => isRecord(each) && "answer_start" in each)) {
    return label.map((each) => textOf((each as JsonObject).text));
  }
  if (typeof label !== "string") return undefined;
  // A spreadsheet holds a list as text, in JSON's quotes or Python's.
  const listed =
    ALTERNATIVES_COLUMN.test(plainName(column)) &&
    (parseStrictly(label) ?? parseStrictly(label.replace(/(?<=[[ ])'|'(?=[,\]])/g, '"')));
  if (isTextList(listed as Json)) return [...(listed as string[])];
  if (MIDNIGHT.test(label)) return [label, label.slice(0, 10)];
  return column.startsWith("__expected") ? inAssertion(label) : undefined;
}

export function isTextList(label: Json | undefined): label is readonly string[] {
  return isList(label) && label.length > 0 && label.every((each) => typeof each === "string");
}

/** "Verin" beside "Ada Verin" shows that a list holds names for one thing, and not the parts of an answer. */
export function hasAliases(list: readonly string[]): boolean {
  const texts = [...new Set(list.slice(0, 50))].map(
    (text) => ` ${text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ")} `,
  );
  return texts.some((text, at) => /\p{L}/u.test(text) && texts.some((other, to) => to !== at && other.includes(text)));
}

/** The labels of TriviaQA, SQuAD and the two layouts of DROP, where several spans make up one answer. */
function inPublishedLayout({ value, aliases, text, answer_start, spans, types, number, date }: JsonObject) {
  if (typeof value === "string" && isList(aliases)) return [value, ...aliases];
  if (isList(text) && isList(answer_start)) return [...text];
  if (!isList(spans)) return undefined;
  if (isList(types)) return types.includes("span") ? [[...new Set(spans)]] : [...spans];
  if (!isRecord(date)) return undefined;
  const day = [date.day, date.month, date.year].map(textOf).join(" ").trim();
  return [textOf(number) || day || spans];
}

/** promptfoo writes a label as an assertion, such as "icontains: Lima". One that code cannot check has no alternative. */
function inAssertion(label: string): Alternative[] | undefined {
  const [, name = label, value = ""] = PROMPTFOO_ASSERTION.exec(label) ?? [];
  if (name === "equals") return [value];
  if (!/^i?contains(-any)?$/.test(name)) return OTHER_ASSERTION.test(name) ? [] : undefined;
  const parts = name.endsWith("-any") ? value.split(",") : [value];
  return parts
    .filter((part) => part.trim() !== "")
    .map((part) => new RegExp(part.trim().replace(/[$(-+.?[-^{-}]/g, "\\$&"), name.startsWith("i") ? "i" : ""));
}
