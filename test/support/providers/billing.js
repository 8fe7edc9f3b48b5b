// Stand-ins that cache, bill and batch as each provider documents. The rates are written here, and not read from the
// price table that the client uses.
import { setTimeout as sleep } from "node:timers/promises";
import { batchRoutes } from "./batches.js";
import { KEY, startProvider, tokens } from "./index.js";

/** Dollars for a million tokens, and the shortest prefix that is cached. */
export const MODELS = {
  anthropic: { name: "claude-sonnet-4-6", input: 3, output: 15, read: 0.3, write: 3.75, least: 2048 },
  openai: { name: "gpt-5.4", input: 2.5, output: 15, read: 0.25, write: 2.5, least: 1024 },
  google: { name: "gemini-2.5-pro", input: 1.25, output: 10, read: 0.125, write: 1.25, least: 2048 },
};
const TIERS = { flex: 0.5, batch: 0.5, priority: 2 };
const LOOK_BACK_BLOCKS = 20;
const AUTOMATIC_STEP = 512;

/** Anthropic caches up to a marked block, and looks for a hit at that block and a few before it. */
function markedPrefixes({ tools, system = [], messages }) {
  const blocks = [...system, ...messages.flatMap(({ content }) => content)];
  const all = blocks.map((_, index) => {
    const upTo = blocks.slice(0, index + 1).map(({ cache_control: _mark, ...block }) => block);
    const text = upTo.flatMap((block) => block.text ?? block.content ?? []).join("\n");
    return { key: JSON.stringify([tools, upTo]), size: tokens(text) };
  });
  const marks = blocks.flatMap((block, index) => (block.cache_control ? index : []));
  if (marks.length > 4) throw new Error("A maximum of 4 blocks with cache_control may be provided.");
  const readable = all.filter((_, index) => marks.some((mark) => index <= mark && index > mark - LOOK_BACK_BLOCKS));
  return { readable, written: marks.map((mark) => all[mark]) };
}

/** The others cache every prompt, in steps. */
function automaticPrefixes({ messages, input, systemInstruction, contents }, usage) {
  const text = JSON.stringify([messages, input, systemInstruction, contents]);
  const all = [];
  for (let size = AUTOMATIC_STEP; size <= usage.input; size += AUTOMATIC_STEP)
    all.push({ key: text.slice(0, 4 * size), size });
  return { readable: all, written: all };
}

/**
 * `billed` is what the provider has charged, in dollars. `project` is the tier of a request that names none. A prefix can
 * be read only by a request that arrives after its writer was answered. In a batch that is the next line if `batchHits`,
 * and otherwise never. `batches` is described in batches.js.
 */
export async function startBilling(provider, script, { project, batchHits = false, intercept, headers } = {}) {
  const rates = MODELS[provider];
  const cachedAt = new Map();
  let clock = 0;

  function meter(request, usage) {
    const { api, body, arrived = 0 } = request;
    const prefixes =
      api === "messages" ? markedPrefixes(body) : provider !== "anthropic" && automaticPrefixes(body, usage);
    const longest = (some = []) => Math.max(0, ...some.map(({ size }) => (size >= rates.least ? size : 0)));
    const cacheRead = longest(prefixes.readable?.filter(({ key }) => cachedAt.get(key) < arrived));
    const cacheWrite = api === "messages" ? Math.max(0, longest(prefixes.written) - cacheRead) : 0;
    for (const { key } of prefixes.written ?? []) if (!cachedAt.has(key)) cachedAt.set(key, ++clock);

    const asked = body.service_tier ?? body.serviceTier ?? project;
    const share = TIERS[request.isBatched ? "batch" : asked] ?? 1;
    const fresh = usage.input - cacheRead - cacheWrite;
    const readShare = provider === "google" ? Math.max(1, share) : share;
    const cost = share * (fresh * rates.input + cacheWrite * rates.write + usage.output * rates.output);
    standIn.billed += (cost + readShare * cacheRead * rates.read) / 1e6;
    return {
      cacheRead,
      cacheWrite,
      tier: request.isBatched ? (provider === "anthropic" ? "batch" : undefined) : asked,
    };
  }

  const batches = batchRoutes(provider, (path, body) =>
    standIn.answer(path, body, { isBatched: true, arrived: batchHits ? ++clock : 0 }),
  );
  const standIn = await startProvider(provider, script, {
    meter,
    headers,
    async intercept(request) {
      request.arrived = ++clock;
      const hasKey = Object.values(request.headers).some((value) => value.includes(KEY));
      const answered = (await intercept?.(request)) ?? (hasKey ? await batches.route(request) : undefined);
      // Long enough for requests that were sent together to have all arrived.
      return answered ?? sleep(15);
    },
  });
  return Object.assign(standIn, { billed: 0, batches, model: `${provider}:${rates.name}` });
}
