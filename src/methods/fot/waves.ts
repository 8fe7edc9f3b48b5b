import type { Ballot } from "../../answers/voting/vote.ts";
import type { Task } from "../../core/task.ts";
import { leadsWithOption } from "../stopping.ts";
import { type Grown, hasFailed, isAccepted } from "./grow.ts";
import type { Settings } from "./settings.ts";

/** The lead that settles an answer to which unlike methods came. Like ones share mistakes, so they need one more. */
const LEAD = 2;

interface Standing {
  readonly active: readonly Grown[];
  readonly grown: number;
  /** Among `active`. */
  readonly ballot?: Ballot;
}

/** How many trees start next. None, once the check accepts an answer or the vote is settled. */
export function nextWave({ check }: Task, standing: Standing, settings: Settings): number {
  const { size, wave, stop, decide: rule, byLead } = settings;
  const { active, grown } = standing;
  const left = size - grown;
  if (stop === "none") return Math.min(wave ?? left, left);
  const countsVotes = rule === "consensus" || rule === "vote";
  const needed = countsVotes ? Math.min(shortOfMajority(standing, left), byLead ? shortOfLead(standing) : left) : left;
  if (needed <= 0 || active.some(isAccepted)) return 0;
  // Under a check any one tree may end the forest, so waves start small and double.
  return Math.min(wave ?? (check ? Math.max(grown, 1) : needed), left);
}

/** The votes that the leader lacks, in its closest contest, for a majority that the trees left cannot undo. */
function shortOfMajority({ active, ballot }: Standing, left: number): number {
  // Answers that fail the check settle nothing, however many agree.
  const counts = ballot && !hasFailed(active[ballot.winners[0]] as Grown);
  const support = counts ? Math.min(...ballot.settling.map(([leader = []]) => leader.length)) : 0;
  return Math.floor((active.length + left) / 2) + 1 - support;
}

/** The fewest further trees that could give the leader the lead that settles it. */
function shortOfLead({ active, ballot }: Standing): number {
  if (!ballot) return LEAD;
  const lacking = ballot.settling.map(([leader = [], rival = []]) => {
    const lead = leader.length - rival.length;
    const areUnlike = new Set(leader.map((i) => active[i]?.method)).size > 1;
    return lead === LEAD && (!areUnlike || leadsWithOption(ballot)) ? 1 : LEAD - lead;
  });
  return Math.max(...lacking);
}
