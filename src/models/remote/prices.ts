import type { ModelPrice, PriceContext } from "@pydantic/genai-prices";
import type { ModelSettings, Price, PriceStep } from "../../core/model.ts";
import type { ReportedUsage } from "./backend.ts";
import { fields, string } from "./untyped-json.ts";

export interface Pricing {
  readonly price?: Price;
  readonly dearest?: readonly PriceStep[];
  readonly contextTokens?: number;
  /** A cached token is known to cost less than a fresh one. */
  readonly discountsCache?: boolean;
  /** A request's cost, where that is known better than price times tokens. */
  costOf(usage: ReportedUsage): number | undefined;
}

/** Dollars for a million tokens of each kind. */
interface Rates extends Price {
  readonly cacheRead: number;
  readonly cacheWrite: number;
  readonly reasoning: number;
}

/** A model's rates at a tier, for a prompt of this length. */
interface Tariff {
  rates(tier: string, promptTokens: number, at?: Date): Rates;
  /** The lengths past which a prompt costs more. */
  readonly thresholds: readonly number[];
  readonly changesWithTime: boolean;
}

const STANDARD = "standard";
/** What these providers publish for every model, which stands in where the table has no rate for a tier. */
const TIER_SHARES: Readonly<Record<string, Readonly<Record<string, number>>>> = {
  openai: { flex: 0.5, batch: 0.5, priority: 2, fast: 2 },
  google: { flex: 0.5, batch: 0.5, priority: 2 },
  anthropic: { batch: 0.5 },
};
/** Anthropic's cache, against the price of input. Where OpenAI reports a write, it bills the same for it. */
const CLAUDE_CACHE = { read: 0.1, write: 1.25, hourWrite: 2 };
const HOUR_MS = 3_600_000;

/** The user's figures, else the price table's. `providerId` is absent when nobody knows who serves the model. */
export async function pricing(providerId: string | undefined, name: string, settings: ModelSettings): Promise<Pricing> {
  const keepsAnHour = /"ttl":"1h"/.test(JSON.stringify(settings.providerOptions ?? {}));
  const listed = providerId === undefined ? undefined : await lookUp(providerId, name, keepsAnHour);
  const contextTokens = settings.contextTokens ?? listed?.contextTokens;
  const tariff = settings.price ? ownTariff(settings.price, providerId, name, settings, keepsAnHour) : listed?.tariff;
  if (!tariff) return { contextTokens, costOf: (usage) => usage.costUsd };

  const { input, output } = tariff.rates(STANDARD, 0);
  const usual = (listed?.tariff ?? tariff).rates(STANDARD, 0);
  const asked = askedTier(providerId, settings);
  // A request that names no tier gets the one that its OpenAI project is set to, and only a reply says which.
  const isOpen = providerId === "openai" && (asked === undefined || asked === "auto");
  const tiers = new Set(asked === "batch" ? [asked] : [STANDARD, asked ?? STANDARD]);
  const dearest = dearestOf(tariff, isOpen ? [...tiers, "priority"] : [...tiers]);

  function costOf(usage: ReportedUsage, own: Tariff): number | undefined {
    if (isOpen && usage.tier !== undefined && !tiers.has(usage.tier)) {
      // In place, for the copies of the model that jobs have made.
      dearest.splice(0, Infinity, ...dearestOf(own, [...tiers.add(usage.tier)]));
    }
    if (usage.costUsd !== undefined && !settings.price) return usage.costUsd;
    const { input: read = 0, output: written = 0, tier = asked ?? STANDARD } = usage;
    const { cacheRead = 0, cacheWrite = 0 } = (usage.cacheRead ?? 0) + (usage.cacheWrite ?? 0) > read ? {} : usage;
    const reasoning = Math.min(written, usage.reasoning ?? 0);
    const rate = own.rates(tier.toLowerCase().replace("service_tier_", ""), read);
    const cost =
      (read - cacheRead - cacheWrite) * rate.input +
      cacheRead * rate.cacheRead +
      cacheWrite * rate.cacheWrite +
      (written - reasoning) * rate.output +
      reasoning * rate.reasoning;
    // A reply with no cost of its own follows a price that is corrected later.
    return Math.abs(cost - read * input - written * output) < 1e-6 ? undefined : cost / 1e6;
  }

  return {
    price: { input, output },
    dearest,
    contextTokens,
    discountsCache: usual.cacheRead < usual.input,
    costOf: (usage) => costOf(usage, tariff),
  };
}

function askedTier(providerId = "", { tier, providerOptions = {} }: ModelSettings): string | undefined {
  const given =
    providerOptions.service_tier ?? providerOptions.serviceTier ?? fields(providerOptions[providerId]).serviceTier;
  return tier ?? (string(given) || undefined);
}

