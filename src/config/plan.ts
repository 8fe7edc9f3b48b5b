import { basename } from "node:path";
import { CoppiceError, messageOf } from "../core/errors.ts";
import { hash, isRecord, type Json } from "../core/json.ts";
import type { Method } from "../core/method.ts";
import type { Graph } from "../core/thought.ts";
import { got } from "../methods/got/index.ts";
import { PLAN_STEP } from "../methods/got/plan/schema.ts";
import { readJson } from "./file.ts";
import { readGraph } from "./graph.ts";
import type { CustomMethods } from "./methods.ts";

/** `got` on a saved plan or a graph of operations. */
export async function methodFromJsonFile(path: string, methods?: CustomMethods): Promise<Method> {
  const json = Object(readJson(path));
  try {
    // With the hash in its name, an edited file is a different method in results.
    const name = `${basename(path)}@${hash(json).slice(0, 6)}`;
    if (json.operations !== undefined) return got({ graph: readGraph({ name, ...json }, { methods }) });
    if (json.steps !== undefined) return got({ plan: { name, ...json } });
    throw new Error('It must hold a plan, with "steps", or a graph, with "operations".');
  } catch (error) {
    throw new CoppiceError("input", `${path} cannot be used as a method. ${messageOf(error)}`, { cause: error });
  }
}

/** The plan that a run followed, if it had one. Of several, it is the first. */
export function planOf({ thoughts }: Graph): Json | undefined {
  const plans = thoughts.filter(({ operation, step }) => operation === "derive" && step === PLAN_STEP);
  const plan = plans.map(({ value }) => value).find((value) => isRecord(value) && Array.isArray(value.steps));
  return isRecord(plan) ? { steps: plan.steps as Json } : undefined;
}
