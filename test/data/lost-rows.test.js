import { expect, test } from "vitest";
import { openDataset } from "../../src/data/dataset.ts";
import { batch } from "../../src/eval/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { collect, fileOf } from "./files.js";

async function read(content, options, name = "a.csv") {
  const dataset = await openDataset(fileOf(name, content), { labelled: false, ...options });
  return { questions: (await collect(dataset.rows())).map((row) => row.question), warnings: dataset.warnings };
}

test.each([
  [
    "ref,text,type,predicted\n1,Printer jams,incident,incident\n2,How do I log in,question,problem\n3,Refund,task,task\n4,Foo,task,task\n",
    ["Printer jams", "How do I log in", "Refund", "Foo"],
  ],
  ["text,kind,next\nHello,x,y\nHelp,question,answer\nBye,x,y\n", ["Hello", "Help", "Bye"]],
  [",text,kind\n0,question,answer\n1,Bye,x\n", ["question", "Bye"]],
  ["text,kind,\nHelp,question,late\nBye,x,early\n", ["Help", "Bye"]],
  ["text\nProblem, again\nSlow, and late\n", ["Problem, again", "Slow, and late"]],
])("values that are usual names do not move the header of %j", async (content, questions) => {
  expect(await read(content)).toEqual({ questions, warnings: [] });
});

test("a single column's first line is its header, and a warning names one that may be a row", async () => {
  expect(await read("comment\nGreat service\nSlow delivery\nProblem\nLoved it\n")).toMatchObject({
    questions: ["Great service", "Slow delivery", "Problem", "Loved it"],
  });
  expect(await read("Great service\nSlow delivery\n")).toEqual({
    questions: ["Slow delivery"],
    warnings: [expect.stringMatching(/line 1 \("Great service"\): this is taken as the header/)],
  });
  const lines = ["Great service", "Slow delivery", "Problem"];
  expect(await read(lines.join("\n"), {}, "a.txt")).toEqual({ questions: lines, warnings: [] });
});

test.each([
  ["Tickets\nref,text\n1,Help\n"],
  ["Tickets,,\n,,\nref,text,kind\n1,Help,x\n"],
  ["Questions\nref,text\n1,Help\n"],
  ["Prompt,Be brief\n\nid,text\n1,Help\n"],
  ["Exported,today\nid,text\n1,Help\n"],
])("the title of %j is left out, and named", async (content) => {
  expect(await read(content)).toEqual({
    questions: ["Help"],
    warnings: [expect.stringMatching(/line 1 .*above the header/)],
  });
});

test.each([
  ["comment\nProblem\nLoved it\n", /could be "comment" or, below it, "Problem".*--question-column/],
  ["My list\n\nquestion\nWhy?\n", /could be "My list" or, below it, "question"/],
  ["1,Printer jams,question\n2,Refund,task\n", /looks like data. Add a header/],
  ["ref,body,type,predicted\n1,Jams,x,x\n2,Log in,question,answer\n", /no question column/],
])("the header of %j is not guessed", (content, message) => expect(read(content)).rejects.toThrow(message));

test("a flag settles which line is the header", async () => {
  const content = "comment\nProblem\nLoved it\n";
  expect((await read(content, { questionColumn: "comment" })).questions).toEqual(["Problem", "Loved it"]);
  expect((await read(content, { questionColumn: "Problem" })).questions).toEqual(["Loved it"]);
});

test("a repeat of the header is left out, and named", async () => {
  expect((await read("id,text\n1,a\nid,text\n2,b\n")).warnings).toEqual([expect.stringMatching(/line 3 .*repeats/)]);
});

test("in TSV whose lines are all whole rows, stray quotes are text", async () => {
  const questions = ['"Hello there', "Second", 'A nail of 5"', '"Fourth" one'];
  const content = `id\ttext\n${questions.map((text, at) => `${at}\t${text}\n`).join("")}`;
  expect(await read(content, {}, "a.tsv")).toEqual({ questions, warnings: [] });
});

test("in other TSV, a quoted cell may hold indented lines, but not rows", async () => {
  expect((await read('id\ttext\n1\t"def f():\n\treturn 1"\n')).questions).toEqual(["def f():\n\treturn 1"]);
  await expect(read('id\ttext\tnote\n1\t"One\n2\tTwo\tx\n3\tThree"\n')).rejects.toThrow(/line 2: a quote opens/);
});

test("in CSV, a quoted cell that takes in what look like rows is named", async () => {
  const { warnings } = await read('id,text,kind\n1,"One,x\n2,Two,y\n3,Three",z\n');
  expect(warnings).toEqual([expect.stringMatching(/line 2 .*a quote opens a cell/)]);
});

test("a batch says what is left out before its first call", async () => {
  const events = [];
  const model = mockModel(() => events.push("call") && "Answer: 1");
  await batch(fileOf("a.csv", "Great\nSlow\n"), { model, method: "io", onWarning: (text) => events.push(text) });
  expect(events).toEqual([expect.stringContaining('("Great"): this is taken as the header'), "call"]);
});
