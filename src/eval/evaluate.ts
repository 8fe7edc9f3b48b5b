import { type CustomMethods, isBuiltIn, resolveMethod } from "../config/methods.ts";
import type { ModelChoice } from "../config/models.ts";
import { hash } from "../core/json.ts";
import type { Method } from "../core/method.ts";
import { mustBePlayed, type Task } from "../core/task.ts";
import type { Dataset, DatasetOptions, Row } from "../data/dataset.ts";
import { called, isFactory, type MethodFactory } from "../methods/define.ts";
import { methodsWithin, traitsOf } from "../methods/traits.ts";
import { type Match, matchBaselines, mayNeedBaseline, PILOT_ROWS } from "./baselines.ts";
import type { Grader } from "./benchmark.ts";
import { gradeByType } from "./grade.ts";
import { type GradedTrial, type Grading, rowGrader } from "./graded-trial.ts";
import { openData, readingOf } from "./job/data.ts";
import { type Job, type Solver, startJob } from "./job/job.ts";
import { type Data, type JobOptions, readOptions } from "./job/options.ts";
import { NOT_RUN, type Variant } from "./job/trial.ts";
import { variantsOf } from "./job/variants.ts";
import { EVALUATED_LAYOUT, type EvaluatedRow, evaluatedRow } from "./output/evaluated-row.ts";
import { reportFile } from "./output/report-file.ts";
import { rowFile } from "./output/rows.ts";
import { checkGroups, checkLabels, checkOverlap } from "./preflight.ts";
import type { MethodResult, Report } from "./report.ts";
import { classifierFor } from "./results/classes.ts";
import { collector } from "./results/collect.ts";

export interface EvaluateOptions<A = unknown>
  extends Omit<JobOptions<A>, "methods">,
    Pick<DatasetOptions, "answerColumn" | "groupBy" | "decimal"> {
  /**
   * Methods, or their specs, which may name the definitions among them. The default is io, cot and self-consistency,
   * with agents where they can act.
   */
  readonly methods?: readonly (Method | MethodFactory | string)[];
  /** Every method runs on each of these. The default is the embedded model. */
  readonly model?: ModelChoice | readonly ModelChoice[];
  /** Takes the place of the task's own grading. */
  readonly grade?: Grader;
  /** False leaves out the self-consistency that stands beside each costlier method, and the samples that it draws. */
  readonly baseline?: boolean;
  /** An .html file for the report. */
  readonly report?: string;
  /** Hears each row under each method, in input order. */
  readonly onRow?: (row: EvaluatedRow) => void;
}

const OPTIONS = ["grade", "baseline", "report", "onRow", "answerColumn", "groupBy", "decimal"];

/** Compares methods on labelled rows. It throws on bad input, before any call. After that, every ending is in the report. */
export async function evaluate<A = string>(data: Data, given: EvaluateOptions<A> = {}): Promise<Report> {
  const listed = given?.methods === undefined ? undefined : [given.methods].flat();
  const custom = listed?.filter(isFactory).filter((one) => !isBuiltIn(one));
  const options = await readOptions("evaluate", given && { ...given, methods: custom }, OPTIONS);
  const { groupBy, seed = 0 } = options;
  const { dataset, task, benchmark } = await openData(data, options, { labelled: true, ...readingOf(options) });
  if (groupBy !== undefined) await checkGroups(dataset, groupBy);
  const input = typeof data === "string" ? data : undefined;
  const fieldsOf = (row: Row) => ({ question: row.shown ?? row.question });
  const source = { layout: EVALUATED_LAYOUT, input, dataset, fieldsOf };
  const openOut = options.out === undefined ? undefined : rowFile(options.out, source);
  const writeReport = options.report === undefined ? undefined : await reportFile(options.report, input);
  const compared = definesRecipeMethod(listed, options.method, custom) ? undefined : listed;
  const methods = called([compared ?? options.method ?? usualMethods(task, options)].flat()) as (Method | string)[];
  const { variants: asked, rowsAtOnce } = await variantsOf(methods, [options.model].flat(), task, options);
  const ownGrader: Grader | undefined = options.grade ?? (benchmark && ((attempt) => benchmark.grade(attempt)));
  const labelWarning = ownGrader ? undefined : await checkLabels(dataset, task.answer);
  const classifier = await classifierFor(task.answer, dataset);
  const knowledge = asked[0]?.knowledge;
  const overlapWarning = knowledge && (await checkOverlap(dataset, knowledge));
  const grading: Grading = {
    type: task.answer,
    grader: ownGrader ?? ((attempt) => gradeByType(task.answer, attempt)),
    judge: options.grade ? undefined : benchmark?.judge,
    judgeVariant: asked[0] as Variant,
  };

  const job = await startJob(
    { kind: "eval", dataset, variants: asked, rowsAtOnce, input, openOut, grade: options.grade },
    options,
  );
  const { health, progressTracker } = job;
  if (labelWarning) health.warn(labelWarning);
  if (overlapWarning) health.warn(overlapWarning);
  const grades = gradeCache(grading);
  const wantsBaselines = options.baseline !== false && !mustBePlayed(task) && asked.some(mayNeedBaseline);
  const matches = wantsBaselines ? await pilot(job, dataset, asked, grades) : new Map<Variant, Match>();
  const variants = [
    ...new Set([...asked, ...[...matches.values()].flatMap((match) => ("variant" in match ? match.variant : []))]),
  ];
  const results = collector(variants, asked.length, matches, (options.grade ? undefined : benchmark) ?? {}, classifier);
  job.table.describe(variants);

  await job.pass(dataset.rows(), {
    work: (row, solve) => grades.of(row, variants, solve),
    lines: (row, trials) => variants.map((variant, index) => evaluatedRow(row, variant, trials[index] ?? NOT_RUN)),
    take(row, trials) {
      results.add(row, trials);
      job.table.add(row, trials);
      for (const [index, variant] of variants.entries()) {
        const trial = trials[index] ?? NOT_RUN;
        health.count(variant, trial);
        options.onRow?.(evaluatedRow(row, variant, trial));
      }
    },
  });
  await job.close();

  const findings = results.findings(dataset.count, groupBy);
  // A lost game has no answer and no label, and is no sign of a wrong setup.
  for (const message of mustBePlayed(task) ? [] : doubtsAbout(findings)) health.warn(message);
  const runId = idToStore(job, findings);
  const report = (): Report => ({
    runId,
    ...health.outcome(),
    data: { name: dataset.name, rows: dataset.count, fingerprint: dataset.fingerprint },
    task: task.name,
    seed,
    ...findings,
    recommendation: health.outcome().status === "failed" ? null : findings.recommendation,
    warnings: health.warnings(),
    usage: progressTracker.progress().usage,
    seconds: progressTracker.seconds(),
  });
  try {
    writeReport?.(report(), health.warn);
  } catch (error) {
    health.fail(error);
  }
  job.finish(report());
  return report();
}

