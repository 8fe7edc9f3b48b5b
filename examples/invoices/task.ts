import { defineTask } from "coppice";
import { z } from "zod";

/** Each field is graded against the column of its name in labels.xlsx. */
export default defineTask({
  name: "invoices",
  instructions: `Read this invoice. Give its number without the word "Invoice", and write its date as in 2025-01-31.`,
  answer: z.object({
    vendor: z.string().describe("Who sent it"),
    number: z.string().describe("Its number, with any letters and leading zeros"),
    issued: z.string().describe("The date of issue, as YYYY-MM-DD"),
    total: z.number().describe("With tax, before any payment"),
  }),
  // An answer that fails its check scores 0, so it goes to review.
  check: ({ number, total }, invoice) => ({
    pass: invoice.split(/\s+/).includes(number) && invoice.replaceAll(",", "").includes(total.toFixed(2)),
    feedback: "The number and the total have to be copied from the invoice.",
  }),
});
