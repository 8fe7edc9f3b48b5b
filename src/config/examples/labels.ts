import { exactLabel } from "../../answers/kinds/label.ts";
import { isTyped } from "../../answers/kinds/schema.ts";
import { countWords } from "../../answers/text.ts";
import { canonical, isRecord, parseStrictly } from "../../core/json.ts";
import type { AnswerType, Example } from "../../core/task.ts";

const MOST_LABELS = 500;
const LONGEST_LABEL_WORDS = 12;

/**
 * The labels, if these answers are a closed set of them. The share of answers that occur once estimates the share of new
 * rows that need another (Good and Turing). Numbers recur by chance, so they must do better.
 */
export function labelSet(examples: readonly Pick<Example, "answer">[]): string[] | undefined {
  const spellings = new Map<string, string[]>();
  for (const { answer } of examples) {
    const text = textOf(answer);
    // A letter names an option of its own question.
    if (typeof answer === "object" || /^[A-J]?$|\n/.test(text) || countWords(text) > LONGEST_LABEL_WORDS) return;
    const same = spellings.get(text.toLowerCase()) ?? [];
    if (same.push(text) === 1) spellings.set(text.toLowerCase(), same);
    if (spellings.size > MOST_LABELS) return undefined;
  }
  const groups = [...spellings.values()];
  const isNumeric = [...spellings.keys()].some((text) => !/\p{L}/u.test(text));
  const lone = groups.filter(({ length }) => length === 1).length / examples.length;
  if (groups.length < 2 || lone > (isNumeric ? 0.01 : 0.15)) return undefined;
  // The middle of a sorted list is the spelling that most rows use, if most agree.
  return groups.map((same) => same.sort()[same.length >> 1] ?? "").sort();
}

/** The rows with their labels as this kind of answer has them. A label that is not on its list is left out. */
export function asAnswers(examples: readonly Example[], type: AnswerType): Example[] {
  const listed = labelsOf(type);
  const exact = listed && exactLabel(listed);
  return examples.flatMap((example) => {
    const answer = exact ? exact(textOf(example.answer)) : answerOf(example.answer, type);
    return answer === undefined ? [] : { ...example, answer };
  });
}

export function labelsOf(type: AnswerType): readonly string[] | undefined {
  return type.kind === "label" ? type.labels?.("") : undefined;
}

function answerOf(label: unknown, type: AnswerType): unknown {
  if (!isTyped(type)) return label;
  // A spreadsheet holds every value as text, and labels an object of one field by that field's value.
  const [field, ...others] = type.shape.fields;
  const shape = field && others.length === 0 ? type.shape.at(field) : type.shape;
  const value = typeof label === "string" && !shape.allows("string") ? (parseStrictly(label) ?? label) : label;
  return field && others.length === 0 && !isRecord(value) ? { [field]: value } : value;
}

/** The line with which a reply gives this label. A kind of the user's own writes only what it has read. */
export async function answerLine({ question, answer }: Example, type: AnswerType): Promise<string> {
  if (isTyped(type)) return type.write(answer);
  const line = `Answer: ${textOf(answer)}`;
  if (["auto", "text", "number", "math", "label"].includes(type.kind)) return line;
  const reading = await type.read(line, question);
  return "answer" in reading ? type.write(reading.answer) : line;
}

function textOf(answer: unknown): string {
  return typeof answer === "string" ? answer.trim() : canonical(answer);
}
