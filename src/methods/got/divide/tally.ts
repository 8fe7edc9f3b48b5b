import Fraction from "fraction.js";
import { readLabel } from "../../../answers/reading/judgements.ts";
import { canonical, isRecord } from "../../../core/json.ts";
import type { Context } from "../../../core/method.ts";
import type { AnswerType } from "../../../core/task.ts";
import type { Thought } from "../../../core/thought.ts";
import { found } from "../../judges.ts";
import { clip, turns } from "../../prompts.ts";
import { type Ends, isRequest } from "./document.ts";

type Merge = (answers: readonly unknown[]) => unknown;

const WAYS = ["collect", "add", "other"] as const;
const RULES = `A long document is read in parts, and each part gets the request below. Say how the parts' answers make the answer for the whole.
collect: it asks for all the things of some kind, so the lists are joined.
add: it asks for a count or a total over the whole document, so the numbers are added.
other: it asks for one stated fact, an extreme, an average, a ranking, distinct things counted, a summary or a judgement.`;
const EXAMPLES = turns(
  ["List every deadline in the contract.", "Merge: collect"],
  ["How many staff did the mill have in 1931?", "Merge: other"],
  ["How many times is each town mentioned?", "Merge: add"],
  ["Name the three main themes.", "Merge: other"],
  ["What do all the payments come to?", "Merge: add"],
  ["What is the largest payment?", "Merge: other"],
);

/**
 * How code can join the parts' answers, if it can. The answer's type has to allow it, and since a number may be a total
 * or one stated fact, one short call says whether the request does.
 */
export async function mergeByType(cx: Context, problem: Thought, ends: Ends): Promise<Merge | undefined> {
  const { answer, instructions } = cx.task;
  const rule = ruleFor(answer);
  const asked = [instructions, ...[ends.opening, ends.closing].filter(isRequest)].filter(Boolean).join("\n");
  if (!rule || !asked) return undefined;
  const [way] = await cx.generate(problem, {
    name: "how to merge",
    prompt: () => ({
      messages: [{ role: "system", content: RULES }, ...EXAMPLES, { role: "user", content: clip(asked, 600) }],
      temperature: 0,
      grammar: `root ::= "Merge: " (${WAYS.map((one) => `"${one}"`).join(" | ")})`,
    }),
    parse: ({ text }) => found(readLabel(text, WAYS)),
  });
  // A number beside a list may be a year or a stated total, which a request to collect does not make a sum.
  return way && rule.ways.every((one) => one === way.value) ? rule.merge : undefined;
}

interface Rule {
  readonly ways: readonly (typeof WAYS)[number][];
  readonly merge: Merge;
}

function ruleFor({ kind, schema, isUsers }: AnswerType): Rule | undefined {
  if (kind !== "number") return isUsers ? undefined : ruleOf(schema);
  return { ways: ["add"], merge: (answers) => String(sum(answers)) };
}

/** A bound or a fixed length may hold for each part, and not for the whole. */
function ruleOf(schema: unknown): Rule | undefined {
  if (!isRecord(schema)) return undefined;
  const { type, properties, additionalProperties, maximum } = schema;
  if (schema.enum || schema.maxItems !== undefined || schema.minItems || schema.prefixItems) return undefined;
  if (type === "array") return { ways: ["collect"], merge: (lists) => joined(lists, schema.items) };
  if (type === "integer" || type === "number") {
    return Number(maximum ?? Infinity) < Number.MAX_SAFE_INTEGER ? undefined : { ways: ["add"], merge: sum };
  }
  if (type !== "object") return undefined;
  const fields = new Map(
    Object.entries(isRecord(properties) ? properties : {}).map(([key, one]) => [key, ruleOf(one)]),
  );
  const others = ruleOf(additionalProperties);
  const rules = fields.size > 0 ? [...fields.values()] : [others];
  if (!rules.every((rule) => rule !== undefined)) return undefined;
  return {
    ways: rules.flatMap(({ ways }) => ways),
    merge(answers) {
      const entries = answers.flatMap((answer) => Object.entries(Object(answer)));
      const merged = [...new Set(entries.map(([key]) => key))].map((key) => {
        const values = entries.filter(([other]) => other === key).map(([, value]) => value);
        return [key, (fields.get(key) ?? others)?.merge(values) ?? values[0]];
      });
      return Object.fromEntries(merged);
    },
  };
}

/** A name that several parts give is one item. Equal numbers or records may be different things, so they all stay. */
function joined(lists: readonly unknown[], items: unknown): unknown[] {
  const all = lists.flat();
  return isRecord(items) && items.type === "string"
    ? [...new Map(all.map((one) => [canonical(one), one])).values()]
    : all;
}

function sum(numbers: readonly unknown[]): number {
  return numbers.reduce<Fraction>((total, one) => total.add(String(one)), new Fraction(0)).valueOf();
}
