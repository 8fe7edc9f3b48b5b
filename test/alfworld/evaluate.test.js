import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { reportText } from "../../src/cli/report-text.ts";
import { solve } from "../../src/config/solve.ts";
import { ALFWORLD_SET } from "../../src/data/alfworld-set.ts";
import { openDataset } from "../../src/data/dataset.ts";
import { isPulled, pullSet } from "../../src/data/pull.ts";
import { batch } from "../../src/eval/batch.ts";
import { evaluate } from "../../src/eval/evaluate.ts";
import { renderHtml } from "../../src/eval/html/page.ts";
import { mockModel } from "../../src/testing.ts";
import { dataPath, dataTest } from "../support/shared.js";
import { DELIVER, FETCH, HEAT, kitchen } from "./kitchen.js";

const PICK = kitchen({ task: "put some egg on shelf", wanted: "" });
const GAMES = { "heat/a/game.tw-pddl": kitchen(), "pick/b/game.tw-pddl": PICK };
const SETS = [1, 2, 3, 4, 5, 6];

function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), "coppice-games-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** Heats and delivers an egg where `tries` says so, and otherwise claims to have won. */
function player(tries = () => true) {
  return mockModel(({ request: { messages } }) => {
    const start = messages.findLastIndex(({ content }) => content.includes("Your task is to"));
    const examples = messages.slice(1, start).map(({ content }) => content);
    if (!tries({ examples, opening: messages[start].content })) return "Answer: won";
    return `Action: ${[...FETCH, ...HEAT, ...DELIVER][(messages.length - start - 1) / 2]}`;
  });
}

test("one evaluation gives the paper's table: by task type, the mean and the best over six sets", async () => {
  // It always tries under react. Under act it needs one example to come first, which it does in two sets of the six.
  // Under the monologue it tries only the picking.
  const model = player(({ examples, opening }) => {
    if (examples.join().includes("Subgoal")) return opening.includes("some egg");
    return examples.join().includes("Thought") || examples[0].includes("hot bread");
  });
  const methods = ["act(", "react(", "react(thoughts=monologue,"].flatMap((head) =>
    SETS.map((n) => `${head}set=${n})`),
  );
  const report = await evaluate(folderOf(GAMES), { methods, model, baseline: false });

  expect(report.task).toBe("alfworld");
  expect(report.overSets.map(({ name, mean, best, count }) => [name, mean, best, count])).toEqual([
    ["act", 1 / 6, 0.5, 6],
    ["react", 1, 1, 6],
    ["react(thoughts=monologue)", 0.5, 0.5, 6],
  ]);
  expect(report.overSets[0].groups).toMatchObject([
    { value: "pick", mean: 0, best: 0 },
    { value: "heat", mean: 1 / 3, best: 1, bestSet: 1 },
  ]);
  const [text, page] = [reportText(report), renderHtml(report)];
  expect(text).toMatch(/pick +heat +All\nact, mean of 6 +0.0% +33.3% +16.7%\nact, best of 6 +0.0% +100.0% +50.0%\n/);
  expect(page).toMatch(/mean of 6.*0.0%.*33.3%.*16.7%/);
  for (const shown of [text, page]) expect(shown).toContain("on the same rows");
  expect(report.differences.rows[0]).toMatchObject({ id: "heat/a", question: expect.stringMatching(/^Your task/) });
  expect(JSON.stringify(report) + page).not.toContain("pddl");
}, 20_000);

test("no method wins by saying that it has", async () => {
  const methods = ["react", "fot(tree=react,size=2)"];
  const report = await evaluate(folderOf(GAMES), { methods, model: mockModel("Answer: won") });
  expect(report.methods.map(({ n, correct }) => [n, correct])).toEqual(report.methods.map(() => [2, 0]));
  expect(report).not.toHaveProperty("overSets");
});

