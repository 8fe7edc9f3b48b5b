import { CoppiceError } from "../../../core/errors.ts";
import type { Context, Method } from "../../../core/method.ts";
import type { Problem } from "../../../core/task.ts";
import type { Thought } from "../../../core/thought.ts";
import { promptRoom, sizeOfPrompt } from "../fit.ts";
import { conclude, type FinishOptions, toSolution, wholeCheck } from "../graph/finish.ts";
import { type Item, score } from "../graph/operations.ts";
import { runGraph } from "../graph/runner.ts";
import { sizeOfAnswering } from "../graph/steps.ts";
import type { GraphOperation, SplitUnit, State } from "../hints.ts";
import type { QuestionSlot } from "../question-slot.ts";
import { splitByTask, splitText } from "../split.ts";
import { checkedNotes, isSmall } from "./check-notes.ts";
import { documentOf, type Ends, endsOf } from "./document.ts";
import { mergeToFit, notesStep } from "./notes.ts";
import { toAnswerPart, toConclude } from "./prompts.ts";
import { mergeByType } from "./tally.ts";

const SMALLEST_PIECE = 32;

interface DivideOptions extends FinishOptions {
  readonly unit?: SplitUnit;
  /** The most tokens in a piece, where that is less than the context allows. */
  readonly pieceTokens?: number;
  /** Notes are sentences copied from the input. */
  readonly quote?: boolean;
  /** A total or a full list that lacks a part would be wrong, so none is given. */
  readonly needsAll?: boolean;
}

/** Divide and conquer: split, solve each part, merge level by level, refine. */
export async function divide(cx: Context, problem: Thought<Problem>, how: DivideOptions): ReturnType<Method> {
  const slot = documentOf(cx, problem.value);
  const { pieces, ends, room } = cut(cx, slot, how);
  const merge = pieces.length > 1 && !cx.task.graph?.merge && !how.quote && (await mergeByType(cx, problem, ends));
  if (merge) {
    // It is cut again, since what is quoted with each part must now hold nothing that would be counted.
    return divide(await cx.with({ task: { ...cx.task, graph: { ...cx.task.graph, merge } } }), problem, {
      ...how,
      needsAll: true,
    });
  }
  const parts = pieces.map((piece, i) => cx.derive(problem, "split", { input: piece, parts: [i + 1] }, i));
  if (parts.length === 1) {
    const whole = cx.derive(problem, "input", { input: slot.question });
    const answer = await conclude(cx, problem.value, slot, whole, how);
    return answer && toSolution(cx, answer, "The input fitted in one part.");
  }

  const results = await solveParts(cx, slot, ends, parts, how);
  const read = new Set(results.flatMap(({ thought }) => thought.value.parts ?? []));
  const unread = parts.map((_, i) => i + 1).filter((part) => !read.has(part));
  const which = `${unread.slice(0, 20).join(", ")}${unread.length > 20 ? ", …" : ""}`;
  const gap = unread.length > 0 ? ` ${unread.length} of them gave no result and went unused: ${which}.` : "";
  const decision = `The input was divided into ${parts.length} parts.${gap}`;
  if (gap) cx.warn(decision);
  if (results.length === 0 || (gap && how.needsAll)) return undefined;
  if (cx.task.graph?.merge) return toSolution(cx, await mergeInCode(cx, problem.value, results), decision);

  const notes = await mergeToFit(cx, slot, notesStep(cx, slot, ends, how.quote), results, room);
  if (!notes) return undefined;
  const states = notes.map(({ value }) => value);
  const brief = cx.derive(notes, "gather", { input: toConclude(ends, states, unread) });
  const answer = await conclude(cx, problem.value, slot, brief, { refinements: how.refinements });
  return answer && toSolution(cx, answer, decision);
}

/** The pieces, the ends that go with each, and how much a prompt can quote beside those. */
function cut(cx: Context, slot: QuestionSlot, { unit, pieceTokens = Infinity, quote }: DivideOptions) {
  const { question } = slot;
  const { split, merge } = cx.task.graph ?? {};
  // What is quoted with every part would be counted with every part.
  const exact = merge !== undefined || (typeof split === "function" && !unit);
  const ends = endsOf(question, Math.min(promptRoom(cx) / 6, 1000), exact);
  const notes = notesStep(cx, slot, ends, quote).prompt({ input: "" }, []);
  const fixed = Math.max(sizeOfPrompt(notes), sizeOfAnswering(cx, slot, toConclude(ends, [], [1])));
  const room = promptRoom(cx) - fixed;
  if (room < SMALLEST_PIECE) {
    throw new CoppiceError(
      "context",
      `The instructions, examples and images leave no room for any of the input in the context of ${cx.model.name}. Shorten them, or raise --context.`,
    );
  }
  const most = Math.min(room, pieceTokens);
  return { pieces: unit ? splitText(question, unit, most) : splitByTask(cx.task, question, most), ends, room };
}

/** Parts give the task's answers where code merges them, and otherwise notes. A part that fails is tried again. */
async function solveParts(
  cx: Context,
  slot: QuestionSlot,
  ends: Ends,
  parts: readonly Thought<State>[],
  how: DivideOptions,
) {
  const start = parts.map((thought) => ({ thought }));
  const solve: GraphOperation = { id: "solve", op: "generate", retries: 2 };
  if (cx.task.graph?.merge || how.method) {
    const framed = { ...slot, pose: (part: string) => slot.pose(toAnswerPart(ends, part)) };
    return (await runGraph(cx, framed, [{ ...solve, method: how.method }], start)).last;
  }
  const step = notesStep(cx, slot, ends, how.quote);
  const { last } = await runGraph(cx, slot, [{ ...solve, step }], start);
  return how.quote === undefined && isSmall(cx) ? checkedNotes(cx, slot, ends, parts, last) : last;
}

async function mergeInCode(cx: Context, problem: Problem, results: readonly Item[]): Promise<Item> {
  const thoughts = results.map(({ thought }) => thought);
  const answer = cx.task.graph?.merge?.(thoughts.map(({ value }) => value.answer));
  if (answer === undefined) throw new CoppiceError("method", `The merge of the task ${cx.task.name} returned nothing.`);
  const merged = { thought: cx.derive(thoughts, "merge", { input: "", answer }) };
  const check = wholeCheck(cx, problem);
  const [scored = merged]: readonly Item[] = check ? await score(cx, [merged], check) : [];
  return scored;
}
