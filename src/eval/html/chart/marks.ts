import { html, type Markup } from "../markup.ts";
import { type Box, type Position, trail } from "./geometry.ts";
import { LINE_HEIGHT, type PlacedLabel } from "./labels.ts";

/** A point in pixels, with the ends of its interval. */
export interface Mark extends Position {
  readonly top: number;
  readonly bottom: number;
}

/** More points than this would be a thicket of whiskers, so their intervals become a band. */
const MAX_WHISKERS = 3;
const RADIUS = 4.5;

export function pixel(value: number): number {
  return Math.round(value * 10) / 10;
}

export function drawIntervals(marks: readonly Mark[]): Markup {
  if (marks.length > MAX_WHISKERS) {
    const upper = marks.map(({ x, top }) => ({ x, y: top }));
    const lower = marks.map(({ x, bottom }) => ({ x, y: bottom }));
    return html`<polygon class="band" points="${coordinates([...upper, ...lower.toReversed()])}"/>`;
  }
  const whiskers = marks
    .filter(({ top, bottom }) => top !== bottom)
    .map(({ x, top, bottom }) => `M${pixel(x - 3)} ${top}h6m-3 0V${bottom}m-3 0h6`);
  return html`<path class="whisker" d="${whiskers.join("")}"/>`;
}

export function drawLine(marks: readonly Mark[]): Markup {
  return html`<polyline class="line" points="${coordinates(marks)}"/>`;
}

export function drawDot({ x, y }: Position, small: boolean): Markup {
  return html`<circle class="dot" cx="${x}" cy="${y}" r="${small ? 3 : RADIUS}"/>`;
}

export function drawDiamond({ x, y }: Position): Markup {
  return html`<path class="diamond" d="M${x} ${y}m0 -5l5 5l-5 5l-5 -5z"/>`;
}

export function drawRing({ x, y }: Position): Markup {
  return html`<circle class="ring" cx="${x}" cy="${y}" r="7.5"/>`;
}

export function drawLabel(label: PlacedLabel, anchor: Position): Markup {
  const lines = label.lines.map(
    (line, index) =>
      html`<tspan x="${pixel(label.x)}" y="${pixel(label.y + 11 + index * LINE_HEIGHT)}">${line}</tspan>`,
  );
  const leader = label.leader && html`<polyline class="leader" points="${coordinates([anchor, label.leader])}"/>`;
  return html`${leader}<text class="label">${lines}</text>`;
}

/** What a label must not cover: the points, their whiskers and the line through them. */
export function footprint(marks: readonly Mark[]): Box[] {
  return marks.flatMap((mark, index) => {
    const dot = { x: mark.x - RADIUS, y: mark.y - RADIUS, width: 2 * RADIUS, height: 2 * RADIUS };
    const whisker = { x: mark.x - 2, y: mark.top, width: 4, height: mark.bottom - mark.top };
    return [dot, ...(marks.length > MAX_WHISKERS ? [] : [whisker]), ...trail(mark, marks[index + 1] ?? mark)];
  });
}

function coordinates(points: readonly Position[]): string {
  return points.map(({ x, y }) => `${pixel(x)},${pixel(y)}`).join(" ");
}
