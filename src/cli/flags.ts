import { type Face, isTakenBy, SETTINGS, type Settings, settingsWhere, type ValueOf } from "../config/settings.ts";
import { age, amount, count, duration, errorRate, type Kind, number, retention, whole } from "../config/values.ts";

/** With no `value` it is a switch, and with one in square brackets the value may be left out. */
export interface Flag extends Partial<Kind> {
  readonly value?: string;
  readonly help?: string;
  /** It is a list, and this flag is given once for each item. */
  readonly repeats?: string;
}

/** The flags of a command, once read. */
type ValuesOf<Set> = { readonly [Name in keyof Set]?: ValueOf<Set[Name]> };

export const DEFAULT_PORT = 7410;
export const DRAIN_SECONDS = 25;

/** It is not trimmed, since the name of a file or a column may end in a space. */
const text = { expects: "some text", read: (value: string) => (value.trim() ? value : undefined) };
const mark = { expects: '"." or ","', read: (value: string) => (value === "." || value === "," ? value : undefined) };
const port = { ...number("a port from 0 to 65535", (n) => Number.isInteger(n) && n >= 0 && n <= 65_535), value: "N" };
/** It takes any text, since an error here would quote it, password and all. */
const queue = { ...text, value: "URL" };
const stall = {
  expects: "a time from 1s to 1d",
  read(value: string): number | undefined {
    const seconds = duration.read(value) ?? 0;
    return seconds >= 1 && seconds <= 86_400 ? seconds : undefined;
  },
};

const json = { help: "print the result as JSON" };
const interactive = { help: "pause at each thought to accept or rewrite it, and ask about approvals" };
const READING = { store: SETTINGS.store, json };

/** The flags of the settings that a command takes. */
function settingsFor(face: Face): Record<string, Flag> {
  return Object.fromEntries(settingsWhere((setting) => setting.value && isTakenBy(face, setting)));
}

const QUEUE = {
  queue: { ...queue, help: "run the rows on workers, through the Redis or Valkey at redis://HOST:6379" },
  callsPerMinute: { ...count, value: "N", help: "with --queue: the most replies to sample a minute, over all workers" },
  stallTimeout: { ...stall, value: "TIME", help: "with --queue: when a silent worker loses its rows (default: 15s)" },
};

const ROWS = {
  limit: { ...count, value: "N", help: "use only this many rows" },
  offset: { ...whole, value: "N", help: "skip this many rows first" },
  sheet: { ...text, value: "NAME", help: "the sheet of a workbook that holds the rows" },
  questionColumn: { ...text, value: "NAME", help: "the column of questions, if it has no usual name" },
  questionTemplate: {
    ...text,
    read: (value: string) => text.read(value.replaceAll("\\n", "\n")),
    value: "TEXT",
    help: 'make each question of several columns, as in "{subject}\\n{body}"',
  },
  fileColumn: { ...text, value: "NAME", help: "the column with the path of each row's document or picture" },
  repeat: {
    ...text,
    value: "[ROW]",
    repeats: "repeat",
    help: "make again the tool calls that changed the world, for every row or the one with this id",
  },
};

/** What an evaluation takes beside the settings. A batch takes some of these, and both are stored with them. */
export const JOB_FLAGS = {
  methods: { ...text, value: "SPEC", repeats: "method", help: "a method to compare; repeat it for more" },
  models: { ...text, value: "NAME", repeats: "model", help: `${SETTINGS.model.help}; repeat it for more` },
  report: { ...text, value: "FILE.html", help: "write a self-contained report" },
  out: { ...text, value: "FILE", help: "write each row under each method: .xlsx, .csv, .tsv or .jsonl" },
  groupBy: { ...text, value: "COLUMN", help: "split the results by this column" },
  answerColumn: {
    ...text,
    value: "NAME",
    help: "the column of labels, if it has no usual name, or FIELD=COLUMN,… for a typed answer",
  },
  decimal: { ...mark, value: ".|,", help: "the decimal mark of the labels, where the file leaves it in doubt" },
  grade: { ...text, value: "FILE", help: "a module that exports a grader, in place of comparing with the label" },
  skipBaseline: { help: "draw no self-consistency baseline beside costlier methods" },
  maxError: { ...errorRate, value: "SHARE", help: "certify that at most this share of the accepted answers is wrong" },
  ...ROWS,
  ...QUEUE,
};

const { maxError, ...EVAL_FLAGS } = JOB_FLAGS;
const { groupBy: _groupBy, skipBaseline: _skipBaseline, repeat: _repeat, ...TUNE_FLAGS } = EVAL_FLAGS;

const SERVER = {
  port: { ...port, help: `the port, or 0 for any that is free (default: ${DEFAULT_PORT})` },
  host: { ...text, value: "HOST", help: "the address; any but loopback needs COPPICE_SERVER_KEY (default: 127.0.0.1)" },
  allowModels: {
    ...text,
    repeats: "allowModel",
    value: "NAME",
    help: "another model that requests may name; it may end in *",
  },
  maxRequests: { ...count, value: "N", help: "requests under way at once (default: 1000)" },
  retention: { ...retention, value: "AGE", help: "how long the server's runs are kept (default: 30d)" },
  drain: { ...duration, value: "TIME", help: `how long requests have to end at shutdown (default: ${DRAIN_SECONDS})` },
};

