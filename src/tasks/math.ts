import { defineTask } from "./define.ts";

/** The examples teach a small model the form of a reply, and keep it short. `cot(examples=0)` leaves them out. */
export const math = defineTask({
  name: "math",
  answer: "math",
  examples: [
    {
      question:
        "A ferry has 6 rows of 14 seats. On the first crossing, 19 seats stay empty. Each passenger pays $3. How much do the passengers pay in all?",
      reasoning:
        "The ferry has 6 * 14 = 84 seats.\n19 seats stay empty, so there are 84 - 19 = 65 passengers.\nEach pays $3, so they pay 65 * 3 = 195 dollars in all.",
      answer: "195",
    },
    {
      question:
        "Noor planted 12 tulips. Her brother planted 5 fewer than twice as many as Noor. Their aunt planted half as many as Noor. How many tulips did the three plant together?",
      reasoning:
        "Noor planted 12 tulips.\nTwice as many is 2 * 12 = 24, so her brother planted 24 - 5 = 19 tulips.\nTheir aunt planted 12 / 2 = 6 tulips.\nTogether they planted 12 + 19 + 6 = 37 tulips.",
      answer: "37",
    },
    {
      question:
        "A tank holds 240 litres of water. On Monday 25% of the water is used. After that, 15 litres are used each day. How many days after Monday is the tank empty?",
      reasoning:
        "On Monday 240 * 0.25 = 60 litres are used.\nThat leaves 240 - 60 = 180 litres.\nAt 15 litres a day, the rest lasts 180 / 15 = 12 days.",
      answer: "12",
    },
  ],
});
