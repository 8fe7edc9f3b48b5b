import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { getLlama, LlamaGrammarEvaluationState } from "node-llama-cpp";
import { afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { defineTask, solve } from "../../src/index.ts";
import { createForcer } from "../../src/models/local/forced.ts";
import { localModel } from "../../src/models/local/model.ts";
import { createPrompter } from "../../src/models/local/prompt.ts";
import { findWeights } from "../../src/models/local/weights.ts";
import { project } from "../support/command.js";
import { ask, tempFolder, watchEvaluations } from "./support.js";

vi.setConfig({ testTimeout: 180_000 });
const range = (length) => Array.from({ length }, (_, i) => i);
const textsOf = (replies) => replies.map(({ text }) => text);
const ENDLESS = "root ::= [ab] root";

let path;
let model;
/** The same weights through the library's public classes, one token at a time. */
let plain;
let sequence;
beforeAll(async () => {
  const weights = await findWeights("HuggingFaceTB/SmolLM2-135M-Instruct");
  path = await weights.prepare({ signal: new AbortController().signal, onProgress() {} });
  model = await localModel(path, { contextTokens: 512, replyTokens: 12 });
  const llama = await getLlama({ build: "never", skipDownload: true, maxThreads: 1 });
  plain = await llama.loadModel({ modelPath: path });
  // Attention is left at the library's default, as Coppice leaves it. On some CPUs the other routine moves a probability by 0.07.
  sequence = (await plain.createContext({ contextSize: 512 })).getSequence();
}, 900_000);
afterEach(() => vi.unstubAllEnvs());

const promptOf = (content) => [...createPrompter(plain, "plain")([{ role: "user", content }], {}).tokens];

async function plainStep(tokens, generateNext) {
  await sequence.adaptStateToTokens(tokens.slice(0, -1), false);
  const unread = tokens.slice(sequence.nextTokenIndex, -1);
  return (await sequence.controlledEvaluate([...unread, [tokens.at(-1), { generateNext }]])).at(-1).next;
}

async function greedyReply(content) {
  const [prompt, reply] = [promptOf(content), []];
  while (reply.length < 20) {
    const { token } = await plainStep([...prompt, ...reply], { token: true });
    if (plain.isEogToken(token)) break;
    reply.push(token);
  }
  return plain.detokenize(reply).trim();
}

describe("samples that share a sequence", () => {
  test("2,000 of them follow the model's distribution, for the cost of one", async () => {
    const content = "Invent a story.";
    const options = { temperature: 1, topK: 40, topP: 0.95, minP: 0.05 };
    const { probabilities } = await plainStep(promptOf(content), { probabilities: true, options });
    const { batches } = watchEvaluations();
    const texts = textsOf(await ask(model, content, { seeds: range(2000), maxTokens: 1, temperature: 1 }));
    const shareOf = (token) => texts.filter((text) => text === plain.detokenize([token]).trim()).length / 2000;
    expect(probabilities.size).toBeGreaterThan(2);
    for (const [token, probability] of probabilities) expect(Math.abs(shareOf(token) - probability)).toBeLessThan(0.05);
    expect(batches.flat().flatMap(({ wanted }) => wanted.filter(Boolean)).length).toBeLessThanOrEqual(4);
  });

  test("under a grammar each keeps its own place in it", async () => {
    const grammar = 'root ::= "Pick: " ("(" [0-9]{2} ")" | "[" [a-z]{2} "]" | [A-Z]{2} "!")';
    const texts = textsOf(await ask(model, "Pick one.", { grammar, seeds: range(24), temperature: 2 }));
    for (const text of texts) expect(text).toMatch(/^Pick: (\(\d\d\)|\[[a-z]{2}\]|[A-Z]{2}!)$/);
    expect(new Set(texts).size).toBeGreaterThan(4);
  });
});

describe("text that a grammar forces", () => {
  async function forcedBy(source) {
    const grammar = await plain.llama.createGrammar({ grammar: `root ::= ${source}` });
    const tokens = createForcer(plain)(new LlamaGrammarEvaluationState({ model: plain, grammar }));
    return plain.detokenize(tokens, true);
  }

  test.each([
    ['"Answer: " [a-z]+', "Answer:"],
    ['"It is good" | "It is goodness"', "It is"],
    ['"café 東京 🌳"', "café 東京 🌳<|im_end|>"],
    ['"one two " ("é" | "è")', "one two"],
    ['"one" | "é"', ""],
    ['"<|im_start|> x"?', ""],
  ])("%s is read as far as there is no choice, but for its last token", async (source, text) => {
    expect(await forcedBy(source)).toBe(text);
  });

  test("it takes no steps, and still obeys the reply's limit and stop strings", async () => {
    const grammar = 'root ::= "The first of the two digits that I choose is " [0-9] ", and that is all."';
    const { batches } = watchEvaluations();
    const [reply] = await ask(model, "Hi", { grammar, maxTokens: 50 });
    expect(reply).toMatchObject({
      text: expect.stringMatching(/^The first .* \d, and that is all\.$/),
      finish: "stop",
    });
    expect(batches.length).toBeLessThanOrEqual(3);
    expect(await ask(model, "Hi", { grammar, maxTokens: 2 })).toMatchObject([{ text: "The first", finish: "length" }]);
    expect(await ask(model, "Hi", { grammar, stop: [" two"] })).toMatchObject([{ text: "The first of the" }]);
    expect(await ask(model, "Hi", { grammar: 'root ::= "ha " root' })).toMatchObject([{ outputTokens: 12 }]);
  });
});

test("a reply that copies its input takes fewer steps than tokens, and is the reply that no draft gives", async () => {
  const content = 'Repeat this: "The quick brown fox jumps over the lazy dog."';
  const { batches } = watchEvaluations();
  const [reply] = await ask(model, content, { temperature: 0, maxTokens: 20 });
  expect(reply.text).toContain("jumps over the lazy dog");
  expect(batches.length).toBeLessThan(reply.outputTokens * 0.75);
  expect(reply.text).toBe(await greedyReply(content));
});

describe("a large request", () => {
  async function firstToEnd(narrow, large) {
    const { batches } = watchEvaluations();
    const stop = new AbortController();
    const replies = narrow
      .sample(large, { seeds: range(12), signal: stop.signal })
      .map((reply) => reply.then(() => "large"));
    await vi.waitFor(() => expect(batches.length).toBeGreaterThan(4), { timeout: 60_000, interval: 1 });
    const first = await Promise.race([...replies, ask(narrow, "Hi", { maxTokens: 2 }).then(() => "small")]);
    stop.abort();
    await Promise.allSettled(replies);
    return first;
  }

  test("of many samples gives up a slot to one behind it", async () => {
    const narrow = await localModel(path, { contextTokens: 512, replyTokens: 300, concurrency: 2 });
    const large = { messages: [{ role: "user", content: "Go." }], grammar: ENDLESS, temperature: 5 };
    expect(await firstToEnd(narrow, large)).toBe("small");
  });

  test("with a long prompt lets a short one pass", async () => {
    const narrow = await localModel(path, { contextTokens: 1024, replyTokens: 1, concurrency: 2 });
    const large = { messages: [{ role: "user", content: "word ".repeat(950) }] };
    expect(await firstToEnd(narrow, large)).toBe("small");
  });
});

describe("labels", () => {
  const weigh = async (content, names, more) => ask(model, content, { labels: { lead: "Answer: ", names }, ...more });
  const CAPITAL = "What is the capital of France?";

  test("their probabilities are the model's own, normalised over the list", async () => {
    const start = [...promptOf("Pick a letter."), ...plain.tokenize("Answer:")];
    const options = { temperature: 1, topK: 0, topP: 1 };
    const { probabilities } = await plainStep(start, { probabilities: true, options });
    const own = ["A", "B", "C"].map((name) => probabilities.get(plain.tokenize(` ${name}`)[0]));
    const [reply] = await weigh("Pick a letter.", ["A", "B", "C"]);
    const total = own.reduce((sum, one) => sum + one);
    for (const [i, name] of ["A", "B", "C"].entries()) expect(reply.probabilities[name]).toBeCloseTo(own[i] / total, 1);
  });

  test("a label in lower case wins where the model wants a capital, and only a wrong label has one", async () => {
    const [reply] = await weigh(CAPITAL, ["Berlin", "paris", "rome"], { temperature: 0 });
    expect(reply.text).toBe("Answer: paris");
    expect(reply.probabilities.paris).toBeGreaterThan(0.8);
  });

  test("those that start alike, or are the start of another, are told apart", async () => {
    const names = [
      "The capital is Rome",
      "The capital is Paris",
      "The capital is Paris Texas",
      "The capital",
      "The capital",
    ];
    const [{ text, probabilities }] = await weigh(CAPITAL, names, { temperature: 0 });
    expect(text).toBe("Answer: The capital is Paris");
    expect(Object.keys(probabilities)).toHaveLength(4);
    expect(Object.values(probabilities).reduce((sum, one) => sum + one)).toBeCloseTo(1, 3);
    expect(await weigh(CAPITAL, ["only"])).toMatchObject([{ text: "Answer: only", probabilities: { only: 1 } }]);
  });

  test.each([
    ["label", ["berlin", "paris"], CAPITAL, ["berlin", "paris"]],
    ["choice", "choice", `${CAPITAL}\nA) Paris\nB) Rome\nC) Oslo`, ["A", "B", "C"]],
  ])("the result of a %s task has them, alone or from a vote", async (name, answer, question, names) => {
    const task = defineTask({ name, answer });
    for (const method of ["io", "self-consistency(samples=4,method=io)"]) {
      const result = await solve(question, { model, task, method });
      expect(Object.keys(result.probabilities).sort()).toEqual(names);
      expect(result.probabilities[result.answer]).toBeGreaterThan(0.02);
    }
  });

  test("1,000 samples are drawn by those probabilities, each as it is alone, for the cost of one", async () => {
    const open = await localModel(path, {
      contextTokens: 512,
      temperature: 1,
      providerOptions: { top_p: 1, min_p: 0 },
    });
    const labels = { lead: "Answer: ", names: ["red", "green", "blue", "blue green"] };
    await ask(open, "Name a colour.", { labels });
    const evaluated = watchEvaluations();
    const [alone] = await ask(open, "Name a colour.", { labels, seeds: [7] });
    const cost = evaluated.count();
    const replies = await ask(open, "Name a colour.", { labels, seeds: range(1000) });
    expect(evaluated.count()).toBeLessThanOrEqual(2 * cost);
    expect(replies[7].text).toBe(alone.text);
    for (const name of labels.names) {
      const share = replies.filter(({ text }) => text === `Answer: ${name}`).length / 1000;
      expect(Math.abs(share - replies[0].probabilities[name])).toBeLessThan(0.05);
    }
  });
});

describe("a prompt's fixed start", () => {
  const RULES = range(8)
    .map((i) => `Rule ${i}: be brief.`)
    .join(" ");

  function emptyCache() {
    const cache = tempFolder();
    vi.stubEnv("COPPICE_CACHE_DIR", cache);
    const folder = join(cache, "prefixes");
    return { folder, files: () => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []) };
  }

  /** A model of its own has nothing in memory, as in a new process. */
  async function askAfresh(question, rules = RULES) {
    const evaluated = watchEvaluations();
    const fresh = await localModel(path, { contextTokens: 256, replyTokens: 8, concurrency: 1, temperature: 0 });
    const [{ text }] = await ask(fresh, `${rules}\n\n${question}`, { keepBefore: question });
    return { text, readRules: evaluated.text().includes("Rule 3") };
  }

  test("is kept for a later run, in a private file that holds none of the question", async () => {
    const { folder, files } = emptyCache();
    const first = await askAfresh("What is the capital of France?");
    expect(first.readRules).toBe(true);
    expect(await askAfresh("What is the capital of France?")).toEqual({ text: first.text, readRules: false });
    expect(await askAfresh("Name a zebra.")).toMatchObject({ readRules: false });
    const [file, ...others] = files();
    expect(others).toEqual([]);
    expect([folder, file].map((one) => statSync(one).mode & 0o077)).toEqual([0, 0]);
    const bytes = readFileSync(file);
    const held = range(bytes.readUInt32LE(8)).map((i) => bytes.readUInt32LE(12 + 4 * i));
    expect(plain.detokenize(held).trim()).toMatch(/Rule 7: be brief\.$/);
  });

  test("is read again when its file is damaged, another prompt's, or open to other users", async () => {
    const { folder, files } = emptyCache();
    const first = await askAfresh("Name a zebra.");
    const [own] = files();
    writeFileSync(own, readFileSync(own).fill(60, 5_000, 900_000));
    expect(await askAfresh("Name a zebra.")).toEqual(first);
    await askAfresh("Name a zebra.", RULES.replaceAll("brief", "rude"));
    renameSync(
      files().find((file) => file !== own),
      own,
    );
    expect(await askAfresh("Name a zebra.")).toEqual(first);
    chmodSync(folder, 0o777);
    expect(await askAfresh("Name a zebra.")).toEqual(first);
  });

  test("pushes out what is old or does not fit", async () => {
    const { folder, files } = emptyCache();
    await askAfresh("Name a zebra.");
    const [own] = files();
    for (const [name, bytes, days] of [
      ["old", 1, 8],
      ["large", 2 ** 30, 1],
    ]) {
      writeFileSync(join(folder, name), "");
      truncateSync(join(folder, name), bytes);
      const then = new Date(Date.now() - days * 86_400_000);
      utimesSync(join(folder, name), then, then);
    }
    await askAfresh("Name a zebra.");
    expect(files()).toEqual([own]);
  });
});

test("a process whose last reply had a grammar ends without touching freed memory", async () => {
  const { coppice } = await project(() => "");
  // glibc then fills what is freed, so that any use of it crashes.
  const env = { MALLOC_PERTURB_: "165", GLIBC_TUNABLES: "glibc.malloc.tcache_count=0" };
  const flags = ["--task", "sorting", "--method", "got", "--concurrency", "1", "--model", `local:${path}`];
  const { code } = await coppice(["solve", "[3, 1, 2, 9, 8, 7, 6, 5, 4, 0]", ...flags], { env });
  expect(code).toBe(0);
});
