import type { Json } from "../../core/json.ts";
import type { Row } from "../../data/dataset.ts";
import { type Match, withBaselines } from "../baselines.ts";
import type { Benchmark } from "../benchmark.ts";
import type { GradedTrial } from "../graded-trial.ts";
import type { Variant } from "../job/trial.ts";
import type { Measures } from "../measures.ts";
import type { DifferingRow, Report } from "../report.ts";
import { type Classifier, classTally } from "./classes.ts";
import { methodTally } from "./method.ts";
import { pairsTally } from "./pairs.ts";
import { recommend } from "./recommend.ts";
import { overSets } from "./sets.ts";

const MOST_DIFFERENCES = 200;
const LONGEST_TEXT = 2000;

type Findings = Pick<
  Report,
  "rankedBy" | "methods" | "comparisons" | "groups" | "overSets" | "differences" | "recommendation"
>;

/** Turns a stream of graded rows into findings. `variants` has the `asked` variants first, and then the baselines. */
export function collector(
  variants: readonly Variant[],
  asked: number,
  matches: ReadonlyMap<Variant, Match>,
  measures: Measures & Pick<Benchmark, "groups">,
  classifier?: Classifier,
) {
  function section() {
    const methods = variants.map((variant) => methodTally(variant, measures));
    const pairs = pairsTally(
      variants.map(({ name }) => name),
      measures,
    );
    return {
      add(trials: readonly GradedTrial[]): void {
        for (const [index, trial] of trials.entries()) methods[index]?.add(trial);
        pairs.add(trials);
      },
      result(rows: number) {
        const results = methods.map((method) => method.result(rows));
        return { methods: withBaselines(results, variants, asked, matches), comparisons: pairs.result() };
      },
    };
  }

  const { main } = measures;
  const scoreOf = ({ grade }: GradedTrial) => main && grade?.metrics?.[main.name];
  const whole = section();
  const classes = variants.map(() => classTally(classifier));
  const groups = new Map<string, ReturnType<typeof section> & { rows: number }>();
  const differences = { total: 0, rows: [] as DifferingRow[] };

  function add(row: Row, trials: readonly GradedTrial[]): void {
    whole.add(trials);
    for (const [index, { answer, grade }] of trials.entries())
      if (grade) classes[index]?.add(row.label, answer, grade.correct);
    if (row.group !== undefined) {
      const group = groups.get(row.group) ?? { ...section(), rows: 0 };
      groups.set(row.group, group);
      group.rows++;
      group.add(trials);
    }
    const shown = trials.slice(0, asked);
    if (!vary(shown.map(({ grade }) => grade?.correct)) && !vary(shown.map(scoreOf))) return;
    if (++differences.total > MOST_DIFFERENCES) return;
    const answers = shown.map((trial, index) => {
      const { status, answer, grade, agreement, runId } = trial;
      const name = variants[index]?.name ?? "";
      return {
        name,
        status,
        answer: bounded(answer),
        correct: grade?.correct ?? null,
        score: scoreOf(trial),
        agreement,
        runId,
      };
    });
    const { id, question, label, group } = row;
    differences.rows.push({ id, question: cut(row.shown ?? question), label: bounded(label), group, answers });
  }

  function findings(rows: number, groupBy: string | undefined): Findings {
    const { methods, comparisons } = whole.result(rows);
    const column = groupBy ?? (groups.size > 0 ? measures.groups?.column : undefined);
    const rank = (value: string) => measures.groups?.order.indexOf(value) ?? 0;
    const values = [...groups]
      .sort(([a], [b]) => rank(a) - rank(b) || a.localeCompare(b, "en", { numeric: true }))
      .map(([value, group]) => ({ value, rows: group.rows, ...group.result(group.rows) }));
    const families = overSets(methods.slice(0, asked), values);
    return {
      ...(main && { rankedBy: main }),
      methods: methods.map((method, index) => {
        const labels = classes[index]?.result();
        return labels ? { ...method, labels } : method;
      }),
      comparisons,
      ...(column !== undefined && { groups: { column, values } }),
      ...(families.length > 0 && { overSets: families }),
      differences,
      recommendation: recommend(methods, comparisons, measures),
    };
  }

  return { add, findings };
}

function vary(values: readonly unknown[]): boolean {
  return new Set(values.filter((value) => value !== undefined)).size > 1;
}

export function cut(text: string): string {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT).toWellFormed()}…` : text;
}

export function bounded(value: unknown): Json {
  if (typeof value === "string") return cut(value);
  const text = JSON.stringify(value ?? null);
  return text.length > LONGEST_TEXT ? cut(text) : JSON.parse(text);
}
