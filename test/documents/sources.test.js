import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { CoppiceError } from "../../src/core/errors.ts";
import { estimatePrompt } from "../../src/core/tokens.ts";
import { batch, evaluate, openDocument, openKnowledge } from "../../src/eval/index.ts";
import { passagesOf } from "../../src/files/passages.ts";
import { solve } from "../../src/index.ts";
import { copiedIn, quotablesIn } from "../../src/methods/retrieval/quotations.ts";
import { mockModel } from "../../src/models/mock.ts";
import { documentSearch } from "../../src/tools/document-search.ts";
import { folderOf } from "../data/files.js";
import { fixture, fixturePath } from "./support.js";

const DUE = "Payment is due within 30 days.";
const INTEREST = "A late payment bears interest of 2% a month, counted from the first day after that.";
const LEAVE = `# Leave\n\nStaff get 25 days of leave. Part-timers get a share of those days.

# Parking\n\nPart-timers park in the yard, and part-timers pay nothing.`;

const handbook = (more) => folderOf({ "terms/a.pdf": fixture("libreoffice.pdf"), "staff.md": LEAVE, ...more });
const isQuoting = ({ prompt }) => prompt.includes("word for word");
const quoting = (quote) => mockModel((call) => (isQuoting(call) ? quote : "Answer: 30"));

describe("citations", () => {
  test("by default, an answer from documents cites file, page and sentence, and drops what is invented", async () => {
    const invented = "Payment is due within 60 days.";
    const model = quoting(`[contract.pdf, page 9] "${DUE}"\n${invented}\na LATE payment bears interest of 2%…`);
    const result = await solve("When is payment due?", { model, knowledge: await openKnowledge(handbook()) });
    expect(result).toMatchObject({ status: "answered", answer: "30", agreement: 1, ungrounded: undefined });
    expect(result.citations).toEqual([DUE, INTEREST].map((quote) => ({ file: "terms/a.pdf", page: 2, quote })));
  });

  test.each([
    ["the model finds nothing", "When is payment due?", "None", 2],
    ["the model invents a sentence", "When is payment due?", "Invoices must be settled in thirty days.", 2],
    ["no passage shares a word with the question", "Zebras?", DUE, 1],
  ])("the result says that the documents do not hold the answer when %s", async (_, question, quote, calls) => {
    const knowledge = await openKnowledge(handbook());
    const result = await solve(question, { model: quoting(quote), knowledge, method: "cite" });
    expect(result).toMatchObject({ citations: [], ungrounded: true, usage: { calls } });
    expect(result.reason).toContain("The documents do not seem to hold this answer");
  });

  test("a call that fails says nothing about the documents", async () => {
    const model = mockModel((call) => (isQuoting(call) ? Promise.reject(new Error("down")) : "Answer: 30"));
    const result = await solve("When is payment due?", { model, knowledge: await openKnowledge(handbook()) });
    expect(result).toMatchObject({ answer: "30", citations: undefined, ungrounded: undefined });
    expect(result.warnings).toContainEqual(expect.stringContaining("no citations"));
  });

  test("the call for quotations goes on from the answer's prompt", async () => {
    for (const method of ["cite", "cite(method=io)"]) {
      const model = quoting(DUE);
      await solve("When is payment due?", { model, method, knowledge: await openKnowledge(handbook()) });
      const [first, second] = model.calls.map(({ request }) => request.messages);
      expect(second.slice(0, -2)).toEqual(first);
    }
  });

  test("an agent cites only what it was shown", async () => {
    const search = { toolCalls: [{ id: "1", name: "search_documents", arguments: '{"query":"hinge"}' }] };
    const model = mockModel((call) => {
      if (isQuoting(call)) return `Brass hinge | 12 | 5% | 34.20\n${DUE}`;
      return call.prompt.includes("34.20") ? "Answer: 12" : search;
    });
    const result = await solve("How many hinges?", { model, tools: [await documentSearch(handbook())] });
    expect(result.citations).toEqual([{ file: "terms/a.pdf", page: 1, quote: "| Brass hinge | 12 | 5% | 34.20 |" }]);
  });

  test("a document that is the problem is cited by its page, and the question is no source", async () => {
    const question = await openDocument(fixturePath("reportlab.pdf"), "When is the payment due?");
    const result = await solve(question, { model: quoting(`${DUE}\nWhen is the payment due?`), method: "cite" });
    expect(result.citations).toEqual([{ page: 2, quote: DUE }]);
  });

  test("a batch writes each row's citations, or why it has none", async () => {
    const out = join(folderOf({}), "out.csv");
    const rows = [{ question: "When is payment due?" }, { question: "Zebras?" }];
    await batch(rows, { out, model: quoting(DUE), knowledge: await openKnowledge(handbook()) });
    const [header, cited, uncited] = readFileSync(out, "utf8").split("\n");
    expect(header).toContain(",citations");
    expect(cited).toContain(`terms/a.pdf, page 2: ""${DUE}""`);
    expect(uncited).toContain("The documents do not seem to hold this answer");
  });

  test("whatever the document and the reply, a citation's words are in its passage", () => {
    const words = fc.array(fc.constantFrom("a", "b", "c", "1.5", ".", "|", "\n", "\n\n", "# ", '"'), {
      size: "medium",
    });
    const text = words.map((some) => some.join(" "));
    fc.assert(
      fc.property(text, text, (document, more) => {
        const citations = copiedIn(`${more}\n${document}`, quotablesIn([{ text: document }]));
        return citations.every(({ quote }) => document.replace(/\s+/g, " ").includes(quote));
      }),
    );
  });
});

