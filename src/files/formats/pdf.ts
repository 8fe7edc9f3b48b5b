import { setImmediate } from "node:timers/promises";
import { encode } from "jpeg-js";
import { inTime } from "../../core/in-time.ts";
import { problem } from "../problem.ts";
import { checkSize, type SizeLimit } from "../text.ts";
import { LONGEST_READ_MS, PASSWORD } from "./failure.ts";
import { dataUrl, FEW_CHARACTERS, MOST_IMAGES, type Page } from "./page.ts";
import { layOut, type Span } from "./pdf-layout.ts";
import { fieldSpans, textSpans } from "./pdf-spans.ts";
import { MEMORY_MB, type Pdfium, startPdfium } from "./pdfium.ts";

const MOST_PAGES = 5000;
/** Providers scale a larger picture down to about this. */
const LONG_SIDE_PIXELS = 1568;
/** Others get a turn this often while a long document is read. */
const TURN_MS = 100;

/** Constants of PDFium's C interface. */
const NEEDS_PASSWORD = [4, 5];
const XFA_FORM = 2;
const IMAGE_OBJECT = 3;
const FORM_OBJECT = 5;
const WITH_ANNOTATIONS = 1;
const AS_RGBA = 16;

export interface PdfOptions {
  readonly limit: SizeLimit;
  /** False leaves a page that is a picture undrawn, with an empty `image`. */
  readonly draws: boolean;
}

/** An instance reads one document at a time, and is kept only if that went well. */
let idle: Pdfium | undefined;

export async function readPdf(place: string, bytes: Buffer, options: PdfOptions): Promise<Page[]> {
  const taken = idle;
  idle = undefined;
  const pdfium = taken ?? (await startPdfium());
  const tooLarge = () => problem(place, `reading it takes over the limit of ${MEMORY_MB} MB of memory. Split it.`);
  try {
    const pages = await readPages(pdfium, place, bytes, options);
    // PDFium passes over what it has no room for.
    if (pdfium.isFull()) throw tooLarge();
    idle = pdfium;
    if (typeof pages === "string") throw problem(place, pages);
    return pages;
  } catch (error) {
    throw pdfium.isFull() ? tooLarge() : error;
  }
}

/** The pages, or why the document does not open. */
async function readPages(pdfium: Pdfium, place: string, bytes: Buffer, { limit, draws }: PdfOptions) {
  const { c, heap, wrapped } = pdfium;
  const data = c.malloc(bytes.length);
  heap.HEAPU8.set(bytes, data);
  const document = inTime(LONGEST_READ_MS, () => wrapped.FPDF_LoadMemDocument(data, bytes.length, ""));
  if (!document) {
    c.free(data);
    const isLocked = NEEDS_PASSWORD.includes(c.FPDF_GetLastError());
    return isLocked ? PASSWORD : "the PDF is damaged, or was cut short. Download or save it again.";
  }
  const count = c.FPDF_GetPageCount(document);
  if (count > MOST_PAGES) throw problem(place, `it has ${count} pages, and the limit is ${MOST_PAGES}. Split it.`);
  const formType = c.FPDF_GetFormType(document);
  if (formType === XFA_FORM)
    throw problem(place, "this is an XFA form, which only Adobe shows. Print it to a new PDF.");
  const formInfo = formType && c.PDFiumExt_OpenFormFillInfo();
  const form = formType && c.PDFiumExt_InitFormFillEnvironment(document, formInfo);

  const spans: Span[][] = [];
  const images = new Map<number, string>();
  let size = 0;
  function readPage(index: number): void {
    const page = c.FPDF_LoadPage(document, index);
    if (!page) throw problem(place, `page ${index + 1} is damaged. Download or save the PDF again.`);
    const found = [...textSpans(pdfium, page), ...fieldSpans(pdfium, page, form)];
    const characters = found.reduce((sum, { text }) => sum + text.length, 0);
    size += characters;
    checkSize(place, size, limit);
    if (characters === 0 || (characters < FEW_CHARACTERS && isCovered(pdfium, page))) {
      const image = draws ? draw(pdfium, page) : c.FPDFPage_CountObjects(page) > 0 ? "" : undefined;
      if (image !== undefined) images.set(index, image);
      if (draws && images.size > MOST_IMAGES) {
        throw problem(place, `more than the limit of ${MOST_IMAGES} pages are pictures. Split it, or run OCR on it.`);
      }
    }
    spans.push(found);
    c.FPDF_ClosePage(page);
  }
  while (spans.length < count) {
    if (spans.length > 0) await setImmediate();
    const until = performance.now() + TURN_MS;
    inTime(LONGEST_READ_MS, () => {
      do readPage(spans.length);
      while (spans.length < count && performance.now() < until);
    });
  }
  if (formType) {
    c.PDFiumExt_ExitFormFillEnvironment(form);
    c.PDFiumExt_CloseFormFillInfo(formInfo);
  }
  c.FPDF_CloseDocument(document);
  c.free(data);
  const texts = inTime(LONGEST_READ_MS, () => layOut(spans));
  return texts.map((text, index) => ({ number: index + 1, text, image: images.get(index) }));
}

/** Whether pictures fill most of the page, as a scan's do. */
function isCovered({ c, heap, scratch }: Pdfium, page: number): boolean {
  let area = 0;
  for (let at = c.FPDFPage_CountObjects(page) - 1; at >= 0; at--) {
    const object = c.FPDFPage_GetObject(page, at);
    if (!holdsImage(object)) continue;
    c.FPDFPageObj_GetBounds(object, scratch, scratch + 4, scratch + 8, scratch + 12);
    const [left = 0, bottom = 0, right = 0, top = 0] = heap.HEAPF32.subarray(scratch / 4, scratch / 4 + 4);
    area += (right - left) * (top - bottom);
  }
  return area > (c.FPDF_GetPageWidthF(page) * c.FPDF_GetPageHeightF(page)) / 2;

  function holdsImage(object: number): boolean {
    const type = c.FPDFPageObj_GetType(object);
    const length = type === FORM_OBJECT ? c.FPDFFormObj_CountObjects(object) : 0;
    const inner = Array.from({ length }, (_, at) => c.FPDFFormObj_GetObject(object, at));
    return type === IMAGE_OBJECT || inner.some(holdsImage);
  }
}

/** The page as a JPEG, unless it is blank. */
function draw({ c, heap }: Pdfium, page: number): string | undefined {
  const sides = [c.FPDF_GetPageWidthF(page), c.FPDF_GetPageHeightF(page)];
  const [width = 1, height = 1] = sides.map((side) => Math.ceil((side / Math.max(...sides)) * LONG_SIDE_PIXELS));
  const bitmap = c.FPDFBitmap_Create(width, height, 0);
  c.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, 0xffffffff);
  c.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, WITH_ANNOTATIONS | AS_RGBA);
  const start = c.FPDFBitmap_GetBuffer(bitmap) / 4;
  const pixels = heap.HEAPU32.subarray(start, start + width * height);
  const isBlank = pixels.every((pixel) => pixel === pixels[0]);
  const data = heap.HEAPU8.subarray(start * 4, (start + pixels.length) * 4);
  const image = isBlank ? undefined : dataUrl("image/jpeg", encode({ width, height, data }, 80).data);
  c.FPDFBitmap_Destroy(bitmap);
  return image;
}
