import { examplesOf } from "../../config/examples/file.ts";
import { taskFromExamples } from "../../config/examples/index.ts";
import { labelSet } from "../../config/examples/labels.ts";
import { duplicateKey } from "../../config/examples/neighbours.ts";
import { resolveKnowledge } from "../../config/knowledge.ts";
import type { Setup } from "../../config/layers.ts";
import { isBuiltIn, methodFor, resolveMethod } from "../../config/methods.ts";
import { type ModelChoice, nameOf } from "../../config/models.ts";
import { checkValue, errorRate } from "../../config/values.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { Method } from "../../core/method.ts";
import { mustBePlayed, type Task } from "../../core/task.ts";
import type { Dataset } from "../../data/dataset.ts";
import { called, isFactory } from "../../methods/define.ts";
import type { Grader } from "../benchmark.ts";
import type { EvaluateOptions } from "../evaluate.ts";
import { plural } from "../format.ts";
import { READING } from "../job/data.ts";
import { type Data, readOptions } from "../job/options.ts";
import type { Variant } from "../job/trial.ts";
import { variantsOf } from "../job/variants.ts";
import { checkLabels } from "../preflight.ts";
import { classifierFor } from "../results/classes.ts";
import { openWithReviews } from "../review/labels.ts";
import { type Lesson, type Seat, type Situation, singleMethods } from "./candidates.ts";
import { lessonFrom, rowsToTeach } from "./learn.ts";
import { shuffled, type TuneRow } from "./split.ts";

export interface TuneOptions<A = unknown>
  extends Omit<EvaluateOptions<A>, "baseline" | "onRow" | "groupBy" | "repeat"> {
  /** The only candidates, each on every model. By default it picks its own. */
  readonly methods?: EvaluateOptions["methods"];
  /** The models that the recipe may use. Where their prices are unknown, put the cheapest first. */
  readonly model?: EvaluateOptions["model"];
  /** Certifies a rule under which at most this share of the accepted answers is wrong. */
  readonly maxError?: number;
  /** A .json file for the recipe. */
  readonly out?: string;
  /** @internal What the command line was given, and the path of each method that came from a file. */
  readonly command?: { readonly setup: Setup; readonly files: ReadonlyMap<unknown, string> };
}

const OPTIONS = ["grade", "report", "maxError", "command", ...READING.filter((name) => name !== "groupBy")];
const NUMBER = /^\W*\d[\d\s.,/]*\S*$/;

export type Plan = Awaited<ReturnType<typeof planTuning>>;

