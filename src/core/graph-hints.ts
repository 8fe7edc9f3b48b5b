export type GraphHints<_A> = object;
