import { cot } from "../methods/chain.ts";
import { selfConsistency } from "../methods/self-consistency.ts";
import { traitsOf } from "../methods/traits.ts";
import type { GradedTrial } from "./graded-trial.ts";
import { isFinished, type Variant } from "./job/trial.ts";
import { variantBeside } from "./job/variants.ts";
import type { MethodResult } from "./report.ts";

/** The rows on which each baseline's size is chosen. Only their costs are read, never their grades. */
export const PILOT_ROWS = 32;
/** A vote gains next to nothing from more. */
const MOST_SAMPLES = 40;
/** Enough to measure what one more sample costs, and few enough to fit most row budgets. */
const PROBE_SAMPLES = 4;
/** A method is costlier than one chain of thought from this many times its tokens. */
const COSTLIER = 1.5;
/** A baseline is a match when its tokens are within this share of the method's. */
const CLOSE = 0.25;

/** A costlier variant's baseline, or why it has none. `isCapped` says that equal cost would take more samples. */
export type Match = { readonly variant: Variant; readonly isCapped: boolean } | { readonly note: string };

const UNMEASURED: Match = { note: "too few rows finished to measure its cost" };

/** Runs variants on the pilot rows, and gives each variant's trials. What has run once is not run again. */
export type Pilot = (variants: readonly Variant[]) => Promise<(readonly GradedTrial[])[]>;

export function mayNeedBaseline({ method }: Variant): boolean {
  return traitsOf(method).baseline === undefined;
}

/** For each variant that costs more than one chain, the self-consistency that spends as many effective tokens on its model. */
export async function matchBaselines(variants: readonly Variant[], pilot: Pilot): Promise<Map<Variant, Match>> {
  const known = [...variants];
  const severalModels = variants.some(({ model }) => model.id !== variants[0]?.model.id);
  function voteOf(variant: Variant, samples: number): Variant {
    const method = samples === 1 ? cot() : selfConsistency({ samples, stop: "none" });
    const same = known.find(({ spec, model }) => spec === method.spec && model.id === variant.model.id);
    if (same) return same;
    const made = variantBeside(variant, method, `${method.spec}${severalModels ? ` on ${variant.model.name}` : ""}`);
    known.push(made);
    return made;
  }

  async function match(variant: Variant, trials: readonly GradedTrial[]): Promise<Match | undefined> {
    if (trials.some(isFinished) && trials.every(({ usage }) => usage.calls <= 1)) return undefined;
    const shareAt = async (samples: number) => costShare((await pilot([voteOf(variant, samples)]))[0] ?? [], trials);
    const one = await shareAt(1);
    if (!one) return UNMEASURED;
    if (one * COSTLIER > 1) return undefined;
    const tried = Math.min(PROBE_SAMPLES, Math.round(1 / one));
    const many = await shareAt(tried);
    if (!many) return UNMEASURED;
    const bySample = (many - one) / (tried - 1);
    const samples = bySample > 0 ? Math.max(2, Math.round(1 + (1 - one) / bySample)) : tried;
    return { variant: voteOf(variant, Math.min(samples, MOST_SAMPLES)), isCapped: samples > MOST_SAMPLES };
  }

  const trials = await pilot(variants);
  const matches = new Map<Variant, Match>();
  for (const [index, variant] of variants.entries()) {
    const found = mayNeedBaseline(variant) ? await match(variant, trials[index] ?? []) : undefined;
    if (found) matches.set(variant, found);
  }
  return matches;
}

/** The cost of `ours` as a share of `theirs`, on the rows that both finished. */
function costShare(ours: readonly GradedTrial[], theirs: readonly GradedTrial[]): number | undefined {
  let [part, whole] = [0, 0];
  for (const [row, trial] of ours.entries()) {
    const other = theirs[row];
    if (!other || !isFinished(trial) || !isFinished(other)) continue;
    part += trial.effectiveTokens;
    whole += other.effectiveTokens;
  }
  return part > 0 && whole > 0 ? part / whole : undefined;
}

/** Names each method's baseline, and says so where their costs turned out unequal. `results` follow `variants`. */
export function withBaselines(
  results: readonly MethodResult[],
  variants: readonly Variant[],
  asked: number,
  matches: ReadonlyMap<Variant, Match>,
): MethodResult[] {
  return results.map((result, index) => {
    const variant = variants[index] as Variant;
    const [owner] = [...matches].find(([, match]) => "variant" in match && match.variant === variant) ?? [];
    if (index >= asked) return { ...result, baselineFor: owner?.name };
    const match = matches.get(variant);
    if (!match) return result;
    if ("note" in match) return { ...result, baseline: { note: `It has no baseline: ${match.note}.` } };
    const costOf = (one?: MethodResult) => one?.perRow.effectiveTokens ?? 0;
    const baseline = results[variants.indexOf(match.variant)];
    const share = costOf(baseline) / costOf(result);
    // A row budget may have stopped it short of the cap.
    const capHeld = match.isCapped && (baseline?.perRow.calls ?? 0) >= MOST_SAMPLES;
    const why = capHeld ? `was capped at ${MOST_SAMPLES} samples` : "could not be matched in cost";
    const note = `Its baseline ${why}: it cost ${Math.round(share * 100)}% as much.`;
    const isUnequal = capHeld || Math.abs(share - 1) > CLOSE;
    return { ...result, baseline: { name: match.variant.name, ...(isUnequal && { note }) } };
  });
}
