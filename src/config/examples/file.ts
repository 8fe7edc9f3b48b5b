import type { Example } from "../../core/task.ts";
import { type DatasetOptions, openDataset, type Row } from "../../data/dataset.ts";

export type ExampleColumns = Omit<DatasetOptions, "labelled">;

/** A file's labelled rows, for the `examples` option. */
export async function readExamples(path: string, options: ExampleColumns = {}): Promise<Example[]> {
  const dataset = await openDataset(path, { ...options, labelled: true });
  for (const warning of dataset.warnings) process.emitWarning(warning);
  const examples: Example[] = [];
  for await (const row of dataset.rows()) examples.push(...examplesOf([row]));
  return examples;
}

/** Where a label lists several right answers, the first is the one to show. */
export function examplesOf(rows: Iterable<Row>): Example[] {
  return [...rows].flatMap(({ question, label, alternatives }) => {
    const answer = alternatives?.find((one) => !(one instanceof RegExp)) ?? label;
    return answer === undefined || answer === null || !question.trim() ? [] : { question, answer };
  });
}
