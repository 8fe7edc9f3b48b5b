import { CARD, type Point } from "./layout.ts";

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** Which point of the graph is in the middle of the screen, and how large the graph is drawn. */
export interface Camera extends Point {
  readonly zoom: number;
}

export const MOST_ZOOM = 2;
/** Below this, a card's text is under 11 pixels. */
const READABLE = 0.82;
const OPENING = 0.9;
const MARGIN = 22;
/** The legend and the controls lie over the foot of the graph. */
const FOOT = 44;

export function zoomToFit(graph: Size, screen: Size): number {
  const across = (screen.width - 2 * MARGIN) / graph.width;
  return Math.max(0.001, Math.min(1.1, across, (screen.height - 2 * MARGIN - FOOT) / graph.height));
}

export function showingAll(graph: Size, screen: Size): Camera {
  const zoom = zoomToFit(graph, screen);
  return { x: graph.width / 2, y: (graph.height + FOOT / zoom) / 2, zoom };
}

/** All of a graph that can be read whole. Of a larger one, the middle of the `wanted` cards, with the last in view. */
export function opening(graph: Size, screen: Size, wanted: readonly Point[]): Camera {
  const all = showingAll(graph, screen);
  if (all.zoom >= READABLE) return all;

  function middle(axis: keyof Point, card: number, length: number, window: number): number {
    const half = (window / 2 - MARGIN) / OPENING;
    if (length < 2 * half) return length / 2;
    const sorted = wanted.map((point) => point[axis]).sort((a, b) => a - b);
    const [low = 0, high = 0, last = 0] = [sorted[0], sorted.at(-1), wanted.at(-1)?.[axis]];
    const reach = half - card / 2;
    return clamp(clamp((low + high) / 2, last - reach, last + reach), half, length - half);
  }

  const x = middle("x", CARD.width, graph.width, screen.width);
  const y = middle("y", CARD.height, graph.height, screen.height - FOOT) + FOOT / 2 / OPENING;
  return { x, y, zoom: OPENING };
}

const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

export function zoomed(camera: Camera, factor: number, least: number): Camera {
  return { ...camera, zoom: clamp(camera.zoom * factor, least, MOST_ZOOM) };
}

/** Moves no further than it must to show the whole of the card at `place`. */
export function revealing({ x, y, zoom }: Camera, screen: Size, place: Point): Camera {
  const within = (from: number, to: number, reach: number) => clamp(from, to - reach, to + reach);
  const reachX = Math.max(0, (screen.width / 2 - MARGIN) / zoom - CARD.width / 2);
  const reachY = Math.max(0, (screen.height / 2 - FOOT - MARGIN / 2) / zoom - CARD.height / 2);
  return { x: within(x, place.x, reachX), y: within(y, place.y, reachY), zoom };
}

/** Whether any of the box between two points, widened by a card, is on the screen. */
export function isInView({ x, y, zoom }: Camera, screen: Size, a: Point, b = a): boolean {
  const reachX = screen.width / 2 / zoom + CARD.width;
  const reachY = screen.height / 2 / zoom + CARD.height;
  const overlaps = (one: number, other: number, middle: number, reach: number) =>
    Math.max(one, other) > middle - reach && Math.min(one, other) < middle + reach;
  return overlaps(a.x, b.x, x, reachX) && overlaps(a.y, b.y, y, reachY);
}
