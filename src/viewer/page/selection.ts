import type { SolveView } from "../api.ts";

/** What each view of a run is given. */
export interface Selecting {
  readonly run: SolveView;
  /** The id of the thought that is open. */
  readonly selected?: string;
  readonly onSelect: (thought?: string) => void;
}
