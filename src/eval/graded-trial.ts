import { type Compare, comparer } from "../answers/voting/compare.ts";
import { statedOf, vote } from "../answers/voting/vote.ts";
import { CoppiceError, messageOf } from "../core/errors.ts";
import { canonical } from "../core/json.ts";
import type { Method } from "../core/method.ts";
import type { AnswerType, Stated } from "../core/task.ts";
import type { Row } from "../data/dataset.ts";
import type { Benchmark, Grade, Grader } from "./benchmark.ts";
import type { Solver } from "./job/job.ts";
import type { Sample } from "./job/samples.ts";
import { isFinished, type Trial, type Variant } from "./job/trial.ts";
import { variantBeside } from "./job/variants.ts";

/** A trial, with its grade if it finished. */
export interface GradedTrial extends Omit<Trial, "candidates" | "samples"> {
  readonly grade?: Grade & {
    readonly candidates: number;
    readonly anyCorrect: boolean;
    /** For a vote over the first 1, 2, 3… samples. */
    readonly prefixes?: readonly { readonly correct: boolean; readonly tokens: number }[];
  };
}

export interface Grading {
  readonly type: AnswerType;
  readonly grader: Grader;
  readonly judge?: Benchmark["judge"];
  /** Its model judges every variant's answers, so that all are held to one standard. */
  readonly judgeVariant: Variant;
}

/** Gives a function that runs this row under a variant and grades it. The label goes to the grader alone. */
export function rowGrader({ type, grader, judge, judgeVariant }: Grading, row: Row, solve: Solver) {
  // The run has already warned of a comparison that throws.
  const same = comparer(type, row.question, () => {});
  const known = new Map<string, Promise<Grade>>();
  function gradeOf(stated: Stated): Promise<Grade> {
    const key = canonical(statedOf(stated));
    const grade = known.get(key) ?? checkedGrade(grader, row, statedOf(stated));
    known.set(key, grade);
    return grade;
  }

  return async (variant: Variant): Promise<GradedTrial> => {
    const { candidates, samples, ...trial } = await solve(variant);
    if (!isFinished(trial)) return trial;
    const { correct, metrics } = await gradeOf(trial);
    let opinions = {};
    if (judge && trial.answer !== null) {
      const judged = await solve({
        ...variantBeside(judgeVariant, judgeMethod(judge, trial.answer), `judge of ${variant.name}`),
        budget: {},
        judged: trial.answer,
      });
      if (!isFinished(judged)) return { ...trial, status: judged.status, reason: judged.reason, error: judged.error };
      opinions = judged.answer ?? {};
    }
    const others = await Promise.all(candidates.map(gradeOf));
    const grade = {
      correct,
      metrics: { ...metrics, ...opinions },
      candidates: candidates.length,
      anyCorrect: correct || others.some((other) => other.correct),
      prefixes: samples && (await prefixesOf(type, same, samples, gradeOf)),
    };
    return { ...trial, grade };
  };
}

async function checkedGrade(
  grader: Grader,
  { id, question, label, alternatives }: Row,
  stated: Stated,
): Promise<Grade> {
  try {
    const given = await grader({ question, label, ...stated, ...(alternatives && { alternatives }) });
    const grade = typeof given === "boolean" ? { correct: given } : given;
    if (typeof grade?.correct === "boolean") return grade;
    throw new Error(`it returned ${canonical(given)}, not true, false or { correct, metrics }.`);
  } catch (error) {
    throw new CoppiceError("input", `The grader failed on row ${id}: ${messageOf(error)}`, { cause: error });
  }
}

/** The method that has the benchmark's judge rate one answer. */
export function judgeMethod(judge: NonNullable<Benchmark["judge"]>, answer: unknown): Method {
  return async function grade(cx, problem) {
    // A thought of its own, so that no draw is one of those that chose the answer.
    const apart = cx.derive(problem, "grade", problem.value);
    const opinions = await judge(cx, apart, answer);
    if (cx.lost > 0 && Object.keys(opinions).length === 0) return undefined;
    return cx.derive(apart, "opinions", { answer: opinions, reply: { text: "" } });
  };
}

/** Votes as self-consistency does: answers that fail the task's check count only when none passes. */
async function prefixesOf(
  type: AnswerType,
  same: Compare<unknown>,
  samples: readonly Sample[],
  gradeOf: (stated: Stated) => Promise<Grade>,
) {
  const passed: Stated[] = [];
  const failed: Stated[] = [];
  const prefixes = [];
  let tokens = 0;
  for (const sample of samples) {
    tokens += sample.tokens;
    if (sample.vote) (sample.vote.failsCheck ? failed : passed).push(sample.vote);
    const voters = passed.length > 0 ? passed : failed;
    const [winner = -1] = (await vote(type, voters, same))?.winners ?? [];
    prefixes.push({ correct: (await gradeOf(voters[winner] ?? { answer: null })).correct, tokens });
  }
  return prefixes;
}
