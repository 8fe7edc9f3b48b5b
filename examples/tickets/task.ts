import { defineTask } from "coppice";
import { z } from "zod";

/** Routes a support ticket. A vote is taken on each field. */
export default defineTask({
  name: "tickets",
  instructions: `Sort this support ticket. Billing handles charges and invoices, shipping handles parcels,
and technical handles the app and the website. A ticket is urgent if it says that it cannot wait.`,
  answer: z.object({
    team: z.enum(["billing", "shipping", "technical"]),
    urgent: z.boolean(),
    order: z.int().nullable().describe("The order's number, or null if the ticket gives none"),
  }),
  check: ({ order }, ticket) => ({
    pass: order === null || ticket.includes(String(order)),
    feedback: `The ticket does not mention order ${order}.`,
  }),
});
