/** A PDF has many pages. Any other document is one, with no number. */
export interface Page {
  readonly number?: number;
  /** Markdown, where the format has headings and tables. */
  readonly text: string;
  /** A data URL, where the text does not hold what the page shows. */
  readonly image?: string;
}

export const MOST_IMAGES = 50;
/** A scanner's stamp, a page number or a picture's description is no longer than this. */
export const FEW_CHARACTERS = 100;

export function dataUrl(mediaType: string, bytes: Uint8Array): string {
  return `data:${mediaType};base64,${Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64")}`;
}

/** The first row is the header. */
export function markdownTable(rows: readonly (readonly string[])[]): string {
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const line = (cells: readonly string[]) =>
    `| ${Array.from({ length: width }, (_, at) => cells[at]?.replaceAll("|", "\\|") ?? "").join(" | ")} |`;
  const [header = [], ...body] = rows;
  return [header, Array(width).fill("---"), ...body].map(line).join("\n");
}
