import { defineTask } from "coppice";
import { z } from "zod";

/** Who has to do what, from the notes of a meeting of any length. */
export default defineTask({
  name: "action-items",
  instructions: "List the action items in these meeting notes.",
  answer: z.object({ items: z.array(z.object({ owner: z.string(), action: z.string() })) }),
  check({ items }, notes) {
    const stranger = items.find(({ owner }) => !notes.includes(owner));
    return stranger ? { pass: false, feedback: `${stranger.owner} is not in the notes.` } : true;
  },
  graph: {
    split: "paragraphs",
    merge: (parts) => ({ items: parts.flatMap(({ items }) => items) }),
  },
});
