import type { Trace } from "../store/types.ts";
import type { Span } from "./api.ts";
import { kindOf } from "./cards.ts";
import type { Node } from "./thought-text.ts";

/** Every call to a model or a tool, in the order in which they started. */
export function spansOf({ graph, calls, times }: Trace, began: number): Span[] {
  const nodes = [...graph.thoughts, ...graph.deadEnds];
  const written = new Map<string | undefined, Node>(nodes.toReversed().map((node) => [node.call, node]));

  const modelCalls = calls.flatMap(({ key, entry, cached, startedAt, endedAt }): Span[] => {
    // The first was made by an earlier attempt alone, and the second was refused before it was sent.
    if (startedAt === undefined || (entry?.stop && !entry.reply)) return [];
    const node = written.get(key);
    const end = endedAt ?? (node && times.get(node.id)) ?? (entry && startedAt);
    const reply = entry?.reply;
    return [
      {
        step: node?.step ?? (entry ? "unused reply" : "no reply yet"),
        kind: node ? kindOf(node) : "generate",
        start: startedAt - began,
        end: end && end - began,
        thought: node?.id,
        tokens: reply ? reply.inputTokens + reply.outputTokens : 0,
        costUsd: reply ? (entry.costUsd ?? null) : 0,
        // A resumed run takes its own replies from the journal, with no event.
        stored: cached || (reply && endedAt === undefined && node !== undefined) || undefined,
      },
    ];
  });

  const toolCalls = nodes
    .filter(({ operation }) => operation === "act")
    .map(({ id, step, parents: [parent = ""] }): Span => {
      const [start = began, end = began] = [times.get(parent), times.get(id)];
      return { step, kind: "tool", start: start - began, end: end - began, thought: id, tokens: 0, costUsd: 0 };
    });
  return [...modelCalls, ...toolCalls].sort((a, b) => a.start - b.start);
}
