export const tickets = (...orders) => orders.map((order) => ({ question: `Refund order ${order}.` }));

/** A tool that changes the world, and lists the orders that it was called for. */
export function refundTool(fields = {}) {
  const orders = [];
  const callIds = [];
  const properties = { order: { type: "number" }, note: { type: "string" } };
  function run({ order }, { callId }) {
    callIds.push(callId);
    return `Receipt ${orders.push(order)}`;
  }
  return { name: "refund", parameters: { type: "object", properties }, run, orders, callIds, ...fields };
}

/** An agent's reply to its last message: a refund with this note, and then its receipt as the answer. */
export function refundReply(prompt, note = "Sorry") {
  const receipt = /Receipt (\d+)/.exec(prompt);
  if (receipt) return `Thought: Done.\nAction: finish[${receipt[1]}]`;
  if (prompt.includes("Do not make it again")) return "Thought: Done.\nAction: finish[done]";
  const order = Number(/Refund\s+order (\d+)/.exec(prompt)[1]);
  return `Thought: Refund it.\nAction: refund[${JSON.stringify({ order, note })}]`;
}
