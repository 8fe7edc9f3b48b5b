import type { Scalar } from "./scalar.ts";

/** In order, between brackets: a point, an interval or a vector. A ratio has the brackets "::". */
interface Tuple {
  readonly kind: "tuple";
  readonly brackets: string;
  readonly items: readonly Value[];
}

/** In any order: a set in braces, a bare list of solutions, or the pieces of a union. */
interface Collection {
  readonly kind: "set" | "list" | "union";
  readonly items: readonly Value[];
}

interface Matrix {
  readonly kind: "matrix";
  readonly columns: number;
  readonly items: readonly Value[];
}

/** An equation or a chain of inequalities, turned so that no sign is > or ≥. */
export interface Relation {
  readonly kind: "relation";
  readonly sides: readonly Scalar[];
  readonly signs: readonly string[];
}

/** The shape of a mathematical answer. */
export type Value = (Scalar | Tuple | Collection | Matrix | Relation) & {
  /** What it is the value of: the x of `x = 5`, or of `x < 5`, which is read as an interval. */
  readonly name?: string | undefined;
  /** The relation that it was read from, which may match one that is arranged differently. */
  readonly relation?: Relation | undefined;
};
