export interface Position {
  readonly x: number;
  readonly y: number;
}

export interface Box extends Position {
  readonly width: number;
  readonly height: number;
}

export interface Label {
  readonly text: string;
  /** The mark that it names. */
  readonly anchor: Position;
}

export interface PlacedLabel extends Box {
  readonly lines: readonly string[];
  /** Where a line from the mark ends, when the label is not right beside it. */
  readonly leader?: Position;
}

// Labels are set in a 12px monospace font, so that their size is known without a browser.
export const LINE_HEIGHT = 14;
const CELL_WIDTH = 7.3;
const MAX_CELLS = 34;
const MAX_LINES = 4;
const GAP = 10;
const CLEARANCE = 3;

/** Each label beside its mark, clear of the obstacles and of the others. Undefined when one has no such place. */
export function placeBeside(labels: readonly Label[], obstacles: readonly Box[], area: Box): PlacedLabel[] | undefined {
  const placed: PlacedLabel[] = [];
  for (const { text, anchor } of labels) {
    const size = measure(text);
    const rivals = labels.map((label) => label.anchor).filter((other) => other !== anchor);
    const place = placesAround(anchor, size).find(
      (box) =>
        contains(area, box) &&
        ![...obstacles, ...placed].some((other) => overlap(box, other)) &&
        // A label as near to another mark as to its own would be read as that mark's.
        rivals.every((rival) => distance(box, rival) > distance(box, anchor) + CLEARANCE),
    );
    if (!place) return undefined;
    placed.push({ ...size, ...place });
  }
  return placed;
}

/** The labels in a column that starts at `x`, each as level with its mark as the others allow. It may pass `bottom`. */
export function placeInColumn(labels: readonly Label[], x: number, top: number, bottom: number): PlacedLabel[] {
  const boxes = labels.map(({ text, anchor }) => ({ ...measure(text), anchor, x, y: 0 }));
  const downwards = boxes.toSorted((a, b) => a.anchor.y - b.anchor.y || a.anchor.x - b.anchor.x);
  let needed = boxes.reduce((sum, box) => sum + box.height + 2 * CLEARANCE, 0);
  let free = top;
  for (const box of downwards) {
    box.y = Math.max(free, Math.min(box.anchor.y - box.height / 2, bottom - needed));
    free = box.y + box.height + 2 * CLEARANCE;
    needed -= box.height + 2 * CLEARANCE;
  }
  return boxes.map((box) => ({ ...box, leader: { x: x - 4, y: box.y + LINE_HEIGHT / 2 } }));
}

function placesAround({ x, y }: Position, { width, height }: Pick<Box, "width" | "height">): Box[] {
  const sides = [x + GAP, x - GAP - width];
  const beside = [y - height / 2, y - height - 4, y + 4].flatMap((top) => sides.map((left) => ({ x: left, y: top })));
  const centred = [y - GAP - height, y + GAP].map((top) => ({ x: x - width / 2, y: top }));
  return [...beside, ...centred].map((place) => ({ ...place, width, height }));
}

function measure(text: string): Pick<PlacedLabel, "lines" | "width" | "height"> {
  const lines = wrap(text);
  return { lines, width: Math.max(...lines.map(cells)) * CELL_WIDTH, height: lines.length * LINE_HEIGHT };
}

/** Breaks after a space, comma or bracket where it can. Too long a text loses its middle: specs differ at the end. */
function wrap(text: string): string[] {
  const words = text.replaceAll(/\s+/g, " ").split(/(?<=[ ,(])/);
  const pieces = words.flatMap((word) => (cells(word) > MAX_CELLS ? [...word] : [word]));
  const lines: string[] = [];
  let line = "";
  for (const piece of pieces) {
    if (cells((line + piece).trimEnd()) > MAX_CELLS) {
      lines.push(line.trimEnd());
      line = "";
    }
    line += piece;
  }
  lines.push(line.trimEnd());
  return lines.length > MAX_LINES ? [`${lines[0]}…`, ...lines.slice(1 - MAX_LINES)] : lines;
}

/** Characters past Latin, Greek and Cyrillic may come from another font, so they are allowed a double width. */
function cells(text: string): number {
  return [...text].reduce((sum, character) => sum + (character > "\u052f" ? 2 : 1), 0);
}

function overlap(a: Box, b: Box): boolean {
  const across = a.x < b.x + b.width + CLEARANCE && b.x < a.x + a.width + CLEARANCE;
  return across && a.y < b.y + b.height + CLEARANCE && b.y < a.y + a.height + CLEARANCE;
}

function contains(area: Box, box: Box): boolean {
  const across = box.x >= area.x && box.x + box.width <= area.x + area.width;
  return across && box.y >= area.y && box.y + box.height <= area.y + area.height;
}

function distance(box: Box, { x, y }: Position): number {
  return Math.hypot(Math.max(box.x - x, 0, x - box.x - box.width), Math.max(box.y - y, 0, y - box.y - box.height));
}
