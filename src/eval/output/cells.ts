/** Spreadsheets run a cell that starts with one of these, after any blank space. */
const FORMULA = /^[\t\r]|^\s*[=+\-@＝＋－＠]/;
const NUMBER = /^[-+]?(?:\d[\d.,]*|\.\d+)(?:e[-+]?\d+)?%?$/i;

/** One line of delimited text. */
export function delimitedLine(values: readonly unknown[], separator: string): string {
  return `${values.map(cellText).map(quoted).join(separator)}\r\n`;
}

/** What a cell holds. Text that a spreadsheet would run gets a leading apostrophe, and numbers stay numbers. */
export function cellText(value: unknown): string {
  if (value === null || value === undefined) return "";
  const text = typeof value === "string" ? value.toWellFormed() : JSON.stringify(value);
  return FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text;
}

function quoted(text: string): string {
  // Where the list separator is a semicolon, a spreadsheet would start a new cell at a bare one.
  return /[",;\t\r\n]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
