/** One entry of a knowledge base: a piece of text, or a question with its worked solution. */
export interface Passage {
  /** What is searched. */
  readonly text: string;
  readonly solution?: string;
  /** The document that it is from. */
  readonly file?: string;
  readonly page?: number;
}

/** For example `handbook.pdf, page 3`. */
export function sourceOf({ file = "", page }: Pick<Passage, "file" | "page">): string {
  return page === undefined ? file : `${file}, page ${page}`;
}

/** Gives up to `count` passages, nearest first. It is asked again on resume, so it should give the same each time. */
export interface Retriever {
  (question: string, count: number): readonly Passage[] | Promise<readonly Passage[]>;
  /** Sets an evaluation on this base apart from one on another. */
  readonly id?: string;
}