test("each tree of a forest plays its own copy of the game", async () => {
  const model = player();
  const result = await solve(kitchen(), { task: "alfworld", method: "fot(tree=react,size=3,stop=none)", model });
  expect(result.answer).toBe("won");
  const prompts = model.calls.map(({ prompt }) => prompt);
  // In a shared kitchen, the second tree would find the fridge open and an egg gone.
  expect(prompts.filter((prompt) => prompt.includes("Inside: a egg 2, and a egg 1."))).toHaveLength(3);
  expect(prompts.join()).not.toContain("Nothing happens");
});

test("a folder is read as ALFWorld's own loader reads it, and the outputs name each game and its goal", async () => {
  const folder = folderOf({
    ...GAMES,
    "heat/a/traj_data.json": "{}",
    "lost/game.tw-pddl": kitchen({ solvable: false }),
    "pick-AppleSliced/game.tw-pddl": kitchen(),
    "tray/game.tw-pddl": kitchen({ wanted: "(inReceptacleObject ?o ?o)" }),
  });
  const out = join(folderOf({}), "rows.jsonl");
  const summary = await batch(folder, { model: player(), task: "alfworld", out });
  expect(summary.data).toMatchObject({ rows: 2, name: expect.stringContaining("3 games skipped") });
  expect(readFileSync(out, "utf8").trim().split("\n").map(JSON.parse)).toMatchObject([
    { id: "heat/a", task_type: "heat", question: "Your task is to: put a hot egg in shelf.", answer: "won" },
    { id: "pick/b", task_type: "pick", question: "Your task is to: put some egg on shelf.", answer: "won" },
  ]);

  const rows = [];
  const options = { model: player(), methods: ["act"], baseline: false, onRow: (row) => rows.push(row) };
  await evaluate(join(folder, "lost/game.tw-pddl"), options);
  expect(rows).toMatchObject([{ group: "heat", question: "Your task is to: put a hot egg in shelf.", correct: true }]);
});

test("a broken game, or a task that cannot play, is refused before any call", async () => {
  const model = player();
  const broken = folderOf({ ...GAMES, "z/game.tw-pddl": PICK.slice(0, 500) });
  await expect(evaluate(broken, { model })).rejects.toThrow(/z.game.tw-pddl: .*not valid JSON/);
  await expect(evaluate(folderOf(GAMES), { model, task: "math" })).rejects.toThrow(/the task math cannot play/);
  expect(model.calls).toEqual([]);
});

test("a set that is a folder keeps its paths, and counts as pulled only when it is whole", async () => {
  const served = { "heat/a/game.tw-pddl": kitchen(), "pick/b/game.tw-pddl": "changed" };
  const server = createServer(({ url }, response) => response.end(served[url.replace("/games/", "")]));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  vi.stubEnv("COPPICE_CACHE_DIR", folderOf({}));
  onTestFinished(() => vi.unstubAllEnvs());
  const folder = `http://127.0.0.1:${server.address().port}/games`;
  const files = Object.entries(GAMES).map(([path, text]) => ({ url: `${folder}/${path}`, sha256: sha256Of(text) }));
  const set = { name: "kitchens", folder, files };

  await expect(pullSet(set)).rejects.toThrow(/checksum/);
  expect(isPulled(set)).toBe(false);
  Object.assign(served, GAMES);
  const [path] = await pullSet(set);
  expect(isPulled(set)).toBe(true);
  expect((await openDataset(path, { labelled: false })).count).toBe(2);
});

dataTest(
  "the published games have the pinned checksums, and the paper's number of each type",
  async () => {
    const folder = dataPath("alfworld/valid_unseen");
    expect(ALFWORLD_SET.files).toHaveLength(134);
    for (const { url, sha256 } of ALFWORLD_SET.files) {
      expect(sha256Of(readFileSync(url.replace(ALFWORLD_SET.folder, folder)))).toBe(sha256);
    }
    const counts = {};
    for await (const { group } of (await openDataset(folder, { labelled: true })).rows()) {
      counts[group] = (counts[group] ?? 0) + 1;
    }
    expect(counts).toEqual({ pick: 24, clean: 31, heat: 23, cool: 21, look: 18, "pick-two": 17 });
  },
  60_000,
);

function sha256Of(content) {
  return createHash("sha256").update(content).digest("hex");
}
