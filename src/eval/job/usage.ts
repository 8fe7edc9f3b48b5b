import type { Usage } from "../../core/result.ts";

export const NO_USAGE: Usage = { calls: 0, cachedCalls: 0, inputTokens: 0, outputTokens: 0, costUsd: 0, spentUsd: 0 };

export function tokensOf({ inputTokens, outputTokens }: Pick<Usage, "inputTokens" | "outputTokens">): number {
  return inputTokens + outputTokens;
}

/** One unknown price makes the sum unknown. */
export function addUsage(a: Usage, b: Usage): Usage {
  const money = (x: number | null, y: number | null) =>
    x === null || y === null ? null : Math.round((x + y) * 1e10) / 1e10;
  return {
    calls: a.calls + b.calls,
    cachedCalls: a.cachedCalls + b.cachedCalls,
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    costUsd: money(a.costUsd, b.costUsd),
    spentUsd: money(a.spentUsd, b.spentUsd),
    ...((a.estimated || b.estimated) && { estimated: true }),
  };
}
