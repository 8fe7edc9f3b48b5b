import { readItems } from "../../../answers/reading/judgements.ts";
import type { Context, Method, Step } from "../../../core/method.ts";
import { unknownName } from "../../../core/suggest.ts";
import type { Problem, Task } from "../../../core/task.ts";
import { answerRequest } from "../../answer-step.ts";
import { cot } from "../../chain.ts";
import { clip, conversation, reminderOf } from "../../prompts.ts";
import { promptRoom, sizeOf, sizeOfPrompt } from "../fit.ts";
import type { Action, Assignment, GraphStep, State, Writing } from "../hints.ts";
import type { QuestionSlot } from "../question-slot.ts";
import { toCombine, toReview } from "./prompts.ts";
import { fill, textOfState } from "./template.ts";

/** Turns what an operation says about writing thoughts into the function that does it. */
export function actionOf(cx: Context, slot: QuestionSlot, node: Writing<unknown> & { id: string; op: string }): Action {
  const { id, op, step, prompt, method } = node;
  if (typeof step === "function") return step;
  if (typeof step === "object") return byStep(step, step.name ?? id, op);
  if (step !== undefined) return byStep(namedStep(cx.task, step), step, op);
  if (prompt === undefined || method) return byMethod(method ?? cot(), slot, node);
  return (cx, assignment) => byStep(templateStep(cx, slot, node, assignment.feedback), id, op)(cx, assignment);
}

export function namedStep({ name, graph }: Task, step: string): GraphStep {
  const steps = graph?.steps ?? {};
  const named = Object.hasOwn(steps, step) ? steps[step] : undefined;
  if (!named) throw unknownName(`step of the task ${name}:`, step, Object.keys(steps));
  return named;
}

function byStep(step: GraphStep, name: string, op: string): Action {
  return (cx, { inputs, state, draw }) => {
    const states = inputs.map(({ value }) => value);
    const call: Step<unknown, State> = {
      name,
      partial: step.partial,
      prompt: () => step.prompt(state, states),
      parse: async (reply) => (await step.parse(reply, state, states)).map((update) => ({ ...state, ...update })),
    };
    const [only] = inputs;
    if (op === "aggregate" || !only) return cx.aggregate(inputs, call, draw);
    return isAttempt(only.value) ? cx.refine(only, call, draw) : cx.generate(only, call, draw);
  };
}

function templateStep(
  { task }: Context,
  slot: QuestionSlot,
  { prompt = "", list }: Writing<unknown>,
  feedback?: string,
) {
  const step: GraphStep = {
    prompt: (state, inputs) => conversation(task, slot.pose(fill(prompt, slot.question, state, inputs, feedback))),
    async parse({ text }, { input }) {
      if (list) return readItems(text).map((item) => ({ input: item }));
      if (text.trim() === "") return [];
      const reading = await task.answer.read(text, input);
      return [{ text, note: true, ...("answer" in reading && { answer: reading.answer }) }];
    },
  };
  return step;
}

/** Any method as a node. Each sample is a fork of one problem. */
function byMethod(method: Method, slot: QuestionSlot, node: Writing<unknown> & { id: string; op: string }): Action {
  return async (cx, assignment) => {
    const { inputs, state, draw, feedback } = assignment;
    const states = inputs.map(({ value }) => value);
    const text =
      node.prompt === undefined
        ? requestFor(cx, slot, node.op, assignment)
        : fill(node.prompt, slot.question, state, states, feedback);
    const problem = cx.derive(inputs, String(draw.key), posed(cx, slot, text));
    const solutions = await Promise.all(cx.fork(problem, draw.n ?? 1, draw.from).map((fork) => cx.run(method, fork)));
    const note = node.prompt !== undefined || undefined;
    return solutions
      .filter((solution) => solution !== undefined)
      .map((found) =>
        cx.derive(found, node.id, { ...state, answer: found.value.answer, text: found.value.reply.text, note }),
      );
  };
}

/** With worked examples the answer's form is stated ahead of them, and is forgotten after a prompt unlike theirs. */
function posed({ task }: Context, slot: QuestionSlot, text: string): Problem {
  const reminds = task.examples?.length && !task.answer.schema && text !== slot.question;
  return slot.pose(reminds ? `${text}\n\n${reminderOf(task.answer.format)}` : text);
}

/** With no prompt of its own, an operation solves an input, combines attempts, or reviews one. */
function requestFor(cx: Context, slot: QuestionSlot, op: string, { inputs, state, feedback }: Assignment): string {
  const attempts = inputs.map(({ value }) => value).filter(isAttempt);
  const [attempt] = attempts;
  if (!attempt) return state.input;
  if (op === "aggregate" || (attempt.note && op === "generate")) return toCombine(state.input, attempts);
  const draft = textOfState(attempt);
  const spare = promptRoom(cx) - sizeOfAnswering(cx, slot, toReview(state.input, "", feedback));
  const share = cx.model.contextTokens === undefined ? 1 : spare / sizeOf(draft);
  return toReview(state.input, clip(draft, Math.max(200, draft.length * share)), feedback);
}

/** The size of the prompt that asks for the task's answer to `text`. */
export function sizeOfAnswering(cx: Context, slot: QuestionSlot, text: string): number {
  return sizeOfPrompt(answerRequest(cx, posed(cx, slot, text), { name: "size", reason: true }));
}

export function isAttempt({ answer, text }: State): boolean {
  return answer !== undefined || text !== undefined;
}
