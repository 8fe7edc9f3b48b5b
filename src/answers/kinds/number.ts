import type { AnswerType } from "../../core/task.ts";
import { hasMarker, lastMarked, searchable } from "../markers.ts";
import { sameMath } from "../math/equal.ts";
import { closingNumber, statedNumber } from "../numbers.ts";

export const NO_NUMBER = 'The reply gives no final number. End with a line that has "Answer:" and then the number.';

export const numberAnswer: AnswerType<string> = {
  kind: "number",
  // No sample value and no placeholder: small models copy them.
  format: 'End your reply with a line that starts with "Answer:" and gives only the final number.',
  read(reply, question) {
    const text = searchable(reply);
    const stated = lastMarked(text, (marked) => statedNumber(marked.text, question));
    const answer = stated ?? (hasMarker(text) ? undefined : closingNumber(text));
    return answer === undefined ? { error: NO_NUMBER } : { answer };
  },
  write: (answer) => `Answer: ${answer}`,
  same: sameMath,
};
