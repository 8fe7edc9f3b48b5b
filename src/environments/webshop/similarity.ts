/** The token set ratio of thefuzz, from 0 to 100: the best match among the shared words and each side's own. */
export function tokenSetRatio(a: string, b: string): number {
  const [ours, theirs] = [wordsOf(a), wordsOf(b)];
  const shared = ours.filter((word) => theirs.includes(word));
  const led = (words: readonly string[]) => [...new Set([...shared, ...words])].join(" ");
  return Math.max(ratio(led([]), led(ours)), ratio(led([]), led(theirs)), ratio(led(ours), led(theirs)));
}

function wordsOf(text: string): string[] {
  const ascii = text.replace(/\P{ASCII}/gu, "").toLowerCase();
  return [...new Set(ascii.match(/[a-z\d]+/g))].sort();
}

/** The share of both texts that lies in their longest common subsequence. */
function ratio(a: string, b: string): number {
  if (!a || !b) return 0;
  let above = new Array<number>(b.length + 1).fill(0);
  for (const letter of a) {
    const row = [0];
    for (let at = 0; at < b.length; at++) {
      row.push(letter === b[at] ? (above[at] ?? 0) + 1 : Math.max(row[at] ?? 0, above[at + 1] ?? 0));
    }
    above = row;
  }
  return Math.round(100 * ((2 * (above.at(-1) ?? 0)) / (a.length + b.length)));
}
