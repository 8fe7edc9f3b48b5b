/** Where one vote stands. */
export interface Standing {
  /** Vote counts, largest first. */
  readonly counts: readonly number[];
  /** Samples drawn, with those that gave no vote. */
  readonly drawn: number;
  readonly cap: number;
}

/** Whether the vote is settled. More votes for the leader never unsettle it. */
export type StoppingRule = (standing: Standing) => boolean;

/** The chance that the leader's true share is above the runner-up's, under a uniform prior. */
export function betaProbability(a: number, b: number): number {
  const n = a + b + 1;
  let logTerm = -n * Math.LN2;
  let tail = 0;
  for (let k = 0; k <= b; k++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((n - k) / (k + 1));
  }
  return 1 - tail;
}

export const never: StoppingRule = () => false;

export const decided: StoppingRule = ({ counts: [a = 0, b = 0], drawn, cap }) => a - b > cap - drawn;

export const beta =
  (threshold: number): StoppingRule =>
  ({ counts: [a = 0, b = 0] }) =>
    a > 0 && betaProbability(a, b) >= threshold - 1e-12;

export const lead =
  (margin: number): StoppingRule =>
  ({ counts: [a = 0, b = 0] }) =>
    a - b >= margin;

/** The fewest further samples that could settle the vote: 0 when it is settled, all that are left when none could. */
export function nextWave(rule: StoppingRule, { counts: [leader = 0, ...others], drawn, cap }: Standing): number {
  let more = 0;
  while (drawn + more < cap && !rule({ counts: [leader + more, ...others], drawn: drawn + more, cap })) more++;
  return more;
}
