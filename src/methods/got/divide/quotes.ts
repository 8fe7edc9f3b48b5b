import { textKey } from "../../../answers/text.ts";
import type { Context } from "../../../core/method.ts";
import { textOfState } from "../graph/template.ts";
import type { GraphStep, State } from "../hints.ts";
import type { QuestionSlot } from "../question-slot.ts";
import { unitsOf } from "../split.ts";
import type { Ends } from "./document.ts";
import { NOTHING, quotesRequest, toQuote } from "./prompts.ts";

/** Under a grammar. It makes each level of merging shorter than the last, however eagerly a small model copies. */
const MOST_QUOTES = 2;

/** Notes that are whole sentences of a part, or of the notes being merged. What is not found there is dropped. */
export function quotesStep(cx: Context, slot: QuestionSlot, ends: Ends, withExamples: boolean): GraphStep {
  const sourceOf = (state: State, inputs: readonly State[]) =>
    inputs.some(({ note }) => note) ? inputs.map(textOfState).join("\n") : state.input;
  return {
    partial: true,
    prompt(state, inputs) {
      const source = sourceOf(state, inputs);
      const request = quotesRequest(cx.task, slot.pose(toQuote(ends, source)), withExamples);
      return { ...request, grammar: grammarOf(quotable(source, ends)) };
    },
    parse({ text }, state, inputs) {
      if (text.trim() === "") return [];
      const written = textKey(text);
      const found = quotable(sourceOf(state, inputs), ends).filter((one) => written.includes(textKey(one)));
      return [{ input: "", text: found.join("\n") || NOTHING, note: true }];
    },
  };
}

/** The question itself is in some part too, and is no answer to itself. */
function quotable(text: string, { opening, closing }: Ends): string[] {
  const sentences = unitsOf(text, "lines").flatMap((line) => unitsOf(line, "sentences").map((one) => one.trim()));
  const isQuestion = (one: string) => /[?？]$/.test(one) && (opening.includes(one) || closing.includes(one));
  return [...new Set(sentences)].filter((one) => textKey(one) !== "" && one !== NOTHING && !isQuestion(one));
}

function grammarOf(sentences: readonly string[]): string {
  const literal = (text: string) => `"${text.replace(/["\\]/g, "\\$&")}"`;
  if (sentences.length === 0) return `root ::= ${literal(NOTHING)}`;
  const root = String.raw`root ::= ${literal(NOTHING)} | quote ("\n" quote){0,${MOST_QUOTES - 1}}`;
  return `${root}\nquote ::= ${sentences.map(literal).join(" | ")}`;
}
