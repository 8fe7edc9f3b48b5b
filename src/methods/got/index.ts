import { z } from "zod";
import { CoppiceError } from "../../core/errors.ts";
import { mustBePlayed, type Task } from "../../core/task.ts";
import { defineMethod, option } from "../define.ts";
import { divide } from "./divide/index.ts";
import { promptRoom, withinContext } from "./fit.ts";
import { checkGraph } from "./graph/check.ts";
import { checkNames, methodsIn, runDeclared } from "./graph/index.ts";
import { sizeOfAnswering } from "./graph/steps.ts";
import type { GraphOperation, OperationGraph } from "./hints.ts";
import { answerThenPlan, runPlanned } from "./plan/index.ts";
import { type Plan, readPlan } from "./plan/schema.ts";
import { questionSlot } from "./question-slot.ts";
import { UNITS } from "./split.ts";

/** Planning quotes the question beside examples and results, so a question that fills more than this is divided. */
const FULLEST = 0.7;

/** A spec can only hold words, and a word is never taken for the name of a file. */
const value = <T>() =>
  z.custom<T>(
    (given) => typeof given === "object" && given !== null && !Array.isArray(given),
    "expected an object; for a file, use --method with its path",
  );

const options = z.object({
  /** A declared graph of operations. */
  graph: value<OperationGraph>().optional(),
  /** A saved plan, in place of one that the model writes. */
  plan: value<Plan>().optional(),
  /** `paper` draws all that the paper's graph for the task draws. */
  preset: z.enum(["paper"]).optional(),
  /** Who cuts the input for a task's own graph, or where to cut it for divide and conquer. */
  split: z.enum(["code", "model", ...UNITS]).optional(),
  /** How many parts a task's own graph cuts the input into. */
  parts: z.union([z.int().min(1).max(1000), z.literal("sentences")], 'expected a count or "sentences"').optional(),
  /** The most samples that any one operation of a declared or a task's graph draws. */
  samples: option.count.optional(),
  /** The most tokens in a piece of a divided input. The default is what the context allows. */
  pieceTokens: z.int().min(16).optional(),
  /** Notes are sentences copied from the input. By default that is so where a small model's own fail their check. */
  quote: z.boolean().optional(),
  /** Start from a direct answer, which a plan's answer replaces only on evidence. */
  direct: z.boolean().default(true),
  /** How many levels of plans there may be. 1 never expands a sub-problem. */
  depth: z.int().min(1).max(5).default(2),
  /** The most rounds of refinement after dividing or planning. The default is 3 with a check, and 1 without. */
  refinements: z.int().min(0).max(100).optional(),
  /** What solves each part or sub-problem. */
  method: option.method.optional(),
});

/** Graph of Thoughts. The graph is the one given, or the task's own, or built for the input's size, or planned. */
export const got = defineMethod({
  name: "got",
  options,
  traits(settings) {
    checkOptions(settings);
    return {
      inner: methodsIn(settings.graph?.operations ?? []),
      repeats: settings.samples,
      stepwise: true,
      validate: ({ task }) => checkTask(task, settings),
    };
  },
  async run(outer, problem, settings) {
    const { graph, plan, preset, split, parts, samples } = settings;
    const cx = withinContext(outer);
    if (graph) return runDeclared(cx, problem, capped(graph, samples));
    if (plan) return runPlanned(cx, problem, settings);
    if (asksToDivide(settings)) return divide(cx, problem, { ...settings, unit: unitOf(settings) });

    const { task, model } = cx;
    const slot = questionSlot(problem.value);
    const load = model.contextTokens ? sizeOfAnswering(cx, slot, slot.question) / promptRoom(cx) : 0;
    const paper = preset === "paper";
    const cutter = split === "model" || (paper && split !== "code") ? "model" : "code";
    const own = task.graph?.build?.(slot.question, { paper, split: cutter, parts, load });
    if (own) return runDeclared(cx, problem, capped(own, samples));
    if (shapesOwnGraph(settings)) throw noGraphToShape(task);
    const divides = task.graph?.split !== undefined || split === "code" || load > FULLEST;
    if (divides) return divide(cx, problem, settings);
    return (settings.direct ? answerThenPlan : runPlanned)(cx, problem, settings);
  },
});

type Settings = z.output<typeof options>;

function unitOf({ split }: Settings) {
  return UNITS.find((unit) => unit === split);
}

function asksToDivide(settings: Settings): boolean {
  return unitOf(settings) !== undefined || settings.pieceTokens !== undefined || settings.quote === true;
}

function shapesOwnGraph({ preset, parts, split }: Settings): boolean {
  return preset === "paper" || parts !== undefined || split === "model";
}

function checkOptions(settings: Settings): void {
  const { graph, plan } = settings;
  if ([graph, plan, shapesOwnGraph(settings), asksToDivide(settings)].filter(Boolean).length > 1) {
    const ways = "graph; plan; preset, parts or split=model; pieceTokens, quote or a unit to split by";
    throw new CoppiceError("input", `got has one graph, so give it only one of these: ${ways}.`);
  }
  if (graph) checkGraph(graph);
  const reading = plan && readPlan(plan, "person");
  if (reading && "error" in reading) throw new CoppiceError("input", `The plan cannot run. ${reading.error}`);
}

function checkTask(task: Task, settings: Settings): void {
  if (mustBePlayed(task)) {
    throw new CoppiceError("input", `${task.name} has to be played, and got cannot divide a game. Use react or act.`);
  }
  if (settings.graph) checkNames(settings.graph.operations, task);
  if (shapesOwnGraph(settings) && !task.graph?.build) throw noGraphToShape(task);
}

function noGraphToShape({ name }: Task): CoppiceError {
  return new CoppiceError(
    "input",
    `preset, parts and split=model shape a task's own graph, and the task ${name} has none. Leave them out, or use sorting, intersection, keywords or merge.`,
  );
}

function capped({ operations }: OperationGraph, most = Infinity): GraphOperation[] {
  return operations.map((one) =>
    "samples" in one && one.samples ? { ...one, samples: Math.min(one.samples, most) } : one,
  );
}
