import { CoppiceError } from "../core/errors.ts";
import type { AnswerType } from "../core/task.ts";
import { isTextList } from "../data/alternatives.ts";
import type { Dataset } from "../data/dataset.ts";
import { quote } from "../files/problem.ts";
import { whyUnmatchable } from "./grade.ts";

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
