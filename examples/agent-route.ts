import { defineTool, type SolveOptions, solve, type ToolUse } from "coppice";
import { calculator } from "coppice/tools";
import { z } from "zod";

const orders = [{ id: 17, customer: "ada", totalUsd: 42.5 }];
const findOrder = defineTool({
  name: "find_order",
  description: "Finds one of this customer's orders by its number.",
  input: z.object({ id: z.int() }),
  readOnly: true,
  run: ({ id }, { context }: ToolUse<{ customer: string }>) =>
    orders.find((order) => order.id === id && order.customer === context.customer) ?? "There is no such order.",
});

/** A handler for Next.js, Hono, Bun or Deno. It takes a question as the body, and streams one JSON object a line. */
export const agentRoute = (model: SolveOptions["model"]) => async (request: Request) => {
  const question = await request.text();
  if (!question.trim()) return new Response("Send a question as the body.", { status: 400 });
  const gone = new AbortController();
  const lines = new ReadableStream<string>({
    async start(stream) {
      const send = (line: object) => gone.signal.aborted || stream.enqueue(`${JSON.stringify(line)}\n`);
      const { status, answer, usage } = await solve(question, {
        model,
        tools: [findOrder, calculator],
        context: { customer: "ada" }, // From your own sign-in. The model can neither see nor change it.
        budget: { costUsd: 0.05 },
        signal: AbortSignal.any([request.signal, gone.signal]),
        onEvent: (event) => event.type === "thought" && send({ step: event.thought.value }),
      });
      send({ status, answer, costUsd: usage.costUsd });
      if (!gone.signal.aborted) stream.close();
    },
    cancel: () => gone.abort(),
  });
  return new Response(lines.pipeThrough(new TextEncoderStream()), { headers: { "content-type": "application/jsonl" } });
};
