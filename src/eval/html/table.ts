import { type Content, html, type Markup } from "./markup.ts";

export interface Column<Row> {
  readonly heading: Content;
  /** Undefined where the row has no value. A column with no value at all is left out. */
  readonly cell: (row: Row) => Content;
  /** Set to the left and free to wrap. Other columns hold numbers. */
  readonly text?: boolean;
}

/** The first column names the row. */
export function table<Row>(rows: readonly Row[], columns: readonly Column<Row>[]): Markup {
  const shown = columns.filter((column) => rows.some((row) => column.cell(row) !== undefined));
  const kind = (column: Column<Row>) => (column.text ? "text" : "number");
  const headings = shown.map((column) => html`<th scope="col" class="${kind(column)}">${column.heading}</th>`);
  const body = rows.map((row) => {
    const cells = shown.map((column, index) =>
      index === 0
        ? html`<th scope="row" class="${kind(column)}">${column.cell(row)}</th>`
        : html`<td class="${kind(column)}">${column.cell(row) ?? "–"}</td>`,
    );
    return html`<tr>${cells}</tr>\n`;
  });
  return html`<div class="scroll"><table><thead><tr>${headings}</tr></thead><tbody>\n${body}</tbody></table></div>`;
}

/** A value with a quieter line under it. */
export function stacked(value: Content, detail: Content): Markup {
  return html`${value}<small>${detail}</small>`;
}

/** A method's name, free to break between its options. */
export function spec(name: string): Markup {
  return html`<code>${name.split(/(?<=[,(])/).map((part, index) => [index > 0 && html`<wbr>`, part])}</code>`;
}

/** A sentence, with the names of methods in it set as code. */
export function withSpecs(sentence: string, names: readonly string[]): Content {
  const longestFirst = names.toSorted((a, b) => b.length - a.length);
  const literals = longestFirst.map((name) => name.replaceAll(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  const parts = sentence.split(new RegExp(`(?<![\\w-])(${literals.join("|")})(?![\\w(-])`));
  return parts.map((part, index) => (index % 2 === 1 ? spec(part) : part));
}
