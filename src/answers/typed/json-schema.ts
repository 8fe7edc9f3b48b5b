import { dereference, type OutputUnit, type Schema, validate } from "@cfworker/json-schema";
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import { inTime } from "../../core/in-time.ts";
import type { JsonObject } from "../../core/json.ts";
import { isRecord } from "../../core/json.ts";
import { mapIntegers } from "../tool-calls/tool-arguments.ts";

/** A pattern or a nest of references can take for ever, and the schema may be a stranger's. */
const LONGEST_CHECK_MS = 1000;
const CAN_RUN_AWAY = /"(?:pattern|patternProperties|format|\$ref|\$recursiveRef)":/;

export interface JsonSchema extends StandardSchemaV1 {
  readonly "~standard": StandardSchemaV1.Props & Pick<StandardJSONSchemaV1.Props, "jsonSchema">;
  issuesIn(value: unknown): StandardSchemaV1.Issue[];
}

/** A JSON Schema as a Standard Schema. `what` names it in errors. */
export function jsonSchema(given: JsonObject, what: string): JsonSchema {
  const text = JSON.stringify(given);
  // The validator writes on the schema, so it gets a copy.
  const schema: Schema = JSON.parse(text);
  const unusable = (why: string) =>
    new CoppiceError("input", `${what} cannot be used: ${why}. Correct or simplify it.`);
  let lookup: ReturnType<typeof dereference>;
  try {
    lookup = dereference(schema);
    for (const part of Object.values(lookup).filter((one) => typeof one === "object")) {
      if (typeof part.pattern === "string") part.pattern = forUnicodeMode(part.pattern);
      checkPart(part, lookup);
      // Schemas that come from OpenAPI allow null in a way of their own.
      if (part.nullable === true && part.type) part.type = [part.type, "null" as const].flat();
    }
  } catch (error) {
    throw unusable(messageOf(error));
  }
  const draft = /draft-04/.test(String(given.$schema)) ? "4" : "2020-12";
  let failure: CoppiceError | undefined;

  function issuesIn(value: unknown): StandardSchemaV1.Issue[] {
    if (failure) throw failure;
    const check = () => validate(mapIntegers(value, given, Number), schema, draft, lookup).errors;
    try {
      return innermost(CAN_RUN_AWAY.test(text) ? inTime(LONGEST_CHECK_MS, check) : check());
    } catch (error) {
      failure = unusable(`checking a reply against it failed (${String(Object(error).message)})`);
      throw failure;
    }
  }

  return {
    issuesIn,
    "~standard": {
      version: 1,
      vendor: "coppice",
      validate(value) {
        const issues = issuesIn(value);
        return issues.length > 0 ? { issues } : { value };
      },
      jsonSchema: { input: () => given, output: () => given },
    },
  };
}

/** The validator would find these faults only in a reply that has been paid for. */
function checkPart(part: Schema, lookup: ReturnType<typeof dereference>): void {
  if (part.$ref && lookup[part.__absolute_ref__ ?? part.$ref] === undefined) {
    throw new Error(`the $ref "${part.$ref}" points to nothing inside it`);
  }
  if ("properties" in part && !isRecord(part.properties)) throw new Error('its "properties" is not an object');
  for (const pattern of [part.pattern ?? "", ...Object.keys(part.patternProperties ?? {})]) new RegExp(pattern, "u");
}

/** The validator compiles patterns with the `u` flag, which refuses a needless escape such as `\-`, and `[\w-.]`. */
function forUnicodeMode(pattern: string): string {
  return pattern.replace(/(\\[wds])-|\\([ !"#%&',:;<=>@_`~-])|\\./gi, (escaped, before = "", sign = before && "-") =>
    sign ? `${before}\\x${sign.charCodeAt(0).toString(16)}` : escaped,
  );
}

/** Each fault is also reported by everything that encloses it, which tells a model nothing. */
function innermost(errors: readonly OutputUnit[]): StandardSchemaV1.Issue[] {
  return errors
    .filter(({ keywordLocation }, i) => !errors[i + 1]?.keywordLocation.startsWith(`${keywordLocation}/`))
    .map(({ error, instanceLocation }) => ({ message: error, path: instanceLocation.split("/").slice(1) }));
}
