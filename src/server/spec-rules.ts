import { z } from "zod";
import { parseSpec, type Spec } from "../config/spec.ts";
import type { Method } from "../core/method.ts";
import { bestOf } from "../methods/best-of.ts";
import type { MethodFactory } from "../methods/define.ts";
import { fot } from "../methods/fot/index.ts";
import { got } from "../methods/got/index.ts";
import { mctsr } from "../methods/mctsr/index.ts";
import { reactThenSc, scThenReact } from "../methods/react/hybrids.ts";
import { act, react } from "../methods/react/index.ts";
import { selfConsistency } from "../methods/self-consistency.ts";
import { tot } from "../methods/tot/index.ts";
import { badRequest } from "./errors.ts";

/** The options that multiply a method's calls. test/server/methods.test.js holds this file's lists to the catalog. */
const COUNTS: readonly (readonly [MethodFactory, ...string[]])[] = [
  [selfConsistency, "samples"],
  [bestOf, "samples"],
  [got, "samples"],
  [fot, "size"],
  [mctsr, "rollouts"],
  [tot, "depth", "branches", "proposals", "opinions"],
  [act, "steps"],
  [react, "steps"],
  [reactThenSc, "samples"],
  [scThenReact, "samples"],
];

/** These reach the operator's tools in ways that the operator has to choose, or leave out part of the conversation. */
const OPERATORS_ONLY = ["tools", "multiply", "protocol"];
const INNER = ["method", "fallback", "tree"];

/** Throws for a client's spec that sets what only the operator may, or asks for more than `calls`. */
export function checkSpec(text: string, calls: number): void {
  const spec = parseSpec(text);
  checkOptions(spec);
  const asked = callsAsked(spec, true);
  if (asked <= calls) return;
  const message = `${text} asks for ${asked} calls, and the limit for one request is ${calls}. Ask for fewer.`;
  throw badRequest("model", message, "budget_exceeded");
}

function checkOptions(spec: Spec): void {
  const reserved = OPERATORS_ONLY.find((option) => spec.options?.has(option));
  if (reserved) throw badRequest("model", `A request cannot set "${reserved}". The operator can, in a recipe.`);
  innerOf(spec).forEach(checkOptions);
}

/** The outermost method's defaults do not count: it runs until the budget stops it. Those inside it multiply. */
function callsAsked(spec: Spec, isOutermost: boolean): number {
  const [factory, ...options] = COUNTS.find(([{ definition }]) => definition.name === spec.name) ?? [];
  const counts = options.map((option) => {
    const schema = isOutermost ? undefined : factory?.definition.options[option];
    return Number(spec.options?.get(option)?.name ?? (schema && z.safeParse(schema, undefined).data)) || 1;
  });
  const inner = innerOf(spec).map((one) => callsAsked(one, false));
  return counts.reduce((product, count) => product * count, Math.max(1, ...inner));
}

/** The part of a method that works in steps of its own, and so has no reply in which to call the client's tools. */
export function blindToTools({ spec = "" }: Method): string | undefined {
  try {
    return blindPart(parseSpec(spec));
  } catch {
    // The operator's own method, under a name that is not a spec.
    return undefined;
  }
}

function blindPart(spec: Spec): string | undefined {
  const { name, options } = spec;
  if (["got", "act", "react", "react-then-sc", "sc-then-react"].includes(name)) return name;
  if (name === "tot" && options?.get("step")?.name !== "refine") return name;
  if (name === "fot" && !options?.has("tree")) return "fot with its default tree";
  return innerOf(spec).map(blindPart).find(Boolean);
}

function innerOf({ options }: Spec): Spec[] {
  return INNER.flatMap((option) => options?.get(option) ?? []).flatMap((value) => value.items ?? value);
}
