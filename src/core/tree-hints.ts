export type TreeHints<_A> = object;
