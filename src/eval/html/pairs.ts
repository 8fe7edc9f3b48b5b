import { plural, quantity } from "../format.ts";
import { isField } from "../measures.ts";
import type { Comparison } from "../report.ts";
import { points } from "../results/pairs.ts";
import { html, type Markup } from "./markup.ts";
import { metricName } from "./methods.ts";
import { withSpecs } from "./table.ts";

/** Twelve methods make 66 pairs, so a list of more than `maxOpen` is folded. */
export function pairs(comparisons: readonly Comparison[], maxOpen = 10): Markup {
  const clear = comparisons.filter(differs);
  const unclear = comparisons.filter((comparison) => !differs(comparison));
  return html`${fold(clear, "with a clear difference", maxOpen)}${fold(unclear, "not distinguishable", maxOpen)}`;
}

function differs(comparison: Comparison): boolean {
  return [comparison, ...Object.values(comparison.metrics)].some((test) => test.distinguishable);
}

function fold(comparisons: readonly Comparison[], kind: string, maxOpen: number): Markup | undefined {
  if (comparisons.length === 0) return undefined;
  const open = comparisons.length <= maxOpen && html` open`;
  return html`<details${open}><summary>${plural(comparisons.length, "pair")} ${kind}</summary><ul class="pairs">${comparisons.map(finding)}</ul></details>`;
}

function finding({ a, b, onlyA, onlyB, verdict, metrics }: Comparison): Markup {
  const split =
    onlyA + onlyB === 0
      ? "They were right on the same rows."
      : `Where they split, ${a} was right on ${plural(onlyA, "row")} and ${b} on ${quantity(onlyB)}.`;
  const measures = Object.entries(metrics).map(([name, test]) => {
    if (!test.distinguishable) return `${metricName(name)}: not distinguishable.`;
    const size = Math.abs(test.difference);
    const gap = isField(name) ? `${points(size)} points` : quantity(size);
    return `${metricName(name)}: higher by ${gap} with ${test.difference > 0 ? a : b}.`;
  });
  return html`<li>${withSpecs(verdict, [a, b])}<small>${[split, ...measures].join(" ")}</small></li>\n`;
}
