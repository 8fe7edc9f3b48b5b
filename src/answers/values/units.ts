import { mentions, type Question } from "../reading/question.ts";
import { anyOf, isForeign } from "../reading/wording.ts";

export const SCALES: Readonly<Record<string, number>> = {
  dozen: 12,
  hundred: 100,
  thousand: 1e3,
  lakh: 1e5,
  million: 1e6,
  crore: 1e7,
  billion: 1e9,
  trillion: 1e12,
};

/** From each name to its symbol. A symbol of two words is a narrower kind of the first, as `° f` is of `°`. */
const symbols = (names: Readonly<Record<string, string>>) =>
  new Map(Object.entries(names).flatMap(([symbol, all]) => all.split(" ").map((name) => [name, symbol] as const)));

const PREFIXES = symbols({ n: "nano", µ: "micro", m: "milli", c: "centi", k: "kilo", M: "mega", G: "giga", T: "tera" });
const PREFIXED = new RegExp(`^(${[...PREFIXES.keys()].join("|")})(.+)`);
const METRIC = /^[nµμmckMGT]?(?:[mgslLWVAJNBbΩ]|Wh|Pa|Hz|iB|bps|mol|cal|eV|mHg|atm)$|^[nµμm]M$/;
const MONEY = symbols({
  $: "$ dollar buck",
  "$ us": "usd us$",
  "$ ca": "cad c$ ca$",
  "$ au": "aud a$ au$",
  "€": "€ euro eur",
  "lb £": "£ gbp",
  "¥": "¥",
  "¥ jp": "yen jpy 円",
  "¥ cn": "yuan cny rmb 元",
  "₹": "₹ rupee inr rs",
  "₩": "₩ krw 원",
  chf: "chf franc",
});
const MEASURES = symbols({
  m: "meter metre 米",
  km: "km",
  cm: "cm",
  in: "inch inche",
  ft: "ft foot feet",
  yd: "yd yard",
  mi: "mi mile",
  g: "gram",
  kg: "kg kilo",
  mg: "mg",
  lb: "pound",
  "lb weight": "lb",
  oz: "oz ounce",
  ton: "ton",
  tonne: "tonne",
  l: "l liter litre",
  ml: "ml",
  gal: "gal gallon",
  qt: "qt quart",
  pint: "pint",
  cup: "cup",
  tbsp: "tbsp tablespoon",
  tsp: "tsp teaspoon",
  acre: "acre",
  s: "second sec",
  min: "min minute",
  h: "h hour hr",
  day: "day 天",
  week: "week wk",
  month: "month",
  year: "year yr 岁",
  "mi/h": "mph",
  "km/h": "kph kmh",
  "°": "° degree deg",
  "° c": "°c celsius ℃",
  "° f": "°f fahrenheit ℉",
  kelvin: "kelvin",
  rad: "rad radian",
  "%": "% percent percentage pct",
  pp: "pp",
  "¢": "¢ cent",
  B: "byte",
  b: "bit",
  W: "watt",
  V: "volt",
  A: "amp ampere",
  J: "joule",
  N: "newton",
  Hz: "hertz",
  cal: "calorie",
});
export const CURRENCY = String.raw`(?:US|CA?|AU?)?\$|\p{Sc}|(?:USD|EUR|GBP|INR|JPY|CAD|AUD|CHF|Rs\.?)`;
const COUNTERS = /^(?:[个個人本枚只件张次개명]|เมตร)$/;
const PERIODS = symbols({
  h: "hourly",
  day: "daily",
  week: "weekly",
  month: "monthly",
  year: "yearly annually annual",
});
const RATE = /\s*(?:\/|\b(?:per|an?|each|every)\s)\s*(?=[\p{L}°])/gu;
const FILLER = new RegExp(
  anyOf(`left(?: over)?, remain(?:ing|s)?, (?:in )?total, altogether, in all, overall, each, apiece, only, exactly, now, old,
    long, tall, wide, high, deep, away, units?, the, of, to, in(?= \\p{L})`),
  "giu",
);

