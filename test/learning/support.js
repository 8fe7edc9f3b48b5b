export const TICKETS = Object.entries({
  billing: [
    "I was charged twice on my invoice",
    "The invoice has a charge that I do not know",
    "Please refund the double charge",
    "Why is my invoice higher this month?",
    "Refund the charge on my last invoice",
  ],
  login: [
    "I forgot my password",
    "My password reset link is dead",
    "The password does not let me sign in",
    "I cannot sign in since the reset",
    "Reset my password, please",
  ],
  shipping: [
    "Where is my parcel?",
    "The parcel has not been delivered",
    "My parcel was delivered to a neighbour",
    "Can I track the delivery?",
    "The delivery of my parcel is late",
  ],
}).flatMap(([answer, questions]) => questions.map((question) => ({ question, answer })));

export const csvOf = (rows, header = "question,answer") =>
  `${header}\n${rows.map(({ question, answer }) => `"${question}",${answer}\n`).join("")}`;

/** The worked examples in a request, in order, each as its question and its reply. */
export function casesIn({ messages }) {
  const note = messages.find(({ content }) => content?.startsWith?.("Similar cases"))?.content ?? "";
  return [...note.matchAll(/^Case: (.*)\n(.*)/gm)].map(([, question, reply]) => [question, reply]);
}
