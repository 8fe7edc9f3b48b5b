import { autoAnswer } from "../../../answers/kinds/auto.ts";
import { jsonValues } from "../../../answers/typed/json.ts";
import { isRecord } from "../../../core/json.ts";
import type { Context, Step } from "../../../core/method.ts";
import type { Message } from "../../../core/model.ts";
import type { Solution } from "../../../core/result.ts";
import type { Problem } from "../../../core/task.ts";
import type { Thought } from "../../../core/thought.ts";
import { cot } from "../../chain.ts";
import { clip } from "../../prompts.ts";
import { conclude, type FinishOptions, toSolution } from "../graph/finish.ts";
import { runGraph } from "../graph/runner.ts";
import type { Action, GraphOperation, State } from "../hints.ts";
import { type QuestionSlot, questionSlot } from "../question-slot.ts";
import { challenge, crossCheck } from "./challenge.ts";
import {
  partRequest,
  planRequest,
  TOO_HARD,
  toAssemble,
  toPlan,
  toRepairPlan,
  toSolvePart,
  toSubProblem,
} from "./prompts.ts";
import { PLAN_STEP, type Plan, readPlan } from "./schema.ts";

/** How much of a bad plan is shown back to the model. */
const QUOTED = 2000;
const DIRECT = "direct";

type Draft = { readonly plan: Plan } | { readonly error: string; readonly text: string };

export interface PlanOptions extends FinishOptions {
  readonly plan?: Plan;
  /** How many levels of plans there may be, the first included. */
  readonly depth: number;
}

/** Answers directly, then has a plan challenge that answer if it is in doubt. */
export async function answerThenPlan(cx: Context, problem: Thought<Problem>, how: PlanOptions) {
  const direct = await cx.run(how.method ?? cot(), problem);
  if (cx.stopped) return direct;
  if (!direct) return runPlanned(cx, problem, how);
  const { confirmed, byProgram } = await crossCheck(cx, problem, direct);
  if (confirmed) return confirmed;
  const { refinements = cx.task.check ? undefined : 0 } = how;
  const planned = await runPlanned(cx, problem, { ...how, refinements }, direct);
  if (!planned) return direct;
  return planned.step === DIRECT ? planned : challenge(cx, problem, { direct, planned, byProgram });
}

/** Plan, solve the sub-problems in parallel, aggregate, refine. `known` is a direct answer, should no plan come. */
export async function runPlanned(cx: Context, problem: Thought<Problem>, how: PlanOptions, known?: Thought<Solution>) {
  const slot = questionSlot(problem.value);
  const { question } = slot;
  const answerFrom = async (sources: readonly Thought[], input: string, decision: string, finishing: FinishOptions) => {
    // With a check there is more to do than to answer: a fault that it finds is refined away.
    if (known && finishing === direct && finishing.refinements === 0) {
      return cx.derive([known, ...sources], DIRECT, { ...known.value, decision });
    }
    const answer = await conclude(cx, problem.value, slot, cx.derive(sources, "gather", { input }), finishing);
    return answer && toSolution(cx, answer, decision);
  };
  const direct = { method: how.method, refinements: how.refinements ?? (cx.task.check ? undefined : 0) };

  const draft = how.plan ? undefined : await askForPlan(cx, slot, problem, question);
  const plan = how.plan ?? (draft && "plan" in draft.value ? draft.value.plan : undefined);
  if (!plan) {
    if (cx.stopped) return undefined;
    const decision = "The model gave no usable plan, so it answered directly.";
    cx.warn(draft && "error" in draft.value ? `${decision} Its last plan: ${draft.value.error}` : decision);
    return answerFrom([problem], question, decision, direct);
  }
  const planned = cx.derive(draft ?? problem, PLAN_STEP, plan);
  if (plan.steps.length === 0) {
    return answerFrom([planned], question, "The question does not divide, so it was answered directly.", direct);
  }

  const { results, brief, unsolved } = await runPlan(cx, slot, planned, question, how);
  const gap = unsolved.length > 0 ? ` ${unsolved.length} of them gave no result.` : "";
  const decision = `A plan of ${plan.steps.length} sub-problem${plan.steps.length === 1 ? "" : "s"}.${gap}`;
  if (gap) cx.warn(`No result was found for: ${unsolved.slice(0, 5).join(" | ")}`);
  return answerFrom([planned, ...results], brief, decision, { refinements: how.refinements });
}

