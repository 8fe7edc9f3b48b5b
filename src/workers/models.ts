import type { ModelChoice, ModelOptions } from "../config/models.ts";
import { fieldsOf, pickSettings, settingsOf } from "../config/settings.ts";
import { CoppiceError } from "../core/errors.ts";
import { hash } from "../core/json.ts";
import type { ModelRef } from "../core/method.ts";
import type { Model, ModelSettings } from "../core/model.ts";
import { settingsId } from "../models/remote/settings.ts";
import type { NamedModel } from "./protocol.ts";

/** The fields of a model that go through Redis. A worker takes no others, whatever is written there. */
export function sentFields(options: ModelOptions): ModelSettings {
  return fieldsOf(
    "model",
    pickSettings(settingsOf("model", options), ({ sentToWorkers }) => sentToWorkers),
  );
}

/** Leaves out the address and the key, so that replies are shared by all the workers that answer to `name`. */
export function namedModel(name: string, choice: ModelChoice | ModelRef): NamedModel {
  const options: ModelOptions = typeof choice === "object" ? choice : {};
  const { providerOptions, reasoningMarkers } = options;
  return {
    name,
    id: `queue ${name} ${settingsId(options)}`,
    settings: sentFields(options),
    configured: providerOptions || reasoningMarkers ? hash([providerOptions, reasoningMarkers]) : undefined,
  };
}

/** What the coordinator has in place of a model. It needs no key, and loads nothing. */
export function placeholderModel({ name, id, settings }: NamedModel, standsFor?: ModelChoice): Model {
  return {
    name,
    id,
    price: settings.price,
    standsFor,
    sample() {
      throw new CoppiceError("model", `Under --queue, only workers can call ${name}.`);
    },
  };
}
