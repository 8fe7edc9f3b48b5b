import { defined, isRecord, type JsonObject } from "../core/json.ts";
import type { ModelRequest, ModelSettings } from "../core/model.ts";
import type { Budget } from "../core/result.ts";
import { acceptanceRule } from "./acceptance.ts";
import {
  address,
  amount,
  count,
  duration,
  embedding,
  examples,
  integer,
  json,
  type Kind,
  named,
  number,
  price,
  text,
  tier,
  tool,
  whole,
} from "./values.ts";

/** Where settings are given. A `job` is an evaluation or a batch, and `view` takes what `solve` does. */
export type Face = "solve" | "job" | "serve" | "resume" | "edit" | "worker";

/** One setting: a flag, a `COPPICE_*` variable, and a key of the config file and of a recipe. */
export interface Setting extends Kind {
  /** What `--help` shows after the flag. With none, it has no flag and no variable. */
  readonly value?: string;
  readonly help?: string;
  /** It is a list, and this flag is given once for each item. */
  readonly repeats?: string;
  /** The field of the main model that it sets. */
  readonly model?: keyof ModelSettings | "baseUrl" | "apiKey";
  /** The limit of the budget that it sets. */
  readonly budget?: keyof Budget;
  /** The limit that it sets for one row of a job. */
  readonly rowBudget?: keyof Budget;
  /** The library's functions take it under the same name. */
  readonly option?: true;
  /** Code may give an object in its place, which is never stored with a run. */
  readonly orObject?: true;
  /** How it may name a file, which in a recipe is found from the recipe's folder. */
  readonly path?: "always" | "file" | "spec" | "weights";
  /** `solve`, jobs, `serve` and `resume` take every setting but for these. */
  readonly except?: readonly Face[];
  /** `edit` and `worker` take only the settings that list them. */
  readonly also?: readonly Face[];
  /** Workers get the coordinator's value, since their replies must be alike. */
  readonly sentToWorkers?: true;
  /** The field of a request by which a server's client sets it. A client can set no other. */
  readonly client?: keyof ModelRequest;
  /** What the viewer's form may give for it. The form can set no other. */
  readonly form?: { readonly accepts: RegExp; readonly refusal: string };
  /** It describes one model, so it does not pass from a recipe to another. */
  readonly ofOneModel?: true;
  /** It says where to write, what needs approval or how an account is used, so no recipe holds it. */
  readonly personal?: true;
  /** It may hold a key, so no recipe or stored run holds it. */
  readonly secret?: true;
}

/** The objects of the library that hold several settings, each under a name of its own. */
export type Part = "model" | "budget" | "rowBudget";

const isText = (value: unknown) => typeof value === "string" && value !== "";

function rowLimit(kind: Kind<number>, value: string, rowBudget: keyof Budget, what: string) {
  const help = `the most ${what} for one row under one method`;
  return { ...kind, value, help, rowBudget, except: ["solve", "serve", "resume"] } as const;
}

