import { messageOf } from "../../core/errors.ts";
import type { Method } from "../../core/method.ts";
import { io } from "../../methods/chain.ts";
import { nearest } from "../../methods/nearest.ts";
import { traitsOf } from "../../methods/traits.ts";
import { quantile } from "../stats/intervals.ts";
import {
  type Candidate,
  candidateOf,
  candidatesFor,
  type Lesson,
  type Probed,
  type Seat,
  type Situation,
  singleMethods,
} from "./candidates.ts";
import { fewestAccepted } from "./certify.ts";
import { examplesHelp, lessonFrom, rewritten, rowsToTeach } from "./learn.ts";
import { costOf, isPriced, PROBE_ROWS, race } from "./race.ts";
import { meanUsage, type Result, type Runner } from "./runner.ts";
import type { Question } from "./split.ts";

export interface Search {
  readonly runner: Runner;
  readonly situation: Situation;
  /** Shuffled. The first `taken` of them may not certify. */
  readonly questions: readonly Question[];
  readonly taken: number;
  /** How many of those may not test a recipe either, not being a fair draw. */
  readonly cannotTest: number;
  readonly seats: readonly Seat[];
  /** The same models under a lesson. */
  readonly seatsWith: (lesson: Lesson) => Promise<Seat[]>;
  /** The rows could serve as worked examples. */
  readonly mayLearn: boolean;
  /** Those that the user named. With none, the search picks its own. */
  readonly methods: readonly Method[];
  readonly maxError?: number;
  /** The user has limited calls, tokens or time, which on a slow model then takes the place of our own limit. */
  readonly isBounded: boolean;
}

const FEWEST_EXAMPLES = 8;
const MOST_SEARCH_ROWS = 600;
/** The share of the rows that a search takes from certifying, for several models and for one. */
const SEARCH_SHARE = { models: 1 / 3, methods: 1 / 6 };
export const SLOW = { seconds: 3, searchCalls: 160, testCalls: 400 };

/** Whether a model is free, and takes seconds for a call. */
export function isSlow({ model }: Seat["variant"], results: readonly Result[]): boolean {
  if (model.name.startsWith("local:")) return true;
  const seconds = results.map(({ seconds, usage }) => seconds / Math.max(1, usage.calls)).sort((a, b) => a - b);
  return !meanUsage(results).costUsd && quantile(seconds, 0.5) >= SLOW.seconds;
}

/** Finds the candidate to certify. `taken` counts the questions, from the front, that may not be held out to test it. */
export async function search(given: Search) {
  function goOnWithout(error: unknown): Partial<Search> {
    given.runner.warn(`The labelled rows cannot serve as examples. ${messageOf(error)}`);
    return { taken: trialRowsOf(given) };
  }
  const plan = { ...given, ...(await withExamplesIfTheyHelp(given).catch(goOnWithout)) };
  const { runner, situation, questions, seats, methods, maxError } = plan;
  // Only a certificate needs rows that taught nothing. Without one, any fair row that was not raced may test the recipe.
  const setAside = maxError === undefined ? plan.cannotTest : plan.taken;
  const namedOn = (seat: Seat) => methods.map((method) => candidateOf(seat, method, { isSingle: isOneCall(method) }));
  // Examples lengthen every prompt, so each model also runs without them.
  const untaught = seats === given.seats ? [] : given.seats.filter(({ variant }) => !isSlow(variant, []));
  const named = [...seats, ...untaught].flatMap(namedOn);
  const [only] = named;
  if (only && named.length === 1) return { candidate: only, prefersShort: false, searched: 0, taken: setAside };

  const rows = questions.slice(0, searchRows(plan)).map(({ rows: [first] }) => first);
  const probe = named.length > 0 ? [] : rows.slice(0, PROBE_ROWS);
  const candidates =
    named.length > 0
      ? named
      : [
          ...candidatesFor(situation, await probeModels(plan, probe)),
          ...untaught.map((seat) => candidateOf(seat, singleMethods(situation)[0])),
        ];
  const rowsLeft = (used: number) => questions.length - Math.max(used, setAside);
  const limits = {
    mostCalls: callLimit(plan, candidates, SLOW.searchCalls),
    mostShare: 1,
    certificate: maxError === undefined ? undefined : { maxError, rowsLeft },
  };
  const raced = await race(runner, candidates, { ...limits, stage: "Searching", rows });
  const searched = Math.max(raced.used, probe.length);
  const taken = Math.max(searched, setAside);
  const { candidate: winner, prefersShort, usage, results } = raced.chosen;

  // Rules add little to working out a number, and a slow model has no calls to spare for trying them.
  const mayGain = usage.calls > 0 && !situation.hasNumbers && !isSlow(winner.variant, results);
  const rewrite =
    mayGain && winner.variant.method.acts === false && !raced.isCutShort && !runner.isOver()
      ? await rewritten({
          ...limits,
          certificate: limits.certificate && { ...limits.certificate, rowsLeft: () => rowsLeft(taken) },
          runner,
          winner,
          rows: rows.slice(0, searched),
          writer: byPrice(seats).at(-1) as Seat,
          seatWith: seatOf(plan, winner.model),
        })
      : undefined;
  const candidate = rewrite?.wins ? rewrite.entry.candidate : winner;
  const entries = [...raced.entries, ...(rewrite ? [rewrite.entry] : [])];
  return { candidate, prefersShort, searched, taken, raced: { ...raced, entries } };
}

