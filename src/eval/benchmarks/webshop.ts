import { CoppiceError } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import { textOf } from "../../data/columns.ts";
import { loadProblem, readGoal, sessionIn } from "../../environments/webshop/goal.ts";
import { tryParse } from "../../files/json.ts";
import { quote } from "../../files/problem.ts";
import { purchaseSchema } from "../../tasks/webshop/answer.ts";
import type { Benchmark } from "../benchmark.ts";

export const webshopBenchmark: Benchmark = {
  task: "webshop",
  needsLabel: false,
  main: { name: "score", better: "higher", rightWhen: "the purchase gets the full reward" },
  ranges: { score: [0, 100] },
  formats: [
    {
      name: "WebShop goals",
      task: "webshop",
      matches: (columns) => columns.includes("instruction") && columns.includes("instruction_attributes"),
      row({ id, asin = id, instruction, instruction_attributes, instruction_options, price_upper }) {
        const goal = readGoal({
          asin,
          instruction,
          instruction_attributes: fromCell(instruction_attributes),
          instruction_options: fromCell(instruction_options),
          price_upper: fromCell(price_upper),
        });
        return { question: JSON.stringify(goal) };
      },
    },
    {
      name: "WebShop sessions",
      task: "webshop",
      // Many a file has a column of sessions, so it has to be the only one, or in ExpeL's layout.
      matches: (columns) => ["session", "key,session_idx,task"].includes(columns.toSorted().join()),
      row({ session_idx, session = session_idx }) {
        const number = sessionIn(textOf(session));
        if (number === undefined) throw new Error(`${quote(session)} is not a session such as 7 or fixed_7`);
        return { question: `fixed_${number}` };
      },
    },
  ],
  grade({ question, answer }) {
    const { goal, session } = loadProblem(question).world;
    if (!goal && session === undefined) {
      const advice = "Give goals with asin and instruction_attributes, or session numbers, or use `coppice batch`.";
      throw new CoppiceError("input", `A plain instruction has no goal to score a purchase against. ${advice}`);
    }
    const reward = answer === null ? 0 : (purchaseSchema.parse(answer).reward ?? 0);
    return { correct: reward === 1, metrics: { score: 100 * reward } };
  },
};

/** A spreadsheet holds lists and numbers as text. */
function fromCell(value: Json | undefined): Json | undefined {
  if (typeof value !== "string") return value ?? undefined;
  return value.trim() === "" ? undefined : (tryParse(value) ?? value);
}
