const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAY = /^(?:on )?(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day,? )?(?:the )?/;
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th|\.)?`;
const MONTH = String.raw`(?<month>[a-z]{3,9})\.?`;
const YEAR = String.raw`(?:,?[ -](?<year>\d{4}))?`;
const FORMS = [
  /^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)(?:t00:00:00(?:\.0+)?z?)?$/,
  new RegExp(`^${DAY}(?: of |[ -])${MONTH}${YEAR}$`),
  new RegExp(`^${MONTH} (?:the )?${DAY}${YEAR}$`),
];

/** The day that a phrase is, as `2031-04-11`, or `--04-11` with no year. `04/11/2031` is two days, so it is none. */
export function isoDate(phrase: string): string | undefined {
  if (phrase.length > 40) return undefined;
  const text = phrase.toLowerCase().replace(WEEKDAY, "");
  const { year, month, day } = FORMS.map((form) => form.exec(text)?.groups).find(Boolean) ?? {};
  if (!month) return undefined;
  const index = (Number(month) || MONTHS.findIndex((name) => name.startsWith(month)) + 1) - 1;
  const date = new Date(Date.UTC(2000, index, Number(day)));
  date.setUTCFullYear(Number(year ?? 2000));
  if (date.getUTCMonth() !== index || date.getUTCDate() !== Number(day)) return undefined;
  return `${year ?? "-"}${date.toISOString().slice(4, 10)}`;
}
