import { markdownTable } from "./page.ts";

/** Words that stand together on one line. Lengths are in points, and `y` is the baseline, growing down the page. */
export interface Span {
  text: string;
  left: number;
  right: number;
  readonly y: number;
  readonly size: number;
  /** Its direction. Spans are laid out only with others of the same. */
  readonly turn: number;
  readonly isField?: boolean;
}

interface Line {
  /** The baselines of its first and last lines of text, which differ where a cell is wrapped. */
  top: number;
  bottom: number;
  readonly y: number;
  readonly size: number;
  spans: Span[];
  /** It is part of a column of prose, so what stands beside it is another column. */
  readonly flows: boolean;
}

/** In ems. */
const SAME_LINE = 0.7;
const NEXT_LINE = 1.6;
const NEXT_ROW = 4;
/** Across, in ems: less than a space, and more than a wide one. */
const TOUCHING = 0.2;
const APART = 0.8;
/** A stack of this many lines, this long on average, is prose and no cell. */
const PROSE = { lines: 6, characters: 25 };
const HEADING = { larger: 1.15, characters: 120, levels: 3 };
const DOT_LEADER = /(?:\. ?){5,}\./g;
const LIST_MARK = /^(?:[•◦▪‣·*–-]|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)]|\[[x ]\])$/i;

/** A PDF holds placed text and no structure. This finds each page's paragraphs, tables and headings. */
export function layOut(pages: readonly (readonly Span[])[]): string[] {
  const levelOf = headingLevels(pages.flat());
  return pages.map((spans) =>
    [...new Set(spans.map(({ turn }) => turn))]
      .map((turn) => markdownOf(linesOf(spans.filter((span) => span.turn === turn)), levelOf))
      .join("\n\n"),
  );
}

/** Text that is larger than most is a heading, and the largest is the first level. */
function headingLevels(spans: readonly Span[]): (span: Span) => number {
  const characters = new Map<number, number>();
  const sizeOf = ({ size }: Span) => Math.round(size * 2) / 2;
  for (const span of spans) {
    if (!span.isField) characters.set(sizeOf(span), (characters.get(sizeOf(span)) ?? 0) + span.text.length);
  }
  const [body = Infinity] = [...characters].sort((a, b) => b[1] - a[1])[0] ?? [];
  const larger = [...characters.keys()].filter((size) => size >= body * HEADING.larger).sort((a, b) => b - a);
  return (span) =>
    span.isField || span.text.length > HEADING.characters
      ? 0
      : Math.min(HEADING.levels, larger.indexOf(sizeOf(span)) + 1);
}

const overlap = (a: Pick<Span, "left" | "right">, b: Pick<Span, "left" | "right">) =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left);

const isBelow = (span: Span, above: Span) => span.y - above.y > SAME_LINE * above.size && overlap(span, above) > 0;

/** The spans of long stacks, less any at either end that share a row with the neighbouring span. */
function proseIn(spans: readonly Span[]): Set<Span> {
  const prose = new Set<Span>();
  for (let from = 0, to = 1; from < spans.length; from = to++) {
    while (to < spans.length && isBelow(spans[to] as Span, spans[to - 1] as Span)) to++;
    const stack = spans.slice(from, to);
    const characters = stack.reduce((sum, { text }) => sum + text.length, 0);
    if (stack.length < PROSE.lines || characters < stack.length * PROSE.characters) continue;
    const [before, after] = [spans[from - 1], spans[to]];
    const isNear = (span: Span, other?: Span) => other && Math.abs(span.y - other.y) < NEXT_LINE * span.size;
    const cellStart = stack.findIndex((span) => isNear(span, after));
    const end = cellStart > 0 && cellStart > stack.length - PROSE.lines ? cellStart : stack.length;
    for (const span of stack.slice(isNear(stack[0] as Span, before) ? 1 : 0, end)) prose.add(span);
  }
  return prose;
}

/** Joins spans on one baseline, in whatever order they were drawn. Columns of prose keep their own order. */
function linesOf(spans: readonly Span[]): Line[] {
  const prose = proseIn(spans);
  const lines: Line[] = [];
  const lineOf = new Map<Span, Line>();
  let hasColumns = false;
  for (const span of spans) {
    const flows = prose.has(span) && !span.isField;
    const beside = lines.findLast(
      (line) =>
        Math.abs(line.y - span.y) < SAME_LINE * Math.min(line.size, span.size) &&
        line.spans.every((other) => overlap(span, other) < span.size / 2),
    );
    const joins = beside && (span.isField || !(flows || beside.flows));
    hasColumns ||= beside !== undefined && !joins;
    const line = joins ? beside : { y: span.y, top: span.y, bottom: span.y, size: span.size, spans: [], flows };
    if (!joins) lines.push(line);
    line.spans.push(span);
    lineOf.set(span, line);
  }
  unwrapCells(spans, lineOf);
  const filled = lines.filter((line) => line.spans.length > 0);
  for (const line of filled) line.spans = inOrder(line.spans);
  return hasColumns ? filled : filled.sort((a, b) => a.y - b.y);
}

const gapBetween = (a: Span, b: Span) => -overlap(a, b) / Math.max(a.size, b.size);

/** From left to right, with those that touch made one. */
function inOrder(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans.sort((a, b) => a.left - b.left)) {
    const last = joined.at(-1);
    if (!last || gapBetween(last, span) >= TOUCHING) joined.push(span);
    else Object.assign(last, { text: `${last.text} ${span.text}`, right: Math.max(last.right, span.right) });
  }
  return joined;
}

