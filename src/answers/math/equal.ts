import { plainNumber } from "../numbers.ts";

/** Whether two mathematical answers mean the same. */
export function sameMath(a: string, b: string): boolean {
  return (plainNumber(a) ?? a.replace(/\s/g, "")) === (plainNumber(b) ?? b.replace(/\s/g, ""));
}
