import type { State } from "../../core/graph-hints.ts";
import type { Message, ModelRequest } from "../../core/model.ts";
import type { Problem, Task } from "../../core/task.ts";
import { conversation, numbered } from "../prompts.ts";
import { type Ends, isRequest } from "./document.ts";
import { said } from "./template.ts";

export const RUBRIC = "{input}\n\nProposed:\n{thought}\n\nDo not answer the request yourself. Judge what is proposed.";
export const ASK_MARK = 'Give a mark from 0 (worst) to 10 (best). End with a line such as "Score: 6".';
export const ASK_MARKS = 'Mark each from 0 (worst) to 10 (best). End with a line for each, such as "Thought 1: 6".';
export const ASK_VALID = 'Say briefly what is wrong, if anything. End with the line "Valid: yes" or "Valid: no".';

export function toCombine(input: string, attempts: readonly State[]): string {
  const work = numbered("Result", attempts.map(said));
  return `${input}\n\nWork so far:\n\n${work}\n\nCombine what is right in these results into one complete answer.`;
}

export function toReview(input: string, draft: string, feedback?: string): string {
  const verdict = feedback ? `A check found this wrong with it: ${feedback}` : "Check it for mistakes and omissions.";
  return `${input}\n\nA first reply was:\n${draft}\n\n${verdict} Then give the whole answer again, corrected if need be.`;
}

/** Worked examples as chat turns. They come before anything that varies, so that a model can cache them. */
export function turns(...examples: readonly (readonly [asked: string, reply: string])[]): Message[] {
  return examples.flatMap(([asked, reply]): Message[] => [
    { role: "user", content: asked },
    { role: "assistant", content: reply },
  ]);
}

/** A few lines, so that a small model cannot run on. */
export function linesGrammar(most: number): string {
  return `root ::= line ("\\n" line){0,${most - 1}}\nline ::= [^\\n]{1,400}`;
}

export const NOTHING = "Nothing relevant.";

function quoted({ opening, closing }: Ends): string {
  const ends = [opening && `The input begins:\n${opening}\n\n`, closing && `The input ends:\n${closing}\n\n`];
  return ends.join("");
}

/** No tags, which a small model takes up and repeats. The request comes after the part, where it is not forgotten. */
function framed(ends: Ends, part: string): string {
  return `One part of a long input:\n${part}\n(End of the part.)\n\n${quoted(ends)}`;
}

export function toTakeNotes(ends: Ends, part: string): string {
  return `${framed(ends, part)}From this part alone, write short notes with all that is needed to do what was asked. Keep names and numbers exact, and guess nothing. If it has nothing of use, write "${NOTHING}"`;
}

export function toQuote(ends: Ends, part: string): string {
  return `${framed(ends, part)}Copy out, word for word, the sentences of this part that help to do what was asked. If none does, write "${NOTHING}"`;
}

export function toAnswerPart(ends: Ends, part: string): string {
  return ends.opening || ends.closing ? `${framed(ends, part)}Answer for this part alone.` : part;
}

export function toMergeNotes(ends: Ends, notes: readonly State[]): string {
  return `${listed(ends, notes)}Merge these notes into one shorter set, in order. Keep all that is needed to do what was asked, with names and numbers exact.`;
}

/** The request comes last and bare. Otherwise a small model goes through the notes one by one, and never answers. */
export function toConclude(ends: Ends, notes: readonly State[], unread: readonly number[]): string {
  const gap = unread.length > 0 ? ` ${unread.length} of the parts could not be read.` : "";
  const side = (["closing", "opening"] as const).find((end) => isRequest(ends[end]));
  const lead = `${listed(side ? { ...ends, [side]: "" } : ends, notes)}These notes stand for the whole input.${gap}`;
  return `${lead} Use those that matter to do what was asked, and do not list them.${side ? `\n\n${ends[side]}` : ""}`;
}

function listed(ends: Ends, notes: readonly State[]): string {
  return `A long input was read in parts.\n\n${notes.map(headed).join("\n\n")}\n\n${quoted(ends)}`;
}

export function headed(note: State): string {
  const { parts = [] } = note;
  return `Notes on ${parts.length > 1 ? `parts ${parts[0]} to ${parts.at(-1)}` : `part ${parts[0]}`}:\n${said(note)}`;
}

const MILL: Ends = { opening: "", closing: "When did the mill close?" };
const SHUT = "Orders fell, and the mill shut in May 1931.";
const USEFUL = `The river froze. ${SHUT}`;
const USELESS = "Wheat was dear that year, and a new school opened.";

/** The examples are left out where the context has no room to spare. */
export function notesRequest(task: Task, problem: Problem, withExamples: boolean): ModelRequest {
  const examples = turns(
    [toTakeNotes(MILL, USEFUL), "The mill closed in May 1931."],
    [toTakeNotes(MILL, USELESS), NOTHING],
  );
  return { messages: conversation(task, problem, withExamples ? examples : []), grammar: linesGrammar(16) };
}

export function quotesRequest(task: Task, problem: Problem, withExamples: boolean): ModelRequest {
  const examples = turns([toQuote(MILL, USELESS), NOTHING], [toQuote(MILL, USEFUL), SHUT]);
  return { messages: conversation(task, problem, withExamples ? examples : []) };
}
