import { html } from "../markup.ts";

export const COLOURS = 6;

/** A chart paints its own background: as an image, it cannot know the colour of the page behind it. */
export const CHART_STYLE = html`<style>
.chart { --paper: #fff; --ink: #1f2328; --muted: #59636e; --grid: #e6e9ed;
  --c0: #0b62c4; --c1: #b4500a; --c2: #14794a; --c3: #8a45c9; --c4: #bd2c6b; --c5: #0a7285;
  color: var(--ink); font: 12px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; }
@media screen and (prefers-color-scheme: dark) {
  .chart { --paper: #0d1117; --ink: #e6edf3; --muted: #9ba5b0; --grid: #252b34;
    --c0: #62aaff; --c1: #f2a05a; --c2: #56c98b; --c3: #c49bf7; --c4: #f585b5; --c5: #4cc6d8; }
}
.chart .c0 { color: var(--c0); } .chart .c1 { color: var(--c1); } .chart .c2 { color: var(--c2); }
.chart .c3 { color: var(--c3); } .chart .c4 { color: var(--c4); } .chart .c5 { color: var(--c5); }
.chart .reference { color: var(--muted); }
.chart .paper { fill: var(--paper); }
.chart .grid { stroke: var(--grid); }
.chart text { fill: currentColor; }
.chart .note { fill: var(--muted); }
.chart .heading { font-size: 15px; font-weight: 600; }
.chart .label { font-family: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
.chart .line, .chart .whisker, .chart .leader, .chart .ring { fill: none; stroke: currentColor; }
.chart .line { stroke-width: 1.75; stroke-linejoin: round; }
.chart .reference .line { stroke-dasharray: 5 4; }
.chart .whisker { stroke-width: 1.25; opacity: 0.6; }
.chart .band { fill: currentColor; opacity: 0.1; }
.chart .leader { stroke-dasharray: 1 3; stroke-linecap: round; opacity: 0.8; }
.chart .dot { fill: currentColor; stroke: var(--paper); }
.chart .diamond { fill: var(--paper); stroke: currentColor; stroke-width: 1.5; }
.chart .highlight .label { font-weight: 700; }
</style>`;
