import type { Method } from "../../core/method.ts";
import { io } from "../../methods/chain.ts";
import { traitsOf } from "../../methods/traits.ts";
import { quantile } from "../stats/intervals.ts";
import {
  type Candidate,
  candidateOf,
  candidatesFor,
  type Probed,
  type Seat,
  type Situation,
  singleMethods,
} from "./candidates.ts";
import { fewestAccepted } from "./certify.ts";
import { costOf, isPriced, race } from "./race.ts";
import { meanUsage, type Result, type Runner } from "./runner.ts";
import type { Question } from "./split.ts";

export interface Search {
  readonly runner: Runner;
  readonly situation: Situation;
  /** Shuffled. The first `teachOnly` of them may not certify. */
  readonly questions: readonly Question[];
  readonly teachOnly: number;
  readonly seats: readonly Seat[];
  /** Those that the user named. With none, the search picks its own. */
  readonly methods: readonly Method[];
  readonly maxError?: number;
  /** The user has limited calls, tokens or time, which on a slow model then takes the place of our own limit. */
  readonly isBounded: boolean;
}

const PROBE_ROWS = 2;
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

/** Finds the candidate to certify. `used` counts the questions, from the front, that had any part in the choice. */
export async function search(plan: Search) {
  const { runner, situation, questions, teachOnly, seats, methods, maxError } = plan;
  const named = seats.flatMap((seat) =>
    methods.map((method) => candidateOf(seat, method, { isSingle: isOneCall(method) })),
  );
  const [only] = named;
  if (only && named.length === 1) return { candidate: only, prefersShort: false, used: 0 };

  const rows = questions.slice(0, searchRows(plan)).map(({ rows: [first] }) => first);
  const probe = rows.slice(0, PROBE_ROWS);
  const probed = named.length > 0 ? [] : await probeModels(plan, probe);
  const candidates = named.length > 0 ? named : candidatesFor(situation, probed);
  if (named.length > 0) await runner.search("Searching", probe, named);
  const slow = candidates.some((one) => isSlow(one.variant, runner.finishedBy(one)));
  const rowsLeft = (used: number) => questions.length - Math.max(used, teachOnly);
  const raced = await race(runner, candidates, {
    stage: "Searching",
    rows,
    mostCalls: slow && !plan.isBounded ? SLOW.searchCalls : Infinity,
    mostShare: 1,
    certificate: maxError === undefined ? undefined : { maxError, rowsLeft },
  });
  const { candidate, prefersShort } = raced.chosen;
  return { candidate, prefersShort, used: Math.max(raced.used, probe.length), raced };
}

function isOneCall(method: Method): boolean {
  return traitsOf(method).baseline === "chain";
}

function searchRows({ questions: { length }, teachOnly, seats, maxError }: Search): number {
  const share = seats.length > 1 ? SEARCH_SHARE.models : SEARCH_SHARE.methods;
  const fewest = maxError === undefined ? Infinity : fewestAccepted(maxError);
  // Rows that are too few to certify anything may as well all help to choose.
  const spare = length - teachOnly < fewest ? length : Math.min(Math.round(length * share), length - fewest);
  return Math.min(MOST_SEARCH_ROWS, Math.max(teachOnly, spare));
}

/** Tries each model on a few rows, to learn its price, its speed and whether it gives probabilities. The cheapest comes first. */
async function probeModels(
  { runner, situation, seats }: Search,
  rows: readonly Question["rows"][0][],
): Promise<Probed[]> {
  const [usual] = singleMethods(situation);
  const mayScore = (seat: Seat) => situation.certifies && usual.spec === "io" && !seat.variant.model.textOnly;
  const firsts = seats.map((seat) => candidateOf(seat, mayScore(seat) ? io({ logprobs: true }) : usual));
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
