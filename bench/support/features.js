// What features.js times, and the simulated model that answers it.
const GOODS = ["eggs", "pears", "nails", "stamps", "candles", "tiles", "buttons"];
const goods = (n) => GOODS[n % GOODS.length];

export const rowsOf = (size, from = 0) =>
  Array.from({ length: size }, (_, i) => ({
    question: `Depot ${from + i} packs ${3 * i + 10} ${goods(i)} in boxes of four. How many are left over?`,
    answer: (3 * i + 10) % 4,
  }));

const page = (n) =>
  `# Depot ${n}\n\n${`Depot ${n} packs ${goods(n)} in boxes of four, and ships them weekly. `.repeat(30)}`;

/** `files` grow with the rows, so that a cost of rows times files would show. */
export const FEATURES = {
  "One call": { recipe: { method: "cot" } },
  "A vote of 8": { recipe: { method: "self-consistency(samples=8,stop=none)" } },
  "A tree": { recipe: { method: "tot" } },
  "A program in the sandbox": { recipe: { method: "program" } },
  "A typed answer": {
    recipe: { method: "cot", task: "task.mjs" },
    files: () => ({
      "task.mjs": 'import { z } from "zod"; export default { answer: z.object({ left: z.number() }) };',
    }),
  },
  "An agent with a tool": { recipe: { method: "react", tools: ["calculator"] } },
  "Worked examples": {
    recipe: { method: "cot", examples: "examples.jsonl" },
    files: (size) => ({
      "examples.jsonl": rowsOf(10 * size, size)
        .map((row) => JSON.stringify(row))
        .join("\n"),
    }),
  },
  "Documents, retrieved": {
    recipe: { method: "augment(method=cot)", knowledge: "pages" },
    files: (size) => Object.fromEntries(Array.from({ length: size }, (_, n) => [`pages/${n}.md`, page(n)])),
  },
  "`eval`": { job: "eval", recipe: { method: "self-consistency" } },
  "`tune`": { job: "tune", recipe: {} },
};

/** Right but for every tenth depot. It takes two steps in a tree. */
export function reply({ messages, response_format, tools }) {
  const prompt = messages.map(({ content }) => content).join("\n");
  const [, depot = 0, count = 0] = [...prompt.matchAll(/Depot (\d+) packs (\d+)/g)].at(-1) ?? [];
  const left = (Number(count) + (depot % 10 === 0 ? 1 : 0)) % 4;
  if (response_format) return JSON.stringify({ reasoning: "Fill the boxes.", answer: { left } });
  if (tools && !messages.some(({ role }) => role === "tool")) {
    const call = { name: "calculator", arguments: JSON.stringify({ expression: `${count} / 4` }) };
    return { tool_calls: [{ id: "call_1", type: "function", function: call }] };
  }
  if (prompt.includes("Verdict:")) return "Verdict: sure";
  if (prompt.includes("Write only step 1")) return "Fill the boxes.";
  if (prompt.includes("JavaScript")) return `\`\`\`js\nconsole.log(${count} % 4);\n\`\`\``;
  return `Fill the boxes, and count the rest.\nAnswer: ${left}`;
}