describe("searching", () => {
  async function shownAfter(last, neighbours) {
    const model = quoting("None");
    const turns = ["How many days of leave do staff get?", "25.", last];
    const messages = turns.map((content, at) => ({ role: at % 2 ? "assistant" : "user", content }));
    const knowledge = await openKnowledge(handbook());
    await solve(messages, { model, knowledge, method: `augment(neighbours=${neighbours})` });
    return JSON.stringify(model.calls[0].request.messages);
  }

  test("a follow-up is searched with its conversation, and a new subject is still found", async () => {
    const [alone] = (await openKnowledge(handbook()))("And for part-timers?", 1);
    expect(alone.text).toContain("Parking");
    expect(await shownAfter("And for part-timers?", 1)).toContain("a share of those days");
    expect(await shownAfter("When is payment due?", 2)).toContain(DUE);
  });

  test("a scan or a locked file is left out by name, and one document can be the base", async () => {
    const onWarning = vi.fn();
    const folder = handbook({ "b.pdf": fixture("mixed.pdf"), "c.pdf": fixture("password.pdf") });
    await openKnowledge(folder, { onWarning });
    expect(onWarning.mock.calls).toEqual([[expect.stringMatching(/b.pdf \(page 3\): a picture.*c.pdf: .*password/s)]]);
    expect((await openKnowledge(join(folder, "terms/a.pdf")))("due", 1)).toMatchObject([{ file: "a.pdf", page: 2 }]);
  });

  test("long prose is cut between sentences, and each piece of a long table has its header", () => {
    const sentences = passagesOf(`# Title\n\n${"The clerk wrote it down in the book. ".repeat(100)}`);
    expect(sentences.map((text) => /^(# Title\n\n)?The .*book\.$/.test(text))).toEqual([true, true, true, true]);
    const header = "| Item | Price |\n| --- | --- |\n";
    const rows = Array.from({ length: 200 }, (_, n) => `| Part ${n} | ${n}.50 |`).join("\n");
    const pieces = passagesOf(header + rows);
    expect(pieces.map((text) => text.startsWith(header))).toEqual([true, true, true, true]);
    expect(pieces.map((text) => text.slice(header.length)).join("\n")).toBe(rows);
  });
});

describe("a document longer than the context", () => {
  const filler = "The weather was fair, and nothing of note happened on that day.\n\n".repeat(120);
  const long = `${filler}The safe's code is 4821.\n\n${filler}What is the safe's code?`;
  const small = () =>
    mockModel(
      ({ request, prompt }) => {
        if (estimatePrompt(request) > 2000) throw new CoppiceError("context", "The prompt is too long.");
        const [code] = /4821/.exec(prompt) ?? [];
        if (!prompt.includes("notes stand for")) return code ? `The code is ${code}.` : "Nothing relevant.";
        return `Answer: ${code}`;
      },
      { contextTokens: 2000, replyTokens: 200 },
    );

  test.each([undefined, "io", "cot", "tot", "fot", "mctsr", "best-of", "cite"])(
    "is divided under %s",
    async (method) => {
      const result = await solve(long, { model: small(), method });
      expect(result).toMatchObject({ status: "answered", answer: "4821", method: method ?? "self-consistency" });
      expect(result.warnings).toEqual([expect.stringContaining("was read in parts")]);
    },
  );

  test("is divided where there are worked examples", async () => {
    const examples = [{ question: "The code of the gate is 12. What is it?", answer: "12" }];
    expect(await solve(long, { model: small(), method: "cot", examples })).toMatchObject({ answer: "4821" });
  });

  test("a method that divides by itself keeps its way", async () => {
    const result = await solve(long, { model: small(), method: "got" });
    expect(result).toMatchObject({ answer: "4821", warnings: [] });
  });

  test("is divided in a batch and in an evaluation", async () => {
    const folder = folderOf({ "docs/a.txt": long, "labels.csv": "file,answer\ndocs/a.txt,4821\n" });
    expect((await batch(join(folder, "docs"), { model: small() })).rows.answered).toBe(1);
    const report = await evaluate(join(folder, "labels.csv"), { model: small(), fileColumn: "file", methods: ["cot"] });
    expect(report.methods[0].correct).toBe(1);
  });
});

test("a quotation that starts in the model's own words cites its sentence, unless it changes a number", () => {
  const quote = "We pay within 30 days of the date on which the goods reach our depot in Skarn.";
  const cited = (start) => copiedIn(`${start} of the date on which the goods reach our depot in Skarn.`, [{ quote }]);
  expect(cited("The firm settles in 30 days")).toEqual([{ quote }]);
  expect(cited("The firm settles in 60 days")).toEqual([]);
});

test.each(["Answer: ", "**Answer:** "])("an explanation does not keep the label %j", async (label) => {
  const reason = "The depot was shut for the whole week, so the goods were sent back to the port.";
  const { answer } = await solve("Why was the order late?", { model: mockModel(label + reason), method: "io" });
  expect(answer).toBe(reason);
});
