import type { AnswerType } from "../../core/task.ts";
import { sameMath } from "../math/equal.ts";
import { FORMULA, wordsOutsideFormulas } from "../math/notation.ts";
import type { Marked } from "../reading/markers.ts";
import type { Question } from "../reading/question.ts";
import { claimOf, HEDGE, NEGATION } from "../reading/wording.ts";
import { bare, countWords, linesOf, sentencesOf, withoutEmphasis } from "../text.ts";
import { type Quantity, quantityOf, sameQuantity } from "../values/quantity.ts";
import { isUnit } from "../values/units.ts";
import { closingSentence, numberIn } from "./number.ts";
import { type Found, type Setting, shortAnswer } from "./short.ts";

const BETWEEN_FORMULAS = /^ ?,? ?(?:and|or)? ?$/;
const LONGEST = 10_000;

export const mathAnswer: AnswerType<string> = {
  ...shortAnswer({
    kind: "math",
    format: 'End your reply with a line that starts with "Answer:" and gives only the final result, inside \\boxed{}.',
    missing: 'The reply gives no final result. End with a line that has "Answer:" and the result in \\boxed{}.',
    marked(marked, setting) {
      // Words after a box restate it. Only another box, or a marker with nothing but maths, takes it back.
      const followsBox = marked.by !== "box" && /\\(?:boxed|fbox)/.test(setting.reply);
      const restates = followsBox && wordsOutsideFormulas(claimOf(marked.text) ?? marked.text) > 0;
      return restates ? undefined : markedMath(marked, setting);
    },
    unmarked: closingMath,
    same(a, b, question) {
      const [x, y] = [plainQuantity(a, question), plainQuantity(b, question)];
      return x && y ? sameQuantity(x, y, question) : sameMath(a, b, question.order === "matters");
    },
  }),
  write: (answer) => `Answer: \\boxed{${answer}}`,
};

/** The expression, number or word that a marked phrase gives. A bound or a range stays in its own words. */
export function markedMath({ text, by }: Marked, setting: Setting): Found {
  if (by === "box" && !/^(?:at|more|less|fewer|greater) \w+ -?\d/i.test(text))
    return resultOf(text, setting) ?? "unclear";
  const claim = bare(claimOf(text) ?? text);
  if (wordsOutsideFormulas(claim) === 0) return resultOf(/[a-z]/i.test(claim) ? claim : lastSide(claim), setting);
  // A formula with its unit, as in "3\\sqrt{13} units".
  const [, formula, unit = ""] = /^([^ ]*\\[a-z][^ ]*) ([a-z ]+)$/.exec(claim) ?? [];
  if (formula && isUnit(unit, setting.question)) return resultOf(claim, setting);
  const found = inSentence(claim, setting);
  if (found === "none" || (!found && by === "label" && countWords(claim) <= 3 && !/\d/.test(claim)))
    return { answer: claim };
  return found ?? (/\d/.test(claim) ? "unclear" : undefined);
}

/** What the last line of an unmarked reply arrives at. */
export function closingMath(setting: Setting): Found {
  const line = bare(withoutEmphasis((linesOf(setting.reply).at(-1) ?? "").slice(-LONGEST)));
  if (!/\d|\\[a-z]|\$.+\$/.test(line)) return undefined;
  if (wordsOutsideFormulas(line) === 0 && line.search(FORMULA) < 0) return resultOf(lastSide(line), setting);
  const last = sentencesOf(line).at(-1) ?? "";
  return inSentence(last.search(FORMULA) < 0 ? closingSentence(line) : last, setting);
}

function inSentence(sentence: string, setting: Setting): Found {
  const formula = sentencesOf(sentence).length > 1 ? undefined : lastFormula(sentence);
  // An inequality between delimiters is a result, and not a bound on one.
  const number = numberIn(formula && /[<>≤≥≠]|!=|\\[lgn](?:eq?|t)\b/.test(formula) ? "" : sentence, setting);
  if (number === "none" || number === "unclear") return number;
  if (number && (formula === undefined || plainQuantity(formula, setting.question))) return inNotation(number);
  const isDoubted = [HEDGE, NEGATION].some((words) => words.test(sentence) && !words.test(setting.question.ask));
  return formula === undefined || isDoubted ? undefined : resultOf(formula, setting);
}

/** The last formula of a sentence, with those listed just before it, unless a bare number comes later. */
function lastFormula(sentence: string): string | undefined {
  const parts: string[] = [];
  let end = 0;
  for (const match of sentence.matchAll(FORMULA)) {
    if (!BETWEEN_FORMULAS.test(sentence.slice(end, match.index))) parts.length = 0;
    parts.push(lastSide(match.slice(1).join("")));
    end = match.index + match[0].length;
  }
  return parts.length === 0 || /\d/.test(sentence.slice(end)) ? undefined : parts.join(", ");
}

/** The end of a calculation such as `4 + 5 = 9`. An equation in unknowns is itself the result. */
function lastSide(formula: string): string {
  const sides = formula.split(/(?<![<>!])=/);
  const hasUnknown = /[a-z]/i.test(formula.replace(/\\text\{[^{}]*\}|\\[a-z]+|(?<=\d) x (?=\d)/gi, ""));
  return hasUnknown && (sides.length < 3 || /,|and|or/.test(formula))
    ? formula
    : (sides.findLast((side) => !/\d *[-+*×] *\W?\d/.test(side)) ?? sides.at(-1) ?? "");
}

/** A plain number becomes digits, with its unit beside it. Anything else keeps the model's own notation. */
function resultOf(formula: string, setting: Setting): Found {
  const text = bare(formula.replace(/(?<!\\)(?:\$|\\[()[\]])/g, "").replace(/\s+/g, " "));
  if (/frac|\//.test(text) || !/\d/.test(text) || !plainQuantity(text, setting.question)) {
    return /[\p{L}\p{N}∞∅]/u.test(text) ? { answer: text } : undefined;
  }
  const number = numberIn(/^\$[^$]+$/.test(formula) ? formula : text, setting);
  return typeof number === "object" ? inNotation(number) : number;
}

/** A percentage keeps its sign, since 50% may also be a half. */
function inNotation(number: Quantity): Quantity {
  const [percent, unit] = /^(?:%|percent(?:age)?)(?: (.+))?$/.exec(number.unit ?? "") ?? [];
  return percent ? { answer: `${number.answer}\\%`, ...(unit && { unit }) } : number;
}

/** In maths "1,2" is a list, and "2 m" or "2 ab" a product. */
function plainQuantity(text: string, question: Question): Quantity | undefined {
  const isFormula =
    /\\(?:sqrt|pi|begin|left)|\d,\d\d?(?!\d)|\d ?(?![ck]m|mm|[km]g|ml|ft|lb|oz|hr)(?:[a-z]{1,2}|[A-Z])$/.test(text);
  return isFormula ? undefined : quantityOf(text, question);
}