/** With no prices, the order given stands. */
function byPrice(seats: readonly Seat[]): Seat[] {
  return seats.toSorted((a, b) => (a.variant.model.price?.input ?? 0) - (b.variant.model.price?.input ?? 0));
}

function seatOf({ seatsWith }: Search, model: string) {
  return async (lesson: Lesson) => (await seatsWith(lesson)).find(({ name }) => name === model) as Seat;
}

async function withExamplesIfTheyHelp(plan: Search): Promise<Partial<Search>> {
  const { runner, situation, questions, seats, seatsWith, methods, maxError } = plan;
  const trialRows = trialRowsOf(plan);
  if (!plan.mayLearn) return {};
  const [seat] = byPrice(seats) as [Seat];
  const plain = candidateOf(seat, methods[0] ?? singleMethods(situation)[0]);
  const teaching = rowsToTeach(questions.length, plan.taken, maxError);
  // Where nothing is to be certified, every row is free to teach.
  const tried = maxError === undefined ? teaching : trialRows;
  // With no task, only examples tell the model what the labels are.
  const isNeeded = situation.hasLabels && situation.task.answer.kind !== "label";
  if (tried < FEWEST_EXAMPLES && !isNeeded) return {};
  const mostCalls = callLimit(plan, [plain], SLOW.searchCalls / 3);
  const trial = { runner, questions, trialRows: tried, plain, isNeeded, seatWith: seatOf(plan, seat.name), mostCalls };
  const helps = tried < FEWEST_EXAMPLES || (await examplesHelp(trial));
  if (!helps) return { taken: trialRows };
  const lesson = lessonFrom(questions, teaching);
  const taken = Math.max(trialRows, lesson.examples?.length ?? 0);
  return { seats: await seatsWith(lesson), taken };
}

function trialRowsOf({ questions, taken }: Search): number {
  return Math.max(taken, Math.min(MOST_SEARCH_ROWS, Math.round(questions.length * SEARCH_SHARE.methods)));
}

/** How slow a model is shows only once it has run. */
function callLimit({ runner, isBounded }: Search, candidates: readonly Candidate[], whenSlow: number) {
  return () =>
    !isBounded && candidates.some((one) => isSlow(one.variant, runner.finishedBy(one))) ? whenSlow : Infinity;
}

function isOneCall(method: Method): boolean {
  return traitsOf(method).baseline === "chain";
}

function searchRows({ questions: { length }, taken, seats, maxError }: Search): number {
  const share = seats.length > 1 ? SEARCH_SHARE.models : SEARCH_SHARE.methods;
  const fewest = maxError === undefined ? Infinity : fewestAccepted(maxError);
  // Rows that are too few to certify anything may as well all help to choose.
  const spare = length - taken < fewest ? length : Math.min(Math.round(length * share), length - fewest);
  return Math.min(MOST_SEARCH_ROWS, Math.max(taken, spare));
}

/** Tries each model on a few rows, to learn its price, its speed and whether it gives probabilities. The cheapest comes first. */
async function probeModels(
  { runner, situation, seats }: Search,
  rows: readonly Question["rows"][0][],
): Promise<Probed[]> {
  const [usual] = singleMethods(situation);
  const mayScore = (seat: Seat) => situation.certifies && usual.spec === "io" && !seat.variant.model.textOnly;
  // The embedded model is slow, so it is asked only where the labelled rows leave doubt.
  const isSpared = ({ variant }: Seat) =>
    isSlow(variant, []) && variant.examples && variant.task.answer.kind === "label";
  const firsts = seats.map((seat) =>
    candidateOf(seat, isSpared(seat) ? nearest() : mayScore(seat) ? io({ logprobs: true }) : usual),
  );
  await runner.search("Searching", rows, firsts);
  const probed = seats.map((seat, index) => {
    const tried = firsts[index] as Candidate;
    const results = runner.finishedBy(tried);
    const hasProbabilities = results.some(({ signals }) => signals?.probability !== undefined);
    const first = mayScore(seat) && !hasProbabilities ? candidateOf(seat, usual) : tried;
    return { seat, first, hasProbabilities, isSlow: isSlow(seat.variant, results), usage: meanUsage(results) };
  });
  await runner.search(
    "Searching",
    rows,
    probed.map(({ first }) => first),
  );
  // With no prices, tokens do not tell a small model from a large one, so the order given stands.
  return isPriced(probed.map(({ usage }) => usage))
    ? probed.sort((a, b) => costOf(a.usage, true) - costOf(b.usage, true))
    : probed;
}
