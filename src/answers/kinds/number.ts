import { sameMath } from "../math/equal.ts";
import type { Marked } from "../reading/markers.ts";
import type { Question } from "../reading/question.ts";
import { statedQuantity } from "../reading/sentence.ts";
import { linesOf, sentencesOf } from "../text.ts";
import { quantityOf, sameQuantity } from "../values/quantity.ts";
import { type Found, type Setting, shortAnswer } from "./short.ts";

export const NO_NUMBER = 'The reply gives no final number. End with a line that has "Answer:" and then the number.';

export const numberAnswer = shortAnswer({
  kind: "number",
  // No sample value and no placeholder: small models copy them.
  format: 'End your reply with a line that starts with "Answer:" and gives only the final number.',
  missing: NO_NUMBER,
  marked: markedNumber,
  unmarked: (setting) => numberIn(closingSentence(setting.reply), setting),
  same: sameNumber,
});

export function markedNumber({ text }: Marked, setting: Setting): Found {
  return numberIn(text.replace(/^\[(.+)\]$/, "$1"), setting) ?? (/\d/.test(text) ? "unclear" : undefined);
}

/** A bound or a range is no number, so it is "none". */
export function numberIn(statement: string, { question, reply }: Setting): Found {
  // Where the comma is the decimal point, 1.250 is twelve hundred and fifty. A bare line is in the form that we ask for.
  const isAmbiguous =
    /(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?![.,]?\d)/.test(statement) && !/^Answer: [\d.-]+[1-9]$/.test(reply);
  if (isAmbiguous && question.isForeign && /^[^\p{sc=Han}\p{sc=Hangul}\p{sc=Thai}]+$/u.test(question.text))
    return "unclear";
  const found = statedQuantity(statement, question);
  return found === "bound" ? "none" : found;
}

/** The last sentence of the last line that has a number, without a step's own number. */
export function closingSentence(reply: string): string {
  const line = (linesOf(reply).at(-1) ?? "").slice(-2_000).replace(/^(?:step )?\d+[.):] (?=\D)/i, "");
  const sentences = sentencesOf(line);
  return sentences.slice(sentences.findLastIndex((sentence) => /\d/.test(sentence))).join(" ");
}

function sameNumber(a: string, b: string, question: Question): boolean {
  const [x, y] = [quantityOf(a, question), quantityOf(b, question)];
  return x && y ? sameQuantity(x, y, question) : sameMath(a, b);
}
