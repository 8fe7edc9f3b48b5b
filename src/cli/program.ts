import { createRequire } from "node:module";
import { Command } from "commander";
import { KINDS, SETTINGS } from "../config/settings.ts";
import { BATCH_FLAGS, EVAL_FLAGS, QUEUE_FLAGS } from "./eval-flags.ts";
import { type FlagSet, optionFor, text } from "./flag.ts";
import { SERVE_FLAGS } from "./serve-flags.ts";
import { VIEW_FLAGS } from "./view-flags.ts";
import { WORKER_FLAGS } from "./worker-flags.ts";

const json = { help: "print the result as JSON" };
const READING = { store: SETTINGS.store, json };
const RUNNING = { ...SETTINGS, json };
/** With a memory of failures, a row would depend on those before it. */
const { memory: _memory, ...RUNNING_ROWS } = RUNNING;
const { task: _task, method: _method, seed: _seed, ...CHANGEABLE } = RUNNING;
const { maxCalls, maxTokens, maxCost, timeout, concurrency, price } = SETTINGS;
const interactive = { help: "pause at each thought to accept or rewrite it, and ask about approvals" };
const RESUMING = {
  ...CHANGEABLE,
  interactive,
  approve: { ...text, value: "[CALL]", many: "approve", help: "allow the calls that are pending, or this one" },
  deny: { ...text, value: "[CALL]", many: "deny", help: "refuse the calls that are pending, or this one" },
  report: { ...EVAL_FLAGS.report, help: "for an evaluation: write its report here" },
  out: { ...EVAL_FLAGS.out, help: "for an evaluation or a batch: write its rows here" },
  ...QUEUE_FLAGS,
};
const EXPORTING = {
  out: { ...text, value: "DIR|FILE.jsonl", help: "write the training and test files here (default: print the first)" },
  method: { ...text, value: "SPEC", help: "export only this method of the evaluation" },
  testShare: { ...KINDS.amount, value: "SHARE", help: "the share of questions to hold out (default: 0.1)" },
  format: { ...text, value: "FORMAT", help: "openai (the default), or huggingface for tool arguments as objects" },
  force: { help: "overwrite files that exist" },
  ...READING,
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
    act: (argument: never, flags: never, ...more: string[]) => Promise<number>,
    parent = root,
  ) {
    const command = parent.command(usage).description(summary);
    for (const [name, flag] of Object.entries(flags)) command.addOption(optionFor(name, flag));
    command.action(async () => {
      const given = command.opts();
      for (const [name, { many }] of Object.entries(flags)) {
        // A flag that was not given stays undefined, so that it hides no variable or config file.
        if (many && many !== name) Object.assign(given, { [many]: given[name], [name]: undefined });
      }
      const [first, ...more] = command.args;
      process.exitCode = await act(first as never, given as never, ...more);
    });
  }

  add(
    "solve [question]",
    "answer one problem, from the argument, a file or standard input",
    {
      file: { value: "FILE", help: "read the problem from a file; a question beside it follows the file's text" },
      interactive,
      ...RUNNING,
    },
    async (question, flags) => (await import("./solve.ts")).solveCommand(question, flags),
  );
  add(
    "eval <data>",
    "compare methods and models on labelled rows",
    {
      ...RUNNING_ROWS,
      method: { ...SETTINGS.method, help: "a method to compare; repeat it for more", many: "methods" },
      model: { ...SETTINGS.model, help: `${SETTINGS.model.help}; repeat it for more`, many: "models" },
      ...EVAL_FLAGS,
    },
    async (data, flags) => (await import("./eval.ts")).evalCommand(data, flags),
  );
  add(
    "batch <data>",
    "answer every row of a file, or every document of a folder",
    { ...RUNNING_ROWS, ...BATCH_FLAGS },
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
    "edit <id> <thought> <text>",
    "start a new run with your text in place of a thought; - reads the text from standard input",
    { interactive, maxCalls, maxTokens, maxCost, timeout, concurrency, price, ...READING },
    async (id, flags, thought, words) => (await import("./edit.ts")).editCommand(id, thought, words, flags),
  );
  add("export <id>", "write an evaluation's correct trajectories as fine-tuning data", EXPORTING, async (id, flags) =>
    (await import("./export.ts")).exportCommand(id, flags),
  );
  add(
    "play <environment> [file]",
    "act in an environment yourself, one action a line",
    {
      question: { ...text, value: "TEXT", help: "the question or goal, in place of a file" },
      json: { help: "print each turn as a line of JSON" },
    },
    async (name, flags, file) => (await import("./play.ts")).playCommand(name, file, flags),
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
