import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { editedRun, editOf } from "../../src/config/edit.ts";
import { prepare } from "../../src/config/prepare.ts";
import { problemFor } from "../../src/config/problem.ts";
import { solve } from "../../src/config/solve.ts";
import { mockModel } from "../../src/models/mock.ts";
import { openStore } from "../../src/store/index.ts";
import { startViewer } from "../../src/viewer/index.ts";
import { openViews } from "../../src/viewer/views.ts";

export const QUESTION = "How many legs have 3 cats?";

/** An empty store, and a way to fill it. `ask` resolves to the run as the page gets it. */
export function workspace(atEnd = onTestFinished) {
  const folder = mkdtempSync(join(tmpdir(), "coppice-viewer-"));
  const store = openStore(folder);
  atEnd(() => {
    store.close();
    rmSync(folder, { recursive: true, force: true });
  });
  const views = openViews(store);
  async function ask(method, model, { question = QUESTION, ...options } = {}) {
    return views.run((await solve(question, { method, model, store, seed: 1, ...options })).runId);
  }
  return { folder, store, views, ask };
}

/** A viewer whose questions go to `model`, and whose edits run with the options `edited`. */
export async function serve(store, model = mockModel("Answer: 12"), atEnd = onTestFinished, edited = {}) {
  async function prepareEdit(runId, thought, text) {
    const original = store.get(runId);
    return editedRun(store, original, editOf(store, original, thought, text), await prepare(edited));
  }
  async function prepareQuestion({ question, method = "cot" }) {
    const prepared = await prepare({ model, method });
    return { ...prepared, problem: problemFor(prepared.task, question), seed: 1 };
  }
  const viewer = await startViewer(
    {
      store,
      defaults: {
        model: model.name,
        store: " --store results",
        fields: [{ name: "method", usual: "cot", options: ["cot", "self-consistency"] }],
      },
      prepareQuestion,
      prepareEdit,
    },
    0,
  );
  atEnd(() => viewer.close());
  return viewer;
}

export const lookUp = {
  name: "look",
  parameters: { type: "object", properties: { animal: { type: "string" } }, required: ["animal"] },
  readOnly: true,
  run: ({ animal }) => `A ${animal} has 4 legs.`,
};

export const agentModel = () =>
  mockModel(({ request }) =>
    JSON.stringify(request.messages).includes("has 4 legs")
      ? "Thought: 3 times 4.\nAnswer: 12"
      : "Thought: I should look it up.\nAction: look[cat]",
  );

/** Writes "a red fox", and then refines it. */
export async function refining(cx, problem) {
  const step = (name) => ({ name, prompt: () => name, parse: ({ text }) => [text] });
  const [draft] = await cx.generate(problem, step("draft"));
  const [better] = await cx.refine(draft, step("improve"));
  return cx.derive(better, "answer", { answer: better.value, reply: { text: better.value } });
}

export const refiner = () =>
  mockModel(({ prompt }) => (prompt === "draft" ? "a red fox" : { text: "a grey fox", reasoning: "It is winter." }));