/** A finished evaluation is replaced only by one that adds to it, so any other result is stored under an id of its own. */
function idToStore({ id, earlierResult, health }: Job, { methods }: Pick<Report, "methods">): string {
  const scoreOf = ({ name, n, correct, metrics }: MethodResult) => hash([name, n, correct, metrics]);
  const { status } = health.outcome();
  const isKeptUp = (old: MethodResult) =>
    methods.some((now) => scoreOf(now) === scoreOf(old) || (now.name === old.name && now.n > old.n));
  const earlier = earlierResult as unknown as Report | undefined;
  if (!earlier || (status === "finished" && earlier.methods.every(isKeptUp))) return id;
  const own = hash([id, status, methods.map(scoreOf)]).slice(0, 12);
  health.warn(`These results differ from the stored ones, which stay as ${id}. These are stored as ${own}.`);
  return own;
}

/** Whether the list holds only the user's definitions, and is there because the recipe's method names one of them. */
function definesRecipeMethod(listed: readonly unknown[] = [], method: unknown, methods: CustomMethods = []): boolean {
  if (typeof method !== "string" || methods.length === 0 || methods.length < listed.length) return false;
  const named = methodsWithin(resolveMethod(method, methods)).map((one) => traitsOf(one).name);
  return methods.some(({ definition }) => named.includes(definition.name));
}

function usualMethods(task: Task, { examples }: Pick<JobOptions, "examples">): string[] {
  if (mustBePlayed(task)) return ["act", "react"];
  if (examples && task.answer.kind === "label") return ["nearest(sure=0)", "nearest", "io"];
  return ["io", "cot", "self-consistency", ...(task.environment || task.tools?.length ? ["react"] : [])];
}

/** Grades rows, and remembers those of the pilot so that the full pass does not run them again. */
function gradeCache(grading: Grading) {
  const kept = new Map<string, GradedTrial>();
  return {
    async of(row: Row, variants: readonly Variant[], solve: Solver): Promise<GradedTrial[]> {
      const gradeUnder = rowGrader(grading, row, solve);
      const trials: GradedTrial[] = [];
      for (const variant of variants) {
        const key = `${row.index} ${variant.key}`;
        const one = kept.get(key) ?? (await gradeUnder(variant));
        if (row.index < PILOT_ROWS) kept.set(key, one);
        trials.push(one);
      }
      return trials;
    },
  };
}

/** Sizes the baselines on the first rows, so that the rest need one pass, and an early end leaves whole rows. */
async function pilot(job: Job, dataset: Dataset, asked: readonly Variant[], grades: ReturnType<typeof gradeCache>) {
  const rows: Row[] = [];
  try {
    for await (const row of dataset.rows()) if (rows.push(row) === PILOT_ROWS) break;
  } catch (error) {
    job.health.fail(error);
  }
  return matchBaselines(asked, async (variants) => {
    const table: GradedTrial[][] = [];
    await job.pass(rows, {
      keep: true,
      work: (row, solve) => grades.of(row, variants, solve),
      take: (_, one) => table.push(one),
    });
    return variants.map((_, column) => table.map((trials) => trials[column] ?? NOT_RUN));
  });
}

/** Signs that a low score comes from the setup and not from the method. */
function doubtsAbout({ methods, rankedBy }: Pick<Report, "methods" | "rankedBy">): string[] {
  const doubts = methods
    .filter(({ n, unanswered }) => unanswered > 1 && unanswered > n / 5)
    .map(
      ({ name, n, unanswered }) =>
        `${name} gave no answer on ${unanswered} of ${n} rows, which count as wrong. --out gives each row's reason.`,
    );
  if (!rankedBy && methods.some(({ n }) => n > 0) && methods.every(({ correct }) => correct === 0)) {
    const advice = methods.some(({ metrics }) => Object.keys(metrics).length > 0)
      ? "Go by the task's own measures."
      : "Compare the answers with the labels (--out), and check --task.";
    doubts.push(`No method got a row right. ${advice}`);
  }
  return doubts;
}
