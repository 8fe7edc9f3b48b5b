import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { openDataset } from "../../src/data/dataset.ts";
import { dataPath, dataTest } from "../support/shared.js";
import { collect, fileOf, labelsOf, rowsOf } from "./files.js";

const csv = (content) => fileOf("a.csv", content);
const labelFile = (sep, labels) => csv(`question${sep}answer\n${labels.map((each) => `q${sep}"${each}"\n`).join("")}`);

describe("columns", () => {
  test("are found in any case, and rows keep their place in the file", async () => {
    const path = csv("PROMPT,Expected,Topic\na,1,x\n\nb,2,\nc,3,y\n");
    expect(await rowsOf(path, { offset: 1, limit: 1, groupBy: "topic" })).toEqual([
      {
        index: 0,
        line: 4,
        id: "2",
        question: "b",
        label: "2",
        group: "(empty)",
        fields: { PROMPT: "b", Expected: "2", Topic: "" },
      },
    ]);
  });

  test("named by flag show where the header is", async () => {
    const path = csv("Stand;Mai\nID;Frage;Lösung\nT-1;Wer?;Ich\n");
    const [row] = await rowsOf(path, { questionColumn: "frage", answerColumn: "Lösung" });
    expect(row).toMatchObject({ id: "T-1", question: "Wer?", label: "Ich" });
  });

  test("an unlabelled read takes a single column, and never gives a label", async () => {
    expect(await rowsOf(csv("Ticket\nHelp\n"), { labelled: false })).toMatchObject([{ question: "Help" }]);
    expect(await labelsOf(csv("question,answer\na,1\nb,\n"), { labelled: false })).toEqual([undefined, undefined]);
  });

  test.each([
    ["question,answer\n,1\n,2\n", {}, /line 2: the question .* is empty.*No row has a question.*--question-column/],
    ["question,answer\na,\n", {}, /no row has a label \("answer"\).*--answer-column/],
    ["question,answer\na,#N/A\n", {}, /holds no answer/],
    ["question,prompt,answer\na,a,1\nb,c,2\n", {}, /line 3: the columns "question" and "prompt" differ/],
    ["question,answer,answer\na,1,2\n", {}, /"answer" and "answer \(2\)" differ.*--answer-column/],
    ["question,anwser\na,1\n", {}, /no answer column.*--answer-column \(perhaps "anwser"\)/],
    ["question,answer,topic\na,1,x\n", { groupBy: "topik" }, /--group-by.*Did you mean "topic"/],
    ["a,b\nx,y\n", { questionColumn: "a", answerColumn: "A" }, /both name "a"/],
    ["question,answer\na,1\n", { questionColumn: "answer" }, /no answer column/],
    ["What is it?\nWho is it?\n", { labelled: false }, /add a header row/],
    ["question,answer\n", {}, /there are no rows/],
    ["question,answer\na,1\n", { offset: 1 }, /no rows after the first 1/],
    ["question,answer\na,1\n", { limit: 0 }, /--limit must be/],
  ])("%j with %j is refused on opening", async (content, options, message) => {
    await expect(openDataset(csv(content), { labelled: true, ...options })).rejects.toThrow(message);
  });

  test("a problem over 2 MB is refused", async () => {
    await expect(rowsOf([{ question: "é".repeat(1_100_000), answer: 1 }])).rejects.toThrow(/row 1: .*limit is 2 MB/);
  });
});

describe("labels", () => {
  test("0 and false are labels, and a worked solution gives its last line", async () => {
    const answers = [0, false, "So 5 * 250.\n#### 1,250", { a: 1 }];
    expect(await labelsOf(answers.map((answer) => ({ question: "q", answer })))).toEqual([0, false, "1250", { a: 1 }]);
  });

  test.each([
    [";", ["2,5", "1.234", "7"], ["2.5", "1234", "7"]],
    [";", ["2.5", "1,234"], ["2.5", "1234"]],
    [",", ["1,234", "$1,000.50", "025"], ["1234", "$1000.50", "025"]],
    [",", ["1.234,5", "2,5", "12,5 %"], ["1234.5", "2.5", "12.5 %"]],
    [";", ["1\u00a0234,5", "−7", "１２"], ["1234.5", "-7", "12"]],
    [",", ["1,2", "\\frac{1}{2}", "[2,5]", "58,500"], ["1,2", "\\frac{1}{2}", "[2,5]", "58,500"]],
    [",", ["1,2", "1,2,3"], ["1,2", "1,2,3"]],
    [",", ['{""a"": 1}', "[1, 2]", "[x]"], [{ a: 1 }, [1, 2], "[x]"]],
  ])("with %j between cells, %j are %j", async (sep, written, read) => {
    expect(await labelsOf(labelFile(sep, written))).toEqual(read);
  });

  test.each([
    [";", ["1,234"], "1.234", "1234"],
    [";", ["1.234"], "1234", "1.234"],
    [",", ["1,2"], "1.2", "1,2"],
    [";", ["1,5", "2.5"], "1.5", "1,5"],
  ])("with %j between cells, %j need --decimal", async (sep, written, withComma, withPoint) => {
    const path = labelFile(sep, written);
    await expect(labelsOf(path)).rejects.toThrow(/line 2: .*two ways.*--decimal/);
    expect((await labelsOf(path, { decimal: "," }))[0]).toBe(withComma);
    expect((await labelsOf(path, { decimal: "." }))[0]).toBe(withPoint);
  });

  test("rows beyond the limit still count as evidence", async () => {
    expect(await labelsOf(labelFile(";", ["1,234", "0,5"]), { limit: 1 })).toEqual(["1.234"]);
  });
});

