export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** Prints a figure beside its target. A miss fails the benchmark. */
export function target(name, value, { most = Infinity, least = -Infinity }) {
  const met = value <= most && value >= least;
  const wanted = most < Infinity ? `at most ${most}` : `at least ${least}`;
  console.log(`${met ? "met   " : "MISSED"}  ${name}: ${Number(value.toPrecision(3))} (${wanted})`);
  if (!met) process.exitCode = 1;
}
