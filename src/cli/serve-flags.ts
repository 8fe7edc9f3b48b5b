import { KINDS, SETTINGS } from "../config/settings.ts";
import { text } from "./flag.ts";
import type { Flags } from "./setup.ts";
import { VIEW_FLAGS } from "./view-flags.ts";

export const DEFAULT_PORT = 7410;
export const DRAIN_SECONDS = 25;

const retention = {
  expects: `${KINDS.age.expects}, or "forever"`,
  read: (value: string) => (value === "forever" || KINDS.age.read(value) ? value : undefined),
};
/** A request brings its own seed, and a memory of failures would show one client's text to another. */
const { seed: _seed, memory: _memory, ...shared } = SETTINGS;

export const SERVE_FLAGS = {
  port: { ...VIEW_FLAGS.port, help: `the port, or 0 for any that is free (default: ${DEFAULT_PORT})` },
  host: { ...text, value: "HOST", help: "the address; any but loopback needs COPPICE_SERVER_KEY (default: 127.0.0.1)" },
  allowModel: {
    ...text,
    many: "allowModels",
    value: "NAME",
    help: "another model that requests may name; it may end in *",
  },
  maxRequests: { ...KINDS.count, value: "N", help: "requests under way at once (default: 1000)" },
  retention: { ...retention, value: "AGE", help: "how long the server's runs are kept (default: 30d)" },
  drain: {
    ...KINDS.duration,
    value: "TIME",
    help: `how long requests have to end at shutdown (default: ${DRAIN_SECONDS})`,
  },
  ...shared,
  method: { ...shared.method, help: 'what the model name "coppice" runs (default: as for solve)' },
  maxCalls: { ...shared.maxCalls, ...KINDS.count, help: "the most replies for one request (default: 2000)" },
  maxTokens: {
    ...shared.maxTokens,
    ...KINDS.count,
    help: "the most tokens for one request, input and output together",
  },
  maxCost: { ...shared.maxCost, help: "the most money for one request" },
  timeout: { ...shared.timeout, help: "the most time for one request" },
  noStore: { help: "keep no runs" },
};

/** The flags above, once read. `--no-store` arrives as a `store` of false. */
export interface ServeFlags extends Omit<Flags, "store"> {
  readonly port?: number;
  readonly host?: string;
  readonly allowModels?: readonly string[];
  readonly maxRequests?: number;
  readonly retention?: string;
  readonly drain?: number;
  readonly store?: string | false;
}
