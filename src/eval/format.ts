export function percent(share: number): string {
  return `${(share * 100).toFixed(1)}%`;
}

export function quantity(value: number, significant = 3): string {
  const digits =
    Math.abs(value) >= 10 ** significant ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: significant };
  return value.toLocaleString("en-US", digits);
}

export function plural(count: number, noun: string): string {
  // The first use of a locale loads its data, which is a twentieth of a short command's time.
  const digits = Number.isInteger(count) && Math.abs(count) < 1000 ? count : count.toLocaleString("en-US");
  return `${digits} ${noun}${count === 1 ? "" : "s"}`;
}

export function money(usd: number | null): string {
  if (usd === null) return "cost unknown";
  return `$${usd < 0.1 ? quantity(usd, 2) : usd.toFixed(2)}`;
}

export function duration(seconds: number): string {
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** A share for a sentence: "73%", "2.5%", "99.7%". */
export function roundPercent(share: number): string {
  return `${quantity(share * 100, share > 0.99 ? 3 : 2)}%`;
}

/** An argument of a command that is offered, to paste. */
export function shellWord(word: string): string {
  return /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
