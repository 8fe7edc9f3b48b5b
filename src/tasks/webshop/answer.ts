import { z } from "zod";
import { canonical } from "../../core/json.ts";
import type { AnswerType } from "../../core/task.ts";
import type { Purchase } from "../../environments/webshop/shop.ts";

export const purchaseSchema: z.ZodType<Purchase> = z.object({
  asin: z.string(),
  title: z.string(),
  price: z.string(),
  options: z.record(z.string(), z.string()),
  reward: z.number().min(0).max(1).nullable(),
});

/** Only the shop gives an answer. If one could be read from a reply, a model could write its own reward. */
export const purchase: AnswerType<Purchase> = {
  kind: "purchase",
  format: "The answer is the purchase that you make in the shop.",
  read: () => ({ error: "A purchase is made in the shop, with click[Buy Now]." }),
  write: ({ title, options }) => `Bought: ${[title, ...Object.values(options)].join(", ")}`,
  same: (a, b) => canonical(a) === canonical(b),
};
