import { HEDGE, NEGATION } from "../reading/wording.ts";
import { textKey } from "../text.ts";
import { inDigits } from "../values/quantity.ts";
import { isMeasure, isMoney, unitWords } from "../values/units.ts";

const LONGEST = 400;
const BOUND = /\b(?:least|most|more|less|fewer|over|under|before|after)\b|[<>≤≥]/g;

/**
 * Whether it is worth asking a model if two texts say the same. Unrelated names plainly do not, and nor do texts that
 * differ in a number, a unit, a bound, a denial or a hedge, whatever a model might say.
 */
export function mayBeParaphrase(a: string, b: string): boolean {
  if ([a, b].some((text) => text.length > LONGEST || text.includes("\n")) || factsIn(a) !== factsIn(b)) return false;
  const [shorter = [], longer = []] = [a, b]
    .map((text) => textKey(text).split(" "))
    .sort((x, y) => x.length - y.length);
  const isPhrase = (text: string) => /^\S+(?: \S+){2}/.test(text) && / \p{Ll}{2}|\p{Lo}/u.test(text);
  const isReordered = shorter.length === longer.length && shorter.every((word) => longer.includes(word));
  const isPart = shorter.every((word) => longer.some((other) => other === word || other[0] === word));
  const isAcronym = longer.length > 1 && shorter.join("") === longer.map(([initial]) => initial).join("");
  const isList = /[,;] /.test(a) && /[,;] /.test(b) && !isPhrase(a);
  return (
    !isReordered &&
    !isList &&
    (isPart || isAcronym || [a, b].every((text) => isPhrase(text) || /\p{Lo}{6}/u.test(text)))
  );
}

function factsIn(text: string): string {
  const numbers = [
    ...inDigits(text.replace(/\bone\b/gi, "")).matchAll(/(\p{Sc}?)(-?\d(?:[\d.,]*\d)?)[ -]?([\p{L}%°]*)/gu),
  ];
  const amounts = numbers.map(([, currency, digits, word = ""]) => {
    const unit = currency || (isMeasure(word) || isMoney(word) ? word : "");
    return `${digits?.replaceAll(",", "")}${unitWords(unit)[0] ?? ""}`;
  });
  const bounds = amounts.length > 0 ? text.toLowerCase().match(BOUND) : null;
  return JSON.stringify([amounts.sort(), bounds, NEGATION.test(text), HEDGE.test(text)]);
}
