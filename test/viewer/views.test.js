import { expect, test } from "vitest";
import { runText } from "../../src/cli/run-text.ts";
import { edit } from "../../src/config/edit.ts";
import { mockModel } from "../../src/models/mock.ts";
import { mermaidOf } from "../../src/viewer/mermaid.ts";
import { sharedPage, snapshotLines } from "../../src/viewer/share.ts";
import { readSnapshot } from "../../src/viewer/snapshot.ts";
import { says, scripted } from "../support/engine.js";
import { agentModel, lookUp, refiner, refining, workspace } from "./support.js";

const AGENT = "react(protocol=text)";
const cardsOf = (run, step) => run.cards.filter((card) => card.step === step);

test("a vote lights the samples that agree, and dims the outvoted and the failed", async () => {
  const replies = [...says(12, 8, 12), { text: "Well", finish: "length" }];
  const run = await workspace().ask("self-consistency(samples=4,stop=none)", scripted(replies));
  expect(
    cardsOf(run, "cot")
      .map(({ answer, standing }) => `${answer} ${standing}`)
      .sort(),
  ).toEqual(["12 winning", "12 winning", "8 outvoted", "undefined failed"]);
  const votes = [
    { answer: "12", count: 2 },
    { answer: "8", count: 1 },
  ];
  expect(cardsOf(run, "vote")).toMatchObject([{ kind: "vote", standing: "winning", votes }]);
});

test("a vote that an agent overruled is not on the winning path", async () => {
  const agent = agentModel();
  const voter = scripted(says(1, 2, 3));
  const model = { ...agent, sample: (request, how) => (request.stop ? agent : voter).sample(request, how) };
  const run = await workspace().ask("sc-then-react(samples=3,protocol=text)", model, { tools: [lookUp] });
  expect(run.answer).toBe("12");
  expect(cardsOf(run, "vote")).toMatchObject([{ standing: "outvoted" }]);
  expect(cardsOf(run, "look")).toMatchObject([{ kind: "tool", standing: "winning" }]);
});

test("a thought has its exact prompt, reply and reasoning, and a refinement what it said before", async () => {
  const { ask, views } = workspace();
  const run = await ask(refining, refiner());
  expect(views.thought(run.runId, cardsOf(run, "improve")[0].id)).toMatchObject({
    before: "a red fox",
    text: "a grey fox",
    draft: "a grey fox",
    call: { request: { messages: [{ content: "improve" }] }, entry: { reply: { reasoning: "It is winter." } } },
  });
  expect(views.thought(run.runId, cardsOf(run, "answer")[0].id).draft).toBeUndefined();
  expect(() => views.thought(run.runId, "nothing")).toThrow("has no thought nothing");
});

test("an agent reads as a transcript, in the page and in the terminal, with a person's text marked", async () => {
  const { ask, store, views } = workspace();
  const options = { method: AGENT, model: agentModel(), tools: [lookUp] };
  const run = await ask(AGENT, options.model, options);
  expect(run.episodes.flat().map(({ role, text }) => `${role}: ${text}`)).toEqual([
    "Thought: I should look it up.",
    "Action: look[cat]",
    "Observation: A cat has 4 legs.",
    "Thought: 3 times 4.",
    "Answer: 12",
  ]);
  const textOf = (id) => runText(store.get(id), store.graph(id));
  const [, id] = /^(\w{8}) +Thought +I should/m.exec(textOf(run.runId));
  const { runId } = await edit(run.runId, id, "Try dogs.\nAction: look[dog]", { ...options, store });
  expect(textOf(runId)).toMatch(/Edit of +run .*Thought +\[by a person\] Try dogs.*A dog has 4 legs/s);
  const mine = views.run(runId).cards.find(({ edited }) => edited);
  expect(views.thought(runId, mine.id).before).toBe("I should look it up.\nAction: look[cat]");

  store.delete(run.runId);
  expect(views.thought(runId, mine.id)).toMatchObject({ before: undefined, text: "Try dogs.\nAction: look[dog]" });
});

test("a waiting run shows its pending call", async () => {
  const { ask, store } = workspace();
  const run = await ask(AGENT, agentModel(), { tools: [{ ...lookUp, requireApproval: true }] });
  expect(run.episodes[0].at(-1)).toMatchObject({ role: "Waiting", text: "It waits for approval." });
  expect(runText(store.get(run.runId), store.graph(run.runId))).toMatch(/Pending +\w{8} +look.*cat/);
});

test("the timeline's calls add up to the run's usage, and stored replies are marked", async () => {
  const { ask } = workspace();
  const model = mockModel("Answer: 12", { price: { input: 1, output: 2 }, latencyMs: 20 });
  await ask("cot", model);
  const { spans, usage } = await ask("self-consistency(samples=3,stop=none)", model);
  const sum = (field) => spans.reduce((total, span) => total + span[field], 0);
  expect(spans.map(({ stored }) => stored).sort()).toEqual([true, undefined, undefined]);
  expect(sum("tokens")).toBe(usage.inputTokens + usage.outputTokens);
  expect(sum("costUsd")).toBeCloseTo(usage.costUsd, 12);
  const [a, b] = spans.filter(({ stored }) => !stored);
  expect(b.start).toBeLessThan(a.end);
});

test("a method may put any JSON in a thought", async () => {
  const values = [null, 0, [], { messages: [null] }, { steps: [null] }, { votes: [1] }, { calls: 3 }, { plan: 1 }];
  const run = await workspace().ask(async (cx, problem) => {
    for (const value of values) cx.derive(problem, "thought", value);
  }, mockModel(""));
  expect(cardsOf(run, "thought").filter(({ gist }) => gist)).toHaveLength(values.length);
  expect(run.episodes).toEqual([]);
});

test("a diagram marks the winning path, and no text can end its label", async () => {
  const run = await workspace().ask("cot", mockModel("Answer: 12"), { question: 'a"]\nclick t0 <b>`x`' });
  expect(mermaidOf(run.cards).split("\n").slice(0, 4)).toEqual([
    "flowchart TD",
    '  t0(["problem<br>a#34;#93; click t0 #60;b#62;#96;x#96;"]):::winning',
    '  t1("cot<br>12"):::winning',
    "  t0 ==> t1",
  ]);
});

test("the diagram of a large run keeps the answer, and says what it leaves out", async () => {
  const run = await workspace().ask("self-consistency(samples=200,stop=none)", mockModel("Answer: 12"));
  expect(mermaidOf(run.cards)).toMatch(/vote<br>12 × 200.*Not shown: 82 thoughts/s);
});

test("a shared file holds a repeated prompt once, and no folder of the user's", async () => {
  const { ask, store } = workspace();
  const question = `${"Count the legs. ".repeat(500)}The end.`;
  const run = await ask("self-consistency(samples=20,stop=none)", mockModel("Answer: 12"), { question });
  const withRecipe = (id) => ({
    ...store.get(id),
    header: { ...store.get(id).header, recipe: { folder: "/home/ann" } },
  });
  const page = [...sharedPage({ ...store, get: withRecipe }, run.runId)].join("");
  // As the problem, and inside the prompt.
  expect(page.split("The end.")).toHaveLength(3);
  expect(page).not.toContain("/home/ann");
});

test("any string survives a snapshot", () => {
  const snapshot = { runId: "r", answers: { a: ["\u00010", "line\n".repeat(50), "\ud800", ""] } };
  expect(readSnapshot([...snapshotLines(snapshot.runId, Object.entries(snapshot.answers))].join(""))).toEqual(snapshot);
});
