import { createRequire } from "node:module";
import { Command, Option } from "commander";
import { flagOf, KINDS, readSetting, SETTINGS } from "../catalog/settings.ts";
import { BATCH_FLAGS, EVAL_FLAGS } from "./eval-flags.ts";
import { SERVE_FLAGS } from "./serve-flags.ts";
import { VIEW_FLAGS } from "./view-flags.ts";
import { WORKER_FLAGS } from "./worker-flags.ts";

/** With no `value` it is a switch. With `many` it repeats, and its values arrive under that name. */
interface Flag {
  readonly value?: string;
  readonly help: string;
  readonly expects?: string;
  readonly read?: (text: string) => unknown;
  readonly many?: string;
}

type FlagSet = Readonly<Record<string, Flag>>;

const json = { help: "print the result as JSON" };
const READING = { store: SETTINGS.store, json };
const RUNNING = { ...SETTINGS, json };
const { task: _task, method: _method, seed: _seed, ...CHANGEABLE } = RUNNING;
const RESUMING = {
  ...CHANGEABLE,
  report: { ...EVAL_FLAGS.report, help: "for an evaluation: write its report here" },
  out: { ...EVAL_FLAGS.out, help: "for an evaluation or a batch: write its rows here" },
};

/** Each command loads its code when it runs, so that `--help` is quick. */
export function program(): Command {
  const { version } = createRequire(import.meta.url)("../../package.json");
  const root = new Command("coppice")
    .description("Makes a language model reason better by spending calls well.")
    .version(version)
    .exitOverride();

  function add(
    usage: string,
    summary: string,
    flags: FlagSet,
    act: (argument: never, flags: never) => Promise<number>,
    parent = root,
  ) {
    const command = parent.command(usage).description(summary);
    for (const [name, flag] of Object.entries(flags)) command.addOption(optionFor(name, flag));
    command.action(async () => {
      const given = command.opts();
      for (const [name, { many }] of Object.entries(flags)) {
        if (many) Object.assign(given, { [many]: given[name] ?? [], [name]: undefined });
      }
      process.exitCode = await act(command.args[0] as never, given as never);
    });
  }

  add(
    "solve [question]",
    "answer one problem, from the argument, a file or standard input",
    {
      file: { value: "FILE", help: "read the problem from a file; a question beside it follows the file's text" },
      ...RUNNING,
    },
    async (question, flags) => (await import("./solve.ts")).solveCommand(question, flags),
  );
  add(
    "eval <data>",
    "compare methods and models on labelled rows",
    {
      ...RUNNING,
      method: { ...SETTINGS.method, help: "a method to compare; repeat it for more", many: "methods" },
      model: { ...SETTINGS.model, help: `${SETTINGS.model.help}; repeat it for more`, many: "models" },
      ...EVAL_FLAGS,
    },
    async (data, flags) => (await import("./eval.ts")).evalCommand(data, flags),
  );
  add(
    "batch <data>",
    "answer every row of a file, or every document of a folder",
    { ...RUNNING, ...BATCH_FLAGS },
    async (data, flags) => (await import("./batch.ts")).batchCommand(data, flags),
  );
  add(
    "runs",
    "list stored runs, newest first",
    { limit: { ...KINDS.count, value: "N", help: "how many (default: 20, or all with --json)" }, ...READING },
    async (_, flags) => (await import("./runs.ts")).runsCommand(flags),
  );
  add(
    "show <id>",
    "show a stored run",
    {
      format: { value: "FORMAT", help: "text, json, html, mermaid, or plan for the plan that got's model wrote" },
      ...READING,
    },
    async (id, flags) => (await import("./show.ts")).showCommand(id, flags),
  );
  add("resume <id>", "continue a run without paying again; flags raise its limits", RESUMING, async (id, flags) =>
    (await import("./resume.ts")).resumeCommand(id, flags),
  );
  add(
    "delete [id]",
    "erase a run, or all old runs, with their stored replies",
    { olderThan: { ...KINDS.age, value: "AGE", help: "every run last active this long ago, such as 30d" }, ...READING },
    async (id, flags) => (await import("./runs.ts")).deleteCommand(id, flags),
  );
  add(
    "pull [name]",
    "download a public task set, or list them",
    { json },
    async (name, flags) => (await import("./data.ts")).pullData(name, flags),
    root.command("data").description("public task sets"),
  );
  add("view", "open the runs in a browser", { ...VIEW_FLAGS, ...RUNNING }, async (_, flags) =>
    (await import("./view.ts")).viewCommand(flags),
  );
  add("serve", "put the methods behind an OpenAI-compatible endpoint", SERVE_FLAGS, async (_, flags) =>
    (await import("./serve.ts")).serveCommand(flags),
  );
  add("worker", "answer rows from a queue", WORKER_FLAGS, async (_, flags) =>
    (await import("./worker.ts")).workerCommand(flags),
  );
  return root;
}

function optionFor(name: string, { value, help, expects = "", read, many }: Flag): Option {
  const option = new Option(value ? `${flagOf(name)} <${value}>` : flagOf(name), help);
  if (!read) return option;
  return option.argParser<unknown>((text, earlier = []) => {
    const parsed = readSetting({ expects, read }, text, flagOf(name));
    return many ? [...(earlier as unknown[]), parsed] : parsed;
  });
}
