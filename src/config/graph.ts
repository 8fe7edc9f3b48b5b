import { isRecord } from "../core/json.ts";
import { checkGraph } from "../methods/got/graph/check.ts";
import { MOST_OPERATIONS } from "../methods/got/graph/order.ts";
import type { OperationGraph } from "../methods/got/hints.ts";
import { type CustomMethods, resolveMethod } from "./methods.ts";

/** Checks a graph of operations that was written as JSON, and turns the method specs in it into methods. */
export function readGraph(json: unknown, { methods }: { readonly methods?: CustomMethods } = {}): OperationGraph {
  const resolved = (operation: unknown) =>
    isRecord(operation) && typeof operation.method === "string"
      ? { ...operation, method: resolveMethod(operation.method, methods) }
      : operation;
  const graph = Object(json);
  const { operations } = graph;
  // A list that is too long is refused below, without the wait for its methods to be built.
  const isUsable = Array.isArray(operations) && operations.length <= MOST_OPERATIONS;
  const read = { ...graph, operations: isUsable ? operations.map(resolved) : operations };
  checkGraph(read);
  return read;
}
