import { readRating } from "../../answers/reading/judgements.ts";
import type { Context, Judge, ModelRef, Step } from "../../core/method.ts";
import type { Solution } from "../../core/result.ts";
import type { Problem } from "../../core/task.ts";
import { answerRequest, solutionParser } from "../answer-step.ts";
import { found, roomFor } from "../judges.ts";
import { clip, conversation, followedBy } from "../prompts.ts";
import { LINE, REASON } from "../tot/prompts.ts";

/** A critique carries the reply that it is about, so that a rewrite has one parent. */
interface Critique {
  readonly critique: string;
  readonly of: string;
}

/** A model's strict mark. Each `sample` is a fresh opinion. */
export function rewardJudge(problem: Problem, model: ModelRef | undefined, sample: number): Judge<Solution> {
  return {
    name: `reward ${sample + 1}`,
    async score(cx, solution) {
      const judge = await cx.with({ model });
      const step: Step<Solution, number> = {
        name: "reward",
        prompt: ({ reply }) => ({
          messages: followedBy(
            conversation(cx.task, problem),
            `${attempt(judge, problem, reply.text)}\n\nDo not answer the request yourself. Be strict, and name the attempt's worst flaw in one sentence. Then write a last line with "Score:" and a mark from 0 (wrong) to 100 (flawless).`,
          ),
          grammar: `root ::= ${REASON} "Score: " ("100" | [1-9]? [0-9])`,
        }),
        parse: ({ text }) => found(readRating(text, 0, 100)),
      };
      const [mark] = await judge.generate(solution, step, { from: sample });
      return mark && mark.value / 100;
    },
  };
}

export function critiqueStep(cx: Context, problem: Problem, feedback: string | undefined): Step<Solution, Critique> {
  const checked = feedback ? `\n\nA check of it found this: ${feedback}` : "";
  return {
    name: "critique",
    partial: true,
    prompt: ({ reply }) => ({
      messages: followedBy(
        conversation(cx.task, problem),
        `${attempt(cx, problem, reply.text)}${checked}\n\nDo not answer the request yourself. In at most three sentences, say where the attempt goes wrong or is incomplete, and how to mend it.`,
      ),
      grammar: String.raw`root ::= "Critique: " ${LINE} "\n"?`,
    }),
    parse({ text }, { reply }) {
      const critique = text.replace(/^\s*Critique:/i, "").trim();
      return critique ? [{ critique, of: reply.text }] : [];
    },
  };
}

export function rewriteStep(cx: Context, problem: Problem): Step<Critique, Solution> {
  const asking = { name: "rewrite", reason: true };
  return {
    name: asking.name,
    prompt({ critique, of }) {
      const lead = `${attempt(cx, problem, of)}\n\nA critique of it:\n${clip(critique, roomFor(cx, problem, 3))}\n\nWrite a better reply in full. Follow the critique only where it is right.`;
      return answerRequest(cx, problem, asking, lead);
    },
    parse: solutionParser(cx.task, problem),
  };
}

function attempt(cx: Context, problem: Problem, text: string): string {
  return `Here is an attempt:\n${clip(text, roomFor(cx, problem, 2))}`;
}
