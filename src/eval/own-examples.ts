import { duplicateKey } from "../config/examples/neighbours.ts";
import { hash } from "../core/json.ts";
import type { Example } from "../core/task.ts";
import type { Dataset, Row } from "../data/dataset.ts";

const OWN_EXAMPLE =
  "This row is one of the recipe's examples in other words, so it would be shown its own label. " +
  "Give the --question-template or --question-column that tune had, or tune again.";

export function rowHash({ fields }: Row): string {
  return hash(fields).slice(0, 12);
}

/** A problem is kept from its own example by their equal wording. So a row that is now worded otherwise must not run. */
export function guardOwnExamples(dataset: Dataset, examples: readonly Example[] | undefined): Dataset {
  const wordings = new Map(Array.isArray(examples) ? examples.map((one) => [one?.row, one?.question]) : []);
  wordings.delete(undefined);
  if (wordings.size === 0) return dataset;
  return {
    ...dataset,
    async *rows() {
      for await (const row of dataset.rows()) {
        const wording = wordings.get(rowHash(row));
        const isReworded = wording !== undefined && duplicateKey(wording) !== duplicateKey(row.question);
        yield isReworded ? { ...row, fault: row.fault ?? OWN_EXAMPLE } : row;
      }
    },
  };
}
