import { Command, Option } from "commander";
import { flagOf } from "../config/settings.ts";
import { readValue } from "../config/values.ts";
import { CoppiceError } from "../core/errors.ts";
import { VERSION } from "../files/version.ts";
import { FLAGS, type Flag } from "./flags.ts";

/** Takes the first argument, the flags and any other arguments, and resolves to the exit code. */
type Action = (argument: never, flags: never, ...more: string[]) => Promise<number>;

/** What a flag's parser is given when its value is left out. It reaches the command as "", which cannot be typed. */
const LEFT_OUT = "all";

/** Each command loads its code when it runs, so that `--help` is quick. */
export function program(): Command {
  const root = new Command("coppice")
    .description("Makes a language model reason better by spending calls well.")
    .version(VERSION)
    .exitOverride();

  function add(usage: string, summary: string, load: () => Promise<{ default: Action }>, parent = root) {
    const command = parent.command(usage).description(summary);
    const flags = Object.entries<Flag>(FLAGS[command.name() as keyof typeof FLAGS]);
    for (const [name, flag] of flags) command.addOption(optionFor(flag.repeats ?? name, flag));
    command.action(async () => {
      const keyOf = (typed: string) => flags.find(([, { repeats }]) => repeats === typed)?.[0] ?? typed;
      const given = Object.fromEntries(Object.entries(command.opts()).map(([typed, value]) => [keyOf(typed), value]));
      const [first, ...more] = command.args;
      process.exitCode = await (await load()).default(first as never, given as never, ...more);
    });
  }

  add(
    "solve [question]",
    "answer one problem, from the argument, a file or standard input",
    () => import("./commands/solve.ts"),
  );
  add("eval <data>", "compare methods and models on labelled rows", () => import("./commands/eval.ts"));
  add(
    "tune <data>",
    "find the cheapest recipe for labelled rows, and certify which answers to accept",
    () => import("./commands/tune.ts"),
  );
  add("batch <data>", "answer every row of a file, or every document of a folder", () => import("./commands/batch.ts"));
  add(
    "doctor",
    "try a model's plain calls, schemas, tools and votes, and say what to change",
    () => import("./commands/doctor.ts"),
  );
  add(
    "compare <old> <new>",
    "list the rows fixed and broken between two evaluations; exit 1 if the new is worse",
    () => import("./commands/compare.ts"),
  );
  add("runs", "list stored runs, newest first", () => import("./commands/runs.ts"));
  add("show <id>", "show a stored run", () => import("./commands/show.ts"));
  add(
    "resume <id>",
    "continue a run without paying again; flags raise its limits",
    () => import("./commands/resume.ts"),
  );
  add(
    "edit <id> <thought> <text>",
    "start a new run with your text in place of a thought; - reads the text from standard input",
    () => import("./commands/edit.ts"),
  );
  add(
    "export <id>",
    "write an evaluation's correct trajectories as fine-tuning data",
    () => import("./commands/export.ts"),
  );
  add(
    "play <environment> [file]",
    "act in an environment yourself, one action a line",
    () => import("./commands/play.ts"),
  );
  add("delete [id]", "erase a run, or all old runs, with their stored replies", () => import("./commands/delete.ts"));
  add(
    "pull [name]",
    "download a public task set, or list them",
    () => import("./commands/data.ts"),
    root.command("data").description("public task sets"),
  );
  add("view", "open the runs in a browser", () => import("./commands/view.ts"));
  add("serve", "put the methods behind an OpenAI-compatible endpoint", () => import("./commands/serve.ts"));
  add("worker", "answer rows from a queue", () => import("./commands/worker.ts"));
  return root;
}

function optionFor(name: string, { value, help, expects = "", repeats, ...kind }: Flag): Option {
  const flag = flagOf(name);
  if (!value) return new Option(flag, help);
  const isOptional = value.startsWith("[");
  const option = new Option(`${flag} ${isOptional ? value : `<${value}>`}`, help);
  if (isOptional) option.preset(LEFT_OUT);
  return option.argParser<unknown>((typed, earlier) => {
    const parsed = isOptional && typed === LEFT_OUT ? "" : readValue({ ...kind, expects }, typed, flag);
    if (repeats) return [earlier ?? [], parsed].flat();
    if (earlier === undefined || JSON.stringify(earlier) === JSON.stringify(parsed)) return parsed;
    throw new CoppiceError("input", `${flag} is given twice, and takes one value. Leave one out.`);
  });
}
