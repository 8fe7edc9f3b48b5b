import type { Ballot } from "../../answers/voting/vote.ts";
import type { Context } from "../../core/method.ts";
import type { Problem } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import type { Failure, Lessons } from "../correction/lessons.ts";
import { inFixedOrder } from "../correction/lessons.ts";
import { defineMethod } from "../define.ts";
import { checkKnowledge, retrieve } from "../retrieval/augment.ts";
import { checkFinisher } from "../tot/settings.ts";
import { counter } from "../voting.ts";
import { decide } from "./decide.ts";
import { selfCorrected, type Tried } from "./forest.ts";
import { type Grown, growTree, type Tree } from "./grow.ts";
import { DEFAULT_TREES, options, type Settings, settingsFor, TREES } from "./settings.ts";
import { nextWave } from "./waves.ts";

/** Forest-of-Thought: grow trees in waves until the answer is settled, then decide among the active ones. */
export const fot = defineMethod({
  name: "fot",
  options,
  traits: ({ tree, size, augment, finisher }) => ({
    inner: tree ? [] : Object.values(DEFAULT_TREES),
    repeats: size ?? TREES,
    retrieves: augment !== false,
    validate(setup) {
      if (augment) checkKnowledge(setup);
      if (finisher) checkFinisher(setup.task);
    },
  }),
  run: (cx, problem, given) => growForest(cx, problem, settingsFor(cx.task, problem.value, given)),
});

async function growForest(cx: Context, problem: Thought<Problem>, settings: Settings) {
  const { size, neighbours, augment = cx.knowledge !== undefined } = settings;
  const passages = augment ? await retrieve(cx, problem.value, size * neighbours) : [];
  const active: Grown[] = [];
  const failures: Failure[] = [...(cx.extensions.lessons?.known ?? [])];
  const votes = counter(cx, problem.value);
  const all: Tree[] = [];
  const expanded = new Set<string>();
  let ballot: Ballot | undefined;

  function add(failure: Failure): void {
    failures.push(failure);
    cx.extensions.lessons?.add(failure);
  }

  while (!cx.stopped) {
    const grown = all.length;
    const wave = nextWave(cx.task, { active, grown, ballot }, settings);
    if (wave === 0) break;
    // A tree learns from the waves before its own, and never from a tree that runs beside it.
    const lessons: Lessons = { known: inFixedOrder(failures), add };
    const tried: Tried = { known: new Set(expanded), add: (key) => expanded.add(key) };
    const roots = Array.from({ length: wave }, (_, i) => cx.derive(problem, "tree", problem.value, grown + i));
    const trees = await Promise.all(roots.map((root) => growTree(cx, root, { lessons, tried, passages }, settings)));
    all.push(...trees);
    active.push(...trees.filter((tree) => typeof tree === "object"));
    if (all.every((tree) => tree === "lost") && hasTriedEnough(all.length, settings)) break;
    ballot = await votes.count(active.map(({ answer }) => answer));
    if (ballot) cx.report(ballot.votes);
  }

  if (active.length === 0 && !cx.stopped && cx.lost === 0) {
    cx.warn("Every tree went inactive, with no valid answer. Try a larger size, or wider trees.");
  }
  return selfCorrected(cx, await decide(cx, problem, votes, all, settings));
}

/** Whether so many lost trees show that the provider is down. Each model and each kind of tree gets its turn first. */
function hasTriedEnough(grown: number, { stop, tree, models }: Settings): boolean {
  return stop !== "none" && grown >= Math.max(2, [tree].flat().length, [models].flat().length);
}
