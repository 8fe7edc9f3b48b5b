import { readdirSync, readFileSync } from "node:fs";
import { expect } from "vitest";
import { program } from "../../src/cli/program.ts";
import { isFileName } from "../../src/config/modules.ts";

const root = new URL("../../", import.meta.url);

export const pages = [
  "README.md",
  "CHANGELOG.md",
  "examples/README.md",
  ...readdirSync(new URL("docs", root)).map((name) => `docs/${name}`),
]
  .filter((name) => name.endsWith(".md"))
  .map((name) => ({ name, text: readFileSync(new URL(name, root), "utf8") }));

export const blocksOf = (text, language) =>
  [...text.matchAll(new RegExp(`^\`{3}${language}\n(.*?)^\`{3}`, "gms"))].map((one) => one[1]);

/** Each `coppice` command of the shell blocks, as its line and its words. */
export function commandsIn(text) {
  const lines = blocksOf(text, "sh").flatMap((block) => block.replaceAll("\\\n", "").split("\n"));
  return lines.flatMap((line) => {
    const typed = /(?:^|npx |\| )coppice (.*?)(?: +[#>] .*)?$/.exec(line)?.[1];
    const words = typed
      ?.match(/(?:'[^']*'|"[^"]*"|[^\s'"])+/g)
      .map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));
    return typed ? [[typed, words]] : [];
  });
}

/** Parses a command as the command line does, and gives the specs of its methods. */
export async function specsOf(words) {
  const coppice = program();
  const commands = coppice.commands.flatMap((one) => (one.commands.length > 0 ? one.commands : one));
  const parsed = [];
  for (const command of commands) command.action(() => parsed.push(command.opts()));
  await coppice.parseAsync(words, { from: "user" });
  expect(parsed).toHaveLength(1);
  // Braces are the shell's to expand.
  const specs = [parsed[0].method ?? []].flat().filter((spec) => !isFileName(spec) && !spec.includes("{"));
  return specs;
}
