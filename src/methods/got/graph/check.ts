import { z } from "zod";
import { CoppiceError } from "../../../core/errors.ts";
import { defined } from "../../../core/json.ts";
import { refuseUnknown, unknownName } from "../../../core/suggest.ts";
import { option } from "../../define.ts";
import type { GraphOperation, OperationGraph } from "../hints.ts";
import { inOrder, MOST_OPERATIONS } from "./order.ts";
import { checkTemplate } from "./template.ts";

/** The id under which operations read the problem. */
export const INPUT = "input";

/** An operation with its id and inputs spelt out. */
export type Node = GraphOperation & { readonly id: string; readonly inputs: readonly string[] };

const nameOrCode = (what: string, ...members: string[]) =>
  z.custom(
    (value) =>
      ["string", "function"].includes(typeof value) ||
      members.some((member) => typeof Object(value)[member] === "function"),
    `expected ${what} or its name`,
  );
const scorer = nameOrCode("a scorer", "score", "compare");
const writing = {
  step: nameOrCode("a step", "parse"),
  prompt: z.string().min(1),
  list: z.boolean(),
  method: z.custom((value) => typeof value === "function", "expected a method; readGraph turns specs into methods"),
};
const sampling = { samples: option.count, until: scorer, wave: option.count, retries: z.int().min(0).max(100) };
const scoring = { scorer, rubric: z.string().min(1), samples: option.count };
const select = z.union(
  [z.array(z.int().min(0)), z.literal("split"), z.custom((value) => typeof value === "function")],
  'expected a list of positions, "split" or a function',
);

const FIELDS: Readonly<Record<GraphOperation["op"], Readonly<Record<string, z.ZodType>>>> = {
  generate: { ...writing, ...sampling },
  aggregate: { ...writing, ...sampling },
  improve: writing,
  score: { ...scoring, combined: z.boolean() },
  validateAndImprove: { ...writing, ...scoring, tries: z.int().min(0).max(100), improve: z.boolean() },
  keepBestN: { n: option.count, higherIsBetter: z.boolean() },
  keepValid: {},
  selector: { select },
};
const COMMON = { op: z.string(), id: z.string().min(1), inputs: z.array(z.string()).min(1) };
const CLASHES = [
  ["step", "prompt"],
  ["step", "method"],
  ["list", "method"],
  ["scorer", "rubric"],
  ["scorer", "combined"],
] as const;

const refuse = (message: string) => new CoppiceError("input", `The graph cannot run. ${message}`);

/** Finds all that is wrong with a declared graph without knowing the task. */
export function checkGraph(graph: OperationGraph): void {
  const operations = graph?.operations;
  if (!Array.isArray(operations) || operations.length === 0) throw refuse('It needs a list of "operations".');
  refuseUnknown("field of a graph", Object.keys(graph), ["name", "operations"]);
  if (graph.name !== undefined && typeof graph.name !== "string") throw refuse('Its "name" must be text.');
  if (operations.length > MOST_OPERATIONS) {
    throw refuse(`It has ${operations.length} operations, and the limit is 1,000.`);
  }
  for (const [i, operation] of operations.entries()) checkFields(operation, `operation ${i + 1}`);

  const scored = new Set<string>();
  for (const { id, op, inputs } of toNodes(operations)) {
    const unscored = inputs.find((input) => !scored.has(input));
    if (op === "keepBestN" && unscored !== undefined) {
      throw refuse(`"${id}" ranks the thoughts of "${unscored}", which have no scores. Put a score between them.`);
    }
    if (op === "score" || (unscored === undefined && ["keepBestN", "keepValid", "selector"].includes(op))) {
      scored.add(id);
    }
  }
}

function checkFields(operation: GraphOperation, place: string): void {
  const { op } = Object(operation);
  if (typeof op !== "string") throw refuse(`The "op" of ${place} must be one of ${Object.keys(FIELDS).join(", ")}.`);
  if (op === "groundTruth") throw refuse("No method sees a label. Use groundTruth from coppice/eval on the result.");
  if (!Object.hasOwn(FIELDS, op)) throw unknownName(`"op" of ${place}:`, op, Object.keys(FIELDS));
  const fields: Record<string, z.ZodType> = { ...COMMON, ...FIELDS[operation.op] };
  const given = new Map<string, unknown>(Object.entries(defined(operation)));
  for (const [key, value] of given) {
    if (!Object.hasOwn(fields, key)) throw unknownName(`field of ${place} (${op}):`, key, Object.keys(fields));
    const issue = fields[key]?.safeParse(value).error?.issues[0];
    if (issue) throw refuse(`The "${key}" of ${place} is wrong: ${issue.message}.`);
    if (key === "prompt" || key === "rubric") checkTemplate(String(value), place);
  }
  const clash = CLASHES.find((keys) => keys.every((key) => given.has(key)));
  if (clash) throw refuse(`Give ${place} "${clash[0]}" or "${clash[1]}", not both.`);
  if (given.has("list") && !given.has("prompt")) throw refuse(`The "list" of ${place} needs a "prompt".`);
  if (op === "selector" && !given.has("select")) throw refuse(`The selector, ${place}, needs "select".`);
}

export function idOf(operation: GraphOperation, position: number): string {
  return operation.id ?? `${operation.op}-${position + 1}`;
}

/** The operations in an order in which each follows its inputs. */
export function toNodes(operations: readonly GraphOperation[]): Node[] {
  const ids = operations.map(idOf);
  const nodes = operations.map((operation, i) => ({
    ...operation,
    id: idOf(operation, i),
    inputs: operation.inputs ?? [ids[i - 1] ?? INPUT],
  }));
  const sorted = inOrder(nodes, "operation", [INPUT]);
  if ("error" in sorted) throw refuse(sorted.error);
  return sorted.order;
}
