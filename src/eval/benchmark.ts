import type { Json } from "../core/json.ts";
import type { Context } from "../core/method.ts";
import type { Problem } from "../core/task.ts";
import type { Thought } from "../core/thought.ts";
import type { Row, RowFormat } from "../data/dataset.ts";
import type { Interval, MainMetric } from "./report.ts";

/** One answer to be graded. `answer` is null when the method gave none. */
export interface Attempt extends Pick<Row, "alternatives"> {
  readonly question: string;
  readonly label: Json | undefined;
  readonly answer: unknown;
  /** The unit of an answer in bare digits, where the model gave one. */
  readonly unit?: string;
}

export interface Grade {
  readonly correct: boolean;
  /** The task's own measures, such as `errors` or `f1`, which are averaged over rows. */
  readonly metrics?: Readonly<Record<string, number>>;
}

/** Says whether an answer is right. `answer` is null when the method gave none. */
export type Grader = (attempt: Attempt) => boolean | Grade | Promise<boolean | Grade>;

/** How a task's answers are graded. Only evaluation sees one. */
export interface Benchmark {
  /** The name of the task that it grades. */
  readonly task: string;
  /** Layouts of published files for this task. */
  readonly formats?: readonly RowFormat[];
  /** False where an answer can be graded from its question alone. */
  readonly needsLabel: boolean;
  /** The metric that methods are ranked by. The default is accuracy. A row with no answer must have it too. */
  readonly main?: MainMetric;
  /** The least and the most that each metric can be. */
  readonly ranges?: Readonly<Record<string, Interval>>;
  /** The column by which its rows come grouped, and the order in which to report the groups. */
  readonly groups?: { readonly column: string; readonly order: readonly string[] };
  grade(attempt: Attempt): Grade;
  /**
   * Measures that take a model's opinion. It runs on the chosen answer as a run of its own, so that its draws are not
   * those that chose the answer, and its cost is not the method's.
   */
  judge?(cx: Context, problem: Thought<Problem>, answer: unknown): Promise<Readonly<Record<string, number>>>;
}
