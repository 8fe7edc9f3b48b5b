import { partsOf } from "../../config/certificate.ts";
import { type Recipe, setupOf } from "../../config/recipe.ts";
import { defined } from "../../core/json.ts";
import { plural } from "../format.ts";
import { startJob } from "../job/job.ts";
import type { Data } from "../job/options.ts";
import { tuneReportFile } from "../output/report-file.ts";
import { findingsOf } from "./findings.ts";
import { fitRule, testHeldOut } from "./held-out.ts";
import { planTuning, type TuneOptions } from "./plan.ts";
import { plainRecipe, recipeFile, recipeMaker } from "./recipe.ts";
import type { TuneReport } from "./report.ts";
import { openRunner } from "./runner.ts";
import { search } from "./search.ts";
import { verdictOf } from "./verdict.ts";

/**
 * Finds the cheapest recipe that does well on labelled rows, and with `maxError` certifies which of its answers to
 * accept. It throws on bad input, before any call. After that, every ending is in the report.
 */
export async function tune<A = string>(data: Data, given: TuneOptions<A> = {}): Promise<TuneReport> {
  const plan = await planTuning(data, given as TuneOptions);
  const { options, dataset, questions, seats, methods } = plan;
  const { maxError, questionTemplate, grade, seed = 0, budget = {} } = options;
  const { out, command } = given;
  const input = typeof data === "string" ? data : undefined;
  const setup = command?.setup ?? setupOf({ ...given, methods: undefined, model: undefined });
  const recipes = recipeMaker(plan, setup);
  const writeRecipe = out === undefined ? undefined : recipeFile(out, input, setup.folder, recipes.draft);
  const writeReport = options.report === undefined ? undefined : await tuneReportFile(options.report, input);

  const [{ variants, rowsAtOnce }] = seats as [(typeof seats)[number]];
  const goal = [maxError, methods.length, options.shots, options.embedding];
  const job = await startJob({ kind: "tune", dataset, variants, rowsAtOnce, input, grade, goal }, options);
  const { health, progressTracker } = job;
  for (const warning of plan.warnings) health.warn(warning);
  const runner = openRunner(job, plan.grader, budget);
  const isBounded = [budget.calls, budget.tokens, budget.seconds].some((limit) => limit !== undefined);
  const found = await search({ ...plan, runner, maxError, isBounded });
  const { candidate, prefersShort } = found;
  const unused = questions.slice(found.taken).reverse();
  const tested = await testHeldOut(runner, candidate, { questions: unused, maxError, isBounded });
  await job.close();

  const untuned = recipes.of(candidate);
  const tunedFor = partsOf({ ...untuned, methods: options.methods }, candidate.variant);
  const fileColumn = options.fileColumn && dataset.questionColumns[0];
  const fitted =
    maxError === undefined
      ? undefined
      : fitRule(tested, { maxError, prefersShort, questionTemplate, fileColumn, tunedFor });
  const recipe: Recipe = defined({ ...untuned, acceptance: fitted?.rule });
  const { plain, leftOut } = plainRecipe(recipe);
  const findings = findingsOf(found, plan, tested, fitted);
  const hasRecipe = () => ["finished", "stopped"].includes(health.outcome().status);

  function report(held: Recipe): TuneReport {
    const point = hasRecipe() ? fitted?.curve.find(({ certified }) => certified) : undefined;
    const facts = {
      runId: job.id,
      recipe: hasRecipe() ? (out ?? held) : null,
      certified: point !== undefined,
      maxError: maxError ?? null,
      coverage: fitted ? (point?.coverage ?? 0) : null,
      ...health.outcome(),
      data: { name: dataset.name, rows: dataset.count, fingerprint: dataset.fingerprint },
      reading: defined({ questionColumn: options.questionColumn, questionTemplate, fileColumn }),
      task: plan.situation.task.name,
      seed,
      ...findings,
      // The rows so far may pass, but a job that did not end makes no promise.
      ...(!hasRecipe() && { certificate: undefined }),
      warnings: health.warnings(),
      usage: progressTracker.progress().usage,
      seconds: progressTracker.seconds(),
    };
    return { ...facts, verdict: verdictOf(facts) };
  }

  if (hasRecipe()) {
    if (found.raced?.isCutShort && Object.keys(defined(budget)).length > 0) {
      const rows = plural(found.searched, "row");
      health.warn(
        `The budget left room to compare the candidates on only ${rows}. A larger one may find a better recipe.`,
      );
    }
    if (writeRecipe && leftOut.length > 0) {
      health.warn(`${out} cannot hold ${leftOut.join(", ")}. Give the same again when you run it, as now.`);
    }
    try {
      plan.linkReviews(candidate.variant.task, candidate.variant.examples?.id);
      writeRecipe?.(plain, health.warn);
      writeReport?.(report(plain));
    } catch (error) {
      health.fail(error);
    }
  }
  job.finish(report(plain));
  return report(recipe);
}
