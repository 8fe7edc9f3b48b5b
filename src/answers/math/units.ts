export const SCALES: Readonly<Record<string, number>> = {
  hundred: 100,
  thousand: 1e3,
  million: 1e6,
  billion: 1e9,
  trillion: 1e12,
};

/** Each unit's symbol, and its names in the singular. */
const NAMES: Readonly<Record<string, string>> = {
  mm: "millimeter millimetre",
  cm: "centimeter centimetre",
  m: "meter metre",
  km: "kilometer kilometre",
  in: "inch inche",
  ft: "foot feet",
  yd: "yard",
  mi: "mile",
  mg: "milligram",
  g: "gram",
  kg: "kilogram",
  lb: "pound",
  oz: "ounce",
  ml: "milliliter millilitre",
  l: "liter litre",
  s: "second sec",
  min: "minute",
  h: "hour hr",
  "mi/h": "mph",
  "°": "degree deg",
  "%": "percent percentage pct",
  usd: "dollar",
};
const SYMBOLS = new Map(
  Object.entries(NAMES).flatMap(([symbol, names]) => names.split(" ").map((name) => [name, symbol] as const)),
);

/** Other runs of up to three letters may be variables, as in "2 ab". */
const SHORT_WORDS =
  /^(?:sq|per|an? \w+|of \w+|men|day|cup|egg|box|pen|cat|dog|car|bag|kid|boy|toy|ton|yen|lbs|hrs|mph|kph|rpm|red|new|old)\b/;

/** Words that change what the number before them means. */
const NOT_UNITS = new RegExp(
  String.raw`\b(?:${Object.keys(SCALES).join("|")}|or|and|to|not|than|plus|minus|times \w+|over|am|pm|bce?|ad|pi|squared|cubed|factorial|dozen|half|halves|thirds?|quarters? of|fourths?|fifths?|tenths?|sqrt|root|sin|cos|tan|cot|sec \w|csc|log|ln|exp|mod|if|is|are|was)\b`,
);

/**
 * Whether the text after a number only says what is counted: " dollars", "cm²", " miles per hour".
 * A capital suggests a name ("4 July"), and a lone letter that is no unit is a variable.
 */
export function isUnit(tail: string): boolean {
  const words = tail.trim().replace(/(?:\^\{?[23]\}?|[²³])(?=$|\/)/, "");
  if (/^(?:USD|EUR|GBP|INR|mL|L|kWh?|Hz|[KMGT]B|[元个円人天岁米개원])$/.test(words)) return true;
  if (SYMBOLS.has(words.toLowerCase().replace(/s$/, ""))) return true;
  if (!/^\p{Ll}+(?:[ /-]\p{Ll}+|\. \p{Ll}+){0,3}\.?$/u.test(words) || NOT_UNITS.test(words)) return false;
  const [first = ""] = words.split(/[ /.]/);
  const spaced = tail.startsWith(" ");
  if (Object.hasOwn(NAMES, first)) return spaced || first.length > 1 || words !== tail;
  return SYMBOLS.has(first) || (spaced && (first.length > 3 || SHORT_WORDS.test(words)));
}

/** One spelling for each unit, so that "square inches" is "in^2". Undefined for words that are no unit. */
export function unitKey(words: string): string | undefined {
  const text = words.toLowerCase().replaceAll(".", "").trim();
  if (NOT_UNITS.test(text.replace(/ (?:squared|cubed)$/, "")) || /^[eijkxyz]$/.test(text)) return undefined;
  return text
    .replace(/\p{L}+/gu, (word) => {
      const singular = word.length > 2 ? word.replace(/s$/, "") : word;
      return SYMBOLS.get(singular) ?? singular;
    })
    .replace(/^(?:square|sq) (.+)|^(.+) squared$/, "$1$2^2")
    .replace(/^(?:cubic|cu) (.+)|^(.+) cubed$/, "$1$2^3")
    .replace(/ per /g, "/")
    .replace(/[\s{}]/g, "");
}
