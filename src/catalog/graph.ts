import { isRecord } from "../answers/json.ts";
import type { OperationGraph } from "../core/graph-hints.ts";
import { checkGraph } from "../methods/got/check.ts";
import { resolveMethod } from "./methods.ts";

/** Checks a graph of operations that was written as JSON, and turns the method specs in it into methods. */
export function readGraph(json: unknown): OperationGraph {
  const resolved = (operation: unknown) =>
    isRecord(operation) && typeof operation.method === "string"
      ? { ...operation, method: resolveMethod(operation.method) }
      : operation;
  const graph = Object(json);
  const read = { ...graph, operations: Array.isArray(graph.operations) ? graph.operations.map(resolved) : undefined };
  checkGraph(read);
  return read;
}
