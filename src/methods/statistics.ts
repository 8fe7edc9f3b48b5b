export function mean(values: readonly number[]): number | undefined {
  return values.length > 0 ? values.reduce((sum, value) => sum + value, 0) / values.length : undefined;
}

/** The chance of at most `heads` heads in `n` tosses of a coin, which is fair unless `chance` says otherwise. */
export function binomialTail(heads: number, n: number, chance = 0.5): number {
  const logOdds = Math.log(chance / (1 - chance));
  let logTerm = n * Math.log1p(-chance);
  let tail = 0;
  for (let k = 0; k <= heads; k++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((n - k) / (k + 1)) + logOdds;
  }
  return tail;
}