/** Reads the options and the rows, and finds all that can be found wrong before any call. */
export async function planTuning(data: Data, given: TuneOptions) {
  const listed = given?.methods === undefined ? [] : [given.methods].flat();
  const custom = given?.command?.setup.objects.methods ?? listed.filter(isFactory).filter((one) => !isBuiltIn(one));
  const read = await readOptions("tune", given && { ...given, methods: custom }, OPTIONS);
  checkValue(errorRate, read.maxError, "maxError");
  const { names, models } = namedModels(read);
  const options = { ...read, models, acceptance: undefined, out: undefined };
  const { maxError, examples, seed = 0 } = options;
  const { dataset, task, benchmark, linkReviews } = await openWithReviews(data, options);
  const { rows, unusable } = await usableRows(dataset, examples);
  const { questions, cannotTest, cannotCertify } = shuffled(rows, seed);
  const situation = situationOf(
    task,
    questions.map(({ rows: [first] }) => first),
    options,
  );
  const asked = called(listed.length > 0 ? listed : [options.method ?? []].flat()) as (Method | string)[];
  const methods = asked.map((method) => resolveMethod(method, custom));
  const opening = methods.length > 0 ? methods : singleMethods(situation).slice(0, 1);

  async function seatsWith(lesson: Lesson): Promise<(Seat & { readonly rowsAtOnce: number })[]> {
    const { instructions = task.instructions } = lesson;
    const taught = { ...taskFromExamples(task, lesson.examples), instructions };
    const { variants, rowsAtOnce } = await variantsOf(opening, names, taught, { ...options, ...lesson });
    return names.map((name, index) => {
      const variant = variants[index * opening.length] as Variant;
      return { name, variant, variants, lesson, rowsAtOnce };
    });
  }

  const isRefused = (method: Method) => {
    try {
      return !methodFor(task, method, situation.knowledge, custom, examples !== undefined);
    } catch {
      return true;
    }
  };
  // A method may work only with examples. If it is refused for another cause, it is refused with them too.
  const lesson =
    !examples && methods.some(isRefused)
      ? lessonFrom(questions, rowsToTeach(questions.length, cannotCertify, maxError))
      : {};
  const taken = Math.max(cannotCertify, (maxError !== undefined && lesson.examples?.length) || 0);
  const seats = await seatsWith(lesson);
  const isTyped = situation.hasLabels || task.answer.kind === "json";
  // A label shows no working, so it teaches nothing of how to reach a number.
  const mayLearn =
    !(examples ?? lesson.examples) &&
    options.shots !== 0 &&
    !mustBePlayed(task) &&
    rows.every(({ messages, label }) => !messages && label !== undefined) &&
    (isTyped || (methods.length === 0 && !situation.hasNumbers && task.answer.kind !== "choice"));

  const grader: Grader | undefined = options.grade ?? (benchmark && ((attempt) => benchmark.grade(attempt)));
  const overlap =
    examples &&
    maxError !== undefined &&
    cannotCertify > cannotTest &&
    `${plural(cannotCertify - cannotTest, "question")} cannot certify, being among the examples. With no --examples, tune divides the rows itself.`;
  const warnings = [!grader && (await checkLabels(dataset, task.answer)), unusable, overlap];
  return {
    options,
    dataset,
    linkReviews,
    grader,
    warnings: warnings.filter((warning) => typeof warning === "string"),
    situation,
    questions,
    taken,
    cannotTest,
    methods,
    seats,
    seatsWith,
    mayLearn,
    classifier: await classifierFor(
      situation.hasLabels ? taskFromExamples(task, examplesOf(rows)).answer : task.answer,
      dataset,
    ),
  };
}

async function usableRows(dataset: Dataset, examples: TuneOptions["examples"] = []) {
  const shown = new Set(examples.map(({ question }) => duplicateKey(question)));
  const rows: TuneRow[] = [];
  const faulty: TuneRow[] = [];
  for await (const row of dataset.rows()) {
    if (row.fault) faulty.push(row);
    else rows.push(shown.size > 0 && shown.has(duplicateKey(row.question)) ? { ...row, isExample: true } : row);
  }
  const [first] = faulty;
  const unusable = first && `${plural(faulty.length, "row")} cannot be used. Row ${first.id}: ${first.fault}`;
  if (unusable && rows.length === 0) throw new CoppiceError("input", unusable);
  return { rows, unusable };
}

function situationOf(task: Task, rows: readonly TuneRow[], { knowledge, maxError }: TuneOptions): Situation {
  const { kind } = task.answer;
  const hasLabels =
    kind === "label" || (kind === "auto" && !!labelSet(rows.map(({ label }) => ({ answer: label ?? "" }))));
  const numbers = rows.filter(({ label }) => NUMBER.test(String(label).slice(0, 100))).length;
  const hasNumbers =
    kind === "number" || kind === "math" || (kind === "auto" && !hasLabels && numbers > rows.length * 0.8);
  return { task, hasLabels, hasNumbers, knowledge: resolveKnowledge(knowledge), certifies: maxError !== undefined };
}

/** Gives each model a name, by which a method's spec can call on it. */
function namedModels({ model = "local", models: aliases = {} }: Pick<TuneOptions, "model" | "models">) {
  const models: Record<string, ModelChoice> = { ...aliases };
  const names = [model].flat().map((choice: ModelChoice) => {
    if (typeof choice === "string" && Object.hasOwn(aliases, choice)) return choice;
    const isTaken = (name: string) => Object.hasOwn(models, name) && models[name] !== choice;
    let name = nameOf(choice);
    for (let copy = 2; isTaken(name); copy++) name = `${nameOf(choice)}#${copy}`;
    models[name] = choice;
    return name;
  });
  return { names: [...new Set(names)], models };
}
