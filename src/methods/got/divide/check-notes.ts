import { inDigits } from "../../../answers/values/quantity.ts";
import type { Context } from "../../../core/method.ts";
import type { Thought } from "../../../core/thought.ts";
import type { Item } from "../graph/operations.ts";
import { runGraph } from "../graph/runner.ts";
import type { State } from "../hints.ts";
import type { QuestionSlot } from "../question-slot.ts";
import type { Ends } from "./document.ts";
import { notesStep } from "./notes.ts";
import { NOTHING } from "./prompts.ts";

const SMALL_CONTEXT = 16_384;

/** A model does not say how large it is, but the embedded one and those with short contexts are small. */
export function isSmall({ model }: Context): boolean {
  return model.textOnly === true || (model.contextTokens ?? Infinity) <= SMALL_CONTEXT;
}

/** A line of notes that has a number or a name which its piece lacks gives way to sentences copied from that piece. */
export function checkedNotes(
  cx: Context,
  slot: QuestionSlot,
  ends: Ends,
  parts: readonly Thought<State>[],
  notes: readonly Item[],
): Promise<Item[]> {
  const step = notesStep(cx, slot, ends, true);
  const checked = notes.map(async (item) => {
    const { thought: note } = item;
    const part = parts[(note.value.parts?.[0] ?? 0) - 1];
    if (!part || note.edit) return item;
    const known = new Set(wordsOf([part.value.input, ends.opening, ends.closing, cx.task.instructions].join(" ")));
    const lines = (note.value.text ?? "").split("\n");
    const invented = (line: string) => factsIn(line).filter((fact) => !known.has(fact));
    const [first] = lines.flatMap(invented);
    if (first === undefined) return item;

    const { last } = await runGraph(cx, slot, [{ id: "quote", op: "generate", step }], [{ thought: part }]);
    const quotes = last.map(({ thought }) => thought);
    const kept = [...lines.filter((line) => invented(line).length === 0), ...quotes.map(({ value }) => value.text)];
    const text = kept.filter((line) => line?.trim() && line !== NOTHING).join("\n") || NOTHING;
    cx.prune([note], `Its piece does not hold "${first}".`);
    return { thought: cx.derive([note, ...quotes], "checked notes", { ...note.value, text }) };
  });
  return Promise.all(checked);
}

function wordsOf(text: string): string[] {
  const plain = `${text} ${inDigits(text)}`.replace(/(?<=\d),(?=\d{3})/g, "");
  return plain.toLowerCase().match(/\d+|\p{L}+/gu) ?? [];
}

/** Numbers, and words that have a capital though they start no sentence. A list's own numbers are no facts. */
function factsIn(line: string): string[] {
  const body = line.replace(/^\W*\d+[.)] /, "");
  return wordsOf((body.match(/\d[\d,]*|(?<=[\p{L},] )\p{Lu}\p{L}+/gu) ?? []).join(" "));
}
