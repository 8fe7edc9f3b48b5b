export interface Position {
  readonly x: number;
  readonly y: number;
}

/** Its position is its top left corner. */
export interface Box extends Position {
  readonly width: number;
  readonly height: number;
}

export function overlap(a: Box, b: Box, margin: number): boolean {
  const across = a.x < b.x + b.width + margin && b.x < a.x + a.width + margin;
  return across && a.y < b.y + b.height + margin && b.y < a.y + a.height + margin;
}

export function contains(area: Box, box: Box): boolean {
  const across = box.x >= area.x && box.x + box.width <= area.x + area.width;
  return across && box.y >= area.y && box.y + box.height <= area.y + area.height;
}

export function nearestPoint(box: Box, { x, y }: Position): Position {
  return { x: Math.min(Math.max(x, box.x), box.x + box.width), y: Math.min(Math.max(y, box.y), box.y + box.height) };
}

export function distance(box: Box, point: Position): number {
  const nearest = nearestPoint(box, point);
  return Math.hypot(nearest.x - point.x, nearest.y - point.y);
}

/** A line as a trail of empty boxes, so that `overlap` can test it. */
export function trail(from: Position, to: Position): Box[] {
  const count = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / 5);
  return Array.from({ length: count }, (_, index) => ({
    x: from.x + ((to.x - from.x) * index) / count,
    y: from.y + ((to.y - from.y) * index) / count,
    width: 0,
    height: 0,
  }));
}
