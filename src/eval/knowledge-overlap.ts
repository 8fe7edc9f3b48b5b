import type { Retriever } from "../core/knowledge.ts";
import type { Dataset } from "../data/dataset.ts";
import { termsOf } from "../files/terms.ts";

const ROWS_CHECKED = 10_000;
/** A question this long is not inside a passage by chance. */
const DISTINCTIVE_TERMS = 4;

/** A warning about test questions that the knowledge base holds word for word, whatever their case and punctuation. */
export async function checkOverlap(dataset: Dataset, retrieve: Retriever): Promise<string | undefined> {
  const words = (text: string) => ` ${termsOf(text).join(" ")} `;
  const held: string[] = [];
  let checked = 0;
  for await (const { id, question } of dataset.rows()) {
    const asked = words(question);
    const mayBeInside = termsOf(question).length >= DISTINCTIVE_TERMS;
    const nearest = (await retrieve(question, 5)).map(({ text }) => words(text));
    if (nearest.some((text) => (mayBeInside ? text.includes(asked) : text === asked))) held.push(id);
    if (++checked === ROWS_CHECKED) break;
  }
  if (held.length === 0) return undefined;
  const among = checked < dataset.count ? `the first ${checked}` : `the ${checked}`;
  return `The knowledge base holds ${held.length} of ${among} test questions, such as row ${held[0]}. A method that retrieves from it may be shown their answers. Take them out of it.`;
}
