import { comparer } from "../../answers/voting/compare.ts";
import { groupBy } from "../../core/json.ts";
import type { Budget, Usage } from "../../core/result.ts";
import { backersOf, type Opinion } from "../../methods/agree.ts";
import type { Grader } from "../benchmark.ts";
import { gradeByType } from "../grade.ts";
import { type GradedTrial, type Grading, rowGrader } from "../graded-trial.ts";
import type { Job } from "../job/job.ts";
import { isFinished, NOT_RUN, type Variant } from "../job/trial.ts";
import { addUsage, NO_USAGE, tokensOf } from "../job/usage.ts";
import type { Candidate, Seat } from "./candidates.ts";
import type { Attempted } from "./choose.ts";
import type { TuneRow } from "./split.ts";

/** How one row went under one candidate, whether it was run or replayed from its opinions. */
export type Result = Attempted & Omit<GradedTrial, "grade">;

/** Of a time limit, the search leaves the rest for certifying. */
const SEARCH_TIME = 0.4;

export type Runner = ReturnType<typeof openRunner>;

/** Runs candidates on rows, each at most once, and keeps the search's accounts. */
export function openRunner(job: Job, grader: Grader | undefined, budget: Budget) {
  const { health, progressTracker } = job;
  const results = new Map<Candidate, Map<TuneRow, Result>>();
  const resultsOf = (candidate: Candidate) =>
    results.get(candidate) ?? (results.set(candidate, new Map()).get(candidate) as Map<TuneRow, Result>);
  // Stored replies count as if paid for again, so that a resumed search decides as it did before.
  const spent = { share: 0, calls: 0 };

  /** The share of the tightest limit that this takes. */
  function shareOf(usage: Usage): number {
    const { calls = Infinity, tokens = Infinity, costUsd = Infinity } = budget;
    return Math.max(usage.calls / calls || 0, tokensOf(usage) / tokens || 0, (usage.costUsd ?? 0) / costUsd || 0);
  }

  async function resultOn(row: TuneRow, candidate: Candidate, grade: ReturnType<typeof rowGrader>, replays: boolean) {
    const known = resultsOf(candidate).get(row);
    if (known) return known;
    let result: Result;
    if (candidate.opinions && replays) {
      result = await replayed(candidate.opinions, row, (one) => resultOn(row, one, grade, true));
    } else {
      const { grade: graded, ...trial } = await grade(candidate.variant);
      result = { ...trial, correct: graded?.correct ?? false };
      const shared = (candidate.over && resultsOf(candidate.over.first).get(row)?.usage) ?? NO_USAGE;
      spent.share += Math.max(0, shareOf(trial.usage) - shareOf(shared));
      spent.calls += Math.max(0, trial.usage.calls - shared.calls);
    }
    if (result.status !== "not-run") resultsOf(candidate).set(row, result);
    return result;
  }

  /** What `agree` would have made of these candidates' answers. Only those that it would have asked are run. */
  async function replayed(voices: readonly Candidate[], row: TuneRow, ask: (one: Candidate) => Promise<Result>) {
    const same = comparer((voices[0] as Candidate).variant.task.answer, row.question, () => {});
    const heard: { result: Result; opinion: Opinion }[] = [];
    let usage = NO_USAGE;
    let backers: number[] = [];
    for (const voice of voices) {
      if (backers.length > 1) break;
      const result = await ask(voice);
      if (!isFinished(result)) return result;
      const { answer, unit, check, agreement } = result;
      const opinion = answer === null ? undefined : { answer, unit, failsCheck: check === 0 };
      if (voice.isPair) heard.push({ result, opinion: agreement === 1 ? opinion : undefined });
      heard.push({ result, opinion });
      usage = addUsage(usage, result.usage);
      backers = await backersOf(
        heard.map((one) => one.opinion),
        same,
      );
    }
    const { result } = heard[backers[0] ?? 0] as (typeof heard)[number];
    const agreement = backers.length / heard.length;
    const signals = result.signals && { ...result.signals, agreement, outputTokens: usage.outputTokens };
    return { ...result, agreement, signals, usage };
  }

  const isLate = () => progressTracker.seconds() > (budget.seconds ?? Infinity) * SEARCH_TIME;

  async function pass(stage: string, rows: readonly TuneRow[], candidates: readonly Candidate[], isSearch: boolean) {
    for (const [variants, alike] of groupBy(candidates, ({ seat }) => seat.variants)) {
      const due = rows.filter((row) => alike.some((one) => !resultsOf(one).has(row)));
      if (due.length === 0 || health.isEnding()) continue;
      await job.setWorkersTo(variants);
      await passUnderLesson(stage, due, alike, isSearch);
    }
  }

  async function passUnderLesson(
    stage: string,
    due: readonly TuneRow[],
    candidates: readonly Candidate[],
    isSearch: boolean,
  ) {
    const [{ variant }] = candidates as [Candidate];
    // With no task named, examples give the answers a list of labels.
    const type = variant.task.answer;
    const grading = {
      type,
      grader: grader ?? ((attempt) => gradeByType(type, attempt)),
      judgeVariant: variant,
    } satisfies Grading;
    function* untilEnd() {
      for (const row of due) if (!health.isEnding() && !(isSearch && isLate())) yield row;
    }
    await job.pass(untilEnd(), {
      stage: { name: stage, rows: due.length },
      keep: true,
      async work(row, solve) {
        const grade = rowGrader(grading, row, solve);
        const ended: Result[] = [];
        for (const candidate of candidates) ended.push(await resultOn(row, candidate, grade, isSearch));
        return ended;
      },
      take(_, ended) {
        // One candidate that keeps failing is dropped. The job ends only when they all do.
        health.count(variant, ended.find(isFinished) ?? (ended[0] as Result));
      },
    });
  }

  return {
    spent,
    shareOf,
    /** Whether the search has to stop here. */
    isOver: () => health.isEnding() || isLate(),
    warn: health.warn,
    resultOf: (candidate: Candidate, row: TuneRow) => resultsOf(candidate).get(row),
    finishedBy: (candidate: Candidate) => [...resultsOf(candidate).values()].filter(isFinished),
    search: (stage: string, rows: readonly TuneRow[], candidates: readonly Candidate[]) =>
      pass(stage, rows, candidates, true),
    /** Makes a call that is not graded, on behalf of a row, and gives its answer. */
    async ask(stage: string, row: TuneRow, { variants }: Seat, variant: Variant): Promise<unknown> {
      let ended = NOT_RUN;
      await job.setWorkersTo(variants);
      await job.pass([row], {
        stage: { name: stage, rows: 1 },
        work: (_, solve) => solve(variant),
        take: (_, trial) => {
          ended = trial;
        },
      });
      spent.share += shareOf(ended.usage);
      spent.calls += ended.usage.calls;
      return ended.answer;
    },
    /** Runs the candidate just as its recipe will, with nothing replayed. */
    test: (stage: string, rows: readonly TuneRow[], candidate: Candidate) => pass(stage, rows, [candidate], false),
  };
}

export function meanUsage(results: readonly Pick<Result, "usage">[]): Usage {
  const { calls, inputTokens, outputTokens, costUsd } = results.map(({ usage }) => usage).reduce(addUsage, NO_USAGE);
  const each = (total: number) => total / Math.max(1, results.length);
  const tokens = { inputTokens: each(inputTokens), outputTokens: each(outputTokens) };
  return { ...NO_USAGE, calls: each(calls), ...tokens, costUsd: costUsd && each(costUsd) };
}