/** A cell's second line goes back into its cell, where the order of drawing shows that the row had not ended. */
function unwrapCells(spans: readonly Span[], lineOf: ReadonlyMap<Span, Line>): void {
  for (let from = 0, to = 1; from < spans.length; from = to++) {
    const continues = (span: Span, above: Span) => isBelow(span, above) && span.y - above.y < NEXT_LINE * above.size;
    while (to < spans.length && continues(spans[to] as Span, spans[to - 1] as Span)) to++;
    if (to - from < 2 || to - from >= PROSE.lines) continue;
    const stack = spans.slice(from, to);
    const [cell, ...others] = stack.filter((span) => (lineOf.get(span)?.spans.length ?? 0) > 1);
    const next = spans[to];
    if (!cell || others.length > 0 || !next || lineOf.get(next) !== lineOf.get(cell)) continue;
    // Above its row's other cells may stand a caption, but in a centred cell as many lines stand below.
    const bottom = (stack.at(-1) as Span).y;
    const own = stack.filter((span) => span === cell || next.y - span.y < bottom - next.y + span.size / 2);
    cell.text = own.map(({ text }) => text).join(" ");
    for (const span of own) if (span !== cell) (lineOf.get(span) as Line).spans = [];
    const row = lineOf.get(cell) as Line;
    row.top = Math.min(row.top, (own[0] as Span).y);
    row.bottom = Math.max(row.bottom, bottom);
  }
}

const isListItem = ({ spans }: Line) => spans.length === 2 && LIST_MARK.test(spans[0]?.text ?? "");
const hasCells = (line: Line) => line.spans.length > 1 && !isListItem(line);

/** How far a line stands below the one before it, in ems. */
function stepTo(lines: readonly Line[], at: number): number {
  const { top, size } = lines[at] as Line;
  return (top - (lines[at - 1]?.bottom ?? -Infinity)) / size;
}

/** Where the rows that start here end. A few short lines between rows, such as an item's description, are rows too. */
function endOfRows(lines: readonly Line[], from: number): number {
  let last = from;
  for (let at = from + 1; at < lines.length && at - last < PROSE.lines; at++) {
    const [row, line] = [lines[last], lines[at]] as [Line, Line];
    const [above, span] = [row.spans.at(-1), line.spans.at(-1)] as [Span, Span];
    if (!hasCells(row) || Math.abs(stepTo(lines, at)) > NEXT_ROW) break;
    const isAligned = overlap(above, span) > 0 && Math.min(row.spans.length, line.spans.length) > 2;
    if (hasCells(line) && (at === last + 1 || isAligned)) last = at;
    else if (hasCells(line) || span.right > above.left || span.size > above.size * HEADING.larger) break;
  }
  return last + 1;
}

function markdownOf(lines: readonly Line[], levelOf: (span: Span) => number): string {
  let markdown = "";
  // The level of a heading, 0 for prose, and none for a table.
  let previous: number | undefined;
  for (let from = 0, to = 0; from < lines.length; from = to) {
    to = endOfRows(lines, from);
    const rows = lines.slice(from, to);
    const table = tableOf(rows);
    const [first, ...others] = (rows[0] as Line).spans as [Span];
    const level = table ? undefined : others.length > 0 ? 0 : levelOf(first);
    const step = stepTo(lines, from);
    const goesOn = level !== undefined && level === previous && step > 0 && step < NEXT_LINE;
    if (goesOn) markdown += level ? " " : "\n";
    else markdown += (from > 0 ? "\n\n" : "") + (level ? `${"#".repeat(level)} ` : "");
    markdown += table ?? rows.map(plainLine).join("\n");
    previous = level;
  }
  return markdown.replace(DOT_LEADER, "…");
}

function isApart({ spans }: Line, at: number): boolean {
  return at > 0 && gapBetween(spans[at - 1] as Span, spans[at] as Span) > APART;
}

function plainLine(line: Line): string {
  const before = (at: number) => (hasCells(line) && isApart(line, at) ? " | " : at > 0 ? " " : "");
  return line.spans.map(({ text }, at) => before(at) + text).join("");
}

/** Formulas and listings have gaps too, but theirs do not line up. */
function tableOf(rows: readonly Line[]): string | undefined {
  if (rows.length < 2 || !rows.some((row) => row.spans.some((_, at) => isApart(row, at)))) return undefined;
  const grid = gridOf(rows);
  const fullest = rows.reduce((most, { spans }) => Math.max(most, spans.length), 0);
  return (grid[0] as string[]).length > fullest + 2 ? undefined : markdownTable(grid);
}

/** Puts each cell under those that it overlaps, so that an empty cell moves no figure into another column. */
function gridOf(rows: readonly Line[]): string[][] {
  const columns: { left: number; right: number; cells: Map<Line, string> }[] = [];
  for (const row of rows.toSorted((a, b) => b.spans.length - a.spans.length)) {
    for (const span of row.spans) {
      const under = columns.filter((column) => !column.cells.has(row) && overlap(column, span) > 0);
      const [column = { left: span.left, right: span.right, cells: new Map<Line, string>() }] = under;
      if (under.length === 0) columns.push(column);
      if (under.length === 1) {
        column.left = Math.min(column.left, span.left);
        column.right = Math.max(column.right, span.right);
      }
      column.cells.set(row, span.text);
    }
    columns.sort((a, b) => a.left - b.left);
  }
  // A heading may be aligned otherwise than the figures under it.
  const header = rows[0] as Line;
  for (const [at, { cells }] of columns.entries()) {
    const heading = cells.size === 1 ? cells.get(header) : undefined;
    const bare = [columns[at - 1], columns[at + 1]].filter((other) => other?.cells.size && !other.cells.has(header));
    if (heading === undefined || !bare[0]) continue;
    bare[0].cells.set(header, heading);
    cells.clear();
  }
  const used = columns.filter(({ cells }) => cells.size > 0);
  return rows.map((row) => used.map(({ cells }) => cells.get(row) ?? ""));
}
