import { groupBy } from "../core/json.ts";
import type { Usage } from "../core/result.ts";
import type { Trace } from "../store/types.ts";
import type { SolveView, Span } from "./api.ts";
import { kindOf } from "./cards.ts";
import type { Node } from "./thought-text.ts";

type Charge = Trace["charges"][number];

/**
 * The latest attempt's calls to models and tools, in the order in which they started, and what else was paid for.
 * `usage` is that of a run that has ended.
 */
export function timelineOf(trace: Trace, began: number, usage?: Usage): Pick<SolveView, "spans" | "unused"> {
  const { graph, calls, times, charges } = trace;
  const nodes = [...graph.thoughts, ...graph.deadEnds];
  const written = new Map<string | undefined, Node>(nodes.toReversed().map((node) => [node.call, node]));
  const chargesOf = groupBy(charges, ({ key }) => key);
  const unused = new Set(charges);

  const modelCalls = calls.flatMap(({ key, entry, cached, startedAt, endedAt }): Span[] => {
    if (startedAt === undefined) return [];
    const node = written.get(key);
    // An entry may be an earlier attempt's. A whole reply is then reused, with no event, and any other is asked for again.
    const isReused = endedAt === undefined && entry?.reply !== undefined && !entry.stop;
    const charge = entry?.reply && (isReused || endedAt !== undefined) ? chargesOf.get(key)?.at(-1) : undefined;
    if (!charge && node && "cause" in node && node.cause === "stopped") return [];
    if (charge) unused.delete(charge);
    const end = endedAt ?? (node && times.get(node.id)) ?? (charge && startedAt);
    return [
      {
        step: node?.step ?? (charge ? "unused reply" : "no reply yet"),
        kind: node ? kindOf(node) : "generate",
        start: startedAt - began,
        end: end && end - began,
        thought: node?.id,
        replied: charge !== undefined || undefined,
        tokens: charge?.tokens ?? 0,
        costUsd: charge ? charge.costUsd : 0,
        stored: cached || isReused || undefined,
      },
    ];
  });

  const toolCalls = nodes
    .filter((node) => node.operation === "act" && !("cause" in node && node.cause === "stopped"))
    .map(({ id, step, parents: [parent = ""] }): Span => {
      const [start = began, end = began] = [times.get(parent), times.get(id)];
      return { step, kind: "tool", start: start - began, end: end - began, thought: id, tokens: 0, costUsd: 0 };
    });
  return {
    spans: [...modelCalls, ...toolCalls].sort((a, b) => a.start - b.start),
    unused: [
      { name: "earlier attempts", ...totalOf([...unused]) },
      ...(usage ? [probesOf(charges, usage)] : []),
    ].filter(({ calls }) => calls > 0),
  };
}

function totalOf(charges: readonly Charge[]) {
  const isPriced = charges.every(({ costUsd }) => costUsd !== null);
  return {
    calls: charges.length,
    tokens: charges.reduce((sum, { tokens }) => sum + tokens, 0),
    costUsd: isPriced ? charges.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0) : null,
  };
}

/** The requests that tested whether a model was up again are in the usage, and not in the journal. */
function probesOf(charges: readonly Charge[], usage: Usage) {
  const { calls, tokens, costUsd } = totalOf(charges);
  return {
    name: "outage checks",
    calls: usage.calls - calls,
    tokens: usage.inputTokens + usage.outputTokens - tokens,
    costUsd: usage.costUsd === null || costUsd === null ? null : usage.costUsd - costUsd,
  };
}
