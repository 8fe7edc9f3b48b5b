import { expect, onTestFinished, test, vi } from "vitest";
import { feverBenchmark } from "../../src/eval/benchmarks/fever.ts";
import { hotpotqaBenchmark } from "../../src/eval/benchmarks/hotpotqa.ts";
import { evaluate } from "../../src/eval/index.ts";
import { solve } from "../../src/index.ts";
import { fever, hotpotqa } from "../../src/tasks/index.ts";
import { mockModel } from "../../src/testing.ts";
import { fileOf } from "./support.js";

const QUESTION = "Where was Orla Venn born?";
const isAgent = ({ request }) => request.messages[0].content.includes("search[title]");
const reader = ({ prompt }) =>
  prompt.includes("born in Skarn")
    ? "Thought: Found.\nAction: Finish[Skarn]"
    : "Thought: Look.\nAction: Search[Orla Venn]";
const run = (method, model, task = hotpotqa({ corpus: fileOf() })) => solve(QUESTION, { task, model, method });

test("an agent answers from a corpus, and lists what it read", async () => {
  const result = await run("react", mockModel(reader), `hotpotqa(corpus=${JSON.stringify(fileOf())})`);
  expect(result).toMatchObject({ answer: "Skarn", evidence: [{ action: "search[Orla Venn]" }] });
});

test("an agent that says yes to a question of where is asked again", async () => {
  const model = mockModel(
    ({ prompt }) => `Thought: So.\nAction: finish[${/does not ask for yes/.test(prompt) ? "Skarn" : "yes"}]`,
  );
  const options = { task: hotpotqa({ corpus: fileOf() }), model, method: "react(protocol=text)" };
  expect((await solve(QUESTION, options)).answer).toBe("Skarn");
  expect((await solve("Was Orla Venn born in Skarn?", options)).answer).toBe("yes");
});

test("with no pages a chain answers, and an agent is refused before any call", async () => {
  vi.stubEnv("COPPICE_WIKIPEDIA_CONTACT", "");
  onTestFinished(() => vi.unstubAllEnvs());
  const model = mockModel("Answer: Skarn");
  const refused = await run("react", model, hotpotqa());
  expect(refused).toMatchObject({ error: "input", reason: expect.stringMatching(/contact=.*corpus=/) });
  expect(model.calls).toHaveLength(0);
  expect((await run("cot", model, hotpotqa())).answer).toBe("Skarn");
});

test.each([
  [{ corpos: "x" }, 'Did you mean "corpus"?'],
  [{ contact: "me" }, "email address or web page"],
  [{ url: "wiki" }, "url must be an address"],
  [{ url: "http://me:word@127.0.0.1" }, "holds a login"],
  [{ corpus: "x", url: "http://127.0.0.1" }, "either a corpus or a url"],
  [{ rate: "fast" }, "rate must be a number"],
])("the options %j are refused", (options, message) => {
  expect(() => fever(options)).toThrow(message);
});

test("react-then-sc votes only when the agent gives no answer", async () => {
  const lost = mockModel((call) => (isAgent(call) ? "Thought: Look.\nAction: search[zzz]" : "Answer: Ell"));
  expect((await run("react-then-sc(samples=3)", lost)).answer).toBe("Ell");
  const sure = mockModel((call) => (isAgent(call) ? reader(call) : "Answer: Ell"));
  expect(await run("react-then-sc(samples=3)", sure)).toMatchObject({ answer: "Skarn", usage: { calls: 2 } });
});

test("sc-then-react acts only when the vote is split", async () => {
  const split = mockModel((call) => (isAgent(call) ? reader(call) : `Answer: Town ${call.seed}`));
  expect(await run("sc-then-react(samples=3)", split)).toMatchObject({ answer: "Skarn", usage: { calls: 5 } });
  const agreed = mockModel((call) => (isAgent(call) ? reader(call) : "Answer: Ell"));
  expect(await run("sc-then-react(samples=3)", agreed)).toMatchObject({ answer: "Ell", usage: { calls: 3 } });
});

test.each([hotpotqa, fever])("the worked trajectories are well formed, and agree with the chains: %#", async (make) => {
  const task = make({ corpus: fileOf() });
  const world = task.environment.open(QUESTION);
  const [trajectories] = world.examples("reasoning");
  expect(trajectories).toHaveLength(task.examples.length);
  for (const [i, { opening, steps }] of trajectories.entries()) {
    const turns = await Promise.all(steps.map(({ action }) => world.step({}, action)));
    expect(turns.map(({ fault }) => fault)).not.toContain("malformed");
    expect(task.examples[i]).toMatchObject({ question: opening, answer: turns.at(-1).said });
  }
});

