import { type Fields, string } from "./untyped-json.ts";

const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** The wait, in milliseconds, that a response asks for in any of the forms that providers use. */
export function retryAfter(headers: Fields, message: string): number | undefined {
  const header = (name: string) => string(headers[name]).trim();
  const stated = number(header("retry-after-ms")) ?? waitUntil(header("retry-after"), header("date"));
  if (stated !== undefined) return stated;

  // Reset headers come with every response, so only those of a spent allowance count.
  const resets = ["requests", "tokens"]
    .filter((what) => header(`x-ratelimit-remaining-${what}`) === "0")
    .flatMap((what) => waitUntil(header(`x-ratelimit-reset-${what}`), header("date")) ?? []);
  if (resets.length > 0) return Math.max(...resets);

  return duration(/(?:try again|retry) in (\d[\d.hms]*[hms])\b/i.exec(message)?.[1] ?? "");
}

/** Seconds, a duration or a date. A date is read against the server's clock when ours is far from it. */
export function waitUntil(value: string, serverDate: string): number | undefined {
  const seconds = number(value);
  if (seconds !== undefined) return seconds * 1000;
  const span = duration(value);
  if (span !== undefined) return span;
  const until = Date.parse(value);
  if (Number.isNaN(until)) return undefined;
  const serverNow = Date.parse(serverDate);
  return Math.max(0, until - (Math.abs(serverNow - Date.now()) > 5000 ? serverNow : Date.now()));
}

/** Such as `1m30s` or `250ms`. */
function duration(value: string): number | undefined {
  if (!/^(\d+(\.\d+)?(ms|[hms]))+$/.test(value)) return undefined;
  let total = 0;
  for (const [, count, unit = ""] of value.matchAll(/([\d.]+)(ms|[hms])/g))
    total += Number(count) * (UNIT_MS[unit] ?? 0);
  return total;
}

function number(value: string): number | undefined {
  return /^\d+(\.\d+)?$/.test(value) ? Number(value) : undefined;
}