function dearestOf({ rates, thresholds, changesWithTime }: Tariff, tiers: readonly string[]): PriceStep[] {
  const times = Array.from({ length: changesWithTime ? 24 : 1 }, (_, hours) => new Date(Date.now() + hours * HOUR_MS));
  return [-1, ...thresholds].map((over) => {
    const all = tiers.flatMap((tier) => times.map((at) => rates(tier, over + 1, at)));
    return {
      over,
      input: Math.max(...all.flatMap(({ input, cacheWrite }) => [input, cacheWrite])),
      output: Math.max(...all.flatMap(({ output, reasoning }) => [output, reasoning])),
    };
  });
}

/** The user's price holds for every token, but for a cache write and the discounts that Coppice itself asks for. */
function ownTariff(
  price: Price,
  providerId: string | undefined,
  name: string,
  settings: ModelSettings,
  keepsAnHour: boolean,
): Tariff {
  const isClaude = providerId !== undefined && name.includes("claude");
  const write = keepsAnHour ? CLAUDE_CACHE.hourWrite : CLAUDE_CACHE.write;
  const plain = {
    ...price,
    reasoning: price.output,
    cacheRead: price.input * (isClaude ? CLAUDE_CACHE.read : 1),
    cacheWrite: price.input * (isClaude || providerId === "openai" ? write : 1),
  };
  const rates = (tier: string) =>
    tier === settings.tier || tier === "batch" ? atTier(plain, providerId, tier) : plain;
  return { rates, thresholds: [], changesWithTime: false };
}

function atTier(rates: Rates, providerId = "", tier: string): Rates {
  const share = Object.hasOwn(TIER_SHARES[providerId] ?? {}, tier) ? (TIER_SHARES[providerId]?.[tier] ?? 1) : 1;
  return {
    input: rates.input * share,
    output: rates.output * share,
    reasoning: rates.reasoning * share,
    cacheWrite: rates.cacheWrite * share,
    // Google's discounts do not add up.
    cacheRead: Math.min(rates.input * share, rates.cacheRead * (providerId === "google" ? Math.max(1, share) : share)),
  };
}

async function lookUp(providerId: string, name: string, keepsAnHour: boolean) {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const found = calcPrice({}, name, { providerId });
  // The table matches providers loosely, and would price "my-openai-proxy" as OpenAI.
  if (found?.provider.id.replace("-", "") !== providerId) return undefined;
  const { model, model_price: standard } = found;
  const contextTokens = model.context_window;
  const isPriced = standard.input_mtok !== undefined && standard.output_mtok !== undefined;
  if (!isPriced && !name.endsWith(":free")) return { contextTokens };

  const changesWithTime = [model.prices, model.price_variants]
    .flat()
    .some((one) => one && "constraint" in one && one.constraint);
  // A look-up costs as much CPU as the rest of a call.
  const known = new Map<string, ModelPrice>();
  function pricesAt(priceContext: PriceContext | undefined, timestamp = new Date()): ModelPrice {
    const minute = changesWithTime ? Math.floor(timestamp.getTime() / 60_000) : 0;
    const key = `${Object.values(priceContext ?? {})} ${minute}`;
    if (known.size > 1000) known.clear();
    const prices = known.get(key) ?? calcPrice({}, name, { providerId, priceContext, timestamp })?.model_price ?? {};
    known.set(key, prices);
    return prices;
  }

  function rates(tier: string, promptTokens: number, at?: Date): Rates {
    const context: PriceContext = tier === "batch" ? { processing: tier } : { service_tier: tier };
    const isListed = model.price_variants?.some(({ when }) => JSON.stringify(when) === JSON.stringify(context));
    const read = ratesIn(pricesAt(isListed ? context : undefined, at), promptTokens, keepsAnHour);
    return isListed ? read : atTier(read, providerId, tier);
  }
  const steps = Object.values(standard).flatMap((rate) => (typeof rate === "object" ? rate.tiers : []));
  const thresholds = [...new Set(steps.map(({ start }) => start))].sort((a, b) => a - b);
  return { contextTokens, tariff: { rates, thresholds, changesWithTime } };
}

function ratesIn(prices: ModelPrice, promptTokens: number, keepsAnHour: boolean): Rates {
  function rate(kind: string): number | undefined {
    const listed = prices[`${kind}_mtok`];
    if (typeof listed !== "object") return listed;
    return listed.tiers.findLast(({ start }) => promptTokens > start)?.price ?? listed.base;
  }
  const [input = 0, output = 0] = [rate("input"), rate("output")];
  return {
    input,
    output,
    cacheRead: rate("cache_read") ?? input,
    cacheWrite: (keepsAnHour ? rate("cache_write_1h") : undefined) ?? rate("cache_write") ?? input,
    reasoning: rate("output_reasoning") ?? output,
  };
}
