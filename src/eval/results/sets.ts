import type { Group, MethodResult, OverSets, Report, SetScores } from "../report.ts";

export const BEST_NOTE =
  "The best set is chosen for each column on the same rows that it is scored on, so it overstates. Go by the mean.";

/** With the comma or the brackets that would be left over. */
const SET_OPTION = /\(set=\d+\)|(?<=\()set=\d+,|,set=\d+(?=[,)])/;

/** Mean and best accuracy for each family of methods that differ only in their `set` of examples. */
export function overSets(methods: readonly MethodResult[], groups: readonly Group[]): OverSets[] {
  const families = new Map<string, OverSets["sets"]>();
  for (const { name } of methods) {
    const family = name.replace(SET_OPTION, "");
    const set = Number(SET_OPTION.exec(name)?.[0].replaceAll(/\D/g, "") ?? 1);
    const sets = families.get(family) ?? [];
    if (!sets.some((other) => other.set === set)) families.set(family, [...sets, { set, name }]);
  }
  return [...families].flatMap(([name, sets]) => {
    const overall = sets.length > 1 && scoresOf(sets, methods);
    if (!overall) return [];
    const within = groups.flatMap((group) => {
      const scores = scoresOf(sets, group.methods);
      return scores ? [{ value: group.value, ...scores }] : [];
    });
    return [{ name, sets, ...overall, groups: within }];
  });
}

/** The layout of the ReAct paper's table: two rows for each family, and a column for each group and for all rows. */
export function setsGrid({ overSets: families = [], groups }: Report) {
  const values = groups?.values.map(({ value }) => value) ?? [];
  const rows = families.flatMap((family) => {
    const { name, count } = family;
    const columns = [...values.map((value) => family.groups.find((group) => group.value === value)), family];
    const means = columns.map((scores) => scores && { accuracy: scores.mean, set: undefined });
    const bests = columns.map((scores) => scores && { accuracy: scores.best, set: scores.bestSet });
    return [
      { name, statistic: `mean of ${count}`, cells: means },
      { name, statistic: `best of ${count}`, cells: bests },
    ];
  });
  return { headings: [...values, "All"], rows };
}

function scoresOf(sets: OverSets["sets"], methods: readonly MethodResult[]): SetScores | undefined {
  const graded = sets.flatMap(({ set, name }) => {
    const accuracy = methods.find((method) => method.name === name)?.accuracy;
    return typeof accuracy === "number" ? [{ set, accuracy }] : [];
  });
  const [best] = graded.toSorted((a, b) => b.accuracy - a.accuracy);
  if (!best) return undefined;
  const mean = graded.reduce((sum, { accuracy }) => sum + accuracy, 0) / graded.length;
  return { mean, best: best.accuracy, bestSet: best.set, count: graded.length };
}
