import { losing } from "../../config/acceptance.ts";
import { acceptanceOf } from "../../config/certificate.ts";
import { openExamples } from "../../config/examples/index.ts";
import { resolveKnowledge } from "../../config/knowledge.ts";
import { methodFor } from "../../config/methods.ts";
import { type ModelChoice, resolveModel, withSettings } from "../../config/models.ts";
import type { LoadedMethod } from "../../config/modules.ts";
import { prepare } from "../../config/prepare.ts";
import { CoppiceError } from "../../core/errors.ts";
import { hash } from "../../core/json.ts";
import type { Method } from "../../core/method.ts";
import { methodName } from "../../core/run.ts";
import type { Task } from "../../core/task.ts";
import { traitsOf } from "../../methods/traits.ts";
import { checkBatchTier, usesBatches } from "./batches.ts";
import type { JobOptions } from "./options.ts";
import { sharedRequests } from "./request-limit.ts";
import { modelsThrough, type Variant } from "./trial.ts";

const ROWS_AT_ONCE = { remote: 16, local: 16, batched: 5000 };

/**
 * Each method on each model, and how many rows keep those models busy. All that can be found wrong with them is found
 * here, before anything is spent.
 */
export async function variantsOf(
  methods: readonly (Method | string | undefined)[],
  choices: readonly (ModelChoice | undefined)[],
  task: Task,
  options: JobOptions,
): Promise<{ variants: Variant[]; rowsAtOnce: number }> {
  if (methods.length === 0 || choices.length === 0) {
    throw new CoppiceError("input", "A list of methods or models is empty. Name one, or leave the option out.");
  }
  const { rowBudget = {}, budget, concurrency } = options;
  const named = Object.entries(options.models ?? {}).map(
    ([name, model]) => [name, heldTo(concurrency, model)] as const,
  );
  const aliases = Object.fromEntries(named);
  const models = choices.map(
    (choice = "local") => named.find(([name]) => name === choice)?.[1] ?? heldTo(concurrency, choice),
  );
  // A money budget of either kind needs every model's price.
  const priced = { costUsd: rowBudget.costUsd ?? budget?.costUsd };
  const knowledge = resolveKnowledge(options.knowledge);
  // Every model is shown the same rows.
  const names = options.examples ? await Promise.all(models.map(async (one) => (await resolveModel(one)).name)) : [];
  const examples = openExamples(options, task, names);
  // The task has the tools already.
  const common = {
    ...options,
    ...examples?.settings,
    task,
    tools: undefined,
    models: aliases,
    knowledge,
    budget: priced,
  };
  const share = concurrency === undefined ? undefined : sharedRequests(concurrency);
  const variants: Variant[] = [];
  for (const model of models) {
    for (const method of methods) {
      // Where trials run elsewhere, so do the checks of keys and prices, and the models that a method names.
      const prepared = options.remote
        ? {
            task,
            method: methodFor(task, method, knowledge, options.methods, !!examples),
            examples,
            knowledge,
            model: await resolveModel(model),
            resolveModel,
          }
        : await prepare({ ...common, model, method });
      const spec = methodName(prepared.method);
      const plain = models.length > 1 ? `${spec} on ${prepared.model.name}` : spec;
      let name = plain;
      for (let copy = 2; variants.some((variant) => variant.name === name); copy++) name = `${plain} #${copy}`;
      const { storedAs = spec }: LoadedMethod = prepared.method;
      const key = hash([storedAs + name.slice(spec.length), prepared.model.id, ...(examples ? [examples.id] : [])]);
      const shared = !usesBatches(prepared) && share && modelsThrough(share, prepared);
      variants.push({
        ...prepared,
        ...shared,
        acceptance: losing(acceptanceOf({ ...common, model }, prepared), otherTemplate(options)),
        budget: rowBudget,
        instructions: options.instructions,
        name,
        spec,
        key,
        votes: isPlainVote(prepared.method),
      });
    }
  }
  checkBatchTier(variants, options);
  return { variants, rowsAtOnce: rowsAtOnce(models, variants, concurrency) };
}

function otherTemplate({ acceptance, questionTemplate }: JobOptions): string | undefined {
  const tuned = acceptance?.questionTemplate;
  if (tuned === questionTemplate) return undefined;
  return `it was tuned with ${tuned === undefined ? "no --question-template" : `--question-template ${JSON.stringify(tuned)}`}`;
}

/** A model that is already built limits its own requests, and is left as it is. */
function heldTo(most: number | undefined, choice: ModelChoice): ModelChoice {
  if (most === undefined) return choice;
  return withSettings(choice, { concurrency: Math.min(most, concurrencyOf(choice) ?? most) }) ?? choice;
}

function concurrencyOf(choice: ModelChoice): number | undefined {
  return typeof choice === "object" && "concurrency" in choice ? choice.concurrency : undefined;
}

function isPlainVote(method: Method): boolean {
  return traitsOf(method).baseline === "vote";
}

/** Another method on the same model as `variant`. */
export function variantBeside(variant: Variant, method: Method, name: string): Variant {
  const spec = method.spec ?? name;
  const key = hash([name, variant.model.id]);
  return { ...variant, method, name, spec, key, votes: isPlainVote(method), acceptance: undefined };
}

/** A row has at least one call waiting, so as many rows as a model has slots keep it full. */
export function rowsAtOnce(
  models: readonly ModelChoice[],
  variants: readonly Pick<Variant, "model">[],
  slots?: number,
): number {
  if (variants.some(usesBatches)) return ROWS_AT_ONCE.batched;
  const usual = variants.every(({ model }) => model.name.startsWith("local:"))
    ? ROWS_AT_ONCE.local
    : ROWS_AT_ONCE.remote;
  return models.reduce((sum, model) => sum + (concurrencyOf(model) ?? slots ?? usual), 0);
}
