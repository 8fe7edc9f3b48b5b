import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { feverBenchmark } from "../../src/eval/benchmarks/fever.ts";
import { hotpotqaBenchmark } from "../../src/eval/benchmarks/hotpotqa.ts";
import { solve } from "../../src/index.ts";
import { fever } from "../../src/tasks/fever.ts";
import { mockModel } from "../../src/testing.ts";
import { dataPath, dataTest } from "../support/shared.js";
import { fileOf } from "./support.js";

const recorded = (name) => readFileSync(dataPath(name), "utf8").trim().split("\n").map(JSON.parse);

/** Says what the recorded model said at the step that the prompt stops on, if the prompt shows what that model saw. */
function recordedModel({ steps }) {
  return mockModel(
    ({ prompt }) => {
      const [, cue, number] = /(Thought|Action) (\d+):$/.exec(prompt);
      const { thought, action, malformed_completion } = steps[number - 1];
      const seen = steps[number - 2]?.observation.replaceAll("\\n", "");
      if (seen && !prompt.includes(`Observation ${number - 1}: ${seen}`)) throw new Error("It saw something else.");
      return cue === "Action" ? action : (malformed_completion ?? ` ${thought}\nAction ${number}: ${action}`);
    },
    { replyTokens: 1000 },
  );
}

/** The real environment reads each action. Only what Wikipedia said comes from the recording, which has no whole pages. */
function withRecordedPages(task, { steps }, invalid) {
  const world = task.environment.open("");
  async function step(at, action, signal) {
    const turn = await world.step({}, action, signal);
    if (turn.fault === "malformed") invalid.push(action);
    const observation = turn.done || turn.fault === "malformed" ? turn.observation : steps[at].observation;
    return { ...turn, state: at + 1, observation };
  }
  const open = () => ({ ...world, start: () => ({ state: 0, observation: "" }), step });
  return { ...task, environment: { ...task.environment, open } };
}

async function replay(method) {
  const real = fever({ corpus: fileOf() });
  const totals = { correct: 0, unanswered: 0, calls: 0, differing: 0 };
  const invalid = [];
  for (const episode of recorded("fever/react-trajectories-500.jsonl")) {
    const task = withRecordedPages(real, episode, invalid);
    const { answer, status, usage } = await solve(episode.question, { task, method, model: recordedModel(episode) });
    expect(status).toMatch(/^(answered|no-answer)$/);
    totals.correct += feverBenchmark.grade({ label: episode.label, answer }).correct;
    totals.unanswered += status === "no-answer";
    totals.differing += (answer ?? "") !== episode.answer;
    totals.calls += usage.calls;
  }
  return { ...totals, invalid: invalid.length };
}

dataTest(
  "the recorded FEVER run gives 270 of 500, and every recorded answer",
  async () => {
    const totals = await replay("react(protocol=paper,steps=7)");
    expect(totals).toEqual({ correct: 270, unanswered: 9, calls: 1253, differing: 0, invalid: 12 });
  },
  120_000,
);

dataTest(
  "it gives 266 within the task's own 5 steps",
  async () => expect(await replay("react(protocol=paper)")).toMatchObject({ correct: 266, unanswered: 20 }),
  120_000,
);

dataTest("the scorer gives 34 of 100 on the recorded HotpotQA run, row for row", () => {
  const episodes = recorded("hotpotqa/reflexion-react-trial1.jsonl");
  const correct = episodes.filter((episode) => hotpotqaBenchmark.grade(episode).correct);
  expect([correct.length, episodes.length]).toEqual([34, 100]);
  expect(correct).toEqual(episodes.filter(({ outcome }) => outcome === "correct"));
});
