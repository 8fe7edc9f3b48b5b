import { stringOrJson } from "../../../core/json.ts";
import { unknownName } from "../../../core/suggest.ts";
import { numbered } from "../../prompts.ts";
import type { State } from "../hints.ts";

const NAMES = ["question", "input", "thought", "thoughts", "feedback"] as const;
const PLACEHOLDER = /\{\{(\w+)\}\}|\{([a-z]+)\}/g;

/** What a thought says: its reply, its answer, or else the input that it stands for. */
export function textOfState({ text, answer, input }: State): string {
  return text ?? (answer === undefined ? input : stringOrJson(answer));
}

export function checkTemplate(template: string, place: string): void {
  for (const [, , name] of template.matchAll(PLACEHOLDER)) {
    if (name && !NAMES.some((known) => known === name)) throw unknownName(`placeholder in ${place}:`, name, NAMES);
  }
}

/** Fills a template in one pass, so that braces in a model's text stay as they are. `{{word}}` writes `{word}`. */
export function fill(template: string, question: string, state: State, inputs: readonly State[], feedback = "") {
  const texts = inputs.map(textOfState);
  const values: Record<string, string> = {
    question,
    input: state.input,
    thought: texts.join("\n\n"),
    thoughts: numbered("Thought", texts),
    feedback,
  };
  return template.replaceAll(PLACEHOLDER, (whole, literal, name) =>
    literal ? `{${literal}}` : (values[name] ?? whole),
  );
}
