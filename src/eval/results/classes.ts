import { exactLabel } from "../../answers/kinds/label.ts";
import { isTyped } from "../../answers/kinds/schema.ts";
import { fieldsOf, valueAt } from "../../answers/typed/fields.ts";
import { labelSet, labelsOf } from "../../config/examples/labels.ts";
import { parseStrictly, stringOrJson } from "../../core/json.ts";
import type { AnswerType } from "../../core/task.ts";
import type { Dataset, Row } from "../../data/dataset.ts";
import type { ClassFigures, Report } from "../report.ts";

const ROWS_READ = 5000;
const MOST_CONFUSIONS = 20;

/** The classes that a row has, and those that it was given: one pair for each part of an answer that holds labels. */
export type Classifier = (label: unknown, answer: unknown) => { wanted: string[]; given: string[] }[];

/** Undefined unless the answers are labels, or sets of them, or have fields that are. */
export async function classifierFor(type: AnswerType, dataset: Pick<Dataset, "rows">): Promise<Classifier | undefined> {
  if (isTyped(type)) {
    const fields = fieldsOf(type);
    const all = fields.length > 0 ? fields : [{ name: "", path: [], shape: type.shape }];
    const parts = all.filter(({ shape }) => shape.isLabel || shape.isSet);
    return parts.length === 0
      ? undefined
      : (label, answer) =>
          parts.flatMap((part) => {
            const isBare = all.length === 1 && valueAt(label, part.path) === undefined && typeof label !== "object";
            const wanted = isBare ? label : valueAt(label, part.path);
            // A field that the label leaves out is not graded.
            if (wanted === undefined) return [];
            const given = itemsOf(valueAt(answer, part.path));
            const spelled = exactLabel(given);
            const named = (item: string) => (parts.length > 1 ? `${part.name}: ${item}` : item);
            return { wanted: itemsOf(wanted).map((item) => named(spelled(item) ?? item)), given: given.map(named) };
          });
  }
  const labels = labelsOf(type) ?? (["auto", "text"].includes(type.kind) ? await labelsIn(dataset) : undefined);
  const exact = labels && exactLabel(labels);
  return (
    exact &&
    ((label, answer) => {
      const given = itemsOf(answer).flatMap((item) => exact(item) ?? []);
      // A list gives alternatives, of which one is wanted.
      const right = itemsOf(label).map((item) => exact(item) ?? item);
      return [{ wanted: given.some((one) => right.includes(one)) ? given : right.slice(0, 1), given }];
    })
  );
}

async function labelsIn(dataset: Pick<Dataset, "rows">): Promise<string[] | undefined> {
  const answers: { answer: Row["label"] }[] = [];
  for await (const { label } of dataset.rows()) if (answers.push({ answer: label ?? "" }) === ROWS_READ) break;
  return labelSet(answers);
}

function itemsOf(value: unknown): string[] {
  const list = (typeof value === "string" && value.startsWith("[") && parseStrictly(value)) || value;
  return [...new Set([list ?? []].flat().map((item) => stringOrJson(item).trim()))];
}

/** Counts graded rows as they come. With no classifier, it has no result. */
export function classTally(classifier: Classifier | undefined) {
  const counts = new Map<string, { right: number; support: number; given: number }>();
  const confusions = new Map<string, { label: string; answer: string | null; count: number }>();
  const countsOf = (label: string) => {
    const found = counts.get(label) ?? { right: 0, support: 0, given: 0 };
    counts.set(label, found);
    return found;
  };

  function add(label: unknown, answer: unknown, isCorrect: boolean): void {
    for (const { wanted, given: said } of classifier?.(label, answer) ?? []) {
      // The grader may take other words for the label.
      const given = isCorrect ? wanted : said;
      for (const one of wanted) countsOf(one).support++;
      for (const one of given) countsOf(one).given++;
      for (const one of given) countsOf(one).right += Number(wanted.includes(one));
      const missed = wanted.filter((one) => !given.includes(one));
      const [instead = null, ...more] = given.filter((one) => !wanted.includes(one));
      // Among several, nothing says which took the place of which.
      for (const one of instead === null || missed.length + more.length === 1 ? missed : []) {
        const key = JSON.stringify([one, instead]);
        confusions.set(key, { label: one, answer: instead, count: (confusions.get(key)?.count ?? 0) + 1 });
      }
    }
  }

  function result(): ClassFigures | undefined {
    if (counts.size === 0) return undefined;
    const classes = [...counts]
      .map(([label, { right, support, given }]) => ({
        label,
        support,
        precision: given > 0 ? right / given : null,
        recall: support > 0 ? right / support : null,
        f1: (2 * right) / (support + given),
      }))
      .sort((a, b) => a.f1 - b.f1 || b.support - a.support || (a.label < b.label ? -1 : 1));
    const total = (part: "right" | "support" | "given") =>
      [...counts.values()].reduce((sum, one) => sum + one[part], 0);
    return {
      classes,
      macroF1: classes.reduce((sum, { f1 }) => sum + f1, 0) / classes.length,
      microF1: (2 * total("right")) / (total("support") + total("given")),
      confusions: [...confusions.values()].sort((a, b) => b.count - a.count).slice(0, MOST_CONFUSIONS),
    };
  }

  return { add, result };
}

/** The method whose classes a report shows: the recommended one, or else the first. */
export function classesShown({ methods, recommendation }: Pick<Report, "methods" | "recommendation">) {
  const { name, labels } = methods.find((one) => one.name === recommendation?.name) ?? methods[0] ?? {};
  return name !== undefined && labels ? { name, labels } : undefined;
}

export const NO_LABEL = "(no label)";
