import type { Span } from "./pdf-layout.ts";
import type { Pdfium } from "./pdfium.ts";

/** In ems. No space between words is this wide, even in a justified line. */
const WIDE_GAP = 1.5;
/** Where PDFium had to supply the space: on a page that writes its own spaces, and on one that does not. */
const SUPPLIED_GAP = { amongWritten: 0.2, amongSupplied: 0.8 };
/** In ems above the baseline. */
const RAISED = 0.2;
const SPACES_SAMPLED = 40;
/** A font with no map to Unicode gives such characters in place of its letters. */
const UNREADABLE = /[\p{Cc}\p{Co}\ufffd]/gu;

/** PDFium's mark for a hyphen at the end of a line, which it follows with no line break. */
const HYPHEN = 2;
const FREE_TEXT = 3;
const WIDGET = 20;
const BUTTON = 1;
const TICKED_FIELDS = [2, 3];

interface Direction {
  readonly cos: number;
  readonly sin: number;
}

/** A page's text in the order in which it was drawn, cut at each line's end and at each gap. Garbled text gives none. */
export function textSpans({ c, heap, scratch }: Pdfium, page: number): Span[] {
  const text = c.FPDFText_LoadPage(page);
  const count = Math.max(0, c.FPDFText_CountChars(text));
  const codes = new Uint32Array(count);
  for (let at = 0; at < count; at++) codes[at] = Math.min(c.FPDFText_GetUnicode(text, at) >>> 0, 0x10fffd);
  const floats = scratch / 4;
  const float = (at: number) => heap.HEAPF32[floats + at] as number;

  let written = 0;
  for (let sample = 0; sample < SPACES_SAMPLED; sample++) {
    const at = codes.indexOf(32, Math.floor((count * sample) / SPACES_SAMPLED));
    if (at >= 0 && !c.FPDFText_IsGenerated(text, at)) written++;
  }
  const suppliedGap = written > SPACES_SAMPLED / 8 ? SUPPLIED_GAP.amongWritten : SUPPLIED_GAP.amongSupplied;

  function baselineOf(at: number, { cos, sin }: Direction): number {
    c.FPDFText_GetCharOrigin(text, at, scratch, scratch + 8);
    return (heap.HEAPF64[scratch / 8] as number) * sin - (heap.HEAPF64[scratch / 8 + 1] as number) * cos;
  }

  /** Measured along the text's own direction, so that a turned page reads as an upright one. */
  function startSpan(at: number): Span & Direction & { from: number; to: number } {
    c.FPDFText_GetMatrix(text, at, scratch);
    const turn = Math.round(Math.atan2(float(1), float(0)) / (Math.PI / 12));
    const [cos, sin] = [Math.cos((turn * Math.PI) / 12), Math.sin((turn * Math.PI) / 12)];
    const scale = Math.abs(float(3) * cos - float(2) * sin);
    const size = Math.abs(c.FPDFText_GetFontSize(text, at)) * scale || 1;
    const y = baselineOf(at, { cos, sin });
    return { text: "", left: Infinity, right: -Infinity, y, size, turn: (turn + 24) % 24, cos, sin, from: at, to: at };
  }

  const spans: ReturnType<typeof startSpan>[] = [];
  let span: ReturnType<typeof startSpan> | undefined;
  const raised: number[] = [];
  let [left, right, middle] = [0, 0, 0];
  function include(at: number, { cos, sin }: Direction): void {
    c.FPDFText_GetLooseCharBox(text, at, scratch);
    middle = ((float(0) + float(2)) * sin - (float(1) + float(3)) * cos) / 2;
    const one = float(0) * cos + float(1) * sin;
    const other = float(2) * cos + float(3) * sin;
    left = Math.min(left, one, other);
    right = Math.max(right, one, other);
  }
  function measure(from: number, to: number, direction: Direction): void {
    left = Infinity;
    right = -Infinity;
    include(from, direction);
    if (to - from > 1) include(to - 1, direction);
  }

  for (let from = 0, to = 0; from < count; from = to) {
    if (isSpace(codes[to++] as number)) {
      if (codes[from] === 10) span = undefined;
      continue;
    }
    while (to < count && !isSpace(codes[to] as number) && codes[to - 1] !== HYPHEN) to++;
    if (span) {
      measure(from, to, span);
      const gap = Math.max(left - span.right, span.left - right) / span.size;
      // PDFium misses some line breaks, as after a line of one character.
      const isOffLine = Math.abs(middle - span.y + span.size / 3) > span.size * 0.8;
      if (isOffLine || gap > WIDE_GAP || (gap > suppliedGap && c.FPDFText_IsGenerated(text, from - 1)))
        span = undefined;
    }
    if (!span) {
      span = startSpan(from);
      spans.push(span);
      measure(from, to, span);
    }
    span.left = Math.min(span.left, left);
    span.right = Math.max(span.right, right);
    span.to = to;
    // Or 10² would read as 102, and a figure with a footnote as a larger one.
    const floor = span.y - span.size * RAISED;
    if (to - from > 1 && isDigit(codes[to - 1] as number) && baselineOf(to - 1, span) < floor) {
      let start = to - 1;
      while (start > from && baselineOf(start - 1, span) < floor) start--;
      if (start > from) raised.push(start);
    }
    if (codes[to - 1] === HYPHEN) {
      codes[to - 1] = 45;
      span = undefined;
    }
  }
  c.FPDFText_ClosePage(text);

  let [all, unreadable] = [0, 0];
  for (const one of spans) {
    const cuts = [one.from, ...raised.filter((at) => at > one.from && at < one.to)];
    const whole = cuts.map((at, n) => textOf(codes.subarray(at, cuts[n + 1] ?? one.to))).join("^");
    one.text = whole.replace(UNREADABLE, "").trim();
    all += whole.length;
    unreadable += whole.length - one.text.length;
  }
  return unreadable > all / 3 ? [] : spans.filter((one) => one.text !== "");
}

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

