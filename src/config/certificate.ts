import { hash } from "../core/json.ts";
import type { ModelRef } from "../core/method.ts";
import type { Model } from "../core/model.ts";
import { methodName } from "../core/run.ts";
import { answerRequest } from "../methods/answer-step.ts";
import { methodsWithin, traitsOf } from "../methods/traits.ts";
import { settingsId } from "../models/remote/settings.ts";
import { type Acceptance, type AcceptanceRule, losing } from "./acceptance.ts";
import type { CustomMethods } from "./methods.ts";
import { choiceBeside, isModel, mainChoice, toOptions } from "./models.ts";
import type { LoadedMethod } from "./modules.ts";
import type { RunOptions } from "./run.ts";

interface Choices {
  readonly model?: ModelRef;
  readonly models?: Readonly<Record<string, ModelRef>>;
  readonly methods?: CustomMethods;
  readonly acceptance?: AcceptanceRule;
}

type Prepared = Pick<RunOptions, "task" | "method" | "model" | "examples" | "knowledge">;

const PARTS: Readonly<Record<string, string>> = {
  model: "the model or its settings",
  weights: "the model's weights",
  method: "the method",
  prompt: "the task or its prompt",
  examples: "the worked examples",
  documents: "the documents or tools",
};

const PROBE = { messages: [{ role: "user", content: "?" }] } as const;

/** Line ends and indentation differ from one checkout to another. */
const asCode = (source: string) => source.replaceAll(/\s+/g, " ");

/** A hash of each part of a setup that bears on its answers. Keys, prices and limits do not. */
export function partsOf(choices: Choices, prepared: Prepared): AcceptanceRule["tunedFor"] {
  const { task, model, knowledge } = prepared;
  const method: LoadedMethod = prepared.method;
  const main = model.standsFor ?? mainChoice(choices);
  const others = method.models?.map((ref) => identityOf(choiceBeside(ref, main, choices.models)));
  // The requests hold Coppice's own wording too, which a release may change.
  const requests = [true, false].map((reason) => answerRequest({ task }, PROBE, { name: "", reason }));
  const hints = JSON.stringify([task.check, task.repair, task.tree, task.graph], (_, one) =>
    typeof one === "function" ? asCode(String(one)) : one,
  );
  const tools = task.tools?.map(({ name, description, parameters, sourceHash }) => [
    name,
    description,
    parameters,
    sourceHash,
  ]);
  const used = methodsWithin(method).map((one) => traitsOf(one).name);
  const own = choices.methods?.map(({ definition }) => definition).filter(({ name }) => used.includes(name)) ?? [];
  return {
    model: hash([identityOf(main, model), others]),
    weights: model.name.startsWith("local:") && !model.standsFor ? hash(model.id) : undefined,
    method: hash([methodName(method), [method.source ?? [], ...own.map(({ source }) => source)].flat().map(asCode)]),
    prompt: hash([requests, hints, task.trajectories]),
    examples: hash([task.examples, prepared.examples?.id]),
    documents: hash([knowledge && (knowledge.id ?? "custom"), tools]),
  };
}

/** The recipe's rule, marked as lost if this is not the setup that it was certified for. */
export function acceptanceOf(choices: Choices, prepared: Prepared): Acceptance | undefined {
  const { acceptance: rule } = choices;
  if (!rule) return undefined;
  const now = partsOf(choices, prepared);
  // Only the machine that holds the weights knows them.
  const differs = (part: string) =>
    now[part] !== rule.tunedFor[part] && (part !== "weights" || (now.weights && rule.tunedFor.weights));
  const changed = Object.keys(PARTS).filter(differs);
  const named = changed.filter((part) => part !== "weights" || !changed.includes("model")).map((part) => PARTS[part]);
  return losing({ rule }, named.length > 0 && `${named.join(" and ")} changed since it was tuned`);
}

/** Read from the choice and not the opened model, since under a queue no model is opened. */
function identityOf(choice: ModelRef = "local", opened?: Model): unknown {
  const options = toOptions(choice);
  if (isModel(options)) return options.id;
  const { name = "local", baseUrl } = options;
  const local = opened?.name.startsWith("local:") ? opened.name : undefined;
  const called = typeof name === "string" ? (local ?? name) : name.modelId;
  return [called, baseUrl?.replace(/\/$/, ""), settingsId(options), options.contextTokens];
}
