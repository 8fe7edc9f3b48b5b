/** More digits than this would not survive JSON.parse. */
const LARGEST = Number.MAX_SAFE_INTEGER;

/** A GBNF expression for the integers from `min` to `max`, both included. */
export function integerGrammar(min = -LARGEST, max = LARGEST): string {
  const low = Math.max(min, -LARGEST);
  const high = Math.min(max, LARGEST);
  const negatives = naturals(Math.max(1, -high), -low).map((digits) => `"-" ${digits}`);
  return `(${[...negatives, ...naturals(Math.max(0, low), high)].join(" | ")})`;
}

/** Covers the range with blocks such as 300 to 799: fixed digits, one digit in a range, then free digits. */
function naturals(low: number, high: number): string[] {
  const blocks: string[] = [];
  for (let start = low; start <= high; ) {
    let free = 0;
    while (start > 0 && start % 10 ** (free + 1) === 0 && high - start >= 10 ** (free + 1) - 1) free++;
    const head = String(start / 10 ** free);
    const first = Number(head.at(-1));
    const count = Math.min(10 - first, Math.floor((high - start + 1) / 10 ** free));
    const fixed = head.length > 1 ? `"${head.slice(0, -1)}" ` : "";
    blocks.push(`${fixed}[${first}-${first + count - 1}]${" [0-9]".repeat(free)}`);
    start += count * 10 ** free;
  }
  return blocks;
}
