import { resolveKnowledge } from "../../catalog/knowledge.ts";
import { methodFor } from "../../catalog/methods.ts";
import { type ModelChoice, resolveModel } from "../../catalog/models.ts";
import { prepare } from "../../catalog/solve.ts";
import { CoppiceError } from "../../core/errors.ts";
import { hash } from "../../core/json.ts";
import type { Method } from "../../core/method.ts";
import { methodName } from "../../core/run.ts";
import type { Task } from "../../core/task.ts";
import type { JobOptions } from "./options.ts";
import { sharedRequests } from "./requests.ts";
import { type Arm, modelsThrough } from "./trial.ts";

const ROWS_AT_ONCE = { remote: 16, local: 8 };

/** Self-consistency whose samples are `cot` or `io`. */
const PLAIN_VOTE = /^self-consistency(?!.*method=(?!(?:cot|io)\b))(?:\(|$)/;

/** Each method on each model. All that can be found wrong with them is found here, before anything is spent. */
export async function armsOf(
  methods: readonly (Method | string | undefined)[],
  models: readonly (ModelChoice | undefined)[],
  task: Task,
  options: JobOptions,
): Promise<Arm[]> {
  if (methods.length === 0 || models.length === 0) {
    throw new CoppiceError("input", "A list of methods or models is empty. Name one, or leave the option out.");
  }
  const { rowBudget = {}, budget } = options;
  // A money budget of either kind needs every model's price.
  const priced = { costUsd: rowBudget.costUsd ?? budget?.costUsd };
  const knowledge = resolveKnowledge(options.knowledge);
  const share = options.requests === undefined ? undefined : sharedRequests(options.requests);
  const arms: Arm[] = [];
  for (const model of models) {
    for (const method of methods) {
      // Where trials run elsewhere, so do the checks of keys and prices, and the models that a method names.
      const prepared = options.remote
        ? { task, method: methodFor(task, method), knowledge, model: await resolveModel(model), resolveModel }
        : await prepare({ model, models: options.models, task, method, knowledge, budget: priced });
      const spec = methodName(prepared.method);
      const plain = models.length > 1 ? `${spec} on ${prepared.model.name}` : spec;
      let name = plain;
      for (let copy = 2; arms.some((arm) => arm.name === name); copy++) name = `${plain} #${copy}`;
      const key = hash([name, prepared.model.id]);
      const shared = share && modelsThrough(share, prepared);
      arms.push({ ...prepared, ...shared, budget: rowBudget, name, spec, key, votes: PLAIN_VOTE.test(spec) });
    }
  }
  return arms;
}

/** Another method on the same model as `arm`. */
export function armBeside(arm: Arm, method: Method, name: string): Arm {
  const spec = method.spec ?? name;
  return { ...arm, method, name, spec, key: hash([name, arm.model.id]), votes: PLAIN_VOTE.test(spec) };
}

/** A row has at least one call waiting, so as many rows as a model has slots keep it full. */
export function rowsAtOnce(models: readonly (ModelChoice | undefined)[], arms: readonly Pick<Arm, "model">[]): number {
  const usual = arms.every(({ model }) => model.name.startsWith("local:")) ? ROWS_AT_ONCE.local : ROWS_AT_ONCE.remote;
  const slots = models.map(
    (model) => (typeof model === "object" && "concurrency" in model && model.concurrency) || usual,
  );
  return slots.reduce((sum, count) => sum + count, 0);
}
