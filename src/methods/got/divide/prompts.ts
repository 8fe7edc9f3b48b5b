import type { ModelRequest } from "../../../core/model.ts";
import type { Problem, Task } from "../../../core/task.ts";
import { conversation, turns } from "../../prompts.ts";
import { linesGrammar } from "../graph/prompts.ts";
import { textOfState } from "../graph/template.ts";
import type { State } from "../hints.ts";
import { type Ends, isRequest } from "./document.ts";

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
  return `Notes on ${parts.length > 1 ? `parts ${parts[0]} to ${parts.at(-1)}` : `part ${parts[0]}`}:\n${textOfState(note)}`;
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
