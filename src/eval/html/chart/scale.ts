import { scaleLinear, scaleLog } from "d3-scale";

export interface Axis {
  readonly title: string;
  readonly format: (value: number) => string;
  /** By default, logarithmic when the values are all positive and span more than a factor of ten. */
  readonly scale?: "linear";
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

const STEPS = 5;

export function fitScale(axis: Axis, values: readonly number[]): Scale {
  const [low, high] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
  if (low > 0 && axis.scale !== "linear" && high > 10 * low) {
    const ticks = logTicks(low, high);
    return {
      title: `${axis.title} (log scale)`,
      ticks,
      share: scaleLog([Math.min(...ticks), Math.max(...ticks)], [0, 1]),
    };
  }
  const { include = low === high ? 0 : low, minStep = 0 } = axis;
  const [start, end] = [Math.min(low, include), Math.max(high, include)];
  const steps = Math.min(STEPS, Math.floor((end - start || 1) / minStep) || 1);
  const share = scaleLinear([start, end > start ? end : start + 1], [0, 1]).nice(steps);
  return { title: axis.title, ticks: share.ticks(steps), share };
}

/** d3 marks every digit of a decade, which leaves no room for the labels. */
function logTicks(low: number, high: number): number[] {
  const decades = Math.log10(high / low);
  const digits = decades <= 2 ? /^[125]e/ : decades <= 3.5 ? /^[13]e/ : /^1e/;
  const all = scaleLog([low, high], [0, 1]).nice().ticks(30);
  const ticks = all.filter((tick) => digits.test(tick.toExponential(0)));
  return ticks.filter((_, i) => (ticks[i + 1] ?? Infinity) > low && (ticks[i - 1] ?? 0) < high);
}