function isSpace(code: number): boolean {
  return code === 32 || code === 10 || code === 13 || code === 9 || code === 160;
}

/** PDFium gives a character beyond the first plane either whole or as its two halves. */
function textOf(codes: Uint32Array): string {
  let text = "";
  for (let at = 0; at < codes.length; at += 4096) {
    text += Reflect.apply(String.fromCodePoint, null, codes.subarray(at, at + 4096));
  }
  return text.replace(/[\r\t\u00a0]/g, " ").toWellFormed();
}

/** What was typed into a form or onto the page, which is no part of the page's own text. */
export function fieldSpans({ c, heap, scratch, wrapped }: Pdfium, page: number, form: number): Span[] {
  function stringFrom(read: (buffer: number, bytes: number) => number): string {
    const bytes = read(0, 0);
    if (bytes <= 2) return "";
    const buffer = c.malloc(bytes);
    read(buffer, bytes);
    const value = Buffer.from(heap.HEAPU8.buffer, buffer, bytes - 2).toString("utf16le");
    c.free(buffer);
    return value.replace(/\s+/g, " ").trim();
  }
  function typedIn(annotation: number): string {
    const entry = (key: string) => stringFrom((...to) => wrapped.FPDFAnnot_GetStringValue(annotation, key, ...to));
    const subtype = c.FPDFAnnot_GetSubtype(annotation);
    if (subtype === FREE_TEXT) return entry("Contents");
    const type = subtype === WIDGET && form ? c.FPDFAnnot_GetFormFieldType(form, annotation) : BUTTON;
    if (TICKED_FIELDS.includes(type)) return ["", "Off"].includes(entry("AS")) ? "[ ]" : "[x]";
    return type === BUTTON ? "" : stringFrom((...to) => c.FPDFAnnot_GetFormFieldValue(form, annotation, ...to));
  }

  return Array.from({ length: c.FPDFPage_GetAnnotCount(page) }).flatMap((_, at) => {
    const annotation = c.FPDFPage_GetAnnot(page, at);
    const text = typedIn(annotation);
    c.FPDFAnnot_GetRect(annotation, scratch);
    c.FPDFPage_CloseAnnot(annotation);
    const [left = 0, top = 0, right = 0, bottom = 0] = heap.HEAPF32.subarray(scratch / 4, scratch / 4 + 4);
    const y = -Math.max(Math.min(top, bottom) + 3, Math.max(top, bottom) - 14);
    return text ? [{ text, left, right, y, size: 10, turn: 0, isField: true }] : [];
  });
}
