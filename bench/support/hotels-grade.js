// A row is right when it has all the label's intents and slots, and no others.
const setOf = (items) => JSON.stringify([...new Set(items)].sort());
const slotsIn = ({ slots }) => Object.entries(slots).map((slot) => slot.join("=").toLowerCase());

export default function grade({ label, answer }) {
  const intents = answer !== null && setOf(label.intents) === setOf(answer.intents);
  const slots = answer !== null && setOf(slotsIn(label)) === setOf(slotsIn(answer));
  return { correct: intents && slots, metrics: { "field:intents": Number(intents), "field:slots": Number(slots) } };
}
