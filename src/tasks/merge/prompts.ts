import type { ModelRequest } from "../../core/model.ts";
import { textOfState } from "../../methods/got/graph/template.ts";
import type { GraphStep } from "../../methods/got/hints.ts";
import { found } from "../../methods/judges.ts";
import { numbered, turns } from "../../methods/prompts.ts";
import { readMerged, tagged } from "./documents.ts";

export const GOAL = "Merge the documents into one. Keep all their information, and say nothing twice.";

const NOTICES = tagged(["The pool opens at 7. No glass.", "Glass is not allowed. Children need an adult."]);
const MERGED = "The pool opens at 7. Glass is not allowed. Children need an adult.";

/** The documents come before the drafts and the request, so that every step on them shares a prefix. */
function request(documents: string, rest: string): ModelRequest {
  const ask = (input: string, then: string) => `${input}\n\n${then} Write only the merged document.`;
  return {
    messages: [...turns([ask(NOTICES, GOAL), MERGED]), { role: "user", content: ask(documents, rest) }],
    grammar: 'root ::= line more{0,60}\nmore ::= "\\n"{1,2} line\nline ::= [^\\n]{1,800}',
  };
}

const merged = (text: string) => found(readMerged(text)).map((answer) => ({ answer }));

export const steps = {
  draft: { prompt: ({ input }) => request(input, GOAL), parse: ({ text }) => merged(text) },
  /** Drafts of the same documents, which are shown too. */
  combine: {
    prompt: ({ input }, drafts) =>
      request(input, `${numbered("Draft", drafts.map(textOfState))}\n\n${GOAL} Take the best of each draft.`),
    parse: ({ text }) => merged(text),
  },
  /** Drafts of different documents, which they stand for. */
  join: { prompt: (_, drafts) => request(tagged(drafts.map(textOfState)), GOAL), parse: ({ text }) => merged(text) },
  refine: {
    prompt: ({ input }, drafts) =>
      request(
        input,
        `Draft:\n${drafts.map(textOfState).join("\n\n")}\n\nImprove this merge of the documents: add what it left out, and cut what it repeats.`,
      ),
    parse: ({ text }) => merged(text),
  },
} satisfies Record<string, GraphStep<string>>;

export function ratingRequest(documents: string, draft: string): ModelRequest {
  const ask = (input: string, text: string) =>
    `${input}\n\nMerged:\n${text}\n\nMark the merged document from 0 to 10 for concision (10: nothing is said twice) and retention (10: nothing is lost). Write only the two marks.`;
  const example = [ask(NOTICES, "The pool opens at 7. Glass is not allowed."), "Concision: 10\nRetention: 6"] as const;
  return {
    messages: [...turns(example), { role: "user", content: ask(documents, draft) }],
    grammar: 'root ::= "Concision: " mark "\\nRetention: " mark\nmark ::= [0-9] | "10"',
  };
}
