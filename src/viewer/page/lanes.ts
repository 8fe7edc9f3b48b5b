import type { Kind, Span } from "../api.ts";

interface Bar {
  readonly span: Span;
  readonly end: number;
  readonly lane: number;
}

/** The calls of one step, with those that overlap in different lanes. */
export interface Track {
  readonly step: string;
  readonly kind: Kind;
  readonly bars: readonly Bar[];
  readonly lanes: number;
  /** Those that a model replied to. */
  readonly calls: number;
  /** Summed over its calls. */
  readonly ms: number;
  readonly tokens: number;
  readonly costUsd: number | null;
}

/** A call that is in flight is taken to last until `now`. */
export function tracksOf(spans: readonly Span[], now: number): Track[] {
  const steps = new Map<string, [Span, ...Span[]]>();
  for (const span of spans) {
    const key = `${span.kind} ${span.step}`;
    if (!steps.get(key)?.push(span)) steps.set(key, [span]);
  }
  return [...steps.values()].map((own) => {
    const laneEnds: number[] = [];
    const bars = own.map((span) => {
      const { start, end = now } = span;
      const free = laneEnds.findIndex((laneEnd) => laneEnd <= start);
      const lane = free < 0 ? laneEnds.length : free;
      // A stored reply takes no time, but its bar takes room.
      laneEnds[lane] = Math.max(end, start + now / 200);
      return { span, end, lane };
    });
    const sum = (amount: (bar: Bar) => number) => bars.reduce((total, bar) => total + amount(bar), 0);
    return {
      step: own[0].step,
      kind: own[0].kind,
      bars,
      lanes: laneEnds.length,
      calls: own.filter(({ replied }) => replied).length,
      ms: sum(({ span, end }) => end - span.start),
      tokens: sum(({ span }) => span.tokens),
      costUsd: own.some(({ costUsd }) => costUsd === null) ? null : sum(({ span }) => span.costUsd ?? 0),
    };
  });
}

export function mostAtOnce(bars: readonly Bar[]): number {
  const changes = bars.flatMap(({ span, end }) => [
    { at: span.start, by: 1 },
    { at: end, by: -1 },
  ]);
  let open = 0;
  let most = 1;
  for (const { by } of changes.sort((a, b) => a.at - b.at || a.by - b.by)) {
    open += by;
    most = Math.max(most, open);
  }
  return most;
}

/** A few round numbers from 0 up. */
export function ticksUpTo(length: number): number[] {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(length / 5)));
  const step = power * ([1, 2, 5].find((factor) => length / (power * factor) <= 5) ?? 10);
  return Array.from({ length: Math.ceil((0.95 * length) / step) }, (_, i) => i * step);
}
