import { type Box, contains, distance, nearestPoint, overlap, type Position, trail } from "./geometry.ts";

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
const NEAR = 11;
/** From a mark to its label, in order of preference. */
const GAPS = [NEAR, 24, 40, 64];
const CLEARANCE = 3;

/** Each label near its mark, clear of the obstacles and of the others. Undefined when one has no such place. */
export function placeBeside(labels: readonly Label[], obstacles: readonly Box[], area: Box): PlacedLabel[] | undefined {
  const placed: PlacedLabel[] = [];
  const taken = [...obstacles];
  for (const label of labels) {
    const rivals = labels.filter((other) => other !== label).map((other) => other.anchor);
    const place = placesAround(label, rivals).find((box) => {
      if (!contains(area, box) || taken.some((other) => overlap(box, other, CLEARANCE))) return false;
      const leader = box.leader ? trail(label.anchor, box.leader) : [];
      return leader.every(
        (step) =>
          !placed.some((other) => overlap(step, other, CLEARANCE)) &&
          rivals.every((rival) => distance(step, rival) >= Math.min(NEAR, distance(step, label.anchor))),
      );
    });
    if (!place) return undefined;
    placed.push(place);
    taken.push(place, ...trail(label.anchor, place.leader ?? label.anchor));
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

function placesAround({ text, anchor }: Label, rivals: readonly Position[]): PlacedLabel[] {
  const size = measure(text);
  const boxes = GAPS.flatMap((gap) => {
    const [right, left, centre] = [anchor.x + gap, anchor.x - gap - size.width, anchor.x - size.width / 2];
    const level = anchor.y - size.height / 2;
    const tops = [level, anchor.y - size.height - gap / 2, anchor.y + gap / 2];
    const beside = tops.flatMap((y) => [right, left].map((x) => ({ ...size, x, y })));
    const aboveAndBelow = [anchor.y - gap - size.height, anchor.y + gap].flatMap((y) =>
      [centre, anchor.x - size.width, anchor.x].map((x) => ({ ...size, x, y })),
    );
    return [...beside, ...aboveAndBelow];
  });
  return boxes.map((box) => {
    const gap = distance(box, anchor);
    const obvious = gap < 1.5 * NEAR && rivals.every((rival) => distance(box, rival) > gap + 2 * CLEARANCE);
    return obvious ? box : { ...box, leader: nearestPoint(box, anchor) };
  });
}

function measure(text: string): Pick<PlacedLabel, "lines" | "width" | "height"> {
  const lines = wrap(text);
  return { lines, width: Math.max(...lines.map(cells)) * CELL_WIDTH, height: lines.length * LINE_HEIGHT };
}

/** Breaks after a space or punctuation where it can. Too long a text loses its middle: specs differ at the end. */
function wrap(text: string): string[] {
  const words = text.replaceAll(/\s+/g, " ").split(/(?<=[ ,(:/])/);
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
