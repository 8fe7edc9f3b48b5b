import { expect, test } from "vitest";
import { solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";
import { stockTool } from "./support.js";

test.each([{ calls: 9 }, { calls: 14 }, { calls: 23 }, { tokens: 9000 }, { tokens: 14_000 }])(
  "agents that share a budget of %j each keep a call to conclude with",
  async (budget) => {
    const model = mockModel(({ request, seed }) =>
      JSON.stringify(request.messages).includes("can look no further") ? "Answer: 12" : `Action: stock[B${seed}]`,
    );
    const method = "self-consistency(samples=4,stop=none,method=react(protocol=text,steps=50))";
    const result = await solve("How many?", { model, method, tools: [stockTool(({ sku }) => sku)], budget });
    expect(result).toMatchObject({ status: "stopped", votes: [{ answer: "12", count: 4 }] });
  },
);
