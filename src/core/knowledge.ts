/** One entry of a knowledge base: a piece of text, or a question with its worked solution. */
export interface Passage {
  /** What is searched. */
  readonly text: string;
  readonly solution?: string;
  /** The document that it is from. */
  readonly file?: string;
  readonly page?: number;
}

/** A sentence or a table's row that supports an answer, as the document has it. */
export interface Citation extends Pick<Passage, "file" | "page"> {
  readonly quote: string;
}

/** For example `handbook.pdf, page 3`. */
export function sourceOf({ file, page }: Pick<Passage, "file" | "page">): string {
  return [file, page !== undefined && `page ${page}`].filter(Boolean).join(", ");
}

export function citationText({ quote, ...source }: Citation): string {
  return [sourceOf(source), `"${quote}"`].filter(Boolean).join(": ");
}

/** Gives up to `count` passages, nearest first. It is asked again on resume, so it should give the same each time. */
export interface Retriever {
  (question: string, count: number): readonly Passage[] | Promise<readonly Passage[]>;
  /** Sets an evaluation on this base apart from one on another. */
  readonly id?: string;
  /** Its passages are from documents, so answers cite them by default. */
  readonly ofDocuments?: boolean;
}
