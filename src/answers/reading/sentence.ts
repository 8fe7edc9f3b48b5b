import { sameMath } from "../math/equal.ts";
import { bare } from "../text.ts";
import {
  inDigits,
  LONGEST_PHRASE,
  type Numeral,
  numeralsIn,
  type Quantity,
  quantity,
  quantityOf,
  sameQuantity,
  withoutLatex,
} from "../values/quantity.ts";
import { CHANGES_NUMBER, isUnit } from "../values/units.ts";
import { mentions, type Question } from "./question.ts";
import { anyOf, claimOf, FOREIGN_NEGATION, HEDGE, hasEnglish, isForeign, NEGATION } from "./wording.ts";

const AT_LEAST = anyOf("at least, (?:a )?minimum(?: of)?, no (?:less|fewer) than");
const AT_MOST = anyOf("at most, (?<!(?:adds?|sums?|comes?|added|makes?) )up to, (?:a )?maximum(?: of)?, no more than");
const BEYOND =
  anyOf(`than(?: or equal to)?, over, under, above, below, beyond, within, between, (?:upwards|in excess|shy|short) of, exceed(?:s|ing)?,
  almost, nearly, not(?: be| equal(?: to)?)?, cannot be, anything but, except`);
const BOUND_BEFORE = new RegExp(
  String.raw`(?:${AT_LEAST}|${AT_MOST}|${BEYOND}|n't(?: be)?|[<>≤≥≠±]=?|!=|\\[lgn]eq?|\\[lg]t|\\pm)(?: about)? ?$` +
    String.raw`|\d(?: ?[\p{L}%]+)?,? (?:or|to|through) (?:maybe )?$|\d ?[-~—]$|between .*\d.* and $`,
  "iu",
);
const BOUND_AFTER = new RegExp(
  String.raw`^(?:\+(?! ?\d)| ?(?:±|\+/?-|\\pm)|[-~—]\p{Sc}?\d|\p{L}?(?:以[上下内]|未満|多)|\p{L}? ?이[상하])|^(?: ?[\p{L}%]+){0,2},? \(?` +
    anyOf(`or (?:more|less|fewer|greater|higher|lower|later|earlier), (?:or|and) (?:above|below|over|under|up),
      (?:or|to) (?:maybe )?\\p{Sc}?\\d+, at (?:the )?(?:very )?(?:least|most), (?:lower|upper) (?:bound|limit), maximum, minimum, max, tops, plus or minus, give or take`),
  "iu",
);
/** In `2\sqrt{3}`, `4 + 5` or `half of 36`, no one number is the answer. */
const OPERATOR_BEFORE = new RegExp(
  String.raw`(?:[\d)] ?[-+*×÷/x]|\\[a-z]+ ?[{[]?|√|[([{]|${anyOf("(?:half|third|quarter|root|square|%) of, half, twice, double, triple, times, plus, minus")}) ?$`,
  "iu",
);
const OPERATOR_AFTER =
  /^(?:[!)\]}]\B|[A-Za-z](?!\p{L})|\p{sc=Han}|-\p{L})|^ ?(?:[\^√π*×÷]|[-+] ?[\d(a-z]\b|\\[a-z]|[b-z]\b(?!'))/u;
const NUMBER_BEFORE = /\ban? \p{L}+ and $|\d(?: ?(?!(?:is|are|was|has|costs?) )\p{L}+)?(?:,? and)? $|^[-\d., ]+, $/u;
const NUMBER_AFTER =
  /^(?! (?:in|for|on|at|after|over|from|with) )(?: ?\p{L}+)?(?:,|,? and)? (?:\p{Sc}?\d|an? (?:half|third|quarter|(?:fif|six|eigh|ten)th))/u;
const RESULT = /(?<![<>!])[=≈] ?$/;
/** What comes before a result in any language. */
const COPULA = new RegExp(
  `(?:[=≈:是は]|为|${anyOf("is, are, was, be, equals, total of, es, son, ist, sind, est, sont, è, sono, é, são, zijn, равно, составляет")})(?: about| approximately)? ?$`,
  "iu",
);
const ENDS_UNIT = new RegExp(
  `[^\\p{L}\\p{M}\\p{Sc}%°/²³^\\d ]|${anyOf(`in, on, at, for, from, to, of, by, with, after, before, during, than, and, that, when,
    while, as, is, are, was, were, will, have, has, can, did, this, he, she, they, it`)}`,
  "iu",
);
/** Working or a remark after an answer. */
const ASIDE =
  / \((?=[^()]*\d[^()]* [^()]*\)|(?:rounded|to the|after|in (?![mb]illions|thousands)|for )[^()]*\))|; | [-—] (?=\p{L})/u;
const CONCLUDES =
  /,? \b(?:so|therefore|thus|hence|thereby|it's(?= \W?\d)|which (?:means|gives|makes|rounds|is(?= \W?\d(?![^,.]* than))))(?!\p{L})/iu;
const DIRECTION = /\b(?:(?:north|south)(?:-?(?:east|west))?|east|west|profit|loss|(?:in|de)crease)\b/i;

/**
 * The one number that a statement gives as its answer, as in "18 (9 eggs at $2)" or "She makes $18 in 3 days". It is
 * "bound" when the statement gives a bound, a range or alternatives, and undefined when code cannot be certain.
 */
export function statedQuantity(statement: string, question: Question): Quantity | "bound" | undefined {
  if (statement.length > LONGEST_PHRASE) return undefined;
  const text = withoutAskedBound(bare(withoutLatex(statement)), question);
  const whole = quantityOf(text, question) ?? restatedQuantity(text, question);
  if (whole) return whole;
  const claim = claimOf(text, ASIDE);
  const leading = claim && quantityOf(claim, question);
  if (leading) return leading;

  const conclusion = text.split(CONCLUDES).findLast((clause) => /\d/.test(clause)) ?? text;
  const plain = conclusion === text ? undefined : quantityOf(conclusion.trim(), question);
  if (plain) return plain;
  const said = /[=≈]/.test(conclusion) ? conclusion : (claimOf(conclusion, ASIDE) ?? conclusion);
  const numerals = numeralsIn(said, question);
  const found = resultAmong(numerals, question);
  const bounded = numerals.filter(isBound);
  // In "72 clips over 2 months", the bound may not be on the answer.
  if (bounded.length > 0 && bounded.length === numerals.length) return "bound";
  if (found && bounded.includes(found)) return RESULT.test(found.before) ? "bound" : undefined;
  if (!found || claimOf(conclusion) === undefined || !isPlainlySaid(found, question)) return undefined;
  return quantity(found, unitAfter(found, question));
}

/** "3/4 or 0.75", "0.25 (25%)", "180 (45 * 4)". */
export function restatedQuantity(text: string, question: Question): Quantity | undefined {
  const [lead = "", ...others] = text.split(/,? or | \((?:or )?|\)$/).filter(Boolean);
  const first = others.length > 0 ? quantityOf(lead, question) : undefined;
  function restates(form: string, given: Quantity): boolean {
    const other = quantityOf(form, question);
    return other ? sameQuantity(given, other, question) : sameMath(`(${form.replace(/ x /g, "*")})`, given.answer);
  }
  return first && others.every((form) => restates(form, first)) ? first : undefined;
}

/** The result of a calculation, or else the only number, or the only one that the question does not give. */
function resultAmong(numerals: readonly Numeral[], question: Question): Numeral | undefined {
  const last = numerals.at(-1);
  const lastResult = numerals.findLastIndex(({ before }) => RESULT.test(before));
  const results = numerals.slice(Math.max(0, lastResult));
  if (results.length <= 1) return last;
  const given = new Set(numeralsIn(inDigits(question.text)).map(({ value }) => value));
  const fresh = results.filter(({ value }) => !given.has(value));
  if (fresh.length === 1 && !/, .*\d/.test(fresh[0]?.after ?? "")) return fresh[0];
  const isConclusion =
    results.filter(({ before }) => COPULA.test(before)).length === 1 && COPULA.test(last?.before ?? "");
  return isConclusion ? last : undefined;
}

/** "At least 5" is just 5 when the question asks for the least. */
function withoutAskedBound(text: string, { ask }: Question): string {
  const least = /\b(?:least|minimum|fewest|smallest)\b/.test(ask) && AT_LEAST;
  const most = /\b(?:most|maximum|largest|greatest|up to)\b/.test(ask) && AT_MOST;
  return least || most
    ? text
        .replace(new RegExp([least, most].filter(Boolean).join("|"), "giu"), "")
        .replace("  ", " ")
        .trim()
    : text;
}

function isBound({ before, after }: Numeral): boolean {
  const lead = before.slice(-200).replace(/(?:\p{Sc}?[\d.,]+ ?[-+*/×÷] ?)+\p{Sc}?[\d.,]+ ?= ?$/u, "");
  return BOUND_BEFORE.test(lead) || BOUND_AFTER.test(after);
}

/** Whether nothing in the sentence could make the number mean anything else. */
function isPlainlySaid(numeral: Numeral, question: Question): boolean {
  const { before, after } = numeral;
  if (isEnglish(`${before} ${after}`, question)) return !isDoubted(numeral, question) && !isPart(numeral, question);
  const endsThere = bare(after) === "" || isUnit(bare(after), question);
  return COPULA.test(before) && endsThere && !FOREIGN_NEGATION.test(before);
}

function isEnglish(sentence: string, question: Question): boolean {
  if (question.isForeign || isForeign(sentence)) return false;
  const words = sentence.match(/\p{L}{3,}/gu) ?? [];
  return words.length > 3 || hasEnglish(sentence) || words.some((word) => mentions(question.text, word));
}

/** A denial that the question has too, as in "how many do not", is no doubt. Nor is one that comes before a sum. */
function isDoubted({ before, after }: Numeral, { ask }: Question): boolean {
  const lead = RESULT.test(before) ? "" : before.replace(/\b(?:that|who|which) (?:could|may|might)\b/, "");
  return [HEDGE, NEGATION].some((doubt) => doubt.test(`${lead} ${after}`) && !doubt.test(ask));
}

/** Whether it is only part of an expression, a list or an amount, as in "half of 36" or "2 hours 30 minutes". */
function isPart({ before, after }: Numeral, question: Question): boolean {
  const [next = ""] = after.trim().split(" ");
  return (
    OPERATOR_BEFORE.test(before.slice(-40)) ||
    (OPERATOR_AFTER.test(after) && !isUnit(next, question)) ||
    (CHANGES_NUMBER.test(next) && !mentions(question.ask, next)) ||
    /below zero|in (?:[mb]illions|thousands)/.test(after) ||
    NUMBER_BEFORE.test(inDigits(before)) ||
    NUMBER_AFTER.test(inDigits(after))
  );
}

function unitAfter({ before, after }: Numeral, question: Question): string {
  const [words = ""] = after.split(ENDS_UNIT);
  const unit = [words.trim(), words.trim().split(" ")[0] ?? ""].find((one) => isUnit(one, question)) ?? "";
  return DIRECTION.test(unit)
    ? unit
    : `${unit} ${DIRECTION.exec(`${after} ${/\ban? (\w+) of $/.exec(before)?.[1]}`)?.[0].toLowerCase() ?? ""}`.trim();
}
