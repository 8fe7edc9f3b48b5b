import type { Comparison, PairedTest } from "../report.ts";
import { plural, quantity } from "./format.ts";
import { html, type Markup } from "./markup.ts";
import { metricName } from "./methods.ts";
import { stacked, table } from "./table.ts";

/** Twelve methods make 66 pairs. Past this many, they are folded away. */
const MAX_OPEN = 10;

export function pairs(comparisons: readonly Comparison[]): Markup {
  const clear = comparisons.filter(differs);
  const unclear = comparisons.filter((comparison) => !differs(comparison));
  if (comparisons.length <= MAX_OPEN) return pairsTable([...clear, ...unclear]);
  return html`${fold(clear, "with a real difference")}${fold(unclear, "not distinguishable")}`;
}

function differs(comparison: Comparison): boolean {
  return [comparison, ...Object.values(comparison.metrics)].some((test) => test.distinguishable);
}

function fold(comparisons: readonly Comparison[], kind: string): Markup | undefined {
  if (comparisons.length === 0) return undefined;
  const open = comparisons.length <= MAX_OPEN && html` open`;
  return html`<details${open}><summary>${plural(comparisons.length, "pair")} ${kind}</summary>${pairsTable(comparisons)}</details>`;
}

function pairsTable(comparisons: readonly Comparison[]): Markup {
  return table(comparisons, [
    { heading: "Finding", text: true, cell: finding },
    {
      heading: stacked("Gap, points", "95% interval"),
      cell: ({ n, difference, interval: [low, high] }) =>
        n > 0 ? stacked(points(difference), `${points(low)} to ${points(high)}`) : undefined,
    },
    {
      heading: stacked("Rows won", "and lost"),
      cell: ({ n, onlyA, onlyB }) => (n > 0 ? stacked(`${onlyA} : ${onlyB}`, `of ${quantity(n)}`) : undefined),
    },
    { heading: stacked("p", "adjusted"), cell: (test) => (test.n > 0 ? pValue(test) : undefined) },
  ]);
}

function finding(comparison: Comparison): Markup {
  const metrics = Object.entries(comparison.metrics).map(([name, test]) => {
    const gap = name.startsWith("field:") ? `${points(test.difference)} points` : signed(test.difference, quantity);
    return `${metricName(name)}: ${test.distinguishable ? `${gap} (p ${pValue(test)})` : "not distinguishable"}.`;
  });
  return html`${comparison.verdict}${metrics.length > 0 && html`<small>${metrics.join(" ")}</small>`}`;
}

function points(difference: number): string {
  return signed(difference, (size) => (size * 100).toFixed(1));
}

function signed(value: number, format: (size: number) => string): string {
  return `${value > 0 ? "+" : value < 0 ? "−" : ""}${format(Math.abs(value))}`;
}

function pValue({ adjustedP }: PairedTest): string {
  return adjustedP < 0.001 ? "< 0.001" : adjustedP.toFixed(3);
}