/** Words that change the number before them, or make it a date, a time or part of a formula. */
export const CHANGES_NUMBER = new RegExp(
  anyOf(`(?:${Object.keys(SCALES).join("|")})s?, [mb]il(?:l?(?:ion|iar|[óo]n|h)\\p{L}*)?, [bm]l?n, grand, half, halves, thirds?, quarters? of,
    (?:four|fif|six|seven|eigh|nin|ten|hundred|thousand)ths?, plus, minus, squared, cubed, factorial, pi, sqrt, root, sin, cos,
    tan, log, ln, mod, below, negative, [ap]\\.?m, o'clock, bce?, ad, jan(?:uary)?, feb(?:ruary)?, march, april, may, june,
    july, aug(?:ust)?, sept(?:ember)?, oct(?:ober)?, nov(?:ember)?, dec(?:ember)?`),
  "iu",
);
const NO_UNIT = new RegExp(
  anyOf(`or, and, not, than, over, under, above, if, is, are, was, least, most, max(?:imum)?, minimum, tops, maybe, perhaps,
    probably, possibly, two, three, four, five, six, seven, eight, nine, ten`),
  "iu",
);

/** The symbol of a unit of measure or of money. */
function symbolOf(word: string): string | undefined {
  const singular = word.toLowerCase().replace(/(?<=..)s$/, "");
  const [, prefix = "", base = ""] = PREFIXED.exec(singular) ?? [];
  const named = [word.toLowerCase(), singular].map((name) => MEASURES.get(name) ?? MONEY.get(name)).find(Boolean);
  if (METRIC.test(word) && !/^m?L$/.test(word)) return word;
  return named ?? (MEASURES.has(base) ? `${PREFIXES.get(prefix)}${MEASURES.get(base)}` : undefined);
}

function wordsOf(unit: string): string[] {
  return unit.match(/[\p{L}\p{M}]*\$|°[CF]?|[\p{Sc}%℃℉]|[\p{L}\p{M}]+/gu) ?? [];
}

export function isMoney(unit: string): boolean {
  const [first = ""] = wordsOf(unit);
  return /\p{Sc}/u.test(first) || [...MONEY.values()].includes(symbolOf(first) ?? "");
}

/** Whether it is a unit of measure, and not money or a thing that is counted. */
export function isMeasure(unit: string): boolean {
  return !isMoney(unit) && (unit === "in" || wordsOf(unit.split(RATE)[0] ?? "").some(symbolOf));
}

