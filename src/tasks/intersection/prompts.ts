import type { GraphStep, State } from "../../methods/got/hints.ts";
import { found } from "../../methods/judges.ts";
import { cutStep, type List, listRequest, readList, written } from "../sorting/lists.ts";
import { posed, setsIn } from "./problem.ts";

const toIntersect = (a: List, b: List) =>
  `List the numbers of B that are also in A. Write only the list.\n${posed(a, b)}`;
const toJoin = (lists: readonly List[]) => `Join into one list. Write only the list.\n${lists.map(written).join("\n")}`;

const answers = (inputs: readonly State<List>[]) => inputs.map(({ answer = [] }) => answer);

/** B is what gets cut. Every part holds the whole of A. */
export const setB = (input: string): List => setsIn(input)[1];
export const withB = (chunk: List, input: string): string => posed(setsIn(input)[0], chunk);

export const steps = {
  split: cutStep(setB, withB),
  intersect: {
    prompt({ input }) {
      const example = toIntersect([12, 5, 30, 8, 21, 17], [8, 3, 21, 14, 12]);
      return listRequest([example, "[8, 21, 12]"], toIntersect(...setsIn(input)), setB(input));
    },
    parse: ({ text }) => found(readList(text)).map((answer) => ({ answer })),
  },
  merge: {
    prompt(_, inputs) {
      const example = toJoin([
        [8, 21, 12],
        [40, 6],
      ]);
      return listRequest([example, "[8, 21, 12, 40, 6]"], toJoin(answers(inputs)), answers(inputs).flat());
    },
    parse({ text }, state, inputs) {
      const input = withB(
        inputs.flatMap((one) => setB(one.input)),
        (inputs[0] ?? state).input,
      );
      return found(readList(text)).map((answer) => ({ answer, input }));
    },
  },
} satisfies Record<string, GraphStep<List>>;
