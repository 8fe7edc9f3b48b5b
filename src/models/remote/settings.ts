import { CoppiceError } from "../../core/errors.ts";
import { hash } from "../../core/json.ts";
import type { ModelSettings } from "../../core/model.ts";
import { amount } from "./untyped-json.ts";

/** Refuses settings that would hang a run or corrupt its accounts. */
export function checkSettings(settings: ModelSettings): void {
  function expect(name: keyof ModelSettings, what: string, isValid: boolean): void {
    const value = settings[name];
    if (value === undefined || isValid) return;
    const shown = typeof value === "number" ? value : JSON.stringify(value);
    throw new CoppiceError("input", `The model's ${name} must be ${what}, not ${shown}.`);
  }

  for (const name of ["replyTokens", "contextTokens", "concurrency", "rateLimit"] as const) {
    expect(name, "a whole number above 0", Number.isInteger(settings[name]) && Number(settings[name]) > 0);
  }
  const { temperature, price, reasoningMarkers: markers } = settings;
  expect("temperature", "a number from 0 up", amount(temperature) !== undefined);
  expect("tier", '"standard", "flex" or "batch"', ["standard", "flex", "batch"].includes(String(settings.tier)));
  const isPrice = amount(price?.input) !== undefined && amount(price?.output) !== undefined;
  expect("price", "{ input, output } in dollars for a million tokens", isPrice);
  const areMarkers = Array.isArray(markers) && markers.length === 2 && markers.every((each) => each?.length > 0);
  expect("reasoningMarkers", "two strings, neither empty", areMarkers);
}

/** For a model that is reached in one way only. */
export function refuseTier(name: string, { tier = "standard" }: ModelSettings): void {
  if (tier === "standard") return;
  throw new CoppiceError(
    "input",
    `${name} has no ${tier} tier here. Leave out --tier, or name a model as openai:, anthropic: or google:.`,
  );
}

/** A digest of the settings that change what a model writes. */
export function settingsId(settings: ModelSettings): string {
  const { temperature, reasoningEffort, replyTokens, reasoningMarkers, providerOptions } = settings;
  return hash({ temperature, reasoningEffort, replyTokens, reasoningMarkers, providerOptions });
}
