import { groupBy } from "../core/json.ts";
import type { Trace } from "../store/types.ts";
import type { ThoughtView } from "./api.ts";
import { kindOf } from "./cards.ts";
import { fieldsOf, moveOf, type Node, thoughtText } from "./thought-text.ts";

/** Gives a function that finds all that is known of one thought or dead end. */
export function thoughtViews({ graph, calls }: Trace): (id: string) => ThoughtView | undefined {
  const nodes = new Map<string, Node>([...graph.thoughts, ...graph.deadEnds].map((node) => [node.id, node]));
  const callsByKey = new Map(calls.map((call) => [call.key, call]));
  const listing = new Set(graph.thoughts.filter(({ part }) => part).map(({ call }) => call));
  const scores = groupBy(graph.scores, ({ thought }) => thought);

  function draftOf(node: Node): string | undefined {
    if ("edit" in node) return node.edit?.text;
    const entry = callsByKey.get(node.call ?? "")?.entry;
    if (!entry?.reply || entry.stop) return undefined;
    // A reply that lists several thoughts, or calls a tool, is not the text of this one.
    return listing.has(node.call) || moveOf(node) ? thoughtText(node) : entry.reply.text;
  }

  function beforeOf(node: Node): string | undefined {
    const parent = nodes.get(node.parents[0] ?? "");
    if (!parent || "cause" in node || kindOf(node) !== "refine" || "critique" in fieldsOf(node)) return undefined;
    // A critique carries the reply that it is about.
    const { of } = fieldsOf(parent);
    return typeof of === "string" ? of : thoughtText(parent);
  }

  return (id) => {
    const node = nodes.get(id);
    if (!node) return undefined;
    const common = { id, call: callsByKey.get(node.call ?? ""), scores: scores.get(id) ?? [], draft: draftOf(node) };
    if ("cause" in node) return { ...common, text: thoughtText(node), cause: node.cause };
    const text = node.edit?.text ?? thoughtText(node);
    return { ...common, text, value: node.value, before: beforeOf(node), replaces: node.edit?.of };
  };
}
