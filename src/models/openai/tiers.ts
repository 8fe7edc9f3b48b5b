import { CoppiceError } from "../../core/errors.ts";
import type { ModelSettings } from "../../core/model.ts";
import { anthropicBatches } from "../batch/anthropic.ts";
import type { BatchApi } from "../batch/api.ts";
import { geminiBatches } from "../batch/gemini.ts";
import { openAiBatches } from "../batch/openai.ts";
import type { WireRequest } from "../remote/backend.ts";
import type { Http } from "./http.ts";

/** `compatible` is a server at an address of the user's own, which may have OpenAI's tiers. */
const FLEX = ["openai", "google", "compatible"];
const BATCHES: Readonly<Record<string, (http: Http) => BatchApi>> = {
  openai: openAiBatches,
  anthropic: anthropicBatches,
  google: geminiBatches,
  compatible: openAiBatches,
};

/** Refuses a tier that the seller lacks, and gives its batch API. `obstacle` is an option that a batch cannot carry. */
export function openTiers(seller: string, label: string, http: Http, { tier }: ModelSettings, obstacle?: string) {
  const api = obstacle ? undefined : BATCHES[seller]?.(http);
  if (tier === "batch" && obstacle && BATCHES[seller]) {
    throw new CoppiceError("input", `A batch cannot carry "${obstacle}". Take it out of providerOptions.`);
  }
  if ((tier === "batch" && !api) || (tier === "flex" && !FLEX.includes(seller))) {
    throw new CoppiceError("input", `${label} has no ${tier} tier. ${api ? "Use --tier batch" : "Leave out --tier"}.`);
  }
  return api;
}

export function atServiceTier(request: WireRequest, seller: string, { tier }: ModelSettings): WireRequest {
  if (tier === undefined || tier === "batch" || !FLEX.includes(seller)) return request;
  const { api, body } = request;
  if (tier === "standard" && seller !== "openai") return request;
  const field = api === "gemini" ? { serviceTier: tier } : { service_tier: tier === "standard" ? "default" : tier };
  return { ...request, body: { ...body, ...field } };
}
