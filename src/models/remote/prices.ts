import type { ModelSettings, Price } from "../../core/model.ts";
import type { ReportedUsage } from "./backend.ts";

export interface Pricing {
  readonly price?: Price;
  readonly contextTokens?: number;
  /** A request's cost, where that is known better than price times tokens. */
  costOf(usage: ReportedUsage): number | undefined;
}

/** The user's figures, else the price table's. `providerId` is absent when nobody knows who serves the model. */
export async function pricing(providerId: string | undefined, name: string, settings: ModelSettings): Promise<Pricing> {
  const listed = providerId === undefined ? undefined : await lookUp(providerId, name);
  return {
    price: settings.price ?? listed?.price,
    contextTokens: settings.contextTokens ?? listed?.contextTokens,
    costOf: (usage) => (settings.price ? undefined : (usage.costUsd ?? listed?.costOf(usage))),
  };
}

async function lookUp(providerId: string, name: string): Promise<Pricing | undefined> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const found = calcPrice({}, name, { providerId });
  // The table matches providers loosely, and would price "my-openai-proxy" as OpenAI.
  if (found?.provider.id.replace("-", "") !== providerId) return undefined;

  const rates = [found.model_price.input_mtok, found.model_price.output_mtok];
  const [input, output] = rates.map((rate) => (typeof rate === "object" ? rate.base : rate));
  const contextTokens = found.model.context_window;
  if (input === undefined || output === undefined) {
    const price = name.endsWith(":free") ? { input: 0, output: 0 } : undefined;
    return { price, contextTokens, costOf: () => undefined };
  }

  const varies = Array.isArray(found.model.prices) || rates.some((rate) => typeof rate === "object");
  function costOf({ input = 0, output = 0, cacheRead = 0, cacheWrite = 0 }: ReportedUsage): number | undefined {
    // A look-up costs as much CPU as the rest of the call, so it is made only when it can change the sum.
    if ((!varies && cacheRead + cacheWrite === 0) || cacheRead + cacheWrite > input) return undefined;
    const usage = {
      input_tokens: input,
      output_tokens: output,
      cache_read_tokens: cacheRead,
      cache_write_tokens: cacheWrite,
    };
    return calcPrice(usage, name, { providerId })?.total_price;
  }
  return { price: { input, output }, contextTokens, costOf };
}