/** Whether the text after a number only says what is counted or measured: "dollars", "cm²", "km north". */
export function isUnit(tail: string, question: Question): boolean {
  const text = tail.replace(/\^\{?[23]\}?|[²³]| (?:squared|cubed)$/g, "");
  const words = wordsOf(text);
  if (words.length > 6 || !/^[\p{L}\p{M}\p{Sc}%°℃℉][\p{L}\p{M}\p{Sc}%°/ .'·-]*$/u.test(text)) return false;
  // "Third graders" are what is counted, if the question says so.
  const unasked = text.replace(/\p{L}+(?= \p{L})/gu, (word) =>
    mentions(question.ask, `${word} `) && !SCALES[word] ? "" : word,
  );
  if (CHANGES_NUMBER.test(unasked) || NO_UNIT.test(text) || (words.length > 1 && isForeign(text))) return false;
  return words.every((word, i) => {
    if (symbolOf(word) || COUNTERS.test(word) || (i > 0 && /^(?:[CFNSEW]|a|s)$/.test(word))) return true;
    // A lone letter may be a variable, a capital starts a name, and a word of another language may be a scale.
    if (/^[a-z]{2,}$/.test(word) && !question.isForeign) return true;
    if (/^[KM]$/.test(word)) return /kelvin|temperature|molar|concentration/.test(question.ask);
    return /^[\p{sc=Latin}\p{sc=Cyrillic}]+$/u.test(word) && text.length > 2 && isCounted(word, question);
  });
}

function isCounted(word: string, { ask, wants, isForeign }: Question): boolean {
  const isPlural = wants === "number" && !isForeign && word.endsWith("s");
  return (isPlural || mentions(ask, word)) && !/^(?:tausend|dutzend|mil|тысяч|миллион)/i.test(word);
}

/** A unit in one spelling, word by word: "square inches a day" is `in^2/day`. */
export function unitWords(unit: string): string[] {
  const spelt = unit
    .replace(/\b(?:hourly|daily|weekly|monthly|yearly|annually)\b/g, (word) => `/${PERIODS.get(word)}`)
    .replace(/\b(?:square|sq\.?) (\p{L}+)|(\p{L}+)(?: squared|²|\^\{?2\}?)/gu, "$1$2^2")
    .replace(/\b(?:cubic|cu\.?) (\p{L}+)|(\p{L}+)(?: cubed|³|\^\{?3\}?)/gu, "$1$2^3")
    .replace(/(?:°|degrees?) ?(?:([CF])\b|(?=[Cc]elsius|[Ff]ahrenheit))/g, (_, scale) => (scale ? `°${scale}` : ""))
    .replace(/(?:%|percent(?:age)?) points?/, "pp")
    .replace(/(?<=°|degrees?) (?:to the )?left/, " leftward")
    .replace(RATE, "/")
    .replace(FILLER, " ")
    .replace(/[\p{L}\p{M}]*\$|°[CF]?|[\p{Sc}%℃℉]|[\p{L}\p{M}]+/gu, (word) => symbolOf(word) ?? singularOf(word));
  return [...new Set(spelt.split(/[\s.-]+/).filter(Boolean))];
}

function singularOf(word: string): string {
  return word.toLowerCase().replace(/(?<=..)(?:ie?s?|y|e?s|e)$/, "");
}

/**
 * Whether two units can be the same. No unit matches any, and "km" matches "km north". A rate that the question asks
 * for, as in "how much a day", goes without saying.
 */
export function unitsAgree(a = "", b = "", { ask }: Question): boolean {
  if (a === b) return true;
  if (a === "" || b === "") {
    // To "how many minutes", a bare 2 is not 2 hours.
    const [, named = ""] = /\bhow many (\p{L}+)/u.exec(ask) ?? [];
    const [given = ""] = unitWords(a + b);
    return !symbolOf(named) || !symbolOf(wordsOf(a + b)[0] ?? "") || given.split(/[/^]/)[0] === unitWords(named)[0];
  }
  const asked = unitWords(ask.replace(/\bin (?:one|1) /g, "per ").replace("annual ", "annually ")).join(" ");
  const isImplied = (head: string, per: string) =>
    `${asked} `.includes(`/${per} `) &&
    !(symbolOf(head) && !isMoney(head) && symbolOf(per) && !/^[dwy]|month/.test(per));
  const [shorter = [], longer = []] = [a, b]
    .map((unit) =>
      unitWords(unit).map((word) =>
        word.replace(/^(.*)\/([^/]+)$/, (all, head, per) => (isImplied(head, per) ? head : all)),
      ),
    )
    .map((words) => words.filter(Boolean))
    .sort((x, y) => x.length - y.length);
  // A further unit or a rate makes another quantity, as "N m" and "mg twice daily" do.
  const isNarrowed = longer
    .slice(shorter.length)
    .every((word) => !word.includes("/") && (shorter.length === 0 || !isMeasure(word)));
  if (isNarrowed && shorter.every((word, i) => word === longer[i])) return true;
  // "Duck eggs" are eggs, but "business days" are not days.
  return ![a, b].some((unit) => isMeasure(unit) || isMoney(unit)) && shorter.every((word) => longer.includes(word));
}

/** Whether the question names the unit to answer in, as "how many hours" and "in metres" do. */
export function asksForUnit({ ask }: Question, unit: string): boolean {
  const [symbol = "", ...rest] = unitWords(unit);
  const named = ask.match(/(?<=\b(?:how many|in) )[\p{L}°/]+(?: \p{L}+)?|percent/gu) ?? [];
  return rest.length === 0 && named.some((words) => unitWords(words).includes(symbol.split("/")[0] ?? ""));
}
