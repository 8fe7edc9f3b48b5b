import { type AcceptanceRule, scoreOf } from "../../config/acceptance.ts";
import { isFinished } from "../job/trial.ts";
import type { Candidate } from "./candidates.ts";
import { bandsOf, certify, cutsOf, errorBound, fewestAccepted, RISK, type Scored } from "./certify.ts";
import type { CurvePoint } from "./report.ts";
import { meanUsage, type Result, type Runner } from "./runner.ts";
import { isSlow, SLOW } from "./search.ts";
import type { Question, TuneRow } from "./split.ts";

export interface Tested {
  readonly row: TuneRow;
  readonly result: Result;
  readonly isRepeat: boolean;
}

interface Test {
  /** In the order in which to use them. */
  readonly questions: readonly Question[];
  readonly maxError?: number;
  readonly isBounded: boolean;
}

const FIRST_ROWS = 8;
/** Past this, more rows add little to what is accepted. A strict `maxError` gets more, in multiples of `fewestAccepted`. */
const MOST = { rows: 1200, multiples: 30 };
const FEWEST_MULTIPLES_WHEN_SLOW = 6;
/** With no certificate to fit, the rows only measure the accuracy. */
const TO_MEASURE = { rows: 300, whenSlow: 60, fewest: 30 };

/** Runs the chosen candidate on questions that had no part in choosing it, as far as the budget goes. */
export async function testHeldOut(runner: Runner, candidate: Candidate, { questions, maxError, isBounded }: Test) {
  const stage = maxError === undefined ? "Measuring" : "Certifying";
  const rowsOf = (count: number) => questions.slice(0, count).flatMap(({ rows }) => rows);
  const searched = runner.finishedBy(candidate);
  if (maxError === undefined && searched.length > 0 && questions.length < TO_MEASURE.fewest) return [];
  if (searched.length === 0) await runner.test(stage, rowsOf(FIRST_ROWS), candidate);

  const known = runner.finishedBy(candidate);
  const usage = meanUsage(known);
  const isShortOfTime = !isBounded && isSlow(candidate.variant, known);
  let count: number;
  if (maxError === undefined) {
    const affordable = (0.9 - runner.spent.share) / runner.shareOf(usage);
    count = Math.min(isShortOfTime ? TO_MEASURE.whenSlow : TO_MEASURE.rows, affordable || 0);
    if (count < TO_MEASURE.fewest) count = searched.length === 0 ? FIRST_ROWS : 0;
  } else {
    const fewest = fewestAccepted(maxError);
    const inTime = isShortOfTime
      ? Math.max(SLOW.testCalls / usage.calls, FEWEST_MULTIPLES_WHEN_SLOW * fewest)
      : Infinity;
    count = Math.min(Math.max(MOST.rows, MOST.multiples * fewest), inTime);
  }
  await runner.test(stage, rowsOf(count), candidate);

  const tested: Tested[] = [];
  for (const { rows } of questions.slice(0, count)) {
    const results = rows.map((row) => ({ row, result: runner.resultOf(candidate, row) }));
    // As a budget runs out, the cheap rows finish and the dear ones do not, so only an unbroken run of rows is a fair sample.
    if (results.some(({ result }) => !result)) break;
    // A row that the provider failed has no answer to accept, here or in a batch.
    const finished = (results as Omit<Tested, "isRepeat">[]).filter(({ result }) => isFinished(result));
    tested.push(...finished.map((one, copy) => ({ ...one, isRepeat: copy > 0 })));
  }
  return tested;
}

export function scoredRows(tested: readonly Omit<Tested, "row">[], prefersShort: boolean): Scored[] {
  return tested.map(({ result: { signals, correct }, isRepeat }) => ({
    score: scoreOf(signals, prefersShort),
    correct,
    isRepeat,
  }));
}

/** The rule that these rows certify, and every threshold that was there to try. */
export function fitRule(
  tested: readonly Tested[],
  fixed: Pick<AcceptanceRule, "maxError" | "prefersShort" | "questionTemplate" | "fileColumn" | "tunedFor">,
) {
  const scored = scoredRows(tested, fixed.prefersShort);
  const conversations = tested.some(({ row }) => (row.messages?.length ?? 1) > 1) || undefined;
  const threshold = certify(scored, fixed.maxError)?.threshold ?? null;
  const curve = cutsOf(scored).map(
    (cut): CurvePoint => ({
      ...cut,
      coverage: scored.filter(({ score }) => score >= cut.threshold).length / scored.length,
      bound: errorBound(cut),
      certified: cut.threshold === threshold,
    }),
  );
  const { maxError, ...rest } = fixed;
  const rule: AcceptanceRule = { maxError, risk: RISK, threshold, ...rest, conversations, bands: bandsOf(scored) };
  return { rule, curve, scored };
}