/** The one list of a run's settings, in the order of `--help`. Stored runs and recipes hold these keys, so none is renamed. */
const SCHEMA = {
  recipe: {
    ...text,
    value: "FILE",
    help: "a JSON file of these settings; flags win over it",
    option: true,
    orObject: true,
    personal: true,
    except: ["resume"],
    also: ["worker"],
  },
  method: {
    ...text,
    value: "SPEC",
    help: "such as cot or 'self-consistency(samples=8)', or a module that exports one",
    option: true,
    orObject: true,
    path: "file",
    form: {
      // A dot is taken only in a number, since a file, a URL or a provider's model needs a dot, a slash or a colon.
      accepts: /^(?:[\w\s(),=-]|\.(?<==\s*\d*\.)(?=\d+\b))+$/,
      refusal: "A method asked for here cannot name a file, a URL or a provider.",
    },
    except: ["resume"],
  },
  task: {
    ...text,
    value: "NAME|FILE",
    help: "a built-in task, or a module that exports one (default: general)",
    option: true,
    orObject: true,
    path: "spec",
    form: { accepts: /^[a-z\d]+$/, refusal: "A task asked for here is the name of a built-in one." },
    except: ["resume"],
    also: ["worker"],
  },
  instructions: {
    ...text,
    value: "TEXT",
    help: "what the model is told to do, in place of the task's own instructions",
    option: true,
    sentToWorkers: true,
    except: ["resume"],
  },
  methods: {
    ...json<readonly unknown[]>("a list of what defineMethod returns", Array.isArray),
    option: true,
    orObject: true,
    personal: true,
  },
  model: {
    ...text,
    value: "NAME",
    help: "provider:model, or a plain name with --base-url (default: local)",
    option: true,
    orObject: true,
    path: "weights",
    also: ["worker"],
  },
  models: {
    ...named<string | object>(
      'a model for each name, as in { cheap: { name: "…" } }',
      (model) => isText(model) || Object(model) === model,
    ),
    option: true,
    orObject: true,
  },
  baseUrl: {
    ...address,
    value: "URL",
    help: "an OpenAI-compatible endpoint; its key is COPPICE_API_KEY",
    model: "baseUrl",
    also: ["worker"],
  },
  apiKey: { ...text, model: "apiKey", secret: true },

  maxCalls: { ...whole, value: "N", help: "the most replies to sample", budget: "calls", also: ["edit"] },
  maxTokens: {
    ...whole,
    value: "N",
    help: "the most tokens, input and output together",
    budget: "tokens",
    also: ["edit"],
  },
  maxCost: { ...amount, value: "USD", help: "the most money", budget: "costUsd", also: ["edit"] },
  timeout: {
    ...duration,
    value: "TIME",
    help: "the most time, in seconds or as 10m or 2h",
    budget: "seconds",
    also: ["edit"],
  },
  rowCalls: rowLimit(count, "N", "calls", "replies"),
  rowTokens: rowLimit(count, "N", "tokens", "tokens"),
  rowCost: rowLimit(amount, "USD", "costUsd", "money"),
  rowTimeout: rowLimit(duration, "TIME", "seconds", "time"),
  concurrency: {
    ...count,
    value: "N",
    help: "model requests in flight",
    model: "concurrency",
    also: ["edit", "worker"],
  },
  rateLimit: {
    ...count,
    value: "N",
    help: "the most requests a minute to a provider, retries included",
    model: "rateLimit",
    personal: true,
    also: ["edit"],
  },
  tier: {
    ...tier,
    value: "NAME",
    help: "flex or batch, which are slower at half the price, or standard",
    model: "tier",
    personal: true,
    sentToWorkers: true,
    except: ["serve"],
  },
  seed: {
    ...integer,
    value: "N",
    help: "the same seed reuses stored replies",
    option: true,
    except: ["serve", "resume"],
  },
  store: { ...text, value: "DIR", help: "where runs are kept (default: .coppice)", personal: true, also: ["edit"] },

  examples: {
    ...examples,
    value: "FILE",
    help: "labelled rows, of which each problem is shown the nearest, and never itself",
    option: true,
    orObject: true,
    path: "always",
    except: ["resume"],
  },
  shots: {
    ...number("a whole number from 0 to 100", (value) => Number.isInteger(value) && value >= 0 && value <= 100),
    value: "N",
    help: "how many of those rows a problem is shown (default: 6)",
    option: true,
    except: ["resume"],
  },
  embedding: {
    ...embedding,
    value: "local|none",
    help: "find them by meaning, or by words alone (default: local with the embedded model)",
    option: true,
    except: ["resume"],
  },
  knowledge: {
    ...text,
    value: "FILE|DIR",
    help: "solved problems or documents, for fot and augment to retrieve from",
    option: true,
    orObject: true,
    path: "always",
    also: ["worker"],
  },
  memory: {
    ...text,
    value: "FILE",
    help: "keep self-correction's failures here, from one solve to the next",
    option: true,
    path: "always",
    personal: true,
    // A row would depend on those before it, and a server would show one client's text to another.
    except: ["job", "serve"],
  },
  tools: {
    ...tool,
    repeats: "tool",
    value: "TOOL",
    help: "calculator, wikipedia, docs:DIR, mcp:COMMAND, mcp:URL, or a module that exports tools; repeat it for more",
    option: true,
    orObject: true,
    path: "spec",
    also: ["worker"],
  },
  requireApproval: {
    ...text,
    repeats: "requireApproval",
    value: "NAME",
    help: "a tool whose calls wait for a person",
    personal: true,
    also: ["worker"],
  },
  readOnly: {
    ...text,
    repeats: "readOnly",
    value: "NAME",
    help: "a tool that changes nothing, so votes may call it",
    personal: true,
    also: ["worker"],
  },

  temperature: {
    ...amount,
    value: "T",
    help: "the model's temperature",
    model: "temperature",
    client: "temperature",
    sentToWorkers: true,
  },
  reasoningEffort: {
    ...text,
    value: "LEVEL",
    help: "such as low, medium or high",
    model: "reasoningEffort",
    client: "reasoningEffort",
    sentToWorkers: true,
  },
  replyTokens: {
    ...count,
    value: "N",
    help: "the longest reply",
    model: "replyTokens",
    client: "maxTokens",
    sentToWorkers: true,
  },
  context: {
    ...count,
    value: "N",
    help: "the model's context window, in tokens",
    model: "contextTokens",
    ofOneModel: true,
    sentToWorkers: true,
    also: ["worker"],
  },
  price: {
    ...price,
    value: "IN,OUT",
    help: "dollars for a million input and output tokens",
    model: "price",
    ofOneModel: true,
    sentToWorkers: true,
    also: ["edit", "worker"],
  },
  reasoningMarkers: {
    ...json<readonly [string, string]>(
      "two strings, neither empty",
      (value) => Array.isArray(value) && value.length === 2 && value.every(isText),
    ),
    model: "reasoningMarkers",
    ofOneModel: true,
  },
  providerOptions: { ...json<JsonObject>("an object of fields", isRecord), model: "providerOptions", ofOneModel: true },

  acceptance: { ...acceptanceRule, option: true },

  mcpServers: {
    ...named<object>(
      'a server for each name, as in { files: { command: "…", args: [] }, tickets: { url: "…" } }',
      isRecord,
    ),
    secret: true,
  },
  server: { ...json<object>("an object of the server's settings", isRecord), secret: true },
} as const satisfies Record<string, Setting>;

