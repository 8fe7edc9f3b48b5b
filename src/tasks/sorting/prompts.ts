import type { GraphStep, State } from "../../methods/got/hints.ts";
import { found } from "../../methods/judges.ts";
import { cutStep, type List, listRequest, readList, written } from "./lists.ts";
import { checkSorting, listIn } from "./problem.ts";

const toSort = (list: List) => `Sort in ascending order, keeping repeats. Write only the list.\n${written(list)}`;
const toMerge = (lists: readonly List[]) =>
  `Merge into one sorted list, keeping repeats. Write only the list.\n${lists.map(written).join("\n")}`;
const toRefine = (source: List, attempt: List) =>
  `Correct the attempt at sorting the input: each number as often as in the input, in ascending order. Write only the list.\nInput: ${written(source)}\nAttempt: ${written(attempt)}`;
const toMend = (wanted: List, stretch: List) =>
  `Mend this list. ${checkSorting(stretch, written(wanted)).feedback} Write only the sorted list.\n${written(stretch)}`;

const answers = (inputs: readonly State<List>[]) => inputs.map(({ answer, input }) => answer ?? listIn(input));
const listed = (text: string) => found(readList(text)).map((answer) => ({ answer }));

export const steps = {
  split: cutStep(listIn, written),
  sort: {
    prompt: ({ input }) =>
      listRequest([toSort([4, 0, 7, 4, 2, 9, 0]), "[0, 0, 2, 4, 4, 7, 9]"], toSort(listIn(input)), listIn(input)),
    parse: ({ text }) => listed(text),
  },
  merge: {
    prompt(_, inputs) {
      const example = toMerge([
        [0, 3, 3, 8],
        [1, 3, 6, 8],
      ]);
      return listRequest([example, "[0, 1, 3, 3, 3, 6, 8, 8]"], toMerge(answers(inputs)), answers(inputs).flat());
    },
    parse({ text }, _, inputs) {
      const input = written(inputs.flatMap((one) => listIn(one.input)));
      return listed(text).map((update) => ({ ...update, input }));
    },
  },
  refine: {
    prompt({ input }, inputs) {
      const example = toRefine([5, 1, 8, 1, 3, 5], [1, 3, 5, 8, 5]);
      return listRequest(
        [example, "[1, 1, 3, 5, 5, 8]"],
        toRefine(listIn(input), answers(inputs).flat()),
        listIn(input),
      );
    },
    parse: ({ text }) => listed(text),
  },
  /** Shows the attempt with what the check found in it, and not the input. */
  mend: {
    prompt({ input }, inputs) {
      const example = toMend([1, 1, 3, 5, 8], [1, 3, 5, 5, 8]);
      return listRequest([example, "[1, 1, 3, 5, 8]"], toMend(listIn(input), answers(inputs).flat()), listIn(input));
    },
    parse: ({ text }) => listed(text),
  },
} satisfies Record<string, GraphStep<List>>;