/** A plan is a graph with one Aggregate for each sub-problem, over the results that it needs. */
async function runPlan(cx: Context, slot: QuestionSlot, plan: Thought<Plan>, context: string, how: PlanOptions) {
  const { steps } = plan.value;
  const graph = steps.map(
    ({ id, question, needs = [] }): GraphOperation => ({
      id: `step ${id}`,
      op: "aggregate",
      inputs: ["input", ...new Set(needs.map((need) => `step ${need}`))],
      step: solver(slot, context, question, how),
    }),
  );
  const { outputs } = await runGraph(cx, slot, graph, [{ thought: cx.derive(plan, "input", { input: context }) }]);
  const found = steps.map(({ id }) => outputs.get(`step ${id}`)?.[0]?.thought);
  const results = found.filter((thought) => thought !== undefined);
  const unsolved = steps.filter((_, i) => !found[i]).map(({ question }) => question);
  const states = results.map(({ value }) => value);
  return { results, unsolved, brief: toAssemble(context, states, unsolved) };
}

/** Solves a sub-problem. One that proves too hard gets a plan of its own, while depth is left. */
function solver(slot: QuestionSlot, context: string, question: string, how: PlanOptions): Action {
  return async (cx, { inputs, draw }) => {
    const known = inputs.slice(1).map(({ value }) => value);
    const subProblem = toSubProblem(context, known, question);
    const part = cx.derive(inputs, String(draw.key), { input: question });
    const mayExpand = how.depth > 1;

    const first = await attempt(cx, slot, part, subProblem, mayExpand, how);
    if (first.length > 0 || cx.stopped) return first;
    // A call that the provider lost says nothing about how hard the part is.
    const draft = mayExpand && cx.lost === 0 ? await askForPlan(cx, slot, part, subProblem) : undefined;
    if (!draft || !("plan" in draft.value) || draft.value.plan.steps.length < 2) {
      return attempt(cx, slot, cx.derive(part, "retry", part.value), subProblem, false, how);
    }
    const plan = cx.derive(draft, "expand", draft.value.plan);
    const { results, brief } = await runPlan(cx, slot, plan, subProblem, { ...how, depth: how.depth - 1 });
    return attempt(cx, slot, cx.derive([part, ...results], "gather", part.value), brief, false, how);
  };
}

/** Gives nothing when the model says that the part is too hard, runs out of room, or under `method` cannot agree. */
async function attempt(
  cx: Context,
  slot: QuestionSlot,
  part: Thought<State>,
  text: string,
  mayGiveUp: boolean,
  { method }: PlanOptions,
): Promise<Thought<State>[]> {
  if (method) {
    // The task's answer type and check are for the whole question, not for a part of it.
    const inner = await cx.with({
      task: {
        ...cx.task,
        answer: autoAnswer,
        examples: [],
        neighbours: undefined,
        check: undefined,
        tree: undefined,
        graph: undefined,
      },
    });
    const solution = await inner.run(method, cx.derive(part, "pose", slot.pose(text)));
    if (!solution || (mayGiveUp && (solution.value.agreement ?? 1) <= 0.5)) return [];
    return [cx.derive(solution, "solve", { ...part.value, text: solution.value.reply.text })];
  }
  const replies = await cx.generate(part, {
    name: "solve",
    prompt: () => partRequest(cx.task, slot.pose(toSolvePart(text, mayGiveUp))),
    parse: (reply, state) => (reply.text.trim() ? [{ ...state, text: reply.text.trim() }] : []),
  });
  const givenUp = replies.filter(({ value }) => TOO_HARD.test(value.text));
  cx.prune(givenUp, "The model found this part too hard to answer in one step.");
  return givenUp.length > 0 ? [] : replies;
}

/** Has the model plan `question`. A bad plan is repaired once, and stays in the graph as the parent of its repair. */
async function askForPlan(cx: Context, slot: QuestionSlot, from: Thought, question: string) {
  const request = planRequest(cx.task, slot.pose(toPlan(question)));
  const parse: Step<unknown, Draft>["parse"] = ({ text, finish }) => {
    const values = jsonValues(text);
    const reading = readPlan(values.find(isRecord) ?? (values[0] && { steps: values[0] }), "model");
    if ("plan" in reading) return [reading];
    return [{ error: finish === "length" ? "It was too long." : reading.error, text: clip(text, QUOTED) }];
  };
  const [first] = await cx.generate(from, { name: "draft plan", partial: true, prompt: () => request, parse });
  if (!first || "plan" in first.value) return first;

  const complaint: Message[] = [
    { role: "assistant", content: first.value.text || "(nothing)" },
    { role: "user", content: toRepairPlan(first.value.error) },
  ];
  const prompt = () => ({ ...request, messages: [...request.messages, ...complaint] });
  const [repaired] = await cx.refine(first, { name: "repair plan", partial: true, prompt, parse });
  return repaired ?? first;
}
