import { optionsOf } from "../answers/kinds/choice.ts";
import { isTyped, shapeFor } from "../answers/kinds/schema.ts";
import { readQuestion } from "../answers/reading/question.ts";
import { ANY_SHAPE, sameJson } from "../answers/typed/equal.ts";
import { valueAt } from "../answers/typed/fields.ts";
import type { Shape } from "../answers/typed/shape.ts";
import { plainNumber } from "../answers/values/quantity.ts";
import { comparer } from "../answers/voting/compare.ts";
import { canonical, isRecord, type Json, parseStrictly } from "../core/json.ts";
import type { AnswerType, Reading, Stated } from "../core/task.ts";
import type { Alternative } from "../data/types.ts";
import type { Attempt, Grade } from "./benchmark.ts";

/** No answer of these kinds is a list, so a label that is one gives alternatives. */
const SINGLE_VALUED = ["text", "number", "label", "choice"];

/** Grades by the task's kind of answer. An answer is right when it matches any of the label's alternatives. */
export async function gradeByType(type: AnswerType, attempt: Attempt): Promise<Grade> {
  const { label, answer } = attempt;
  if (label === undefined) return { correct: false };
  // Where the question asks for all the options that apply, its label lists them, and is one answer.
  const isOneList =
    Array.isArray(label) && optionsOf(attempt.question).size > 0 && readQuestion(attempt.question).order === "any";
  const alternatives = isOneList ? undefined : await alternativesFor(type, label, attempt.alternatives);
  if (!alternatives) return gradeValue(type, label, attempt);
  if (answer === null) return { correct: false };
  for (const each of alternatives) {
    const correct =
      each instanceof RegExp ? each.test(textOf(answer as Json)) : (await gradeValue(type, each, attempt)).correct;
    if (correct) return { correct };
  }
  return { correct: false };
}

/** Why no answer of this type could match this label, where that is so. */
export async function whyUnmatchable(type: AnswerType, label: Json, question: string, given?: readonly Alternative[]) {
  const alternatives = (await alternativesFor(type, label, given)) ?? [label];
  if (alternatives.length === 0) return "it names no answer to compare with";
  const reasons = await Promise.all(
    alternatives.map((each) => (each instanceof RegExp ? undefined : whyUnequal(type, each, question))),
  );
  return reasons.includes(undefined) ? undefined : reasons[0];
}

/** Undefined when the label is one value, as it always is when it fits the task's own schema. */
async function alternativesFor(type: AnswerType, label: Json, given: readonly Alternative[] | undefined) {
  const listed = given ?? (Array.isArray(label) ? (label as readonly Json[]) : undefined);
  if (!isTyped(type)) return SINGLE_VALUED.includes(type.kind) ? listed : given;
  if (["string", "number", "integer", "boolean"].includes(String(type.schema?.type))) return listed;
  return given && (typeof label === "string" || (await validated(type, label)) === undefined) ? given : undefined;
}

/** The label is read as an answer would be, so "1,200" matches 1200. */
async function gradeValue(type: AnswerType, label: Json, { question, answer, unit }: Attempt): Promise<Grade> {
  const value = asData(label);
  const isByField =
    isRecord(value) && !type.isUsers && (isTyped(type) || (type.kind === "auto" && !("answer" in value)));
  if (isByField)
    return gradeFields(
      value,
      asData(answer),
      await validated(type, value),
      isTyped(type) ? shapeFor(type.shape, question) : ANY_SHAPE,
    );
  if (answer === null) return { correct: false };
  let hasThrown = false;
  const same = comparer(type, question, () => {
    hasThrown = true;
  });
  for (const form of await formsOf(type, label, question)) {
    if (await same({ answer, unit }, form)) return { correct: true };
    // A wrong answer may make the task's own comparison throw. If the label does, it is the comparison that is broken.
    if (hasThrown) await (type.key ? type.key(form.answer, question) : type.same(form.answer, form.answer, question));
  }
  return { correct: false };
}

