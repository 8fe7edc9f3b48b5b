import { resolveModel, withSettings } from "../config/models.ts";
import { hash } from "../core/json.ts";
import type { ModelRef } from "../core/method.ts";
import type { Model, ModelRequest } from "../core/model.ts";
import type { Sampling } from "./client-request.ts";

export interface SampledModel {
  readonly model: Model;
  /** The settings that give the same model in another process. Absent when no settings can. */
  readonly settings?: {
    readonly temperature?: number;
    readonly replyTokens?: number;
    readonly reasoningEffort?: string;
  };
}

/**
 * The model under a client's settings. Calls still go through the model itself, so that all clients share its weights
 * and its limit on requests. Only the id is that of a model with these settings, so that an edit finds the replies.
 */
export async function withSampling(model: Model, choice: ModelRef, sampling: Sampling): Promise<SampledModel> {
  const { temperature, maxTokens: replyTokens, reasoningEffort, topP, presencePenalty, frequencyPenalty } = sampling;
  const settings = defined({ temperature, replyTokens, reasoningEffort });
  // Many clients spell out the defaults.
  const others = defined({
    topP: topP === 1 ? undefined : topP,
    presencePenalty: presencePenalty || undefined,
    frequencyPenalty: frequencyPenalty || undefined,
  });
  if (isEmpty(settings) && isEmpty(others)) return { model, settings };
  const twin = isEmpty(others) ? withSettings(choice, settings) : undefined;
  const id = twin ? (await resolveModel(twin)).id : `${model.id} ${hash([settings, others])}`;

  const adjust = (request: ModelRequest): ModelRequest => ({
    ...request,
    ...others,
    temperature: request.temperature ?? temperature,
    maxTokens: replyTokens === undefined ? request.maxTokens : Math.min(request.maxTokens ?? Infinity, replyTokens),
    reasoningEffort,
  });
  const sample: Model["sample"] = (request, options) => model.sample(adjust(request), options);
  return {
    model: { ...model, id, replyTokens: replyTokens ?? model.replyTokens, sample },
    settings: twin ? settings : undefined,
  };
}

function defined<T extends object>(values: T): Partial<T> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<T>;
}

function isEmpty(values: object): boolean {
  return Object.keys(values).length === 0;
}
