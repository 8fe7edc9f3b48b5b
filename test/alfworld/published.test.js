import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { alfworldEnvironment } from "../../src/environments/alfworld/index.ts";
import { dataPath, dataTest } from "../support/shared.js";
import { walkthrough } from "./player.js";

const read = (path) => readFileSync(dataPath(path), "utf8");
const recorded = () =>
  JSON.parse(read("alfworld/alfworld_tasks_suffix.json")).map(({ goal, gamefile }) => ({
    opening: goal.replace(/___\d+$/, ""),
    path: gamefile.replace("data/alfworld/json_2.1.1/", "alfworld/"),
  }));

dataTest(
  "all 134 games open with their recorded text, and a player who knows the room wins each at its last command",
  () => {
    const environment = alfworldEnvironment();
    const games = recorded();
    expect(games).toHaveLength(134);
    for (const { opening, path } of games) {
      const text = read(path);
      const { question, world } = environment.load(text);
      const game = environment.open(question, world);
      let turn = game.start();
      expect(turn.observation, path).toBe(opening);
      expect(question).toBe(opening.split("\n").at(-1));
      for (const command of walkthrough(text)) {
        expect(turn.done, `${path}: ${command}`).toBeUndefined();
        turn = game.step(JSON.parse(JSON.stringify(turn.state)), command);
        expect(turn.fault, `${path}: ${command}`).toBeUndefined();
      }
      expect(turn, path).toMatchObject({ done: true, answer: "won" });
    }
  },
  60_000,
);

dataTest("every task type has six different pairs of examples, whose styles differ only in their thoughts", () => {
  const byType = new Map(recorded().map(({ path }) => [path.split("/")[2].split("-")[0], path]));
  const tasks = new Set(recorded().map(({ opening }) => opening.split("\n").at(-1)));
  const actions = (sets) =>
    sets.flat().map(({ steps }) => steps.map(({ action, observation }) => [action, observation]));
  expect(byType.size).toBe(6);
  for (const path of byType.values()) {
    const game = alfworldEnvironment().open(read(path));
    const [reasoning, monologue] = [game.examples("reasoning"), game.examples("monologue")];
    expect(new Set(reasoning.map((pair) => JSON.stringify(pair))).size, path).toBe(6);
    expect(actions(monologue)).toEqual(actions(reasoning));
    expect(JSON.stringify(reasoning)).toContain("Likely places");
    expect(JSON.stringify(monologue)).not.toMatch(/Likely|Next|I have/);
    for (const { opening } of reasoning.flat()) expect(tasks).not.toContain(opening.split("\n").at(-1));
  }
});

const CDS = "alfworld/valid_unseen/pick_two_obj_and_place-CD-None-Safe-308/trial_T20190907_050942_897916/game.tw-pddl";

dataTest("a published game, reworded in the move dialect, is won in that dialect and gives its examples in it", () => {
  const text = read(CDS)
    .replaceAll("put {o} in/on {r}", "move {o} to {r}")
    .replace("You put the {o.name} in/on", "You move the {o.name} to")
    .replace("{lend.name}", "{r.name}");
  const game = alfworldEnvironment().open(text);
  const end = walkthrough(text).reduce(({ state }, command) => game.step(state, command), game.start());
  expect(end).toMatchObject({ done: true, observation: expect.stringMatching(/^You move the cd \d to the safe 1\.$/) });
  const examples = JSON.stringify(game.examples("reasoning"));
  expect(examples).toContain("move candle 2 to cabinet 1");
  expect(examples).not.toMatch(/in\/on|loc \d/);
});
