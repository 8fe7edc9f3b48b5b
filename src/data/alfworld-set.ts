import { ALFWORLD_GAMES } from "./alfworld-games.ts";

/** ExpeL keeps the games one by one, at a commit, and in the dialect that ReAct's paper played. */
const FOLDER =
  "https://raw.githubusercontent.com/LeapLabTHU/ExpeL/e9fa78bde2633e43d09ec9328157e60c4de7607f/data/alfworld/json_2.1.1/valid_unseen";

const [first = "", ...others] = ALFWORLD_GAMES.trim().split("\n");

export const ALFWORLD_SET = {
  name: "alfworld",
  about: "The 134 household games of ALFWorld's unseen split",
  licence: "MIT; Apache-2.0 for this copy",
  credit: "Shridhar et al. 2021, ALFWorld; files by way of Zhao et al. 2024, ExpeL",
  folder: FOLDER,
  files: [fileOf(first), ...others.map(fileOf)],
} as const;

function fileOf(line: string) {
  const [sha256 = "", game] = line.split(" ");
  return { url: `${FOLDER}/${game}/game.tw-pddl`, sha256 };
}
