import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { hotpotqa } from "../../src/tasks/hotpotqa.ts";

export const PAGES = [
  {
    title: "Orla Venn",
    text: "Orla Venn is a painter. She was born in Skarn. She studied under Dr. J. R. Holt. She paints boats. She has two cats. She left Skarn in 1990.",
  },
  { title: "Skarn (town)", text: "Skarn is a town on the river Ell." },
  { title: "Ell (river)", text: "The Ell is a river." },
  { title: "Ell (unit)", text: "An ell is a length." },
  { title: "Café d'Été", text: "It serves herring." },
  { title: "C", text: "C is a letter." },
];

export const jsonLines = (rows) => rows.map((row) => JSON.stringify(row)).join("\n");

export function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), "coppice-wiki-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export const fileOf = (content = jsonLines(PAGES), name = "pages.jsonl") => join(folderOf({ [name]: content }), name);

/** Starts an episode, and gives the function that takes its next action. */
export async function player(options, signal = new AbortController().signal) {
  const world = hotpotqa(options).environment.open("Where?", undefined);
  let { state } = await world.start(signal);
  return async (action) => {
    const turn = await world.step(Object.freeze(state), action, signal);
    state = JSON.parse(JSON.stringify(turn.state));
    return turn;
  };
}
