import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { documentInput, documentOf, partsOf } from "../../src/files/document.ts";

export const fixturePath = (name) => fileURLToPath(new URL(`../fixtures/documents/${name}`, import.meta.url));
export const fixture = (name) => readFileSync(fixturePath(name));

export const partsIn = async (name, bytes = fixture(name)) => partsOf(await documentOf(name, Buffer.from(bytes)));
export const textIn = async (name, bytes) => documentInput(await partsIn(name, bytes)).question;

/** A PDF of one page with this content stream. PDFium finds the objects without a table of them. */
export function pdfOf(stream, filter = "") {
  const font = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >>";
  const head = `%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << ${font} >> /Contents 4 0 R >> endobj
4 0 obj << /Length ${stream.length} ${filter} >> stream\n`;
  return Buffer.concat([head, stream, "\nendstream endobj\ntrailer << /Root 1 0 R >>"].map((one) => Buffer.from(one)));
}

export const pdfSaying = (text) => pdfOf(`BT /F 11 Tf 72 700 Td (${text}) Tj ET`);
