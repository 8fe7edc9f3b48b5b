import { flagArithmetic } from "./arithmetic-rule.ts";
import { defineTask } from "./define.ts";

/** The examples teach a small model the form of a reply, and keep it short. `cot(examples=0)` leaves them out. */
export const math = defineTask({
  name: "math",
  answer: "math",
  repair: flagArithmetic,
  examples: [
    {
      question: "A ferry has 6 rows of 14 seats, and 19 seats are empty. Each passenger pays $3. How much is paid?",
      reasoning:
        "The ferry has 6 * 14 = 84 seats.\nSo there are 84 - 19 = 65 passengers.\nThey pay 65 * 3 = 195 dollars.",
      answer: "195",
    },
    {
      question: "Noor has 8 tulips. Her brother has 5 fewer than twice as many. How many do they have together?",
      reasoning:
        "Twice as many as Noor is 2 * 8 = 16.\nHer brother has 16 - 5 = 11 tulips.\nTogether they have 8 + 11 = 19 tulips.",
      answer: "19",
    },
  ],
});
