import { partsOf } from "../../config/certificate.ts";
import type { Setup } from "../../config/layers.ts";
import { hasWholeSpec, isBuiltIn, resolveMethod } from "../../config/methods.ts";
import { type ModelChoice, nameOf } from "../../config/models.ts";
import type { LoadedMethod } from "../../config/modules.ts";
import { type Recipe, setupOf } from "../../config/recipe.ts";
import { checkValue, errorRate } from "../../config/values.ts";
import { CoppiceError } from "../../core/errors.ts";
import { defined } from "../../core/json.ts";
import type { Method } from "../../core/method.ts";
import { called, isFactory } from "../../methods/define.ts";
import type { EvaluateOptions } from "../evaluate.ts";
import { plural } from "../format.ts";
import { gradeByType } from "../grade.ts";
import type { Grading } from "../graded-trial.ts";
import { openData, readingOf } from "../job/data.ts";
import { startJob } from "../job/job.ts";
import { type Data, readOptions } from "../job/options.ts";
import type { Variant } from "../job/trial.ts";
import { variantsOf } from "../job/variants.ts";
import { tuneReportFile } from "../output/report-file.ts";
import { checkLabels } from "../preflight.ts";
import { type Candidate, type Seat, type Situation, singleMethods } from "./candidates.ts";
import { RISK } from "./certify.ts";
import { findingsOf, labelsNeeded } from "./findings.ts";
import { fitRule, scoredRows, testHeldOut } from "./held-out.ts";
import { carriedOver, modelInRecipe, plainRecipe, recipeFile } from "./recipe.ts";
import type { TuneReport } from "./report.ts";
import { openRunner } from "./runner.ts";
import { search } from "./search.ts";
import { shuffled, type TuneRow } from "./split.ts";
import { verdictOf } from "./verdict.ts";

export interface TuneOptions<A = unknown>
  extends Omit<EvaluateOptions<A>, "baseline" | "onRow" | "groupBy" | "repeat" | "methods" | "model" | "out"> {
  /** The only candidates, each on every model. By default it picks its own. */
  readonly methods?: EvaluateOptions["methods"];
  /** The models that the recipe may use. Where their prices are unknown, put the cheapest first. */
  readonly model?: EvaluateOptions["model"];
  /** Certifies a rule under which at most this share of the accepted answers is wrong. */
  readonly maxError?: number;
  /** A .json file for the recipe. */
  readonly out?: string;
  /** @internal What the command line was given, and what it calls each method that came from a file. */
  readonly command?: { readonly setup: Setup; readonly files: ReadonlyMap<unknown, string> };
}

const OPTIONS = ["grade", "report", "answerColumn", "decimal", "maxError", "command"];

