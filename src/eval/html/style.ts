import { html } from "./markup.ts";

export const PAGE_STYLE = html`<style>
:root { color-scheme: light dark; --paper: #fff; --panel: #f5f7f9; --ink: #1f2328; --muted: #59636e; --rule: #d9dee4;
  --good: #14794a; --warn: #8a5a00; --bad: #c0262d; }
@media screen and (prefers-color-scheme: dark) {
  :root { --paper: #0d1117; --panel: #161c24; --ink: #e6edf3; --muted: #9ba5b0; --rule: #303842;
    --good: #56c98b; --warn: #e3b341; --bad: #ff8078; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 40px 20px 56px; max-width: 960px; background: var(--paper); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 26px; line-height: 1.25; }
h2 { margin: 40px 0 8px; font-size: 19px; }
h3 { margin: 24px 0 4px; font-size: 15px; }
p, ul { margin: 8px 0; }
ul { padding-left: 20px; }
code { font: 0.88em ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; unicode-bidi: isolate; }
pre { margin: 12px 0 0; padding: 10px 12px; border: 1px solid var(--rule); border-radius: 6px;
  background: var(--paper); white-space: pre-wrap; user-select: all; }
small { display: block; font-size: 12px; font-weight: 400; color: var(--muted); }
figure { margin: 0; }
footer { margin-top: 40px; padding-top: 12px; border-top: 1px solid var(--rule); }
.note, figcaption, footer { color: var(--muted); font-size: 13px; }
code.note { font-size: 11px; }
.good { color: var(--good); } .warn { color: var(--warn); } .bad { color: var(--bad); }
.tag { padding: 0 7px; border: 1px solid; border-radius: 10px; font-size: 11px; font-weight: 500; display: inline-block; }
.panel { margin: 20px 0; padding: 14px 18px 16px; border-left: 4px solid var(--muted); background: var(--panel); }
.panel h2 { margin: 0; }
.panel.advice { border-color: var(--good); }
.panel.caution { border-color: var(--warn); }
.panel.caution h2 { font-size: 15px; }
.scroll { overflow-x: auto; }
.chart { display: block; width: 100%; height: auto; }
table { width: 100%; margin: 8px 0; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 7px 0 7px 16px; border-bottom: 1px solid var(--rule); vertical-align: top; font-weight: 400; }
tr > :first-child { padding-left: 0; }
thead th { font-size: 13px; font-weight: 600; }
.text { min-width: 10em; text-align: left; }
.number { text-align: right; overflow-wrap: break-word; }
td.number, .number small { white-space: nowrap; }
.pairs { font-size: 14px; }
.pairs li { margin: 8px 0; }
.pairs code, .advice p code { font-weight: 600; }
.verbatim { white-space: pre-wrap; }
details { margin: 12px 0; }
summary { cursor: pointer; font-weight: 600; }
article { margin: 14px 0; padding: 12px 16px 4px; border: 1px solid var(--rule); border-radius: 6px; }
article h3 { margin: 0; }
article th, article td { padding-block: 3px; }
article tbody tr:last-child > * { border: 0; }
article tr > :first-child { width: 34%; }
article td.number { width: 1%; }
@page { margin: 16mm; }
@media print {
  body { max-width: none; padding: 0; zoom: 0.8; }
  h2, h3, h2 + .note, summary { break-after: avoid; }
  figure, article, li, tr, .panel { break-inside: avoid; }
  .scroll { overflow: visible; }
}
</style>`;
