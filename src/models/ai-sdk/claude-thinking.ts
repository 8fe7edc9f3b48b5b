import type { Call } from "../remote/backend.ts";
import { count, type Fields, fields } from "../remote/untyped-json.ts";

/** Up to Claude 4.5, thinking is asked for by a budget of tokens. Later models take an effort. */
const TAKES_BUDGET = /claude-(3|[a-z]+-4(-[015])?(?!-?\d\b))/;
const BUDGETS = new Map(
  Object.entries({ minimal: 1024, low: 1024, medium: 4096, high: 16_384, xhigh: 24_576, max: 31_000 }),
);
const LEAST_BUDGET = 1024;
/** Of a limit that the budget would fill, this share goes to thinking and the rest to the answer. */
const THINKING_SHARE = 0.75;

interface Thinking {
  readonly providerOptions?: Fields;
  readonly maxOutputTokens?: number;
  /** Follows the model's name. */
  readonly note?: string;
}

/**
 * The options that make Claude think as asked, within the call's limit. The SDK's providers add a thinking budget to
 * `maxOutputTokens`, so it is taken off here. Undefined for a call that has nothing to do with Claude's thinking.
 */
export function claudeThinking(
  { provider, modelId }: { readonly provider: string; readonly modelId: string },
  { reasoningEffort: effort, maxTokens: limit }: Call,
  providerOptions: Fields = {},
): Thinking | undefined {
  if (!/anthropic|bedrock|gateway|\.messages$/.test(provider)) return undefined;
  const isConverse = provider === "amazon-bedrock";
  const field = isConverse ? "reasoningConfig" : "thinking";
  const keys = isConverse ? ["amazonBedrock", "bedrock"] : [provider.split(".")[0] ?? "", "anthropic"];
  const key = keys.find((each) => fields(providerOptions[each])[field]) ?? keys[1] ?? "";
  const given = fields(providerOptions[key]);
  const withOptions = (more: Fields, thinking: Fields) => ({
    ...providerOptions,
    [key]: { ...more, ...given, [field]: thinking },
  });

  let thinking = fields(given[field]);
  if (!given[field]) {
    if (effort === undefined || !modelId.includes("claude")) return undefined;
    if (effort === "none") return { providerOptions: withOptions({}, { type: "disabled" }) };
    if (!BUDGETS.has(effort)) return { note: `has no reasoning effort of that name, so it was left out.` };
    if (TAKES_BUDGET.test(modelId)) thinking = { type: "enabled", budgetTokens: BUDGETS.get(effort) };
    else thinking = { type: "adaptive" };
  }
  if (thinking.type !== "enabled") {
    const named = effort && BUDGETS.has(effort) && !TAKES_BUDGET.test(modelId);
    return { providerOptions: withOptions(named ? { effort: effort === "minimal" ? "low" : effort } : {}, thinking) };
  }
  if (limit === undefined) return { providerOptions: withOptions({}, thinking) };

  const asked = count(thinking.budgetTokens) ?? LEAST_BUDGET;
  const budgetTokens = asked < limit ? asked : Math.floor(limit * THINKING_SHARE);
  if (budgetTokens < Math.min(asked, LEAST_BUDGET)) {
    const note = `did not think where the reply limit left less than the ${LEAST_BUDGET} tokens that thinking needs.`;
    return { providerOptions: withOptions({}, { type: "disabled" }), note };
  }
  return {
    providerOptions: withOptions({}, { ...thinking, budgetTokens }),
    maxOutputTokens: limit - budgetTokens,
    note: budgetTokens < asked ? "had its thinking budget lowered to fit the reply limit." : undefined,
  };
}
