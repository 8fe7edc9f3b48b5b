/** A number as the original's Python prints it, where 100 is "100.0". */
export function asFloat(value: number): string {
  return Number.isInteger(value) ? value.toFixed(1) : String(value);
}
