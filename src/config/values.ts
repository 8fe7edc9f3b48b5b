import { CoppiceError } from "../core/errors.ts";
import { isRecord } from "../core/json.ts";
import type { Price } from "../core/model.ts";
import type { Example } from "../core/task.ts";
import { quote } from "../files/problem.ts";
import { CREDENTIAL } from "../models/providers.ts";
import { holdsSecret } from "../tools/mcp/secrets.ts";

/** A kind of value. Each reader gives undefined for what it does not accept. Zod would slow `--help`, which loads these. */
export interface Kind<T = unknown> {
  readonly expects: string;
  /** Reads a flag or a variable, and a string or number of a file. */
  readonly read?: (text: string) => T | undefined;
  /** Reads a list or an object of a file. */
  readonly readJson?: (value: unknown) => T | undefined;
  /** A value may hold a key, so no error quotes it. */
  readonly unquoted?: boolean;
}

export const text = { expects: "some text", read: (value: string) => value.trim() || undefined };

export function number(expects: string, accepts: (value: number) => boolean) {
  const read = (value: string): number | undefined => {
    const parsed = value.trim() ? Number(value) : Number.NaN;
    return Number.isFinite(parsed) && accepts(parsed) ? parsed : undefined;
  };
  return { expects, read };
}

export const integer = number("a whole number", Number.isSafeInteger);
export const whole = number("a whole number, 0 or more", (value) => Number.isSafeInteger(value) && value >= 0);
export const count = number("a whole number, 1 or more", (value) => Number.isSafeInteger(value) && value >= 1);
export const amount = number("a number, 0 or more", (value) => value >= 0);
export const errorRate = number("a share above 0 and under 1, such as 0.05", (value) => value > 0 && value < 1);

export const duration = {
  expects: "a time such as 90, 90s, 10m, 2h or 30d",
  read(value: string): number | undefined {
    const [, size, unit = "s"] = /^(\d+(?:\.\d+)?|\.\d+)\s*(ms|s|m|h|d|w)?$/.exec(value.trim()) ?? [];
    const seconds = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 }[unit] ?? 1;
    const total = Number(size) * seconds;
    return Number.isFinite(total) ? total : undefined;
  },
};

/** What is erased by age cannot be brought back, so a bare 30 is not read as seconds. */
export const age = {
  expects: "an age with its unit, such as 12h or 30d",
  read: (value: string) => (/\d\s*$/.test(value) ? undefined : duration.read(value)),
};

export const retention = {
  expects: `${age.expects}, or "forever"`,
  read: (value: string) => (value === "forever" || age.read(value) ? value : undefined),
};

export const price = {
  expects: "two prices, such as 0.25,2",
  read(value: string): Price | undefined {
    const [input, output, ...extra] = value.split(",").map(amount.read);
    return input === undefined || output === undefined || extra.length > 0 ? undefined : { input, output };
  },
  readJson(value: unknown): Price | undefined {
    const parts = isRecord(value) ? [value.input, value.output] : [value].flat();
    return parts.every(isScalar) ? price.read(parts.join(",")) : undefined;
  },
};

export const tier = {
  expects: "standard, flex or batch",
  read: (value: string) => (["standard", "flex", "batch"] as const).find((one) => one === value.trim()),
};

export const address = {
  expects: "an http or https address with no key in it (the key goes in COPPICE_API_KEY)",
  unquoted: true,
  read(value: string): string | undefined {
    const url = URL.canParse(value) ? new URL(value) : undefined;
    const secret = url?.username || url?.password || CREDENTIAL.test(url?.search ?? "");
    return url && /^https?:$/.test(url.protocol) && !secret ? value : undefined;
  },
};

export const tool = {
  ...text,
  read(value: string): string | undefined {
    if (!holdsSecret(value)) return text.read(value);
    throw new CoppiceError(
      "input",
      `--tool seems to hold a key or a password, and flags are stored with the run. Put it in a variable and write \${NAME} inside single quotes, or give the server under "mcpServers" in the config file.`,
    );
  },
};

/** A list or an object, which only a file can give. */
export function json<T>(expects: string, accepts: (value: unknown) => boolean) {
  return { expects, unquoted: true, readJson: (value: unknown) => (accepts(value) ? (value as T) : undefined) };
}

const MOST_EXAMPLES = 50_000;
const isExample = (one: unknown) => isRecord(one) && typeof one.question === "string" && (one.answer ?? null) !== null;

export const exampleRows = json<readonly Example[]>(
  `a list of { question, answer }, from 1 to ${MOST_EXAMPLES} of them`,
  (rows) => Array.isArray(rows) && rows.length > 0 && rows.length <= MOST_EXAMPLES && rows.every(isExample),
);

export const examples: Kind<string | readonly Example[]> = {
  ...exampleRows,
  read: text.read,
  expects: `a labelled file, or ${exampleRows.expects}`,
};

export type Embedding = "local" | "none";

export const embedding = {
  expects: '"local" or "none"',
  read: (value: string): Embedding | undefined => (value === "local" || value === "none" ? value : undefined),
};

/** An object whose every value passes `accepts`. */
export function named<T>(expects: string, accepts: (value: unknown) => boolean) {
  return json<Readonly<Record<string, T>>>(expects, (value) => isRecord(value) && Object.values(value).every(accepts));
}

/** `source` names the flag, variable or key in the error. */
export function readValue<T>(kind: Kind<T>, value: unknown, source: string): T {
  const read = isScalar(value) ? kind.read?.(String(value)) : kind.readJson?.(value);
  if (read !== undefined) return read;
  const given = isScalar(value) && !kind.unquoted ? `, not ${quote(value)}` : "";
  throw new CoppiceError("input", `${source} takes ${kind.expects}${given}.`);
}

/** Checks a value from code, where a number is not given as text. */
export function checkValue(kind: Kind, value: unknown, source: string): void {
  if (value !== undefined && !kind.read) readValue(kind, value, source);
  if (value === undefined || !kind.read || (isScalar(value) && typeof kind.read?.(String(value)) === typeof value))
    return;
  throw new CoppiceError(
    "input",
    `${source} must be ${kind.expects}, not ${typeof value === "string" ? quote(value) : value}.`,
  );
}

function isScalar(value: unknown): value is string | number {
  return typeof value === "string" || typeof value === "number";
}
