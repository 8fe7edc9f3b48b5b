import { CoppiceError } from "../core/errors.ts";
import type { Price } from "../core/model.ts";
import { quote } from "../files/problem.ts";
import { CREDENTIAL } from "../models/providers.ts";
import { holdsSecret } from "../tools/mcp/secrets.ts";

/** One setting, as a flag, a `COPPICE_*` variable and a key of the config file. */
interface Setting<T> {
  readonly value: string;
  readonly help: string;
  readonly expects: string;
  /** Gives undefined for a value that it does not accept. */
  readonly read: (text: string) => T | undefined;
  /** Its flag repeats, and the values are a list under this name. */
  readonly many?: string;
}

const text = { expects: "some text", read: (value: string) => value.trim() || undefined };

function number(expects: string, accepts: (value: number) => boolean) {
  const read = (value: string): number | undefined => {
    const parsed = value.trim() ? Number(value) : Number.NaN;
    return Number.isFinite(parsed) && accepts(parsed) ? parsed : undefined;
  };
  return { expects, read };
}

const count = number("a whole number, 1 or more", (value) => Number.isSafeInteger(value) && value >= 1);
const amount = number("a number, 0 or more", (value) => value >= 0);

const duration = {
  expects: "a time such as 90, 90s, 10m, 2h or 30d",
  read(value: string): number | undefined {
    const [, size, unit = "s"] = /^(\d+(?:\.\d+)?|\.\d+)\s*(ms|s|m|h|d|w)?$/.exec(value.trim()) ?? [];
    const seconds = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 }[unit] ?? 1;
    const total = Number(size) * seconds;
    return Number.isFinite(total) ? total : undefined;
  },
};

/** What is erased by age cannot be brought back, so a bare 30 is not read as seconds. */
const age = {
  expects: "an age with its unit, such as 12h or 30d",
  read: (value: string) => (/\d\s*$/.test(value) ? undefined : duration.read(value)),
};

const price = {
  expects: "two prices, such as 0.25,2",
  read(value: string): Price | undefined {
    const [input, output, ...extra] = value.split(",").map(amount.read);
    return input === undefined || output === undefined || extra.length > 0 ? undefined : { input, output };
  },
};

const address = {
  expects: "an http or https address with no key in it (the key goes in COPPICE_API_KEY)",
  read(value: string): string | undefined {
    const url = URL.canParse(value) ? new URL(value) : undefined;
    const secret = url?.username || url?.password || CREDENTIAL.test(url?.search ?? "");
    return url && /^https?:$/.test(url.protocol) && !secret ? value : undefined;
  },
};

const tool = {
  ...text,
  read(value: string): string | undefined {
    if (!holdsSecret(value)) return text.read(value);
    throw new CoppiceError(
      "input",
      `--tool seems to hold a key or a password, and flags are stored with the run. Put it in a variable and write \${NAME} inside single quotes, or give the server under "mcpServers" in the config file.`,
    );
  },
};

export const KINDS = {
  count,
  amount,
  duration,
  age,
  whole: number("a whole number, 0 or more", (n) => Number.isSafeInteger(n) && n >= 0),
};

export const SETTINGS = {
  task: { ...text, value: "NAME|FILE", help: "a built-in task, or a module that exports one (default: general)" },
  method: {
    ...text,
    value: "SPEC",
    help: "such as cot or 'self-consistency(samples=8)', or a module that exports one",
  },
  model: { ...text, value: "NAME", help: "provider:model, or a plain name with --base-url (default: local)" },
  baseUrl: { ...address, value: "URL", help: "an OpenAI-compatible endpoint; its key is COPPICE_API_KEY" },
  maxCalls: { ...KINDS.whole, value: "N", help: "the most replies to sample" },
  maxTokens: { ...KINDS.whole, value: "N", help: "the most tokens, input and output together" },
  maxCost: { ...amount, value: "USD", help: "the most money" },
  timeout: { ...duration, value: "TIME", help: "the most time, in seconds or as 10m or 2h" },
  concurrency: { ...count, value: "N", help: "model requests in flight" },
  seed: { ...number("a whole number", Number.isSafeInteger), value: "N", help: "the same seed reuses stored replies" },
  store: { ...text, value: "DIR", help: "where runs are kept (default: .coppice)" },
  knowledge: { ...text, value: "FILE|DIR", help: "worked examples or documents, for fot and augment to retrieve from" },
  memory: { ...text, value: "FILE", help: "keep self-correction's failures here, from one solve to the next" },
  tool: {
    ...tool,
    many: "tools",
    value: "TOOL",
    help: "calculator, wikipedia, docs:DIR, mcp:COMMAND, mcp:URL, or a module that exports tools; repeat it for more",
  },
  requireApproval: { ...text, many: "requireApproval", value: "NAME", help: "a tool whose calls wait for a person" },
  readOnly: {
    ...text,
    many: "readOnly",
    value: "NAME",
    help: "a tool that changes nothing, so votes may call it",
  },
  temperature: { ...amount, value: "T", help: "the model's temperature" },
  reasoningEffort: { ...text, value: "LEVEL", help: "such as low, medium or high" },
  replyTokens: { ...count, value: "N", help: "the longest reply" },
  context: { ...count, value: "N", help: "the model's context window, in tokens" },
  price: { ...price, value: "IN,OUT", help: "dollars for a million input and output tokens" },
} as const satisfies Record<string, Setting<unknown>>;

export type SettingName = keyof typeof SETTINGS;
type KeyOf<Name extends SettingName> = (typeof SETTINGS)[Name] extends { many: infer Key extends string } ? Key : Name;
type ValueOf<Name extends SettingName> = (typeof SETTINGS)[Name] extends { many: string }
  ? readonly string[]
  : NonNullable<ReturnType<(typeof SETTINGS)[Name]["read"]>>;
export type Settings = { readonly [Name in SettingName as KeyOf<Name>]?: ValueOf<Name> };

const NAMES = Object.keys(SETTINGS) as SettingName[];

/** The keys of `Settings`, and of the config file. */
export const SETTING_NAMES = NAMES.map(keyOf);

function keyOf(name: SettingName): keyof Settings {
  const { many = name }: Setting<unknown> = SETTINGS[name];
  return many as keyof Settings;
}

export const flagOf = (name: string): string => `--${name.replaceAll(/[A-Z]/g, "-$&").toLowerCase()}`;
const variableOf = (name: SettingName): string => `COPPICE_${name.replaceAll(/[A-Z]/g, "_$&").toUpperCase()}`;

/** `source` names the flag, variable or key in the error. */
export function readSetting<T>(setting: Pick<Setting<T>, "expects" | "read">, value: string, source: string): T {
  const read = setting.read(value);
  if (read !== undefined) return read;
  const given = setting.expects === address.expects ? "" : `, not ${quote(value)}`;
  throw new CoppiceError("input", `${source} takes ${setting.expects}${given}.`);
}

export function settingsFromEnvironment(environment: NodeJS.ProcessEnv): Settings {
  return Object.fromEntries(
    NAMES.flatMap((name) => {
      const given = environment[variableOf(name)];
      if (!given) return [];
      const value = readSetting<unknown>(SETTINGS[name], given, variableOf(name));
      return [[keyOf(name), "many" in SETTINGS[name] ? [value] : value]];
    }),
  );
}
