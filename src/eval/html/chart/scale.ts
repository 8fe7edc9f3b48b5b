export interface Axis {
  readonly title: string;
  readonly format: (value: number) => string;
  /** By default, logarithmic when the values are all positive and span more than a factor of ten. */
  readonly scale?: "linear" | "log";
  /** A value that a linear axis must reach, such as zero. */
  readonly include?: number;
  /** The smallest gap between ticks: 1 for a count. */
  readonly minStep?: number;
}

export interface Scale {
  readonly title: string;
  /** Ascending. The first and the last are the ends of the axis. */
  readonly ticks: readonly number[];
  /** How far along the axis a value lies, from 0 to 1. */
  readonly share: (value: number) => number;
}

const MAX_STEPS = 7;

export function fitScale(axis: Axis, values: readonly number[]): Scale {
  const low = values.length > 0 ? Math.min(...values) : 0;
  const high = values.length > 0 ? Math.max(...values) : 1;
  const log = low > 0 && (axis.scale ? axis.scale === "log" : high > 10 * low);
  const ticks = log
    ? logTicks(low, high)
    : linearTicks(Math.min(low, axis.include ?? low), Math.max(high, axis.include ?? high), axis.minStep ?? 0);
  const transform = log ? Math.log : (value: number) => value;
  const start = transform(Math.min(...ticks));
  const end = transform(Math.max(...ticks));
  return {
    title: log ? `${axis.title} (log scale)` : axis.title,
    ticks,
    share: (value) => (transform(value) - start) / (end - start),
  };
}

function linearTicks(low: number, high: number, minStep: number): number[] {
  if (low === high) return linearTicks(Math.min(low, 0), Math.max(high, 0) || 1, minStep);
  const rough = Math.max((high - low) / MAX_STEPS, minStep);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((multiple) => tidy(multiple * unit) >= rough) ?? 10);
  return integers(Math.floor(tidy(low / step)), Math.ceil(tidy(high / step))).map((index) => tidy(index * step));
}

function logTicks(low: number, high: number): number[] {
  const decades = Math.log10(high / low);
  const multiples = decades <= 2 ? [1, 2, 5] : decades <= 3.5 ? [1, 3] : [1];
  const ticks = integers(Math.floor(Math.log10(low)) - 1, Math.ceil(Math.log10(high)) + 1).flatMap((power) =>
    multiples.map((multiple) => tidy(multiple * 10 ** power)),
  );
  const first = ticks.findLastIndex((tick) => tick <= low);
  const last = ticks.findIndex((tick, index) => index > first && tick >= high);
  return ticks.slice(first, last + 1);
}

function integers(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

/** Without the binary noise of 0.1 + 0.2. */
function tidy(value: number): number {
  return Number(value.toPrecision(12));
}
