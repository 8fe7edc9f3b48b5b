import { CoppiceError } from "../core/errors.ts";
import type { Retriever } from "../core/knowledge.ts";
import type { AnswerType } from "../core/task.ts";
import { isTextList } from "../data/alternatives.ts";
import type { Dataset } from "../data/dataset.ts";
import { quote } from "../files/problem.ts";
import { termsOf } from "../files/terms.ts";
import { whyUnmatchable } from "./grade.ts";

const ROWS_CHECKED = 10_000;
/** A question this long is not inside a passage by chance. */
const DISTINCTIVE_TERMS = 4;

const LABELS_CHECKED = 1000;
const MOST_GROUPS = 200;

/** A warning about labels that no answer of this type could equal. */
export async function checkLabels(dataset: Dataset, type: AnswerType): Promise<string | undefined> {
  let checked = 0;
  let unmatchable = 0;
  let bareLetters = 0;
  let example = "";
  let listNote: string | undefined;
  for await (const { id, question, label, alternatives } of dataset.rows()) {
    const why = label === undefined ? "there is none" : await whyUnmatchable(type, label, question, alternatives);
    if (why) unmatchable++;
    if (why) example ||= `Row ${id} has ${quote(label)}, and ${why}.`;
    if (type.kind === "auto" && !alternatives && isTextList(label) && label.length > 1) {
      listNote ??=
        `Row ${id} has the label ${quote(label)}, so a right answer has every item. ` +
        'If any one item is right, name the column "answers".';
    }
    if (typeof label === "string" && /^[A-J]$/.test(label) && !new RegExp(`\\b${label}\\s*[.):]`, "i").test(question))
      bareLetters++;
    if (++checked === LABELS_CHECKED) break;
  }
  if (type.kind === "auto" && bareLetters > checked / 2) {
    return 'The labels are letters, but the questions show no options. Name their columns "option_a", "option_b" and so on.';
  }
  if (unmatchable === 0) return listNote;
  const among = checked < dataset.count ? `the first ${checked}` : checked;
  const which = unmatchable === checked ? "No label can" : `${unmatchable} of ${among} labels cannot`;
  return `${which} be matched by this task's answers. ${example} Check --task and --answer-column.`;
}

export async function checkGroups(dataset: Dataset, column: string): Promise<void> {
  const values = new Set<string | undefined>();
  for await (const { group } of dataset.rows()) {
    if (values.add(group).size <= MOST_GROUPS) continue;
    const message = `--group-by ${quote(column)} has more values than the limit of ${MOST_GROUPS}.`;
    throw new CoppiceError("input", `${message} Name a column of categories.`);
  }
}

/** A warning about test questions that the knowledge base holds word for word, whatever their case and punctuation. */
export async function checkOverlap(dataset: Dataset, retrieve: Retriever): Promise<string | undefined> {
  const words = (text: string) => ` ${termsOf(text).join(" ")} `;
  const held: string[] = [];
  let checked = 0;
  for await (const { id, question } of dataset.rows()) {
    const asked = words(question);
    const mayBeInside = termsOf(question).length >= DISTINCTIVE_TERMS;
    const nearest = (await retrieve(question, 5)).map(({ text }) => words(text));
    if (nearest.some((text) => (mayBeInside ? text.includes(asked) : text === asked))) held.push(id);
    if (++checked === ROWS_CHECKED) break;
  }
  if (held.length === 0) return undefined;
  const among = checked < dataset.count ? `the first ${checked}` : `the ${checked}`;
  return `The knowledge base holds ${held.length} of ${among} test questions, such as row ${held[0]}. A method that retrieves from it may be shown their answers. Take them out of it.`;
}
