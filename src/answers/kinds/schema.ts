import type { StandardSchemaV1 } from "@standard-schema/spec";
import { CoppiceError } from "../../core/errors.ts";
import { canonical, isLongInteger, isRecord, parseStrictly } from "../../core/json.ts";
import type { AnswerType, Reading } from "../../core/task.ts";
import { boundedMap } from "../memo.ts";
import { markedAnswers } from "../reading/markers.ts";
import { readQuestion } from "../reading/question.ts";
import { searchable, withoutThinking } from "../reading/reply.ts";
import { bare, isProse, linesOf } from "../text.ts";
import { sameJson } from "../typed/equal.ts";
import { jsonValues, withBareIntegers } from "../typed/json.ts";
import { Shape } from "../typed/shape.ts";
import { jsonSchemaOf, pathOf, validateJson } from "../typed/validate.ts";
import { plainNumber } from "../values/quantity.ts";

const MOST_ISSUES = 10;

/** A kind of answer that a schema describes. */
export interface TypedAnswer<A = unknown> extends AnswerType<A> {
  readonly shape: Shape;
  validate(input: unknown): Promise<Reading<A>>;
}

export function isTyped<A>(type: AnswerType<A>): type is TypedAnswer<A> {
  return "shape" in type && "validate" in type;
}

/** Typed JSON. The answer is the schema's output, after its defaults and transforms. */
export function schemaAnswer(validator: StandardSchemaV1): TypedAnswer {
  const schema = jsonSchemaOf(validator);
  const shape = new Shape(schema);
  // A transformed answer cannot be validated a second time, so what the model wrote is kept beside it.
  const inputs = boundedMap<unknown>(4_000_000);

  async function validate(input: unknown): Promise<Reading<unknown>> {
    const result = await validateJson(validator, shape, input);
    if (result.issues) return { error: describe(result.issues) };
    requireJson(result.value);
    const key = canonical(result.value);
    if (key !== canonical(input)) inputs.set(key, input);
    return { answer: result.value };
  }

  return {
    kind: "json",
    format: schema
      ? `End your reply with your answer as one JSON value that is valid under this JSON Schema: ${JSON.stringify(schema)}`
      : "End your reply with your answer as one JSON value.",
    ...(schema && { schema }),
    async read(reply, question) {
      // Inside a string, a think tag or a template's token is only text.
      const text = isRecord(parseStrictly(reply)) ? reply : withoutThinking(reply, question);
      let failure: Reading<unknown> | undefined;
      for (const candidate of candidates(text.trim(), shape).flatMap((value) => unwrapped(value, shape))) {
        const reading = await validate(candidate);
        if ("answer" in reading) return reading;
        failure ??= reading;
      }
      return failure ?? { error: "The reply holds no complete JSON value. Reply with the JSON alone." };
    },
    write: (answer) => typedJson(inputs.get(canonical(answer)) ?? answer, shape),
    same: (a, b, question) => sameJson(a, b, shapeFor(shape, question)),
    isOpen: (answer) => typeof answer === "string" && !shape.isLabel && isProse(answer),
    shape,
    validate,
  };
}

/** A list of labels is a set, unless the question asks for an order. */
export function shapeFor(shape: Shape, question?: string): Shape {
  return readQuestion(question).order === "matters" ? shape.ordered : shape;
}

/** JSON in which a long integer is a number again, unless the schema, or else `source`, makes it a string. */
export function typedJson(value: unknown, shape: Shape, source = ""): string {
  const numbers = new Set<string>();
  const visit = (inner: unknown, place: Shape): void => {
    const isNumber = () => place.allows("number") && !(place.allows("string") && source.includes(`"${inner}"`));
    if (isLongInteger(inner) && isNumber()) numbers.add(inner);
    if (typeof inner !== "object" || inner === null) return;
    for (const [key, field] of Object.entries(inner)) visit(field, place.at(Array.isArray(inner) ? Number(key) : key));
  };
  visit(value, shape);
  return withBareIntegers(JSON.stringify(value), (digits) => numbers.has(digits));
}

/** Answers are compared and stored as JSON, in which every Map and Set would look alike. */
function requireJson(answer: unknown): void {
  JSON.stringify(answer, (key, value: unknown) => {
    if (typeof value !== "bigint" && !(value instanceof Map) && !(value instanceof Set)) return value;
    const where = key === "" ? "" : ` for "${key}"`;
    throw new CoppiceError(
      "input",
      `The answer's schema gives a BigInt, Map or Set${where}, which is not JSON. Convert it after the run instead.`,
    );
  });
}

/** What the reply may have meant as its answer, the likeliest first. */
function candidates(text: string, shape: Shape): unknown[] {
  const whole = /^[{[]/.test(text) ? undefined : parseStrictly(text);
  if (whole !== undefined) return typeof whole === "string" ? [whole] : [whole, text];
  // Only the last object or list counts: an earlier one is a draft, and the repair prompt should be about the last.
  const all = jsonValues(text);
  // A "{}" in the prose after an answer is no answer.
  const values = all.filter(
    (value) => canonical(value).length > 2 || all.every((other) => canonical(other).length <= 2),
  );
  const last = values.filter((value) => value === values.find(isRecord) || value === values.find(Array.isArray));
  const fitting = last.filter((value) => shape.allows(Array.isArray(value) ? "array" : "object") || isWrapper(value));
  const isScalar = (["string", "number", "boolean"] as const).some((type) => shape.allows(type));
  const found = [...(isScalar && !fitting.some(isWrapper) ? scalars(text) : []), ...fitting];
  return found.length > 0 ? found : last;
}

/** Asked to reason first, a model puts its answer in a field beside its reasoning, or leaves the reasoning out. */
function isWrapper(value: unknown): value is { answer: unknown } {
  return isRecord(value) && "answer" in value && ("reasoning" in value || Object.keys(value).length === 1);
}

function unwrapped(value: unknown, shape: Shape): unknown[] {
  if (!isWrapper(value)) return [value];
  if (shape.declares("answer")) return isRecord(value.answer) ? [value.answer, value] : [value];
  return shape.isOpen && !("reasoning" in value) && !isRecord(value.answer) ? [value, value.answer] : [value.answer];
}

/** A string, number or boolean counts when it is marked, or stands alone on the last line. */
function scalars(reply: string): unknown[] {
  const lines = linesOf(reply).filter((line) => !line.startsWith("```"));
  const last = lines.at(-1) ?? "";
  const written = last.replace(/^answer: /i, "");
  const strict = /^[{[]/.test(written) ? undefined : parseStrictly(written);
  if (strict !== undefined) return typeof strict === "string" ? [strict] : [strict, written];
  const isWord = lines.length === 1 && !/[\s{[]/.test(last);
  const phrase = markedAnswers(searchable(reply))[0]?.text ?? (isWord ? bare(last) : undefined);
  if (phrase === undefined || /^[{[]/.test(phrase)) return [];
  const literal = parseStrictly(plainNumber(phrase) ?? phrase.toLowerCase());
  return literal === undefined ? [phrase] : [literal, phrase];
}

function describe(issues: readonly StandardSchemaV1.Issue[]): string {
  const lines = issues
    .slice(0, MOST_ISSUES)
    .map((issue) => `- ${pathOf(issue).map(String).join(".") || "the whole value"}: ${issue.message}`);
  if (issues.length > MOST_ISSUES) lines.push(`- and ${issues.length - MOST_ISSUES} more`);
  return `The JSON does not fit the schema:\n${lines.join("\n")}\nReply with the corrected JSON alone.`;
}
