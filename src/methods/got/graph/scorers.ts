import { readLabel, readRating } from "../../../answers/reading/judgements.ts";
import type { Context, Judge } from "../../../core/method.ts";
import { unknownName } from "../../../core/suggest.ts";
import type { Task } from "../../../core/task.ts";
import type { Thought } from "../../../core/thought.ts";
import { checkJudge, found } from "../../judges.ts";
import { conversation } from "../../prompts.ts";
import { mean } from "../../statistics.ts";
import { withinContext } from "../fit.ts";
import type { Scorer, Scoring, State } from "../hints.ts";
import type { QuestionSlot } from "../question-slot.ts";
import { ASK_MARK, ASK_MARKS, ASK_VALID, RUBRIC } from "./prompts.ts";
import { fill } from "./template.ts";

type JudgeSpec = Scoring<unknown> & { readonly id: string; readonly op: string; readonly combined?: boolean };

/** Finds the judge for each operation. One scorer is one judge, so that no thought is scored by it twice. */
export function judgeFinder(task: Task, slot: QuestionSlot): (spec: JudgeSpec) => Judge<State> {
  const judges = new Map<Scorer, Judge<State>>();
  const named: Record<string, Exclude<Scorer, string>> = {
    ...(task.check && { check: codeJudge("check", task, slot) }),
    ...task.graph?.scorers,
  };
  return (spec) => {
    const { id, rubric, combined, scorer = task.check && !rubric && !combined ? "check" : "rating" } = spec;
    if (scorer === "rating") return modelJudge(slot, spec);
    const given = typeof scorer !== "string" ? scorer : Object.hasOwn(named, scorer) ? named[scorer] : undefined;
    if (!given)
      throw unknownName(`scorer of the task ${task.name}:`, String(scorer), ["rating", ...Object.keys(named)]);
    const name = typeof scorer === "string" ? scorer : id;
    const oracle = given === task.check && task.oracle;
    const judge =
      judges.get(scorer) ??
      (typeof given === "function" ? codeJudge(name, { ...task, oracle, check: given }, slot) : given);
    judges.set(scorer, judge);
    return judge;
  };
}

/** A check, held against the input of each thought, which may be a part of the question. */
function codeJudge(name: string, task: Task, slot: QuestionSlot): Judge<State> {
  return {
    name,
    oracle: task.oracle,
    score(cx, thought) {
      const { answer, input } = thought.value;
      if (answer === undefined) return undefined;
      return checkJudge(task, slot.pose(input))?.score(cx, { ...thought, value: { answer } });
    },
  };
}

/** The mean of a model's marks, from 0 to 1. As a validator it is 1 when most samples say yes. */
function modelJudge(slot: QuestionSlot, { id, op, rubric, samples = 1, combined }: JudgeSpec): Judge<State> {
  const validates = op === "validateAndImprove";
  const name = validates ? `${id} validity` : rubric || combined || samples > 1 ? `${id} rating` : "rating";
  const template = rubric ?? (combined ? RUBRIC.replace("{thought}", "{thoughts}") : RUBRIC);
  const ask = (cx: Context, state: State, states: readonly State[], request: string) =>
    conversation(cx.task, slot.pose(`${fill(template, slot.question, state, states)}\n\n${request}`));

  async function compare(cx: Context, thoughts: readonly Thought<State>[]) {
    const replies = await withinContext(cx).aggregate(
      thoughts,
      {
        name,
        prompt: (states) => ask(cx, states[0] ?? { input: slot.question }, states, ASK_MARKS),
        parse: ({ text }, states) => [states.map((_, i) => markOf(text, i + 1) ?? null)],
      },
      { n: samples },
    );
    return thoughts.map((_, i) => mean(replies.flatMap(({ value }) => value[i] ?? [])));
  }

  async function score(cx: Context, thought: Thought<State>) {
    const replies = await withinContext(cx).generate(
      thought,
      {
        name,
        prompt: (state) => ask(cx, state, [state], validates ? ASK_VALID : ASK_MARK),
        parse: ({ text }) => found(validates ? validity(text) : tenths(text)).map((mark) => ({ mark, text })),
      },
      { n: samples },
    );
    const value = mean(replies.map(({ value }) => value.mark));
    if (value === undefined) return undefined;
    const feedback = replies.find((reply) => reply.value.mark < 1)?.value.text;
    return { value: validates ? Number(value > 0.5) : value, feedback };
  }

  return combined ? { name, compare } : { name, score };
}

function tenths(text: string): number | undefined {
  const rating = readRating(text, 0, 10);
  return rating === undefined ? undefined : rating / 10;
}

function validity(text: string): number | undefined {
  const label = /\bvalid\W{1,6}(yes|no)\W*$/i.exec(text)?.[1]?.toLowerCase() ?? readLabel(text, ["yes", "no"]);
  return label === undefined ? undefined : Number(label === "yes");
}

function markOf(text: string, position: number): number | undefined {
  const line = [...text.matchAll(new RegExp(`thought ${position}\\b\\W*(.*)`, "gi"))].at(-1)?.[1];
  return line === undefined ? undefined : tenths(line);
}
