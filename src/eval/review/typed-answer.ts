// An answer as the text of a form's fields, and back.
import { exactLabel } from "../../answers/kinds/label.ts";
import { isTyped } from "../../answers/kinds/schema.ts";
import { type Field, fieldsOf, readField, valueAt, withValue } from "../../answers/typed/fields.ts";
import { jsonSchema } from "../../answers/typed/json-schema.ts";
import type { Shape } from "../../answers/typed/shape.ts";
import { pathOf } from "../../answers/typed/validate.ts";
import { type AnswerSpec, answerType } from "../../answers/types.ts";
import { plainNumber } from "../../answers/values/quantity.ts";
import { CoppiceError } from "../../core/errors.ts";
import { stringOrJson } from "../../core/json.ts";
import type { AnswerType } from "../../core/task.ts";
import type { AnswerForm } from "../../store/job-types.ts";

/** An answer that is not an object is one field, whose name is empty. */
export interface AnswerField {
  readonly name: string;
  readonly text: string;
  /** The values that it may have, where they are listed. */
  readonly options?: readonly string[];
}

type Typed = Readonly<Record<string, string>>;

const NAMED_KINDS = ["auto", "number", "math", "choice"];
const EMPTY = "Write the answer first.";

/** As much of a task's kind of answer as is known without the task's code. */
export function typeOfForm({ kind, labels, schema = {} }: AnswerForm): AnswerType {
  if (kind === "json") return answerType(jsonSchema(schema, "The task's schema"));
  return answerType(labels ?? ((NAMED_KINDS.includes(kind) ? kind : "text") as AnswerSpec));
}

function partsOf(type: AnswerType): Field[] {
  const fields = fieldsOf(type);
  return fields.length === 0 && isTyped(type) ? [{ name: "", path: [], shape: type.shape }] : fields;
}

export function fieldsOfAnswer(form: AnswerForm, answer: unknown): AnswerField[] {
  const parts = partsOf(typeOfForm(form));
  if (parts.length === 0) return [{ name: "", text: textOf(answer), options: form.labels }];
  return parts.map(({ name, path, shape }) => ({
    name,
    text: textOf(valueAt(answer, path), shape),
    options: shape.labels,
  }));
}

/** Reads what a person typed over `earlier`. It throws, naming the field, where that is no answer of this form. */
export function readTyped(form: AnswerForm, typed: Typed, earlier: unknown): unknown {
  if (earlier === null && !Object.values(typed).some((one) => one.trim())) refuse(EMPTY);
  if (form.kind === "json") return readJson(form, typed, earlier);
  const text = typed[""]?.trim() || refuse(EMPTY);
  if (form.labels) return exactLabel(form.labels)(text) ?? refuse(`${JSON.stringify(text)} is not one of the labels.`);
  return form.kind === "number" ? (plainNumber(text) ?? refuse("Write one number, such as 1250.5.")) : text;
}

function readJson(form: AnswerForm, typed: Typed, earlier: unknown): unknown {
  // What was left alone keeps its value, which a schema's transform may have put beyond the schema itself.
  const changed = partsOf(typeOfForm(form)).filter(
    ({ name, path, shape }) =>
      earlier === null || (name in typed && typed[name] !== textOf(valueAt(earlier, path), shape)),
  );
  const filled = changed.reduce(
    (value, { name, path, shape }) => withValue(value, path, readValue(typed[name]?.trim() ?? "", shape)),
    earlier,
  );
  const answer = JSON.parse(JSON.stringify(filled ?? refuse(EMPTY)));
  const faults = jsonSchema(form.schema ?? {}, "The task's schema")
    .issuesIn(answer)
    .map((issue) => ({ place: pathOf(issue).map(String), message: issue.message }))
    .filter(({ place }) => changed.some(({ path }) => path.every((name, at) => name === (place[at] ?? name))))
    .map(({ place, message }) => (place.length > 0 ? `${place.join(".")}: ${plainly(message)}` : plainly(message)));
  return faults.length > 0 ? refuse(faults.join(" ")) : answer;
}

/** The validator speaks to programmers. */
function plainly(message: string): string {
  return message
    .replace(/^Instance type "\w+" is invalid\. Expected "(\w+)".*/, "This has to be of the type $1.")
    .replace(/^Instance does not have required property (".*")\./, "Fill in $1.")
    .replace(/^Instance /, "It ");
}

function textOf(value: unknown, shape?: Shape): string {
  if (value === null || value === undefined) return "";
  const isPlainSet = Array.isArray(value) && shape?.isSet && !value.some((one) => /[,[]/.test(String(one)));
  return isPlainSet ? value.join(", ") : stringOrJson(value);
}

function readValue(text: string, shape: Shape): unknown {
  if (text !== "" || shape.isSet) return readField(text, shape);
  return shape.allows("null") ? null : undefined;
}

function refuse(message: string): never {
  throw new CoppiceError("input", message);
}
