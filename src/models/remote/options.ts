/** `providerOptions` in the names of chat completions, carried over to the other APIs. */

import { isRecord } from "../../core/json.ts";
import type { Call } from "./backend.ts";
import { count, type Fields, fields, string } from "./untyped-json.ts";

/** The model that a wire speaks for. */
export interface Target {
  readonly name: string;
  /** Names the model in notes. */
  readonly label: string;
  readonly providerOptions: Fields;
}

/** Where an API keeps each option, as a dotted path, or null if it has no such thing. Others are sent as they are. */
export type OptionPlaces = Readonly<Record<string, string | null>>;

export interface CarriedOptions {
  /** The call under the options' limit and effort, which every API writes in its own way. */
  adjust(call: Call): Call;
  /** The other options, to be merged into the body. */
  readonly extra: Fields;
  readonly notes: readonly string[];
}

export function carryOptions({ label, providerOptions }: Target, places: OptionPlaces): CarriedOptions {
  const { max_tokens, max_completion_tokens, max_output_tokens, reasoning_effort, ...others } = providerOptions;
  const limit = count(max_output_tokens ?? max_completion_tokens ?? max_tokens) || undefined;
  const notes: string[] = [];
  let extra: Fields = {};
  for (const [option, given] of Object.entries(others)) {
    const place = Object.hasOwn(places, option) ? places[option] : option;
    const value = option === "stop" && typeof given === "string" ? [given] : given;
    if (place) extra = merge(extra, fields(place.split(".").reduceRight((inner, key) => ({ [key]: inner }), value)));
    else notes.push(`${label} has no "${option}" in this API, so that option was left out.`);
  }
  const adjust = (call: Call): Call => ({
    ...call,
    // The request's limit may be the budget's, which nothing raises.
    maxTokens: limit === undefined ? call.maxTokens : Math.min(limit, call.request.maxTokens ?? Infinity),
    reasoningEffort: string(reasoning_effort) || call.reasoningEffort,
  });
  return { adjust, extra, notes };
}

/** Objects are merged at every depth, and otherwise `over` wins. */
export function merge(base: Fields, over: Fields): Fields {
  const merged = Object.entries(over).map(([key, value]) => {
    const under = base[key];
    return [key, isRecord(under) && isRecord(value) ? merge(under, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}