type Schema = typeof SCHEMA;
export type SettingName = keyof Schema;

/** What a setting or a flag holds once it is read. A flag with no kind of value is a switch. */
export type ValueOf<S> = S extends { repeats: string }
  ? readonly string[]
  : S extends Kind<infer T>
    ? NonNullable<T>
    : boolean;

export type Settings = { readonly [Name in SettingName]?: ValueOf<Schema[Name]> };

/** The settings whose entries in the schema have these traits. */
export type SettingsWith<Traits> = Pick<
  Settings,
  { [Name in SettingName]: Schema[Name] extends Traits ? Name : never }[SettingName]
>;

export const SETTINGS: Readonly<Record<SettingName, Setting>> = SCHEMA;
export const SETTING_NAMES = Object.keys(SCHEMA) as SettingName[];

export function settingsWhere(test: (setting: Setting) => unknown): [SettingName, Setting][] {
  return SETTING_NAMES.flatMap((name) => (test(SETTINGS[name]) ? [[name, SETTINGS[name]]] : []));
}

export function isTakenBy(face: Face, { except, also }: Setting): boolean {
  return face === "edit" || face === "worker" ? Boolean(also?.includes(face)) : !except?.includes(face);
}

/** The values that are given for the settings that pass `test`. */
export function pickSettings(values: object, test: (setting: Setting) => unknown): Settings {
  return defined(Object.fromEntries(settingsWhere(test).map(([name]) => [name, Object(values)[name]])));
}

/** The settings that are fields of the model or of a budget, under their names there. */
export function fieldsOf(part: "model", settings: Settings): ModelSettings & { baseUrl?: string; apiKey?: string };
export function fieldsOf(part: "budget" | "rowBudget", settings: Settings): Budget;
export function fieldsOf(part: Part, settings: Settings): object {
  return defined(
    Object.fromEntries(settingsWhere((one) => one[part]).map(([name, one]) => [one[part], settings[name]])),
  );
}

/** The reverse of `fieldsOf`. */
export function settingsOf(part: Part | "client", fields: object): Settings {
  const entries = settingsWhere((one) => one[part]).map(([name, one]) => [name, Object(fields)[String(one[part])]]);
  return defined(Object.fromEntries(entries));
}

export function fieldNames(part: Part | "client"): string[] {
  return Object.values(SETTINGS).flatMap((setting) => setting[part] ?? []);
}

export const flagOf = (name: string): string => `--${name.replaceAll(/[A-Z]/g, "-$&").toLowerCase()}`;
