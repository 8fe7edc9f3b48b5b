import type { Move, Observed } from "../core/environment.ts";
import { isRecord } from "../core/json.ts";
import { type Problem, questionOf } from "../core/task.ts";
import type { DeadEnd, Thought } from "../core/thought.ts";
import { asText } from "./text.ts";

/** A thought, or a call that gave none. */
export type Node = Thought | DeadEnd;

const CAUSES: Readonly<Record<Exclude<DeadEnd["cause"], "stopped">, string>> = {
  unparsable: "The reply could not be read",
  truncated: "The reply was cut short",
  refusal: "The model refused",
  lost: "The call failed",
};

const STOPS: Readonly<Record<string, string>> = {
  calls: ", at its limit of calls",
  tokens: ", at its limit of tokens",
  cost: ", at its limit of cost",
  time: ", at its limit of time",
  interrupted: ": it was interrupted",
  failed: ", on an error",
};

/** A user's own method may put anything in a thought, so each of these checks all that is later read. */
export function isProblem(value: unknown): value is Problem {
  const isMessage = (one: unknown) =>
    isRecord(one) && (typeof one.content === "string" || (Array.isArray(one.content) && one.content.every(isRecord)));
  return isRecord(value) && Array.isArray(value.messages) && value.messages.every(isMessage);
}

export function isObserved(value: unknown): value is Observed {
  return isRecord(value) && typeof value.observation === "string" && typeof value.action === "string";
}

export function moveOf(node: Node): Move | undefined {
  if (!("value" in node && isRecord(node.value) && ["thought", "action"].includes(node.step))) return undefined;
  const { thought, action, final, calls = [] } = node.value;
  const areTexts = [thought, action, final].every((one) => one === undefined || typeof one === "string");
  const says = [thought, action, final, node.value.calls].some((one) => one !== undefined);
  return says && areTexts && Array.isArray(calls) && calls.every(isRecord) ? node.value : undefined;
}

export function actionsOf({ action, calls = [] }: Move): string[] {
  return action === undefined ? calls.map(({ name, arguments: input }) => `${name}[${input}]`) : [action];
}

/** The action that a node is the result of, where the move `parent` had several. */
export function callBehind(node: Node, parent: Node | undefined): string | undefined {
  const actions = actionsOf((parent && moveOf(parent)) ?? {});
  return actions.length > 1 && !node.call && !moveOf(node) ? actions[node.index] : undefined;
}

export function fieldsOf(node: Node): Record<string, unknown> {
  return "value" in node && isRecord(node.value) ? node.value : {};
}

/** The id of the parent that a model picked. Such a thought holds that parent's place among the candidates. */
export function pickedBy(node: Node): string | undefined {
  const isPick = node.operation === "aggregate" && ["expert", "most-consistent"].includes(node.step);
  return isPick && "value" in node && typeof node.value === "number" ? node.parents[node.value] : undefined;
}

/** The text to show for a thought: the part of its value that its parents lack. */
export function thoughtText(node: Node): string {
  if ("cause" in node) {
    if (node.detail === "waiting") return "It waits for approval.";
    if (node.cause === "stopped") return `The run stopped first${STOPS[node.detail ?? ""] ?? ""}.`;
    return `${CAUSES[node.cause]}${node.detail ? `: ${node.detail}` : "."}`;
  }
  const move = moveOf(node);
  if (move) {
    const actions = actionsOf(move).map((action) => `Action: ${action}`);
    return [move.thought, ...actions, move.final].filter(Boolean).join("\n");
  }
  const { value } = node;
  if (pickedBy(node)) return `Picked candidate ${Number(value) + 1} of ${node.parents.length}.`;
  if (node.step === "same-meaning" && Array.isArray(value) && value.every(isRecord)) {
    return value.map(({ texts }) => `The same: ${asText(texts)}`).join("\n") || "No two answers say the same.";
  }
  if (node.step === "quote" && Array.isArray(value) && value.every(isRecord)) {
    return value.map(({ quote }) => asText(quote)).join("\n") || "Nothing in the documents supports it.";
  }
  if (isObserved(value)) return value.observation || value.said || value.action;
  if (isProblem(value)) return questionOf(value);
  if (!isRecord(value)) return asText(value);
  const { steps } = isRecord(value.plan) ? value.plan : value;
  if (Array.isArray(steps)) return stepsText(steps);
  const reply = isRecord(value.reply) ? value.reply.text : undefined;
  const texts = [value.decision, reply, value.text, value.critique, value.invalid, value.reason];
  return asText(texts.find((text) => typeof text === "string" && text !== "") ?? value.answer ?? value.input ?? value);
}

/** A plan's questions, or the last step of a path through a tree. */
function stepsText(steps: readonly unknown[]): string {
  if (steps.length === 0) return "No steps yet.";
  if (!steps.every(isRecord)) return asText(steps.at(-1));
  return steps.map((step, i) => `${i + 1}. ${asText(step.question ?? step)}`).join("\n");
}
