import { z } from "zod";
import { type Choices, checkPlainOptions, optionNames } from "../config/prepare.ts";
import type { WithRecipe } from "../config/recipe.ts";
import { retention } from "../config/values.ts";
import { CoppiceError } from "../core/errors.ts";
import type { Budget } from "../core/result.ts";
import { unknownName } from "../core/suggest.ts";
import type { ServedRecipe } from "./recipes.ts";

/** What the config file's `server` key holds. */
export interface ServerSettings {
  /** Names that a request may give as its model. What a recipe leaves out is the server's own. */
  readonly recipes?: Readonly<Record<string, ServedRecipe>>;
  /** More models that a request may name. A name that ends in `*` allows all that start so. */
  readonly allowModels?: readonly string[];
  /** The most that one request may spend. */
  readonly budget?: Budget;
  /** Requests under way at once. The default is 1,000. */
  readonly maxRequests?: number;
  /** False keeps no runs. */
  readonly store?: false;
  /** How long they are kept: an age such as "12h", or "forever". The default is "30d". */
  readonly retention?: string;
  /** Host names, beside loopback's, under which a server with no key answers. */
  readonly hosts?: readonly string[];
  /** The web origins whose pages may call it. */
  readonly origins?: readonly string[];
  /** Seconds of silence in a stream before a keep-alive. The default is 5. */
  readonly keepAliveSeconds?: number;
}

export interface HandlerOptions extends Omit<ServerSettings, "store">, Omit<Choices, "seed" | "memory">, WithRecipe {
  /** The folder in which runs are kept. With none, nothing is written. */
  readonly store?: string | false;
  /** What clients must send as their API key. The default is COPPICE_SERVER_KEY. */
  readonly key?: string;
  /** Given one record for each request when it ends, and one for each failure in the background. */
  readonly log?: (record: Readonly<Record<string, unknown>>) => void;
}

/** A misspelt limit must not pass for no limit. */
function fieldsOnly<Shape extends z.ZodRawShape>(shape: Shape) {
  const error = (issue: z.core.$ZodRawIssue) =>
    issue.code === "unrecognized_keys"
      ? unknownName("setting", String(issue.keys[0]), Object.keys(shape)).message
      : undefined;
  return z.strictObject(shape, { error }).partial();
}

const name = z.string().trim().min(1);
const amount = z.number().min(0);
/** These are checked when they are turned into things. */
const choice = z.unknown();
const budget = fieldsOnly({
  calls: z.int().min(1),
  tokens: z.int().min(1),
  costUsd: amount,
  seconds: amount.positive(),
});
const isOrigin = (text: string) => /^[a-z][\w+.-]*:\/\/[^/*\s]+$/.test(text);

const settings = {
  recipes: z.record(name, z.union([z.string(), z.looseObject({})], "It takes a method's spec, or a recipe.")),
  allowModels: z.array(name.regex(/^[^*]*\*?$/, "A * may only end a name.")),
  budget,
  maxRequests: z.int().min(1),
  store: z.literal(false, 'It takes only false. The folder is "store" at the top of the file.'),
  retention: z.string().refine(retention.read, `It takes ${retention.expects}.`),
  hosts: z.array(name.regex(/^([\w.-]+|\[[\da-f:]+\])$/i, "It takes a host name, with no scheme or port.")),
  origins: z.array(name.refine(isOrigin, "It takes an origin such as https://app.example.com, with no path.")),
  keepAliveSeconds: amount.positive().max(3600),
};

const callback = z.custom((value) => typeof value === "function", "It takes a function.");
const store = z.union([name, z.literal(false)], "It takes the path of a folder.");
const choices = Object.fromEntries(optionNames("serve").map((option) => [option, choice]));

export function checkSettings(given: unknown): asserts given is ServerSettings {
  check(fieldsOnly(settings), given, "the config file's server");
}

export function checkOptions(given: HandlerOptions): void {
  check(fieldsOnly({ ...choices, ...settings, store, key: name, log: callback }), given, "the server's options");
  checkPlainOptions(given);
}

/** Under a limit of nothing, every request would fail. */
export function checkLimits(given: Budget): void {
  check(budget, given, "the budget");
}

function check(schema: z.ZodType, given: unknown, what: string): void {
  const [issue] = schema.safeParse(given).error?.issues ?? [];
  if (!issue) return;
  const where = issue.path.length > 0 ? `${issue.path.join(".")} in ${what}` : what;
  throw new CoppiceError("input", `Correct ${where}. ${issue.message.replace(/([^.?])$/, "$1.")}`);
}
