import { without } from "../config/layers.ts";
import { resolveModel, withSettings } from "../config/models.ts";
import { fieldNames, fieldsOf, type Settings, settingsOf } from "../config/settings.ts";
import { defined, hash } from "../core/json.ts";
import type { ModelRef } from "../core/method.ts";
import type { Model, ModelRequest } from "../core/model.ts";
import type { Sampling } from "./client-request.ts";

const USUAL = [
  ["topP", 1],
  ["presencePenalty", 0],
  ["frequencyPenalty", 0],
] as const;

interface SampledModel {
  readonly model: Model;
  /** The settings that give the same model in another process. Absent when no settings can. */
  readonly settings?: Settings;
}

/**
 * The model under a client's settings. Calls still go through the model itself, so that all clients share its weights
 * and its limit on requests. Only the id is that of a model with these settings, so that an edit finds the replies.
 */
export async function withSampling(model: Model, choice: ModelRef, sampling: Sampling): Promise<SampledModel> {
  const given = defined(sampling);
  // Many clients spell out the defaults.
  for (const [field, usual] of USUAL) if (given[field] === usual) delete given[field];
  if (Object.keys(given).length === 0) return { model, settings: {} };
  const settings = settingsOf("client", given);
  const others = without(given, fieldNames("client"));
  const twin = Object.keys(others).length === 0 ? withSettings(choice, fieldsOf("model", settings)) : undefined;
  const id = twin ? (await resolveModel(twin)).id : `${model.id} ${hash([settings, others])}`;
  const { maxTokens: replyTokens } = given;

  // A step's own settings win, as they do over a model's.
  const adjust = (request: ModelRequest): ModelRequest => ({
    ...request,
    ...given,
    ...defined(request),
    ...(replyTokens && { maxTokens: Math.min(request.maxTokens ?? Infinity, replyTokens) }),
  });
  const sample: Model["sample"] = (request, options) => model.sample(adjust(request), options);
  return {
    model: { ...model, id, replyTokens: replyTokens ?? model.replyTokens, sample },
    settings: twin ? settings : undefined,
  };
}
