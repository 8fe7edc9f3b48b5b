/** One entry of a knowledge base: a piece of text, or a question with its worked solution. */
export interface Passage {
  /** What is searched. */
  readonly text: string;
  readonly solution?: string;
}

/** Gives up to `count` passages, nearest first. It is asked again on resume, so it should give the same each time. */
export interface Retriever {
  (question: string, count: number): readonly Passage[] | Promise<readonly Passage[]>;
  /** Sets an evaluation on this base apart from one on another. */
  readonly id?: string;
}
