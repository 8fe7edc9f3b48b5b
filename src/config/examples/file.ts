import { fieldsOf } from "../../answers/typed/fields.ts";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import type { Example, Task } from "../../core/task.ts";
import { type DatasetOptions, openDataset, type Row } from "../../data/dataset.ts";
import { problem } from "../../files/problem.ts";

export type ExampleReading = Omit<DatasetOptions, "labelled">;

/** A file's labelled rows, for the `examples` option. Where it has one column beside the question, that is the label. */
export async function readExamples(path: string, reading: ExampleReading = {}): Promise<Example[]> {
  const { columns, questionColumns, idColumn } = await openDataset(path, { ...reading, labelled: false, limit: 1 });
  const others = columns.filter((column) => column !== idColumn && !questionColumns.includes(column));
  const { answerColumn = others.length === 1 ? others[0] : undefined } = reading;
  const dataset = await openDataset(path, { ...reading, answerColumn, labelled: true });
  for (const warning of dataset.warnings) process.emitWarning(warning);
  const examples: Example[] = [];
  for await (const row of dataset.rows()) examples.push(...examplesOf([row]));
  if (examples.length === 0) throw problem(path, "no row has both a label and a question in text.");
  return examples;
}

/** The file of `--examples`, which is read as the job's own data is if it has the same columns. */
export async function readExamplesBeside(path: string, job: ExampleReading = {}, task?: Task): Promise<Example[]> {
  const { limit: _limit, offset: _offset, groupBy: _groupBy, sheet: _sheet, ...reading } = job;
  const fields = task && fieldsOf(task.answer);
  try {
    return await readExamples(path, { ...reading, fields }).catch(() => readExamples(path, { fields }));
  } catch (cause) {
    const message = messageOf(cause).replace(/Name it with --(\w+)-column/, 'Rename that column "$1"');
    throw new CoppiceError("input", `--examples ${message}`, { cause });
  }
}

/** Where a label lists several right answers, the first is the one to show. Without its picture, a row would mislead. */
export function examplesOf(rows: Iterable<Row>): Example[] {
  return [...rows].flatMap(({ question, label, alternatives, fault, messages }) => {
    if (messages?.some(({ content }) => typeof content !== "string")) return [];
    const answer = alternatives?.find((one) => !(one instanceof RegExp)) ?? label;
    return answer === undefined || answer === null || fault || !question.trim() ? [] : { question, answer };
  });
}