test.each([
  ["Answer: 1861–65", "1861–65"],
  ["So.\nAnswer: Monsters vs. Aliens", "Monsters vs. Aliens"],
  ["Answer: **Skarn**", "Skarn"],
  ["Answer: Skarn. She was born there.", "Skarn"],
  ["Answer: I don't know", undefined],
])("the answer of %j is %j", async (reply, answer) => {
  expect((await hotpotqa().answer.read(reply)).answer).toBe(answer);
});

test.each([
  ["The U.S. Army!", "us  army", true, 1],
  ["Théa", "thé", false, 0],
  ["Ça", "ç", false, 0],
  ["New York City", "York", false, 0.5],
  ["ha ha ha", "ha", false, 0.5],
  ["yes it is", "yes", false, 0],
  [null, "The", false, 0],
])("%j against the label %j", (answer, label, correct, f1) => {
  expect(hotpotqaBenchmark.grade({ label, answer })).toEqual({ correct, metrics: { f1 } });
});

test("a FEVER label must be a verdict", () => {
  expect(feverBenchmark.grade({ label: "not_enough_info", answer: "NOT ENOUGH INFO" }).correct).toBe(true);
  expect(() => feverBenchmark.grade({ label: "maybe", answer: null })).toThrow("not one of SUPPORTS");
});

test.each([
  [
    { question: QUESTION, answer: "Skarn", supporting_facts: [["Hidden", 0]], context: [["Hidden", ["Hidden."]]] },
    "Skarn",
  ],
  [
    { id: 1, verifiable: "VERIFIABLE", label: "REFUTES", claim: "Ell is dry.", evidence: [[[1, 2, "Hidden", 0]]] },
    "REFUTES",
  ],
])("a published row picks its own task, and its evidence stays from the model: %#", async (row, answer) => {
  const model = mockModel(`Answer: ${answer}`);
  const report = await evaluate([row], { model, methods: ["cot"] });
  expect(report).toMatchObject({ task: row.claim ? "fever" : "hotpotqa", methods: [{ correct: 1 }] });
  expect(model.calls[0].prompt).toMatch(row.claim ?? row.question);
  expect(JSON.stringify(model.calls[0].request)).not.toMatch("Hidden");
});

test("a search that misses opens the closest page that has not been read, except under the paper's protocol", async () => {
  const { guided, step } = hotpotqa({ corpus: fileOf() }).environment.open(QUESTION);
  const first = await guided.step({}, "search[Orla Venn Skarn]");
  const second = await guided.step(first.state, "search[Orla Venn Skarn]");
  expect(first.observation).toMatch(/^Could not find .*\nOpened Orla Venn: /);
  expect(second.state.read).toEqual(["Orla Venn", second.state.title]);
  expect(await step({}, "search[Orla Venn Skarn]")).toMatchObject({ fault: "nothing", state: {} });
});

test("a search also shows an unread page that the question or the open page mentions", async () => {
  const pages = [
    { title: "Harbour Lights", text: "Harbour Lights is a film by Ida Marsh, shot in Port Ash." },
    { title: "Ida Marsh", text: "Ida Marsh is a director who lives in Skarn." },
    { title: "Marsh", text: "A marsh is where a director of a film lives." },
    { title: "Directors of film", text: "Where does a director of a film live? The director of a film lives well." },
    { title: "PNG solution", text: "A policy." },
    { title: "Tom Reed", text: "Tom Reed wrote Evolution." },
  ];
  const { guided, step } = hotpotqa({ corpus: fileOf(JSON.stringify(pages), "pages.json") }).environment.open(
    "Where does the film's director live?",
  );
  const { observation } = await guided.step({}, "search[Harbour Lights]");
  expect(observation).toMatch(/\nRelated page, Ida Marsh: [^\n]*Skarn\.$/);
  // A word that a page has is not taken for a slip.
  expect((await step({}, "search[Evolution]")).observation).toBe("Could not find Evolution. Similar: ['Tom Reed'].");
});

test("the first search also shows the page that is closest to the question", async () => {
  const { guided } = hotpotqa({ corpus: fileOf() }).environment.open(QUESTION);
  const first = await guided.step({}, "search[Skarn]");
  expect(first.observation).toContain("\nRelated page, Orla Venn: ");
  expect((await guided.step(first.state, "search[Skarn]")).observation).not.toContain("Related page");
});
