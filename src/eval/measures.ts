import type { Benchmark } from "./benchmark.ts";
import type { Interval, MainMetric } from "./report.ts";

/** What is known of a task's metrics. */
export type Measures = Pick<Benchmark, "main" | "ranges">;

export const SHARE: Interval = [0, 1];
export const COUNT: Interval = [0, Infinity];

/** The accuracy of one field of a JSON label. */
export function isField(name: string): boolean {
  return name.startsWith("field:");
}

/** The values that a metric can take. Undefined for one from a user's own grader. */
export function rangeOf({ ranges = {} }: Measures, name: string): Interval | undefined {
  if (isField(name)) return SHARE;
  return Object.hasOwn(ranges, name) ? ranges[name] : undefined;
}

/** Such as "errors (lower is better)". */
export function describeMain({ name, better }: MainMetric): string {
  return `${name} (${better} is better)`;
}

/** Tells a reader what the methods are ranked by, and what is left for accuracy to mean. */
export function rankingNote(main: MainMetric): string {
  return `Methods are ranked by ${describeMain(main)}. A row counts as right when ${main.rightWhen}.`;
}
