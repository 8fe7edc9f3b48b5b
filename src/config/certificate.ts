import { hash } from "../core/json.ts";
import type { ModelRef } from "../core/method.ts";
import type { Model } from "../core/model.ts";
import { methodName } from "../core/run.ts";
import { answerRequest } from "../methods/answer-step.ts";
import { settingsId } from "../models/remote/settings.ts";
import { type Acceptance, type AcceptanceRule, losing } from "./acceptance.ts";
import { choiceBeside, isModel, mainChoice, toOptions } from "./models.ts";
import type { LoadedMethod } from "./modules.ts";
import type { RunOptions } from "./run.ts";

interface Choices {
  readonly model?: ModelRef;
  readonly models?: Readonly<Record<string, ModelRef>>;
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

/** A hash of each part of a setup that bears on its answers. Keys, prices and limits do not. */
export function partsOf(choices: Choices, prepared: Prepared): AcceptanceRule["tunedFor"] {
  const { task, model, knowledge } = prepared;
  const method: LoadedMethod = prepared.method;
  const main = model.standsFor ?? mainChoice(choices);
  const others = method.models?.map((ref) => identityOf(choiceBeside(ref, main, choices.models)));
  // The requests hold Coppice's own wording too, which a release may change.
  const requests = [true, false].map((reason) => answerRequest({ task }, PROBE, { name: "", reason }));
  const tools = task.tools?.map(({ name, description, parameters, sourceHash }) => [
    name,
    description,
    parameters,
    sourceHash,
  ]);
  return {
    model: hash([identityOf(main, model), others]),
    weights: model.name.startsWith("local:") && !model.standsFor ? hash(model.id) : undefined,
    method: hash(method.storedAs ?? methodName(method)),
    prompt: hash([requests, task.check && String(task.check).replaceAll(/\s+/g, " ")]),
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
  return [called, baseUrl?.replace(/\/$/, ""), settingsId(options)];
}