const { method: _method, model: _model, ...EVAL_SETTINGS } = settingsFor("job");

/** Every command's flags. They are apart from its code, so that `--help` loads none of that. */
export const FLAGS = {
  solve: {
    file: {
      ...text,
      value: "FILE",
      help: "read a PDF, Word, HTML, picture or text file; a question beside it follows it",
    },
    interactive,
    ...settingsFor("solve"),
    json,
  },
  eval: { methods: JOB_FLAGS.methods, models: JOB_FLAGS.models, ...EVAL_SETTINGS, json, ...(EVAL_FLAGS as object) },
  tune: {
    maxError,
    ...TUNE_FLAGS,
    methods: { ...JOB_FLAGS.methods, help: "a candidate, in place of those that tune picks; repeat it for more" },
    out: { ...JOB_FLAGS.out, value: "FILE.json", help: "where the recipe goes" },
    ...EVAL_SETTINGS,
    json,
  },
  batch: {
    ...settingsFor("job"),
    json,
    out: { ...text, value: "FILE", help: "where the rows go, with their answers: .xlsx, .csv, .tsv or .jsonl" },
    ...ROWS,
    ...QUEUE,
  },
  doctor: {
    recipe: SETTINGS.recipe,
    model: SETTINGS.model,
    ...Object.fromEntries(settingsWhere((setting) => setting.value && setting.model && isTakenBy("solve", setting))),
    maxCost: { ...SETTINGS.maxCost, help: "the most money for all the checks (default: 0.05)" },
    timeout: { ...SETTINGS.timeout, help: "the most time for each check" },
    json,
  },
  compare: READING,
  runs: { limit: { ...count, value: "N", help: "how many (default: 20, or all with --json)" }, ...READING },
  show: {
    format: {
      ...text,
      value: "FORMAT",
      help: "text, json, html, mermaid, or plan for the plan that got's model wrote",
    },
    ...READING,
  },
  resume: {
    ...settingsFor("resume"),
    json,
    interactive,
    approve: { ...text, value: "[CALL]", repeats: "approve", help: "allow the calls that are pending, or this one" },
    deny: { ...text, value: "[CALL]", repeats: "deny", help: "refuse the calls that are pending, or this one" },
    report: { ...JOB_FLAGS.report, help: "for an evaluation: write its report here" },
    out: { ...JOB_FLAGS.out, help: "for an evaluation or a batch: write its rows here" },
    ...QUEUE,
  },
  edit: { interactive, ...settingsFor("edit"), json },
  export: {
    out: {
      ...text,
      value: "DIR|FILE.jsonl",
      help: "write the training and test files here (default: print the first)",
    },
    method: { ...text, value: "SPEC", help: "export only this method of the evaluation" },
    testShare: { ...amount, value: "SHARE", help: "the share of questions to hold out (default: 0.1)" },
    format: { ...text, value: "FORMAT", help: "openai (the default), or huggingface for tool arguments as objects" },
    force: { help: "overwrite files that exist" },
    ...READING,
  },
  play: {
    question: { ...text, value: "TEXT", help: "the question or goal, in place of a file" },
    json: { help: "print each turn as a line of JSON" },
  },
  delete: {
    olderThan: { ...age, value: "AGE", help: "every run last active this long ago, such as 30d" },
    ...READING,
  },
  pull: { json },
  view: {
    port: { ...port, help: "the port on 127.0.0.1 (default: 7420, or any that is free)" },
    noOpen: { help: "print the address, and open no browser" },
    ...settingsFor("solve"),
    json,
  },
  serve: {
    ...SERVER,
    ...settingsFor("serve"),
    method: { ...SETTINGS.method, help: 'what the model name "coppice" runs (default: as for solve)' },
    maxCalls: { ...count, value: "N", help: "the most replies for one request (default: 2000)" },
    maxTokens: { ...count, value: "N", help: "the most tokens for one request, input and output together" },
    maxCost: { ...SETTINGS.maxCost, help: "the most money for one request" },
    timeout: { ...SETTINGS.timeout, help: "the most time for one request" },
    noStore: { help: "keep no runs" },
  },
  worker: {
    queue: { ...queue, help: "the Redis or Valkey to take rows from, such as redis://HOST:6379" },
    ...settingsFor("worker"),
    model: { ...SETTINGS.model, help: "this machine's name for the job's model (default: the coordinator's name)" },
    task: { ...SETTINGS.task, help: "work only on this task, from this copy (default: whichever a job names)" },
    knowledge: { ...SETTINGS.knowledge, help: "this machine's copy of the job's knowledge base" },
  },
} satisfies Record<string, Record<string, Flag>>;

export type Flags = Omit<Settings, "models" | "methods"> & { readonly json?: boolean };
export type JobFlags = ValuesOf<typeof JOB_FLAGS>;
/** `--no-store` arrives as a `store` of false. */
export type ServeFlags = Omit<Flags, "store"> & ValuesOf<typeof SERVER> & { readonly store?: string | false };