async function whyUnequal(type: AnswerType, label: Json, question: string): Promise<string | undefined> {
  const value = asData(label);
  if (isTyped(type) && isRecord(value)) {
    const { properties } = type.schema ?? {};
    if (!isRecord(properties) || (await validated(type, value)) !== undefined) return undefined;
    // A label may cover only some fields, so failing the schema is not enough.
    const [stray] = Object.entries(value).find(([name, field]) => !isAllowed(properties[name], field)) ?? [];
    return stray && `its field "${stray}" does not fit the task's schema`;
  }
  if (type.kind === "auto")
    return type.isOpen?.(textOf(label)) ? "it is prose, and only the same words match" : undefined;
  if (type.kind === "number")
    return /\d/.test(plainNumber(textOf(label)) ?? textOf(label)) ? undefined : "it is no number";
  if (isTyped(type) || type.kind === "label" || type.kind === "choice") {
    return (await readAsAnswer(type, label, question)).length > 0
      ? undefined
      : "it is not an answer that the task allows";
  }
  return undefined;
}

function isAllowed(schema: unknown, value: unknown): boolean {
  if (!isRecord(schema)) return false;
  return !Array.isArray(schema.enum) || schema.enum.some((allowed) => sameField(allowed, value));
}

/** The ways in which an answer could say this label: as it is read, and as it is written. */
async function formsOf(type: AnswerType, label: Json, question: string): Promise<Stated[]> {
  const text = textOf(label);
  if (!["auto", "text", "number", "math"].includes(type.kind)) {
    const read = await readAsAnswer(type, label, question);
    return read.length > 0 ? read : [{ answer: ["label", "choice"].includes(type.kind) ? text : label }];
  }
  if (Array.isArray(label)) return [{ answer: text }, { answer: label.map(textOf).join(", ") }];
  if (text.includes("\\boxed")) return found(await type.read(text, question));
  const isWhole = type.kind === "text" || type.kind === "math" || text.includes("\n");
  return [{ answer: text }, ...(isWhole ? [] : await readAsAnswer(type, label, question))];
}

async function readAsAnswer(type: AnswerType, label: Json, question: string): Promise<Stated[]> {
  if (!isTyped(type)) return found(await type.read(`Answer: ${textOf(label)}`, question));
  const values = [label, unquoted(textOf(label)), textOf(label)].filter((value) => value !== undefined);
  // An object of one field is labelled by that field's value.
  const [field, ...others] = type.shape.fields;
  const objects =
    field && others.length === 0 && !isRecord(asData(label)) ? values.map((value) => ({ [field]: value })) : [];
  return (await Promise.all([...values, ...objects].map(type.validate))).flatMap(found);
}

/** Right when every field that the label has is right. The schema's defaults and transforms apply to the label too. */
function gradeFields(label: Record<string, unknown>, answer: unknown, transformed: unknown, shape: Shape): Grade {
  const whole = transformed !== undefined && sameJson(transformed, answer, shape);
  const fields = leavesOf(label, []).map((path) => {
    const given = valueAt(answer, path);
    const wanted = [valueAt(label, path), valueAt(transformed, path)].filter((value) => value !== undefined);
    const place = path.reduce((outer, name) => outer.at(name), shape);
    const right = whole || (isRecord(answer) && wanted.some((value) => sameField(given ?? null, value, place)));
    return [`field:${path.join(".")}`, Number(right)] as const;
  });
  const correct = fields.length > 0 ? fields.every(([, right]) => right) : sameJson(label, answer);
  return { correct, metrics: Object.fromEntries(fields) };
}

function leavesOf(record: Record<string, unknown>, path: readonly string[]): string[][] {
  return Object.entries(record).flatMap(([name, value]) =>
    isRecord(value) && Object.keys(value).length > 0 ? leavesOf(value, [...path, name]) : [[...path, name]],
  );
}

/** A label may spell a class in another case than the schema does. */
function sameField(a: unknown, b: unknown, shape = ANY_SHAPE): boolean {
  return sameJson(a, b, shape.isLabel ? ANY_SHAPE : shape) || (typeof a !== typeof b && unquoted(a) === unquoted(b));
}

/** A spreadsheet holds numbers, booleans and lists as text. */
function unquoted(value: unknown): unknown {
  if (typeof value !== "string") return value;
  const parsed = parseStrictly(value);
  return parsed === undefined ? parseStrictly(plainNumber(value) ?? value.toLowerCase()) : parsed;
}

async function validated(type: AnswerType, value: unknown): Promise<unknown> {
  return isTyped(type) ? found(await type.validate(value))[0]?.answer : undefined;
}

function asData(value: unknown): unknown {
  return (typeof value === "string" && value.trimStart().startsWith("{") && parseStrictly(value)) || value;
}

function found(reading: Reading<unknown>): Stated[] {
  return "answer" in reading ? [reading] : [];
}

function textOf(label: Json): string {
  return typeof label === "string" ? label.trim() : canonical(label);
}
