import { choiceBeside, resolveModel, splitName } from "../config/models.ts";
import type { Choices } from "../config/prepare.ts";
import { priced } from "../config/prepare.ts";
import { CoppiceError } from "../core/errors.ts";
import type { ModelRef } from "../core/method.ts";
import type { Model } from "../core/model.ts";

export interface Allowed {
  readonly model: Model;
  /** What it was made from. */
  readonly choice: ModelRef;
}

/** The only way from a name in a request to a model. Every name given in full is resolved now, so a fault shows at once. */
export async function allowedModels(
  { model = "local", models = {}, budget = {} }: Choices,
  allowModels: readonly string[] = [],
) {
  async function open(choice: ModelRef): Promise<Allowed> {
    return { model: priced(await resolveModel(choice), budget, '--price IN,OUT, or its price under "models"'), choice };
  }

  const main = await open(model);
  const beside = (choice: ModelRef) => open(choiceBeside(choice, main.choice, models));
  const listed = new Map([[main.model.name, main]]);
  for (const name of [...Object.keys(models), ...allowModels.filter((one) => !one.endsWith("*"))]) {
    if (!listed.has(name)) listed.set(name, await beside(name));
  }
  const { prefix, rest } = splitName(main.model.name);
  /** An app that moves here still sends the provider's own name for the model. */
  const shortNames = prefix === "local" ? [prefix, rest] : [rest];

  const starts = allowModels.filter((one) => one.endsWith("*")).map((one) => one.slice(0, -1));
  if (starts.some((start) => start.startsWith("local:"))) {
    throw new CoppiceError("input", "A * after local: would let a request name any file. Allow each model in full.");
  }
  /** A wildcard stays at the endpoint that it names, so `*` never reaches a provider's key or a file. */
  const matches = (name: string) =>
    starts.some((start) => {
      const provider = splitName(name).prefix;
      return name.startsWith(start) && (provider === undefined || start.startsWith(`${provider}:`));
    });

  async function find(name: string): Promise<Allowed | undefined> {
    const known = listed.get(name) ?? (shortNames.includes(name) ? main : undefined);
    return known ?? (matches(name) ? beside(name) : undefined);
  }

  return {
    main,
    names: [...listed.keys()],
    isListed: (name: string) => listed.has(name) || shortNames.includes(name),
    find,
  };
}
