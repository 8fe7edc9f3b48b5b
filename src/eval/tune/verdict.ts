import { money, percent, plural, quantity, roundPercent } from "../format.ts";
import { fewestAccepted } from "./certify.ts";
import type { Measured, TuneReport } from "./report.ts";

type Findings = Omit<TuneReport, "verdict">;

/** What a user needs to know, before any statistics. */
export function verdictOf(report: Findings): string {
  if (report.recipe === null) return "No recipe was written, because the search did not finish.";
  return [acceptance(report), accuracy(report), cost(report)].filter(Boolean).join(" ");
}

export function costText({ perRow }: Measured, priced: boolean): string {
  return priced ? money((perRow.costUsd ?? 0) * 1000) : `${quantity(perRow.tokens)} tokens`;
}

function acceptance({ maxError, certified, coverage, certificate, rows, data, status }: Findings): string | undefined {
  if (maxError === null || !certificate) return undefined;
  const limit = roundPercent(maxError);
  if (certified) return `Accepts ${roundPercent(coverage ?? 0)} of rows, of which at most ${limit} are wrong.`;
  const { labelsNeeded, curve } = certificate;
  const none = `No certificate at ${limit}, so the recipe accepts nothing.`;
  const loosest = curve.at(-1);
  const bound = loosest && ` Taken all together, its answers are at most ${roundPercent(loosest.bound)} wrong.`;
  if (status === "stopped")
    return `${none} The budget ran out after ${plural(rows.heldOut, "certifying row")}.${bound ?? ""}`;
  if (labelsNeeded !== undefined) {
    const repeats = rows.distinct < data.rows ? " distinct ones" : "";
    const least = `Even with none wrong, ${fewestAccepted(maxError)} certifying rows must be accepted.`;
    return `${none} It would take about ${plural(labelsNeeded, "labelled row")}, and there are ${quantity(rows.distinct)}${repeats}. ${least}${bound ?? ""}`;
  }
  const surest = curve.find(({ coverage: share }) => share >= 0.2) ?? loosest;
  if (!surest) return `${none} It gave no answer on the certifying rows.`;
  const seen = `${roundPercent(surest.wrong / surest.rows)} were wrong`;
  const cause =
    curve.length === 1
      ? `Nothing tells its sure answers from the rest, and ${seen}. Add a second --model, or a --method that votes, or raise --max-error.`
      : `Even of its surest ${roundPercent(surest.coverage)} of answers, ${seen}, so more labels are unlikely to help. Try a stronger --model, or raise --max-error.`;
  return `${none} ${cause}${bound ?? ""}`;
}

function accuracy({ heldOut, candidates, chosen, certificate }: Findings): string {
  const all = certificate ? " of all rows, accepted or not" : " of rows";
  if (heldOut) return `Right on ${percent(heldOut.accuracy)}${all} (${plural(heldOut.rows, "held-out row")}).`;
  const searched = candidates.find(({ name }) => name === chosen);
  if (!searched) return "No row was graded, so the recipe is only the likeliest to work.";
  return `Right on ${percent(searched.accuracy)} of the ${plural(searched.rows, "row")} that chose it, which may flatter it.`;
}

function cost({ heldOut, against, candidates, chosen, priced }: Findings): string | undefined {
  const own = against?.chosen ?? heldOut ?? candidates.find(({ name }) => name === chosen);
  if (!own) return undefined;
  const ours = `${costText(own, priced)} for ${priced ? "1,000 rows" : "a row"}`;
  if (!against) return `${ours}.`;
  const { alone, model } = against;
  const scores = `On the ${plural(alone.rows, "row")} where both ran, it got ${percent(own.accuracy)} right and ${model} ${percent(alone.accuracy)}.`;
  return `${ours}, against ${costText(alone, priced)} for ${model} alone. ${scores}`;
}

/** Where the labelled rows went. */
export function rowsText({ data, rows }: Findings): string {
  const inTurn = rows.examples + rows.heldOut > rows.distinct;
  const uses = [
    rows.searched > 0 && `${quantity(rows.searched)} searched`,
    rows.examples > 0 && `${quantity(rows.examples)} kept as examples`,
    `${quantity(rows.heldOut)} held out${inTurn ? " in turn, each from its own example" : ""}`,
  ];
  const distinct = rows.distinct < data.rows ? `, ${quantity(rows.distinct)} of them distinct` : "";
  return `${plural(data.rows, "row")}${distinct}: ${uses.filter(Boolean).join(", ")}.`;
}