describe("questions", () => {
  const withLabels = (choices, ...answers) => answers.map((answer) => ({ question: "Pick", choices, answer }));

  test.each([
    [["x", "y"]],
    [["A) x", "B) y"]],
    ["['x', \"y\"]"],
    [{ A: "x", B: "y" }],
    [{ text: ["x", "y"], label: ["1", "2"] }],
  ])("options written %j are lettered", async (choices) => {
    expect(await rowsOf(withLabels(choices, "y"))).toMatchObject([{ question: "Pick\n\nA. x\nB. y", label: "B" }]);
  });

  test("a column for each option is lettered too", async () => {
    const [row] = await rowsOf(csv("question,A,B,C,D,answer\nPick,w,x,y,z,C\n"));
    expect(row).toMatchObject({ question: "Pick\n\nA. w\nB. x\nC. y\nD. z", label: "C" });
  });

  test("a number becomes a letter only when the column shows how it counts", async () => {
    expect(await labelsOf(withLabels(["x", "y", "z"], 0, 2))).toEqual(["A", "C"]);
    expect(await labelsOf(withLabels(["x", "y", "z"], 1, 3))).toEqual(["A", "C"]);
    expect(await labelsOf(withLabels(["10", "20", "1"], 20, 1))).toEqual(["B", "C"]);
    await expect(labelsOf(withLabels(["x", "y", "z"], 1, 2))).rejects.toThrow(/Write the labels as letters/);
  });

  test("context, an instruction's input and chat messages all reach the question", async () => {
    const questionOf = async (row) => (await rowsOf([row], { labelled: false }))[0].question;
    expect(await questionOf({ context: "C", question: "Q" })).toBe("C\n\nQ");
    expect(await questionOf({ instruction: "Do", input: "this" })).toBe("Do\n\nthis");
    expect(await questionOf({ instruction: "Do", input: "" })).toBe("Do");
    expect(await questionOf({ input: [{ role: "user", content: "Hi" }] })).toBe("Hi");
  });
});

describe("published layouts", () => {
  const format = {
    name: "puzzles",
    task: "game24",
    matches: (columns) => columns.includes("Puzzles"),
    row: (fields) => ({ question: fields.Puzzles }),
  };
  const content = "Exported,today\nRank,Puzzles\n1,1 1 4 6\n";

  test("are recognised under a title, and may have no labels", async () => {
    const dataset = await openDataset(csv(content), { labelled: true, formats: [format] });
    expect(dataset.format).toBe(format);
    expect(await collect(dataset.rows())).toMatchObject([{ question: "1 1 4 6", line: 3 }]);
  });

  test("give way to flags", async () => {
    const options = { labelled: false, formats: [format], questionColumn: "Rank" };
    expect(await rowsOf(csv(content), options)).toMatchObject([{ question: "1" }]);
  });
});

test("the fingerprint follows the rows, not how they were saved", async () => {
  const print = async (source) => (await openDataset(source, { labelled: true })).fingerprint;
  const clean = await print(csv("question,answer\na,2.5\n"));
  expect(await print(csv("Title\r\nQuestion;Answer\r\na;2,5\r\n"))).toBe(clean);
  expect(await print(csv("question,answer\na,2.6\n"))).not.toBe(clean);
});

test("rows from a generator can be read twice", async () => {
  const dataset = await openDataset([{ question: "a", answer: 1 }].values(), { labelled: true });
  expect([...(await collect(dataset.rows())), ...(await collect(dataset.rows()))]).toHaveLength(2);
});

dataTest("GSM8K loads alike from JSON Lines and Parquet", async () => {
  const labels = await labelsOf(dataPath("math/gsm8k-test.jsonl"));
  expect(labels.filter((label) => /^-?\d+$/.test(label))).toHaveLength(1319);
  expect(await labelsOf(dataPath("math/gsm8k-test.parquet"))).toEqual(labels);
});

dataTest("the labels of MATH-500 and AIME are untouched", async () => {
  for (const path of ["math/math500.jsonl", "math/aime2024.jsonl"].map(dataPath)) {
    const lines = readFileSync(path, "utf8").trim().split("\n");
    expect(await labelsOf(path)).toEqual(lines.map((line) => JSON.parse(line).answer));
  }
});
