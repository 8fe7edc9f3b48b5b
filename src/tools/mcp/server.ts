import { z } from "zod";
import { CoppiceError } from "../../core/errors.ts";
import { unknownName } from "../../core/suggest.ts";
import { expand, hider, isSecretName, secretsIn } from "./secrets.ts";

const names = z.array(z.string()).readonly();
const variables = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));

const schema = z.strictObject({
  /** What messages call it. The default is its command or its host. */
  name: z.string().optional(),
  /** Other clients' files have this. `command` or `url` is what decides. */
  type: z.enum(["stdio", "http", "streamable-http", "streamableHttp"]).optional(),
  command: z.string().min(1).optional(),
  args: names.default([]),
  /** The server gets these, and of this process's variables only the basic ones, such as PATH and HOME. */
  env: variables.default({}),
  cwd: z.string().optional(),
  /** A streamable HTTP endpoint. */
  url: z.string().optional(),
  headers: variables.default({}),
  /** The tools to offer. The default is all. */
  only: names.optional(),
  /** The tools whose calls wait for a person, or true for all. */
  requireApproval: z.union([z.boolean(), names]).optional(),
  /** The tools that change nothing, beside those that the server marks so, or true for all. */
  readOnly: z.union([z.boolean(), names]).optional(),
  /** Goes before each tool's name. */
  prefix: z.string().default(""),
  /** The most time for one call. */
  timeoutSeconds: z.number().positive().optional(),
  /** The most time to start and list its tools. */
  startSeconds: z.number().positive().default(60),
});

export const SERVER_FIELDS = Object.keys(schema.shape);

/** An MCP server, in the shape that other clients' config files use. Text may hold `${VARIABLE}`. */
export type McpServer = z.input<typeof schema>;

/** A server's settings, checked and with its variables filled in. */
export type Server = ReturnType<typeof readServer>;

export function readServer(given: McpServer) {
  const settings = parse(given);
  const name = settings.name ?? settings.command ?? /^\w+:\/\/(?:.*@)?([^/?#]+)/.exec(settings.url ?? "")?.[1];
  const title = titleOf(name);
  if ((settings.command === undefined) === (settings.url === undefined)) {
    throw new CoppiceError("input", `${title} needs either a "command" or a "url".`);
  }

  const secrets: string[] = [];
  const filled = (text: string): string =>
    expand(text, (variable, fallback) => {
      const value = (Object.hasOwn(process.env, variable) && process.env[variable]) || fallback;
      if (value === undefined) {
        throw new CoppiceError("input", `${title} needs ${variable}. Set it, or add it to .env.`);
      }
      if (isSecretName(variable)) secrets.push(value);
      return value;
    });
  const filledAll = (values: z.output<typeof variables>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key, filled(String(value))]));

  const [command, url] = [settings.command, settings.url].map((text) => text && filled(text));
  const args = settings.args.map(filled);
  const env = filledAll(settings.env);
  const headers = filledAll(settings.headers);
  if (command === "") throw new CoppiceError("input", `${title} has an empty "command". Set its variable.`);
  if (url !== undefined) checkAddress(url, title);
  for (const [key, value] of Object.entries({ ...env, ...headers })) {
    if (isSecretName(key)) secrets.push(value.replace(/^(?:bearer|basic)\s+/i, ""));
  }
  secrets.push(...secretsIn([url, ...args, ...Object.values(env)].join(" ")));
  return { ...settings, title, command, args, env, url, headers, hide: hider(secrets) };
}

function parse(given: McpServer): z.output<typeof schema> {
  const { data, error } = schema.safeParse(given);
  if (data) return data;
  const [issue] = error.issues;
  if (issue?.code === "unrecognized_keys") {
    throw unknownName("setting of an MCP server:", String(issue.keys[0]), SERVER_FIELDS);
  }
  const [field] = issue?.path ?? [];
  if (field === undefined) throw new CoppiceError("input", "An MCP server is { command, args } or { url }.");
  const cause = field === "type" ? "only stdio and streamable HTTP are spoken" : issue?.message.toLowerCase();
  throw new CoppiceError("input", `${titleOf(given.name)} cannot take that "${String(field)}": ${cause}.`);
}

function checkAddress(address: string, title: string): void {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return;
  throw new CoppiceError("input", `${title} needs an http or https "url". A login goes in its "headers".`);
}

function titleOf(name: unknown): string {
  return typeof name === "string" ? `The MCP server "${name}"` : "The MCP server";
}
