import type { Json, JsonObject } from "../core/json.ts";
import { digest, isRecord } from "../core/json.ts";
import { isList, tryParse } from "../files/json.ts";
import { problem, quote } from "../files/problem.ts";
import { isBlank, type Layout, textOf } from "./columns.ts";

const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];

export interface Choice {
  /** What the file calls this option, where it names them. */
  readonly key?: string;
  readonly text: string;
}

/** How a label that is a whole number points at an option. */
type Numbering = "from 0" | "from 1" | "text";
export const NUMBERINGS: readonly Numbering[] = ["from 0", "from 1", "text"];

export function choicesOf(fields: JsonObject, { question, choices: columns, shuffled }: Layout): Choice[] {
  const values = columns.map((column) => fields[column] ?? null);
  if (shuffled) {
    const asked = textOf(fields[question[0] ?? ""]);
    const [right = null, ...wrong] = values;
    const texts = [right, ...wrong.flatMap((each) => [listIn(each) ?? each].flat())].map(textOf);
    // Ordered by a hash, so that a row always reads the same and the order says nothing.
    const ranked = [...new Set(texts)].filter(Boolean).map((text) => ({ text, rank: digest(`${asked}\n${text}`) }));
    return ranked.length > 1 ? ranked.sort((a, b) => (a.rank < b.rank ? -1 : 1)).map(({ text }) => ({ text })) : [];
  }
  if (columns.length > 1) {
    return values
      .slice(0, values.findLastIndex((value) => !isBlank(value)) + 1)
      .map((value, at) => ({ key: columns[at], text: textOf(value) }));
  }
  // ARC and CommonsenseQA keep the options inside the question.
  const asked = fields[question[0] ?? ""];
  const [cell = isRecord(asked) && "stem" in asked ? asked.choices : undefined] = values;
  const value = typeof cell === "string" ? (listIn(cell) ?? tryParse(cell)) : cell;
  if (isList(value)) return withoutLetters(value.map(choiceOf));
  if (!isRecord(value)) return [];
  const { text, label } = value;
  if (isList(text) && isList(label)) return text.map((each, at) => ({ key: textOf(label[at]), text: textOf(each) }));
  return Object.entries(value).map(([key, each]) => ({ key, text: textOf(each) }));
}

function choiceOf(value: Json): Choice {
  if (isRecord(value) && !isBlank(value.text)) return { key: textOf(value.label), text: textOf(value.text) };
  return { text: textOf(value) };
}

function listIn(cell: Json): readonly Json[] | undefined {
  const value = typeof cell === "string" ? (tryParse(cell) ?? pythonList(cell)) : cell;
  return isList(value) ? value : undefined;
}

/** pandas writes a list of strings into a cell as ['a', "b's"]. */
function pythonList(cell: string): string[] | undefined {
  const text = cell.trim();
  if (!text.startsWith("[")) return undefined;
  const items = [...text.slice(1).matchAll(/[\s,]*(?:'([^'\\]*(?:\\.[^'\\]*)*)'|"([^"\\]*(?:\\.[^"\\]*)*)")/gy)];
  const end = items.reduce((at, [written]) => at + written.length, 1);
  if (!/^[\s,]*\]$/.test(text.slice(end))) return undefined;
  return items.map((match) => (match[1] ?? match[2] ?? "").replace(/\\(['"\\])/g, "$1"));
}

/** Options that are already written "A) …" are not lettered twice. */
function withoutLetters(choices: Choice[]): Choice[] {
  const prefix = /^\(?([A-Z])[).:]\s*/i;
  const lettered = choices.every(({ text }, at) => prefix.exec(text)?.[1]?.toUpperCase() === LETTERS[at]);
  return lettered ? choices.map((choice) => ({ ...choice, text: choice.text.replace(prefix, "") })) : choices;
}

export function choiceLines(place: string, fields: JsonObject, layout: Layout): string {
  const choices = choicesOf(fields, layout);
  if (choices.length > LETTERS.length) {
    throw problem(place, `there are ${choices.length} options, and only 26 letters. Put them in the question itself.`);
  }
  const [cell] = (layout.shuffled ? [] : layout.choices).map((column) => fields[column]);
  // Options written as running text cannot be lettered, but the model still needs them.
  if (choices.length === 0 && typeof cell === "string" && cell.trim() !== "[]") return cell.trim();
  return choices.map(({ text }, at) => `${LETTERS[at]}. ${text}`).join("\n");
}

/** Whether the label is a number whose meaning only the whole column can settle. */
export function needsNumbering(label: string, choices: readonly Choice[]): boolean {
  return choices.length > 0 && /^\d+$/.test(label) && !choices.some(({ key }) => key === label);
}

export function letterAt(label: string, choices: readonly Choice[], numbering: Numbering): string | undefined {
  const first = numbering === "from 1" ? 1 : 0;
  const at = numbering === "text" ? choices.findIndex(({ text }) => text === label) : Number(label) - first;
  return at < choices.length ? LETTERS[at] : undefined;
}

/** The letter of the option that a label names. `numberings` are those that fit every row of the file. */
export function letterOf(place: string, label: string, choices: readonly Choice[], numberings: readonly Numbering[]) {
  if (!needsNumbering(label, choices)) {
    const byKey = LETTERS[choices.findIndex(({ key }) => key === label)];
    const isLetter = LETTERS.slice(0, choices.length).includes(label);
    return byKey ?? (isLetter ? label : letterAt(label, choices, "text"));
  }
  const [letter, ...others] = new Set(numberings.map((numbering) => letterAt(label, choices, numbering)));
  if (letter !== undefined && others.length === 0) return letter;
  throw problem(
    place,
    `the label ${quote(label)} names no option for certain: the file does not show whether labels count from 0, ` +
      "count from 1, or are an option's text. Write the labels as letters (A, B, …).",
  );
}

/** An option that the file itself numbers may be named by that number too, unless an option's text could be meant. */
export function optionNames(letter: Json, choices: readonly Choice[]): Json[] | undefined {
  const key = choices[LETTERS.indexOf(textOf(letter))]?.key;
  const isNumbered = key !== undefined && /^[1-9]$/.test(key) && !choices.some(({ text }) => /\d/.test(text));
  return isNumbered ? [letter, key] : undefined;
}
