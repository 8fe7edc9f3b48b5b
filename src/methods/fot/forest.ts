import type { Context } from "../../core/method.ts";
import type { Solution } from "../../core/result.ts";
import type { Thought } from "../../core/thought.ts";
import type { CorrectionSettings } from "../correction/settings.ts";
import type { TreeSettings } from "../tot/hints.ts";

declare module "../../core/method.ts" {
  interface Extensions {
    /** @internal Set for a tree of a forest, and for all that it starts. */
    readonly forest?: Forest;
  }
}

/** What a forest asks of one of its trees, and hears back from it. The tree's own options win. */
export interface Forest {
  readonly sparse: boolean;
  readonly search: TreeSettings;
  readonly correction: CorrectionSettings;
  /** Set where code checks each move and the answer, so that to try a step tells more than a model's opinion of it. */
  readonly tried?: Tried;
  /** Replies that a search has corrected as it went. The forest corrects any other that the tree answers with. */
  readonly corrected: Set<Solution["reply"]>;
  /** An agent ran in this tree, so a model that has not seen its observations must not rewrite the answer. */
  acted: boolean;
}

/** The keys of the states that a forest's searches have expanded. */
export interface Tried {
  /** Those of the waves before this one, which all failed. */
  readonly known: ReadonlySet<string>;
  add(key: string): void;
}

/** Marks this answer, and no other that may be built on it, as needing no correction from the forest. */
export function selfCorrected(cx: Context, answer: Thought<Solution> | undefined): Thought<Solution> | undefined {
  if (answer) cx.extensions.forest?.corrected.add(answer.value.reply);
  return answer;
}
