import { KINDS } from "../config/settings.ts";
import { text } from "./flag.ts";
import type { Flags } from "./setup.ts";

const mark = { expects: '"." or ","', read: (value: string) => (value === "." || value === "," ? value : undefined) };

const stall = {
  expects: "a time from 1s to 1d",
  read(value: string): number | undefined {
    const seconds = KINDS.duration.read(value) ?? 0;
    return seconds >= 1 && seconds <= 86_400 ? seconds : undefined;
  },
};

/** It takes any text, since an error here would quote it, password and all. */
export const QUEUE_FLAG = { ...text, value: "URL" };

export const QUEUE_FLAGS = {
  queue: { ...QUEUE_FLAG, help: "run the rows on workers, through the Redis or Valkey at redis://HOST:6379" },
  callsPerMinute: {
    ...KINDS.count,
    value: "N",
    help: "with --queue: the most replies to sample a minute, over all workers",
  },
  stallTimeout: { ...stall, value: "TIME", help: "with --queue: when a silent worker loses its rows (default: 15s)" },
};

const ROW_FLAGS = {
  limit: { ...KINDS.count, value: "N", help: "use only this many rows" },
  offset: { ...KINDS.whole, value: "N", help: "skip this many rows first" },
  questionColumn: { ...text, value: "NAME", help: "the column of questions, if it has no usual name" },
  rowCalls: { ...KINDS.count, value: "N", help: "the most replies for one row under one method" },
  rowTokens: { ...KINDS.count, value: "N", help: "the most tokens for one row under one method" },
  rowCost: { ...KINDS.amount, value: "USD", help: "the most money for one row under one method" },
  rowTimeout: { ...KINDS.duration, value: "TIME", help: "the most time for one row under one method" },
};

export const BATCH_FLAGS = {
  out: { ...text, value: "FILE", help: "where the rows go, with their answers: .csv, .tsv or .jsonl" },
  ...ROW_FLAGS,
  ...QUEUE_FLAGS,
};

export const EVAL_FLAGS = {
  report: { ...text, value: "FILE.html", help: "write a self-contained report" },
  out: { ...text, value: "FILE", help: "write each row under each method: .csv, .tsv or .jsonl" },
  groupBy: { ...text, value: "COLUMN", help: "split the results by this column" },
  answerColumn: { ...text, value: "NAME", help: "the column of labels, if it has no usual name" },
  decimal: { ...mark, value: ".|,", help: "the decimal mark of the labels, where the file leaves it in doubt" },
  grade: { ...text, value: "FILE", help: "a module that exports a grader, in place of comparing with the label" },
  skipBaseline: { help: "draw no self-consistency baseline beside costlier methods" },
  ...ROW_FLAGS,
  ...QUEUE_FLAGS,
};

/** The flags above, once read, with the repeated --method and --model. */
export interface OwnFlags {
  readonly methods?: readonly string[];
  readonly models?: readonly string[];
  readonly limit?: number;
  readonly offset?: number;
  readonly questionColumn?: string;
  readonly answerColumn?: string;
  readonly groupBy?: string;
  readonly decimal?: "." | ",";
  readonly grade?: string;
  readonly skipBaseline?: boolean;
  readonly out?: string;
  readonly report?: string;
  readonly rowCalls?: number;
  readonly rowTokens?: number;
  readonly rowCost?: number;
  readonly rowTimeout?: number;
  readonly queue?: string;
  readonly callsPerMinute?: number;
  readonly stallTimeout?: number;
}

export type JobFlags = Flags & OwnFlags;
