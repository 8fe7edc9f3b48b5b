import { isRecord } from "../core/json.ts";
import type { Summary } from "../core/result.ts";
import { json } from "./values.ts";

/** What `tune` fits to labelled rows, and a recipe holds as `acceptance`. */
export interface AcceptanceRule {
  /** Of the accepted answers, at most this share is wrong, unless the labelled rows misled, which has a chance of `risk`. */
  readonly maxError: number;
  readonly risk: number;
  /** The least score that is accepted. Null when nothing could be certified, and then nothing is accepted. */
  readonly threshold: number | null;
  /** Between answers that are otherwise level, the one that took fewer tokens scores higher. */
  readonly prefersShort: boolean;
  /** The scores of the certifying rows, in ascending bands. */
  readonly bands: readonly ScoreBand[];
  /** Some of those rows were more than one message. */
  readonly conversations?: boolean;
  /** What made a question of each of those rows. A file has to be read with the same. */
  readonly questionTemplate?: string;
  /** The column that named each of those rows' documents. */
  readonly fileColumn?: string;
  /** A hash of each part of the setup that was certified. */
  readonly tunedFor: Readonly<Record<string, string | undefined>>;
}

export interface ScoreBand {
  /** Its lowest score. */
  readonly from: number;
  readonly rows: number;
  /** The chance that an answer in it is right. It never falls from one band to the next. */
  readonly confidence: number;
}

/** A rule as one setup has it. */
export interface Acceptance {
  readonly rule: AcceptanceRule;
  /** Says what differs from the setup that was certified. Nothing is accepted then. */
  readonly lost?: string;
}

/** What a run shows of how far its answer can be trusted, with no label. */
export interface Signals {
  readonly agreement: number;
  /** The model's own, of its label or of its whole reply. */
  readonly probability?: number;
  readonly check?: number;
  readonly outputTokens: number;
}

/** The score of a run with no whole answer, which is under every threshold. */
export const NO_SCORE = -1;
/** A lone answer ranks under those that most samples share, and over those that most dispute. */
const UNKNOWN_AGREEMENT = 0.5;
/** Small enough that length only ever breaks ties. */
const PER_TOKEN = 1e-12;

const isShare = (value: unknown) => typeof value === "number" && value >= 0 && value <= 1;
const isBand = (band: unknown) =>
  isRecord(band) && Number.isFinite(band.from) && Number.isInteger(band.rows) && isShare(band.confidence);

export const acceptanceRule = json<AcceptanceRule>(
  "what coppice tune wrote there",
  (rule) =>
    isRecord(rule) &&
    isShare(rule.maxError) &&
    isShare(rule.risk) &&
    (rule.threshold === null || (typeof rule.threshold === "number" && rule.threshold > NO_SCORE)) &&
    Array.isArray(rule.bands) &&
    rule.bands.every(isBand) &&
    isRecord(rule.tunedFor) &&
    typeof rule.tunedFor.model === "string",
);

/** Undefined unless the run ended by itself, with an answer that passed any check. */
export function signalsOf({ status, answer, agreement, probabilities, reply, check, usage }: Summary) {
  if (status !== "answered") return undefined;
  const { logprob, outputTokens = 1 } = reply ?? {};
  const probability =
    probabilities?.[String(answer)] ?? (logprob === undefined ? undefined : Math.exp(logprob * outputTokens));
  const shown = { agreement: agreement ?? UNKNOWN_AGREEMENT, probability, check: check?.score };
  return { ...shown, outputTokens: usage.outputTokens } satisfies Signals;
}

export function scoreOf(signals: Signals | undefined, prefersShort: boolean): number {
  if (!signals) return NO_SCORE;
  const { agreement, probability = 1, check = 1, outputTokens } = signals;
  return agreement * probability * check - (prefersShort ? outputTokens * PER_TOKEN : 0);
}

/** The index of the band that a score falls in. A score under all of them is in the first. */
export function bandOf(bands: readonly Pick<ScoreBand, "from">[], score: number): number {
  return Math.max(
    0,
    bands.findLastIndex(({ from }) => from <= score),
  );
}

export function verdictOn(signals: Signals | undefined, { rule, lost }: Acceptance) {
  if (lost || !signals) return { accepted: false, confidence: null };
  const { threshold, bands, prefersShort } = rule;
  const score = scoreOf(signals, prefersShort);
  return {
    accepted: threshold !== null && score >= threshold,
    confidence: bands[bandOf(bands, score)]?.confidence ?? null,
  };
}

/** The same rule where it no longer holds. `cause` completes "because". */
export function losing(acceptance: Acceptance | undefined, cause: string | false | undefined): Acceptance | undefined {
  if (!acceptance || acceptance.lost || !cause) return acceptance;
  const lost = `The recipe's certificate does not hold, because ${cause}. No answer is accepted. Undo that, or run coppice tune again.`;
  return { ...acceptance, lost };
}
