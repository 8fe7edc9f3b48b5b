import type { Environment, World } from "../../core/environment.ts";
import { CoppiceError } from "../../core/errors.ts";
import { hash } from "../../core/json.ts";
import { once } from "../once.ts";
import { versionOf } from "../version.ts";
import { loadProblem, readHidden } from "./goal.ts";
import { enter, navigate, type ShopState } from "./navigation.ts";
import { EXAMPLE, grammar, INSTRUCTIONS } from "./prompts.ts";
import type { SearchIndex } from "./search-index.ts";
import type { Server } from "./server.ts";
import type { Shop } from "./shop.ts";

/** The paper's limit. Thoughts count. */
const RULES = { thoughts: "sparse", steps: 14, load: loadProblem } as const;

/** WebShop on the original server. */
export function serverEnvironment(server: Server): Environment<ShopState> {
  return {
    ...RULES,
    id: `webshop:${server.url}`,
    open(question, world) {
      const { goal, session } = readHidden(world);
      if (goal) {
        const advice = "Give a session number, or play this goal with webshop(catalogue=FILE).";
        throw new CoppiceError("input", `The WebShop server keeps its own goals, and cannot be given one. ${advice}`);
      }
      return worldIn(async () => (await import("./server.ts")).serverShop(server, question, session));
    },
  };
}

/** WebShop in this process, over these files or else the built-in catalogue. */
export function nativeEnvironment(catalogue?: string, attributes?: string): Environment<ShopState> {
  const index = once<SearchIndex>(async () =>
    (await import("./search-index.ts")).openSearchIndex(catalogue, attributes),
  );
  return {
    ...RULES,
    get id() {
      const files = [catalogue, attributes].flatMap((path) => (path === undefined ? [] : [path, versionOf(path)]));
      return `webshop:${files.length > 0 ? hash(files) : "sample"}`;
    },
    open(question, world) {
      const { goal, session } = readHidden(world);
      if (session !== undefined) {
        const advice = "Give its address with --task 'webshop(url=ADDRESS)', or try the built-in goal sample_0.";
        throw new CoppiceError("input", `Session ${session} is a goal of the original WebShop server. ${advice}`);
      }
      return worldIn(async () => (await import("./native.ts")).nativeShop(await index(), question, goal));
    },
  };
}

function worldIn(openShop: () => Promise<Shop>): World<ShopState> {
  const shop = once(openShop);
  return {
    instructions: INSTRUCTIONS,
    examples: (style) => (style === "reasoning" ? [[EXAMPLE]] : []),
    grammar,
    start: async (signal) => enter(await shop(), signal),
    step: async (place, action, signal) => navigate(await shop(), place, action, signal),
  };
}
