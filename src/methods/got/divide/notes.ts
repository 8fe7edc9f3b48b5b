import { textKey } from "../../../answers/text.ts";
import type { Context } from "../../../core/method.ts";
import type { Thought } from "../../../core/thought.ts";
import { clip } from "../../prompts.ts";
import { promptRoom, sizeOf } from "../fit.ts";
import type { Item } from "../graph/operations.ts";
import { runGraph } from "../graph/runner.ts";
import { textOfState } from "../graph/template.ts";
import type { GraphStep, State } from "../hints.ts";
import type { QuestionSlot } from "../question-slot.ts";
import { pack, splitText, unitsOf } from "../split.ts";
import type { Ends } from "./document.ts";
import { headed, NOTHING, notesRequest, quotesRequest, toMergeNotes, toQuote, toTakeNotes } from "./prompts.ts";

/** Under a grammar. It makes each level of merging shorter than the last, however eagerly a small model copies. */
const MOST_QUOTES = 2;

/** A context with less room than this cannot spare any for an example. */
const ROOM_FOR_EXAMPLE = 800;
const HEADING = 24;

type Note = Thought<State>;

/** The step that takes notes on a part, and that merges notes. */
export function notesStep(cx: Context, slot: QuestionSlot, ends: Ends, quote: boolean | undefined): GraphStep {
  const withExamples = promptRoom(cx) >= ROOM_FOR_EXAMPLE;
  if (quote) return quotesStep(cx, slot, ends, withExamples);
  return {
    partial: true,
    prompt({ input }, inputs) {
      const asked = inputs.some(({ note }) => note) ? toMergeNotes(ends, inputs) : toTakeNotes(ends, input);
      return notesRequest(cx.task, slot.pose(asked), withExamples);
    },
    parse({ text, finish }) {
      if (text.trim() === "") return [];
      if (finish === "length") cx.warn("Some notes were cut short, so facts may be missing. Raise --reply-tokens.");
      // The part itself is in the parent. Carried along, a document would be stored once for each level.
      return [{ input: "", text: text.trim(), note: true }];
    },
  };
}

const size = ({ value }: Note): number => sizeOf(headed(value)) + 3;
const total = (notes: readonly Note[]): number => notes.reduce((sum, note) => sum + size(note), 0);

/** Merges neighbouring notes, as many as fit in a prompt, level by level until one prompt can hold them all. */
export async function mergeToFit(
  cx: Context,
  slot: QuestionSlot,
  step: GraphStep,
  results: readonly Item[],
  room: number,
) {
  // The rest is for the draft, when the answer is refined.
  const goal = room * 0.8;
  // What a method wrote about a part is a note like any other.
  let notes = withoutBlanks(
    cx,
    results.map(({ thought }) => ({ ...thought, value: { ...thought.value, note: true } })),
  );

  for (let level = 1; total(notes) > goal; level++) {
    const groups = pack(
      notes.flatMap((note) => inPieces(cx, note, room)),
      size,
      room,
    );
    const merged = groups.map(async (group) => {
      if (groups.length > 1 && group.length === 1 && total(group) < goal / 2) return group;
      const start = group.map((thought) => ({ thought }));
      const { last } = await runGraph(cx, slot, [{ id: `merge ${level}`, op: "aggregate", step, retries: 2 }], start);
      return last.length > 0 ? last.map(({ thought }) => thought) : group;
    });
    const next = (await Promise.all(merged)).flat();
    if (cx.stopped) return undefined;
    if (total(next) > Math.max(goal, total(notes) * 0.9)) return shortened(cx, next, goal);
    notes = withoutBlanks(cx, next);
  }
  return notes;
}

/** Notes that found nothing would only crowd out the others. One stays when there are no others. */
function withoutBlanks(cx: Context, notes: readonly Note[]): Note[] {
  const useful = notes.filter(({ value }) => textOfState(value) !== NOTHING);
  const kept = new Set(useful.length > 0 ? useful : notes.slice(0, 1));
  cx.prune(
    notes.filter((note) => !kept.has(note)),
    "It found nothing that bears on the question.",
  );
  return [...kept];
}

function inPieces(cx: Context, note: Note, room: number): Note[] {
  if (size(note) <= room) return [note];
  const pieces = splitText(textOfState(note.value), "lines", room - HEADING);
  return pieces.map((text, i) => cx.derive(note, "split", { ...note.value, text }, i));
}

/** The last resort, with a model that will not write less than it reads. Each note keeps an equal share. */
function shortened(cx: Context, notes: readonly Note[], goal: number): Note[] | undefined {
  const share = goal / notes.length - HEADING;
  if (share < 8) {
    cx.warn("No answer is given, because the model did not shorten its notes enough to fit them in its context.");
    return undefined;
  }
  cx.warn("The model did not shorten its notes enough to fit its context, so they were cut and facts may be missing.");
  return notes.map((note) => {
    const whole = textOfState(note.value);
    let text = whole;
    for (let length = whole.length * 0.9; sizeOf(text) > share && length > 1; length *= 0.9) text = clip(whole, length);
    return text === whole ? note : cx.derive(note, "shorten", { ...note.value, text });
  });
}

/** Notes that are whole sentences of a part, or of the notes being merged. What is not found there is dropped. */
function quotesStep(cx: Context, slot: QuestionSlot, ends: Ends, withExamples: boolean): GraphStep {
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
