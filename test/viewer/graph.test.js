import fc from "fast-check";
import { expect, test } from "vitest";
import { fold } from "../../src/viewer/page/graph/fold.ts";
import { CARD, layOut } from "../../src/viewer/page/graph/layout.ts";
import { mostAtOnce, tracksOf } from "../../src/viewer/page/lanes.ts";
import { byKind } from "../fot/support.js";
import { answered, says, scripted } from "../support/engine.js";
import { agentModel, lookUp, workspace } from "./support.js";

const UNTOUCHED = { judges: false, chosen: {} };
const shown = (run, folding = {}, needed = []) =>
  fold(run.cards, run.summary.thought, { ...UNTOUCHED, ...folding }, new Set(needed)).items;
const names = (items) => items.map(({ group, step, folded }) => (folded ? `[${group.name}]` : step));

const graphs = fc
  .array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 40 })
  .map((picks) =>
    picks.map((some, i) => ({ id: `${i}`, parents: i === 0 ? [] : [...new Set(some.map((pick) => `${pick % i}`))] })),
  );

test("in any graph, no two cards overlap, and every child comes after its parents", () => {
  fc.assert(
    fc.property(graphs, fc.boolean(), (items, sideways) => {
      const { places, edges } = layOut(items, sideways);
      const all = [...places.values()];
      const overlap = (a, b) => a !== b && Math.abs(a.x - b.x) < CARD.width && Math.abs(a.y - b.y) < CARD.height;
      const along = ({ id }) => places.get(id)[sideways ? "x" : "y"];
      expect(all.filter((a) => !Number.isFinite(a.x + a.y) || all.some((b) => overlap(a, b)))).toEqual([]);
      expect(edges.filter(({ from, to }) => along(from) < along(to))).toHaveLength(
        items.flatMap((one) => one.parents).length,
      );
    }),
  );
});

test("a forest opens with its trees folded and its judges hidden, and unfolds on request", async () => {
  const model = byKind({ sample: ({ seed }) => `Idea ${seed}.\nAnswer: 12`, value: "Verdict: sure", rate: "Score: 9" });
  const run = await workspace().ask("fot(tree=tot,size=4,stop=none)", model);
  expect(names(shown(run))).toEqual(["problem", "[tree 1]", "[tree 2]", "[tree 3]", "[tree 4]", "decision"]);
  expect(shown(run, { all: true }).at(-1).parents).toHaveLength(4);

  const judge = run.cards.findLast(({ kind }) => kind === "judge");
  expect(shown(run, { all: false }).some(({ kind }) => kind === "judge")).toBe(false);
  expect(shown(run, { all: false, judges: true })).toHaveLength(run.cards.length);
  expect(shown(run, { all: true }, [judge.id]).map(({ id }) => id)).toContain(judge.id);
});

test("the first sample of a vote among agents folds like the others", async () => {
  const method = "self-consistency(method=react(protocol=text),samples=3,stop=none)";
  const run = await workspace().ask(method, agentModel(), { tools: [lookUp] });
  expect(names(shown(run, { all: true })).sort()).toEqual([
    "[sample 1]",
    "[sample 2]",
    "[sample 3]",
    "problem",
    "vote",
  ]);
  expect(run.episodes).toHaveLength(3);
});

test("a wide vote folds by answer", async () => {
  const run = await workspace().ask("self-consistency(samples=24,stop=none)", scripted(says(12, 12, 8, 7)));
  const stacks = shown(run).filter(({ folded }) => folded);
  expect(stacks.map(({ answer, group }) => `${group.members.length} x ${answer}`).sort()).toEqual([
    "12 x 12",
    "6 x 7",
    "6 x 8",
  ]);
});

test("a large tree opens to its winning path, and a branch unfolds one level at a time", async () => {
  const run = await workspace().ask(async (cx, problem) => {
    let layer = [problem];
    for (let depth = 0; depth < 4; depth++) {
      layer = layer.flatMap((parent) => [0, 1, 2].map((index) => cx.derive(parent, "step", "x", index)));
    }
    return answered(cx, layer[0], 12);
  }, scripted([]));
  const items = shown(run);
  const stacks = items.filter(({ folded }) => folded).map(({ group }) => group);
  expect(stacks.map(({ members }) => members.length)).toEqual([40, 40, 13, 13, 4, 4]);
  expect(shown(run, { chosen: { [stacks[0].id]: false } })).toHaveLength(items.length + 3);
  const leaf = stacks[0].members.at(-1).id;
  expect(shown(run, {}, [leaf]).find(({ id }) => id === leaf)).not.toHaveProperty("folded");
  expect(shown(run, { all: false })).toHaveLength(run.cards.length);
});

test("calls that overlap take different lanes", () => {
  const span = (start, end, costUsd = 1) => ({ step: "s", kind: "generate", start, end, tokens: 10, costUsd });
  const [track] = tracksOf([span(0, 50), span(10, 100), span(50, undefined, null)], 120);
  expect(track.bars.map(({ lane }) => lane)).toEqual([0, 1, 0]);
  expect(track).toMatchObject({ lanes: 2, ms: 210, tokens: 30, costUsd: null });
  expect(mostAtOnce(track.bars)).toBe(2);
});