/** Finds the cheapest recipe that does well on labelled rows, and with `maxError` certifies which of its answers to accept. */
export async function tune<A = string>(data: Data, given: TuneOptions<A> = {}): Promise<TuneReport> {
  const listed = given?.methods === undefined ? [] : [given.methods].flat();
  const custom = given?.command?.setup.objects.methods ?? listed.filter(isFactory).filter((one) => !isBuiltIn(one));
  const read = await readOptions("tune", given && { ...given, methods: custom }, OPTIONS);
  checkValue(errorRate, read.maxError, "maxError");
  const { maxError, out, seed = 0, budget = {} } = read;
  const { names, models } = namedModels(read);
  const options = { ...read, models, acceptance: undefined, out: undefined };
  const { dataset, task, benchmark } = await openData(data, options, { labelled: true, ...readingOf(options) });
  const [rows, faulty]: [TuneRow[], TuneRow[]] = [[], []];
  for await (const row of dataset.rows()) (row.fault ? faulty : rows).push(row);
  const unusable =
    faulty[0] && `${plural(faulty.length, "row")} cannot be used. Row ${faulty[0].id}: ${faulty[0].fault}`;
  if (unusable && rows.length === 0) throw new CoppiceError("input", unusable);
  const { questions, teachOnly } = shuffled(rows, seed);

  const setup = given.command?.setup ?? setupOf({ ...given, methods: undefined, model: undefined });
  const base: Recipe = { version: 1, ...(dataset.format && { task: dataset.format.task }), ...carriedOver(setup) };
  const input = typeof data === "string" ? data : undefined;
  const draft = {
    ...base,
    models: Object.fromEntries(names.map((name) => [name, modelInRecipe(models[name] as ModelChoice)])),
  };
  const writeRecipe = out === undefined ? undefined : recipeFile(out, input, setup.folder, draft);
  const writeReport = options.report === undefined ? undefined : await tuneReportFile(options.report, input);

  const asked = called(listed.length > 0 ? listed : [options.method ?? []].flat()) as (Method | string)[];
  const methods = asked.map((method) => resolveMethod(method, custom));
  const situation: Situation = {
    task,
    hasLabels: task.answer.kind === "label",
    hasNumbers: rows.every(({ label }) => /\d/.test(String(label))),
    hasKnowledge: options.knowledge !== undefined,
    certifies: maxError !== undefined,
  };
  const opening = methods.length > 0 ? methods : singleMethods(situation).slice(0, 1);
  const { variants, rowsAtOnce } = await variantsOf(opening, names, task, options);
  const seats = names.map((name, index): Seat => ({ name, variant: variants[index * opening.length] as Variant }));
  const grader = options.grade ?? (benchmark && ((attempt) => benchmark.grade(attempt)));
  const labelWarning = grader ? undefined : await checkLabels(dataset, task.answer);
  const grading: Grading = {
    type: task.answer,
    grader: grader ?? ((attempt) => gradeByType(task.answer, attempt)),
    judgeVariant: variants[0] as Variant,
  };

  const work = { dataset, variants, rowsAtOnce, input, grade: options.grade, goal: [maxError, methods.length] };
  const job = await startJob({ kind: "tune", ...work }, options);
  const { health, progressTracker } = job;
  for (const warning of [labelWarning, unusable]) if (warning) health.warn(warning);
  const runner = openRunner(job, grading, budget);
  const isBounded = [budget.calls, budget.tokens, budget.seconds].some((limit) => limit !== undefined);
  const found = await search({ runner, situation, questions, teachOnly, seats, methods, maxError, isBounded });
  const { candidate, prefersShort } = found;
  const unused = questions.slice(Math.max(found.used, teachOnly)).reverse();
  const tested = await testHeldOut(runner, candidate, { questions: unused, maxError, isBounded });
  await job.close();

  const untuned = recipeOf(candidate);
  const scored = scoredRows(tested, prefersShort);
  const tunedFor = partsOf(untuned, candidate.variant);
  const conversations = tested.some(({ row }) => (row.messages?.length ?? 1) > 1) || undefined;
  const fitted =
    maxError === undefined ? undefined : fitRule(scored, { maxError, prefersShort, conversations, tunedFor });
  const recipe: Recipe = defined({ ...untuned, acceptance: fitted?.rule });
  const { plain, leftOut } = plainRecipe(recipe);
  const isWanted = () => ["finished", "stopped"].includes(health.outcome().status);
  const findings = findingsOf(found, tested);

  function recipeOf({ model, variant }: Candidate): Recipe {
    const method: LoadedMethod = variant.method;
    const inRecipe = (name: string) =>
      modelInRecipe(models[name] as ModelChoice, seats.find((seat) => seat.name === name)?.variant.model.name);
    const others = method.models?.filter((one): one is string => typeof one === "string" && Object.hasOwn(models, one));
    // What `local` means depends on the weights that are on disk.
    const main = model === "local" ? variant.model.name : model;
    const listed = [[main, inRecipe(model)], ...(others ?? []).map((name) => [name, inRecipe(name)])];
    return {
      ...base,
      method: given.command?.files.get(method) ?? (hasWholeSpec(method, custom) ? method.spec : method),
      model: main,
      // A name that needs no settings stands for itself, unless it would then share the first model's endpoint.
      models: listed.length === 1 && inRecipe(model) === main ? undefined : Object.fromEntries(listed),
    };
  }

  function report(held: Recipe): TuneReport {
    const point = isWanted() ? fitted?.curve.find(({ certified }) => certified) : undefined;
    const facts = {
      runId: job.id,
      recipe: isWanted() ? (out ?? held) : null,
      certified: point !== undefined,
      maxError: maxError ?? null,
      coverage: fitted ? (point?.coverage ?? 0) : null,
      ...health.outcome(),
      data: { name: dataset.name, rows: dataset.count, fingerprint: dataset.fingerprint },
      task: task.name,
      seed,
      rows: {
        distinct: questions.length,
        searched: found.used,
        examples: 0,
        heldOut: tested.filter(({ isRepeat }) => !isRepeat).length,
      },
      ...findings,
      certificate: fitted && {
        risk: RISK,
        ids: tested.map(({ row }) => row.id),
        curve: fitted.curve,
        labelsNeeded: point ? undefined : labelsNeeded(fitted.rule, found, scored, questions.length - unused.length),
      },
      warnings: health.warnings(),
      usage: progressTracker.progress().usage,
      seconds: progressTracker.seconds(),
    };
    return { ...facts, verdict: verdictOf(facts) };
  }

  if (found.raced?.isCutShort && isBoundedAtAll(budget) && isWanted()) {
    health.warn(
      `The budget left room to compare the candidates on only ${found.used} rows. A larger one may find a better recipe.`,
    );
  }
  try {
    if (isWanted()) {
      writeRecipe?.(plain, health.warn);
      if (writeRecipe && leftOut.length > 0) {
        health.warn(`${out} cannot hold ${leftOut.join(", ")}. Give the same again when you run it, as now.`);
      }
      writeReport?.(report(plain));
    }
  } catch (error) {
    health.fail(error);
  }
  job.finish(report(plain));
  return report(recipe);
}

const isBoundedAtAll = (budget: object) => Object.keys(defined(budget)).length > 0;

/** Gives each model a name, by which a method's spec can call on it. */
function namedModels({ model = "local", models: aliases = {} }: Pick<TuneOptions, "model" | "models">) {
  const models: Record<string, ModelChoice> = { ...aliases };
  const names = [model].flat().map((choice: ModelChoice) => {
    if (typeof choice === "string" && Object.hasOwn(aliases, choice)) return choice;
    let name = nameOf(choice);
    for (let copy = 2; Object.hasOwn(models, name) && models[name] !== choice; copy++)
      name = `${nameOf(choice)}#${copy}`;
    models[name] = choice;
    return name;
  });
  return { names: [...new Set(names)], models };
}
