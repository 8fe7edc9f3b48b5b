import { cot } from "../methods/chain.ts";
import { selfConsistency } from "../methods/self-consistency.ts";
import { traitsOf } from "../methods/traits.ts";
import { plural } from "./format.ts";
import type { GradedTrial } from "./graded-trial.ts";
import { isFinished, type Variant } from "./job/trial.ts";
import { tokensOf } from "./job/usage.ts";
import { variantBeside } from "./job/variants.ts";
import type { MethodResult } from "./report.ts";

/** The rows on which each baseline's size is chosen. Only their costs are read, never their grades. */
export const PILOT_ROWS = 32;
const MOST_SAMPLES = 1000;
/** More samples a row than self-consistency draws by default are worth a warning. */
const MANY_SAMPLES = 40;
/** Enough to measure what one more sample costs, and few enough to fit most row budgets. */
const PROBE_SAMPLES = 4;
/** A method is costlier than one chain of thought from this many times its tokens. */
const COSTLIER = 1.5;
/** A baseline is a match when its tokens are within this share of the method's. */
const CLOSE = 0.25;

/** A costlier variant's baseline, or why it has none. */
export type Match = { readonly variant: Variant; readonly samples: number } | { readonly note: string };

const UNMEASURED: Match = { note: "too few rows finished to measure its cost" };

/** Runs variants on the pilot rows, and gives each variant's trials. What has run once is not run again. */
export type Pilot = (variants: readonly Variant[]) => Promise<(readonly GradedTrial[])[]>;

export function mayNeedBaseline({ method }: Variant): boolean {
  return traitsOf(method).baseline === undefined;
}

/** For each variant that costs more than one chain, the self-consistency that spends as many tokens on its model. */
export async function matchBaselines(
  variants: readonly Variant[],
  rows: number,
  pilot: Pilot,
): Promise<Map<Variant, Match>> {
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
    const sharesAt = async (samples: number) => costShares((await pilot([voteOf(variant, samples)]))[0] ?? [], trials);
    const one = await sharesAt(1);
    if (!one) return UNMEASURED;
    if ((one.input + one.output) * COSTLIER > 1) return undefined;
    const tried = Math.min(PROBE_SAMPLES, Math.max(3, Math.round(1 / (one.input + one.output))));
    const many = await sharesAt(tried);
    if (!many) return UNMEASURED;
    // A provider may bill a prompt once for each request, not each sample. Those samples came in two requests.
    const promptBySample = Math.min(one.input, Math.max(0, (many.input - 2 * one.input) / (tried - 2)));
    const bySample = promptBySample + many.output / tried;
    const byRequest = one.input - promptBySample;
    // A pilot row takes three requests to reach the final size, and any other row takes one.
    const requests = 1 + 2 * Math.min(1, PILOT_ROWS / rows);
    let samples = inRange((1 - requests * byRequest) / bySample);
    // Stored samples that came in more requests than that make a sample look dearer. A small baseline is measured again.
    const sized = samples > tried && samples <= MANY_SAMPLES ? await sharesAt(samples) : undefined;
    if (sized && sized.input + sized.output < 1 - CLOSE) {
      const added = (sized.input + sized.output - many.input - many.output) / (samples - tried);
      if (added > 0) samples = inRange(samples + (1 - sized.input - sized.output) / added);
    }
    return { variant: voteOf(variant, samples), samples };
  }

  const trials = await pilot(variants);
  const matches = new Map<Variant, Match>();
  for (const [index, variant] of variants.entries()) {
    const found = mayNeedBaseline(variant) ? await match(variant, trials[index] ?? []) : undefined;
    if (found) matches.set(variant, found);
  }
  return matches;
}

function inRange(samples: number): number {
  return Math.min(MOST_SAMPLES, Math.max(2, Math.round(samples)));
}

/** What to tell the user once the baselines are sized, before their samples are drawn. */
export function largeBaselines(matches: ReadonlyMap<Variant, Match>, rows: number): string[] {
  return [...matches].flatMap(([{ name }, match]) => {
    if (!("samples" in match) || match.samples <= MANY_SAMPLES) return [];
    const size = `${plural(match.samples, "sample")} a row, ${plural(match.samples * rows, "call")} in all`;
    return `To match the tokens of ${name}, its baseline takes ${size}. --skip-baseline (baseline: false) leaves it out.`;
  });
}

/** The tokens of `ours` as a share of `theirs`, on the rows that both finished. */
function costShares(ours: readonly GradedTrial[], theirs: readonly GradedTrial[]) {
  let [input, output, whole] = [0, 0, 0];
  for (const [row, trial] of ours.entries()) {
    const other = theirs[row];
    if (!other || !isFinished(trial) || !isFinished(other)) continue;
    input += trial.usage.inputTokens;
    output += trial.usage.outputTokens;
    whole += tokensOf(other.usage);
  }
  return output > 0 && whole > 0 ? { input: input / whole, output: output / whole } : undefined;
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
    const share = (results[variants.indexOf(match.variant)]?.perRow.tokens ?? 0) / result.perRow.tokens;
    const note = `Its baseline could not be matched in cost: it used ${Math.round(share * 100)}% of the tokens.`;
    return { ...result, baseline: { name: match.variant.name, ...(Math.abs(share - 1) > CLOSE && { note }) } };
  });
}
