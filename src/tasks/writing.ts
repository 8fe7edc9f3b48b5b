import { withoutThinking } from "../answers/reading/reply.ts";
import { linesOf } from "../answers/text.ts";
import { CoppiceError } from "../core/errors.ts";
import type { AnswerType } from "../core/task.ts";
import type { Path, TreePrompt } from "../methods/tot/hints.ts";
import { defineTask } from "./define.ts";

const MOST_SENTENCES = 10;
const PASSAGE = /^[#* ]*(?:answer: *)?(?:final |the )?passage(?:\**:\**|[ *]*$)/im;
const PLAN = /^[#* ]*plan(?:\**:\**|[ *]*$)/i;

const passageAnswer: AnswerType<string> = {
  kind: "passage",
  format: 'End with a line that says "Passage:" and then the passage, with a blank line between paragraphs.',
  read(reply) {
    const passage = passageIn(reply);
    return passage ? { answer: passage } : { error: 'The reply holds no passage. Write it under "Passage:".' };
  },
  write: (passage) => `Passage:\n${passage}`,
  same: (a, b) => a === b,
  isOpen: () => true,
};

/** A coherent passage whose paragraphs end in the given sentences. The search votes on plans, then on passages. */
export const writing = defineTask({
  name: "writing",
  answer: passageAnswer,
  instructions:
    "You are given some sentences. Write one coherent passage with a short paragraph for each of them, in order. Each paragraph must end with its sentence, word for word.",
  validate: sentencesIn,
  check(passage, question) {
    const faults = faultsOf(passage, question);
    const rules = sentencesIn(question).length + 1;
    return { score: 1 - faults.length / rules, feedback: faults.join(" ") };
  },
  tree: {
    evaluate: "vote",
    depth: 2,
    branches: 5,
    opinions: 5,
    beam: 1,
    criterion: "makes the most coherent passage, with each paragraph ending in its sentence",
    next: planThenPassage,
    read(reply, { steps }) {
      const step = steps.length === 0 ? reply.split(PASSAGE)[0]?.trim() : passageIn(reply);
      return step ? [step] : [];
    },
    done: ({ steps }) => steps.length === 2,
    finish: ({ steps }) => steps[1],
  },
});

/** The sentences of a question: one a line, or else as their punctuation divides them. */
function sentencesIn(question: string): string[] {
  const lines = linesOf(question);
  const parts =
    lines.length > 1 ? lines : question.split(/(?<=[.!?]["”’]?)(?<!\b(?:Mrs?|Ms|Dr|St)\.)\s+|(?<=[。！？])/);
  const sentences = parts.map((part) => part.trim()).filter((part) => /\p{L}/u.test(part));
  if (sentences.length >= 2 && sentences.length <= MOST_SENTENCES) return sentences;
  throw new CoppiceError(
    "input",
    `A writing question is 2 to ${MOST_SENTENCES} sentences, one to end each paragraph. This one has ${sentences.length}. Put each on a line of its own, or end each with a full stop.`,
  );
}

/** For each sentence, whether its paragraph ends with it. Case, punctuation and emphasis do not count. */
export function endingsKept(passage: string, question: string): boolean[] {
  const paragraphs = paragraphsOf(passage);
  const words = (text = "") => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return sentencesIn(question).map((sentence, i) => words(paragraphs[i]).endsWith(words(sentence)));
}

export function faultsOf(passage: string, question: string): string[] {
  const sentences = sentencesIn(question);
  const count = paragraphsOf(passage).length;
  const endings = endingsKept(passage, question).flatMap((kept, i) =>
    kept ? [] : [`Paragraph ${i + 1} must end with: ${sentences[i]}`],
  );
  return count === sentences.length
    ? endings
    : [`It needs ${sentences.length} paragraphs, and has ${count}.`, ...endings];
}

function paragraphsOf(passage: string): string[] {
  const blocks = passage.trim().split(/\n\s*\n/);
  return blocks.length > 1 ? blocks : linesOf(passage);
}

function passageIn(reply: string): string | undefined {
  const text = withoutThinking(reply).trim();
  const parts = text.split(PASSAGE);
  return parts.length === 1 && PLAN.test(text) ? undefined : parts.at(-1)?.trim();
}

function planThenPassage({ question, steps: [plan] }: Path): TreePrompt {
  const sentences = sentencesIn(question);
  const count = sentences.length;
  const endings = sentences.map((sentence, i) => `Paragraph ${i + 1} ends with: ${sentence}`).join("\n");
  const goal = `A coherent passage of ${count} short paragraphs is wanted.\n${endings}`;
  if (plan !== undefined) {
    return `${goal}\n\nHere is a plan for it:\n${plan}\n\nWrite the passage and nothing else, with a blank line between paragraphs. End each paragraph with its sentence, word for word.`;
  }
  const content = `${goal}\n\nDo not write it yet. Write a plan of ${count} numbered lines, one for each paragraph, that joins them into one story.`;
  return {
    messages: [{ role: "user", content }],
    grammar: `root ::= ${sentences.map((_, i) => String.raw`"${i + 1}. " [^\n]{1,300}`).join(String.raw` "\n"{1,2} `)} "\\n"?`,
  };
}
