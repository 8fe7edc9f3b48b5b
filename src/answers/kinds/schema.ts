import type { StandardSchemaV1 } from "@standard-schema/spec";
import { CoppiceError } from "../../core/errors.ts";
import { canonical, isRecord, type JsonObject } from "../../core/json.ts";
import type { Reading } from "../../core/task.ts";
import type { StructuredType } from "../fields.ts";
import { jsonValues, parseStrictly } from "../json.ts";
import { markedAnswers, searchable } from "../markers.ts";
import { boundedMap } from "../memo.ts";
import { plainNumber } from "../numbers.ts";
import { bare, isProse, linesOf, withoutThinking } from "../text.ts";
import { Shape } from "../typed/shape.ts";
import { jsonSchemaOf, pathOf, validateJson } from "../typed/validate.ts";
import { sameValue } from "../values.ts";

const MOST_ISSUES = 10;

/** Typed JSON. The answer is the schema's output, after its defaults and transforms. */
export function schemaAnswer(validator: StandardSchemaV1): StructuredType<unknown> {
  const schema = jsonSchemaOf(validator);
  const shape = new Shape(schema);
  // A transformed answer cannot be validated a second time, so what the model wrote is kept beside it.
  const inputs = boundedMap<unknown>(4_000_000);
  const inputOf = (answer: unknown) => inputs.get(canonical(answer)) ?? answer;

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
    async read(reply) {
      let failure: Reading<unknown> | undefined;
      for (const candidate of candidates(withoutThinking(reply).trim(), schema)) {
        const reading = await validate(candidate);
        if ("answer" in reading) return reading;
        failure ??= reading;
      }
      return failure ?? { error: "The reply holds no complete JSON value. Reply with the JSON alone." };
    },
    write: (answer) => JSON.stringify(inputOf(answer)),
    same: sameValue,
    isOpen: (answer) => typeof answer === "string" && !schema?.enum && isProse(answer),
    inputOf,
    validate,
  };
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
function candidates(text: string, schema?: JsonObject): unknown[] {
  const values = jsonValues(text);
  const whole = /^[{[]/.test(text) ? undefined : parseStrictly(text);
  if (whole !== undefined) return typeof whole === "string" ? [whole] : [whole, text];
  // Only the last object or list counts: an earlier one is a draft, and the repair prompt should be about the last.
  const object = values.find(isRecord);
  const list = values.find(Array.isArray);
  if (schema?.type === "object") return values.length > 0 ? [object ?? list] : [];
  if (schema?.type === "array") return values.length > 0 ? [list ?? object] : [];
  return [...scalars(text), ...values.filter((value) => value === object || value === list)];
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
