import { z } from "zod";
import type { Citation, Passage } from "../../core/knowledge.ts";
import type { Context, Method, Step } from "../../core/method.ts";
import type { Solution } from "../../core/result.ts";
import { type Problem, questionOf } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { answerRequest } from "../answer-step.ts";
import { cot, io } from "../chain.ts";
import { defineMethod, option } from "../define.ts";
import { methodsWithin, traitsOf } from "../traits.ts";
import { augmented, neighbours, retrieve } from "./augment.ts";
import { copiedIn, quotablesIn } from "./quotations.ts";

const NONE = "None";
const TO_QUOTE = `Copy, word for word, the sentence of the documents that gives this answer. If the answer rests on several, copy each on its own line. If the documents do not answer the question, write "${NONE}".`;
const NOT_HELD = "The documents do not seem to hold this answer: the model found no sentence in them that supports it.";
/** Under a grammar, since a small model would go on copying. */
const MOST_QUOTES = 3;
/** Of those that an agent saw, the last. */
const MOST_PASSAGES = 12;

const options = z.object({
  /** What finds the answer. */
  method: option.method.default(cot()),
  neighbours: neighbours.default(3),
});

/**
 * Answers from documents, then asks what in them supports the answer, and keeps only what is really there. The documents
 * are the knowledge base, those that an agent searched, or else the problem's own text.
 */
export const cite = defineMethod({
  name: "cite",
  options,
  traits: () => ({ wraps: true, retrieves: true, cites: true }),
  async run(cx, problem, { method, neighbours }) {
    const retrieved = cx.knowledge ? await retrieve(cx, problem.value, neighbours) : [];
    const informed = augmented(cx, problem, retrieved);
    const found = await method(cx, informed);
    if (!found || found.value.reply.toolCalls?.length) return found;

    const seen = (found.value.evidence ?? []).map(({ observation }) => passagesIn(cx, observation));
    const searched = [...new Set(seen.flat())].slice(-MOST_PASSAGES);
    const hasBase = cx.knowledge !== undefined || found.value.evidence !== undefined;
    const passages = hasBase ? [...retrieved, ...searched] : pagesOf(questionOf(problem.value));
    // The question is no source for its own answer.
    const quotables = quotablesIn(passages).filter(({ quote }) => hasBase || !/[?？]$/.test(quote));
    const posed = searched.length > 0 ? augmented(cx, problem, passages) : informed;
    const step = quoteStep(cx, posed.value, method, quotables);
    const quoted = quotables.length > 0 ? (await cx.generate(found, step))[0] : cx.derive(found, step.name, []);
    if (!quoted) cx.warn("The answer has no citations, because the call for them failed or was not made.");
    // What another tool told an agent may be what its answer rests on.
    if (!quoted || (quoted.value.length === 0 && seen.some(({ length }) => length === 0))) return found;
    return withCitations(cx, found, quoted);
  },
});

function passagesIn({ task }: Context, observation: string): Passage[] {
  return (task.tools ?? []).flatMap((tool) => tool.passagesIn?.(observation) ?? []);
}

/** A document that was given as the problem marks where each page starts. */
function pagesOf(question: string): Passage[] {
  return question.split(/^(?=\[Page \d+\]$)/m).map((whole) => {
    const [mark = "", page] = /^\[Page (\d+)\]/.exec(whole) ?? [];
    return { text: whole.slice(mark.length), ...(page && { page: Number(page) }) };
  });
}

function quoteStep(cx: Context, problem: Problem, method: Method, quotables: readonly Citation[]) {
  // The call goes on from the answer's own prompt, so that a cache holds the passages already.
  const reason = !methodsWithin(method).some((one) => traitsOf(one).name === io.definition.name);
  return {
    name: "quote",
    prompt: ({ answer }) => ({
      messages: [
        ...answerRequest(cx, problem, { name: "quote", reason }).messages,
        { role: "assistant", content: cx.task.answer.write(answer) },
        { role: "user", content: TO_QUOTE },
      ],
      temperature: 0,
      // With no lead a small model gives its answer again. Held to the sentences themselves, it is led into a wrong one.
      grammar: `root ::= "The documents say: " line ("\\n" line){0,${MOST_QUOTES - 1}}\nline ::= [^\\n]{1,400}`,
    }),
    parse: ({ text }) => [copiedIn(text, quotables)],
  } satisfies Step<Solution, Citation[]>;
}

function withCitations(cx: Context, found: Thought<Solution>, quoted: Thought<Citation[]>): Thought<Solution> {
  const citations = quoted.value;
  const decision = citations.length > 0 ? found.value.decision : NOT_HELD;
  return cx.derive([found, quoted], "cite", { ...found.value, citations, decision });
}
