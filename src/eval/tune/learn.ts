import { examplesOf } from "../../config/examples/file.ts";
import { groupBy } from "../../core/json.ts";
import { nearest } from "../../methods/nearest.ts";
import { isFinished } from "../job/trial.ts";
import { rowHash } from "../own-examples.ts";
import { FEWEST_FAILURES, MOST_FAILURES, rewriter } from "../rewrite.ts";
import { type Candidate, candidateOf, type Lesson, type Seat } from "./candidates.ts";
import { fewestAccepted } from "./certify.ts";
import { accuracyOf, lead, TOLERANCE } from "./choose.ts";
import { type Race, race } from "./race.ts";
import type { Runner } from "./runner.ts";
import type { Question } from "./split.ts";

export interface Learning {
  readonly runner: Runner;
  readonly questions: readonly Question[];
  /** How many of them, from the front, the trial may use. */
  readonly trialRows: number;
  /** The candidate, with no examples, that they have to beat. */
  readonly plain: Candidate;
  /** Without them the model is not told the labels, so they are kept unless it mostly knows them anyway. */
  readonly isNeeded: boolean;
  readonly seatWith: (lesson: Lesson) => Promise<Seat>;
  readonly mostCalls: () => number;
}

/** A recipe holds its examples, and each row searches them all. */
const MOST = { examples: 3000, characters: 4_000_000 };
/** Of the rows, those that certify when the rest teach: a multiple of `fewestAccepted`, kept within two shares. */
const CERTIFYING = { multiples: 10, least: 0.2, most: 0.6 };
const TRIAL = { rows: 128, share: 0.15, plainRows: 32, plainErrors: 2 };
/** A rewrite has to lead by this many standard errors, which it cannot with fewer mistakes left to mend. */
const REWRITE = { rows: 200, errors: 1.64 };
const FEWEST_TO_MEND = 5;

/** How many questions become examples, where examples help. */
export function rowsToTeach(total: number, cannotCertify: number, maxError: number | undefined): number {
  if (maxError === undefined || total - cannotCertify < fewestAccepted(maxError)) return total;
  const wanted = Math.max(CERTIFYING.multiples * fewestAccepted(maxError), CERTIFYING.least * total);
  return Math.max(cannotCertify, total - Math.ceil(Math.min(wanted, CERTIFYING.most * total)));
}

/** The first `count` questions as worked examples, or as many as a recipe should hold. */
export function lessonFrom(questions: readonly Question[], count: number): Lesson {
  let characters = 0;
  const rows = questions.slice(0, Math.min(count, MOST.examples)).map(({ rows: [first] }) => first);
  const fitting = rows.filter(({ question }) => {
    characters += question.length;
    return characters <= MOST.characters;
  });
  return { examples: fitting.flatMap((row) => examplesOf([row]).map((one) => ({ ...one, row: rowHash(row) }))) };
}

/** Tries examples on a few rows, since rows that teach cannot certify, and should only be taken if they help. */
export async function examplesHelp({ runner, questions, trialRows, plain, isNeeded, seatWith, mostCalls }: Learning) {
  const seat = await seatWith(lessonFrom(questions, trialRows));
  const rows = questions.slice(0, Math.min(trialRows, TRIAL.rows)).map(({ rows: [first] }) => first);
  const plan = { stage: "Trying examples", rows, mostCalls, mostShare: TRIAL.share };

  if (seat.variant.task.answer.kind === "label") {
    // So few examples understate what many would do. That neighbours tell anything of the label shows for no call.
    const neighbours = candidateOf(seat, nearest({ sure: 0 }));
    await runner.search(plan.stage, rows, [neighbours]);
    const commonest = Math.max(...[...groupBy(rows, ({ label }) => label).values()].map(({ length }) => length));
    const gain = accuracyOf({ results: runner.finishedBy(neighbours) }) - commonest / rows.length;
    if (gain > 1 / Math.sqrt(rows.length)) {
      const errors = () => runner.finishedBy(plain).filter(({ correct }) => !correct).length;
      const hasRoom = () => errors() < TRIAL.plainErrors && runner.spent.share < TRIAL.share;
      for (let count = 4; count <= TRIAL.plainRows && hasRoom(); count *= 2) {
        await runner.search(plan.stage, rows.slice(0, count), [plain]);
      }
      return !hasRoom();
    }
  }
  const taught = candidateOf(seat, plain.variant.method);
  const raced = await race(runner, [plain, taught], plan);
  const [before, after] = raced.compare(plain, taught);
  const { gap, error } = lead(after, before);
  return gap > Math.max(TOLERANCE, error) || (isNeeded && accuracyOf(before) <= 0.5);
}

export interface Rewriting extends Omit<Race, "stage"> {
  readonly runner: Runner;
  readonly winner: Candidate;
  /** The strongest model, which writes the rules. */
  readonly writer: Seat;
  readonly seatWith: (lesson: Lesson) => Promise<Seat>;
}

/** Has rules written from some of the winner's mistakes, and tries them on other rows. `wins` says whether to keep them. */
export async function rewritten({ runner, winner, writer, seatWith, rows, ...limits }: Rewriting) {
  const stage = "Rewriting";
  const wrong = rows.filter((row) => {
    const result = runner.resultOf(winner, row);
    return result && isFinished(result) && !result.correct;
  });
  const shown = wrong.slice(0, Math.min(MOST_FAILURES, wrong.length - FEWEST_TO_MEND, wrong.length / 2));
  const [first] = shown;
  if (!first || shown.length < FEWEST_FAILURES) return undefined;
  const failures = shown.map((row) => {
    const { question, label } = row;
    return { question, label, answer: runner.resultOf(winner, row)?.answer };
  });
  const instructions = await runner.ask(stage, first, writer, rewriter(writer.variant, failures));
  if (typeof instructions !== "string") return undefined;

  const seat = await seatWith({ ...winner.seat.lesson, instructions });
  const rival = candidateOf(seat, winner.variant.method, { isSingle: winner.isSingle });
  const others = rows.filter((row) => !shown.includes(row)).slice(0, REWRITE.rows);
  const raced = await race(runner, [winner, rival], { ...limits, stage, rows: others });
  const [before, after] = raced.compare(winner, rival);
  const { gap, error } = lead(after, before);
  const wins = gap > Math.max(TOLERANCE, REWRITE.errors * error);
  return {
    wins,
    entry: wins ? after : { ...after, dropped: "it is not clearly better than the instructions as given" },
  };
}
