import { CoppiceError } from "../../../core/errors.ts";
import type { GraphOperation, GraphSettings, GraphStep, Scorer, State } from "../hints.ts";
import { chunks } from "../split.ts";

type DrawSpec<A> = Extract<GraphOperation<A>, { op: "generate" | "aggregate" }>;

/** Writes a graph down piece by piece. Each function returns the id of the operation that ends its piece. */
export function graphWriter<A>(scorer: Scorer<A>, paper: boolean) {
  const operations: GraphOperation<A>[] = [];

  function add(id: string, operation: GraphOperation<A>): string {
    operations.push({ ...operation, id });
    return id;
  }

  /** Outside the paper's preset, samples come in waves that end at a perfect score. */
  function draw(id: string, drawSpec: DrawSpec<A>): string {
    return add(id, { until: paper ? undefined : scorer, ...drawSpec });
  }

  /** Score, then KeepBestN. Ties go to the earlier input. */
  function keep(id: string, inputs: readonly string[], n = 1): string {
    return add(`best ${id}`, { op: "keepBestN", n, inputs: [add(`score ${id}`, { op: "score", scorer, inputs })] });
  }

  function best(id: string, drawSpec: DrawSpec<A>): string {
    return keep(id, [draw(id, drawSpec)]);
  }

  /** New versions compete with the incumbent. */
  function refine(id: string, incumbent: string, drawSpec: Omit<DrawSpec<A>, "op">, ties: "new" | "old"): string {
    const fresh = draw(id, { ...drawSpec, op: "generate", inputs: [incumbent] });
    return keep(id, ties === "new" ? [fresh, incumbent] : [incumbent, fresh]);
  }

  /**
   * One operation for each of `pieces`. With a step, the model cuts the input, and its cut stands only if it has as
   * many pieces and `whole` finds nothing lost or added.
   */
  function split(pieces: readonly string[], model?: { step: GraphStep<A>; whole(pieces: readonly string[]): boolean }) {
    if (pieces.length === 1) return ["input"];
    const cut = model ? [add("split", { op: "generate", inputs: ["input"], step: model.step })] : [];
    const select = ([, ...given]: readonly State<A>[], warn: (message: string) => void): readonly State<A>[] => {
      if (given.length === pieces.length && model?.whole(given.map(({ input }) => input))) return given;
      if (model) warn("The model's split was not the whole input in the pieces asked for, so code split it instead.");
      return pieces.map((input, i) => ({ input, parts: [i + 1] }));
    };
    const all = add("parts", { op: "selector", inputs: ["input", ...cut], select });
    return pieces.map((_, i) => add(`part ${i + 1}`, { op: "selector", inputs: [all], select: [i] }));
  }

  /** Joins the answers for the parts of `question`, in order, with no call. */
  function mergeInCode(parts: readonly string[], question: string, merge: (answers: readonly A[]) => A): string {
    const select = (states: readonly State<A>[], warn: (message: string) => void): State<A>[] => {
      const answers = states.flatMap(({ answer }) => (answer === undefined ? [] : [answer]));
      if (answers.length === parts.length) return [{ input: question, answer: merge(answers) }];
      const covered = new Set(states.flatMap((state) => state.parts ?? []));
      const missing = parts.flatMap((_, i) => (covered.has(i + 1) ? [] : `part ${i + 1}`));
      if (answers.length === 0) return [];
      warn(`The merge goes without "${missing.join('", "')}", which gave nothing.`);
      return [{ input: states.map(({ input }) => input).join("\n"), answer: merge(answers), missing }];
    };
    return add("merge", { op: "selector", inputs: parts, select });
  }

  return { operations, add, draw, keep, best, refine, split, mergeInCode };
}

/** Joins neighbours, level by level, until one is left and `levels` are done. A group may hold a single id. */
export function pairwise(
  leaves: readonly string[],
  join: (id: string, group: readonly string[], top: boolean) => string,
  levels = 0,
): void {
  let ids = leaves;
  for (let level = 1; ids.length > 1 || level <= levels; level++) {
    const groups = chunks(ids, 2);
    ids = groups.map((group, i) => {
      const passes = group.length === 1 && levels === 0;
      return passes ? (group[0] ?? "") : join(`${level}.${i + 1}`, group, groups.length === 1);
    });
  }
}

/** `count` runs of neighbours, as even as their number allows. */
export function evenly<T>(items: readonly T[], wanted: number): T[][] {
  const count = Math.max(1, Math.min(wanted, items.length));
  const start = (i: number) => Math.round((i * items.length) / count);
  return Array.from({ length: count }, (_, i) => items.slice(start(i), start(i + 1)));
}

/** The same step, with its thoughts held to the whole question, so that a part lost on the way up counts against them. */
export function atTop<A>(step: GraphStep<A>, input: string): GraphStep<A> {
  return { ...step, parse: async (...reply) => (await step.parse(...reply)).map((update) => ({ ...update, input })) };
}

/** `parts`, for a task that takes a count. */
export function countOf(parts: GraphSettings["parts"], task: string): number | undefined {
  if (parts !== "sentences") return parts;
  throw new CoppiceError("input", `The ${task} task cannot take parts=sentences. Give a count, or leave it out.`);
}
