import { expect, test } from "vitest";
import { z } from "zod";
import { schemaAnswer } from "../../src/answers/kinds/schema.ts";
import { fieldsOf } from "../../src/answers/typed/fields.ts";
import { openDataset } from "../../src/data/dataset.ts";
import { batch, evaluate } from "../../src/eval/index.ts";
import { defineTask } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { doubler, doubles } from "../eval/support.js";
import { collect, fileOf, folderOf, labelsOf, rowsOf } from "./files.js";
import { workbook } from "./workbooks/answers.js";

const csv = (text) => fileOf("a.csv", text);
const warningsOf = async (source, options) => (await openDataset(source, { labelled: true, ...options })).warnings;

test("a template joins columns, and a value's own braces stay text", async () => {
  const path = csv("Mail\n\nSubject Line,body,context,label\nHi {body},Help $&,unused,a\n,,unused,b\n");
  const rows = await rowsOf(path, { questionTemplate: 'Re: {subject_line}\n{{ body }} {"as": 1}' });
  expect(rows[0].question).toBe('Re: Hi {body}\nHelp $& {"as": 1}');
  expect(rows[1].fault).toMatch(/line 5: the question \("Subject Line", "body"\) is empty/);
});

test.each([
  [{ questionTemplate: "{subjet}" }, /"subjet", which is not a column\. Did you mean "subject"/],
  [{ questionTemplate: "subject" }, /names no column/],
  [{ questionTemplate: "{subject} {label}" }, /no answer column/],
  [{ questionTemplate: "{subject} {label}", answerColumn: "label" }, /both name "label"/],
  [{ questionTemplate: "{subject}", questionColumn: "body" }, /not both/],
])("the template of %o is refused", async (options, message) => {
  await expect(rowsOf(csv("subject,body,label\na,b,c\n"), options)).rejects.toThrow(message);
});

test("a partly labelled file is evaluated on its labelled rows, which are what --limit and --offset count", async () => {
  const rows = doubles(6).map((row, at) => (at % 3 === 1 ? { ...row, answer: at === 1 ? " " : null } : row));
  const report = await evaluate(rows, { model: doubler(), methods: ["io"] });
  expect(report.methods[0]).toMatchObject({ n: 4, correct: 4 });
  expect(report.warnings).toContain("data: 4 labelled rows are used, and 2 with no label are left out.");
  expect((await rowsOf(rows, { offset: 1, limit: 2 })).map(({ id }) => id)).toEqual(["3", "4"]);
  const later = await openDataset(rows, { labelled: true, offset: 2 });
  expect((await collect(later.skippedRows())).map(({ id }) => id)).toEqual(["1", "3"]);
});

test("empty questions fail their own rows, however many come together", async () => {
  const rows = [...Array.from({ length: 25 }, () => ({ question: " ", note: "x" })), ...doubles(2)];
  const lines = [];
  const summary = await batch(rows, { model: doubler(), method: "io", onRow: (line) => lines.push(line) });
  expect(summary).toMatchObject({ status: "finished", rows: { failed: 25, answered: 2 }, usage: { calls: 2 } });
  expect(lines[1].reason).toBe('data, row 2: the question ("question") is empty.');
});

const invoice = z.object({
  number: z.string(),
  due: z.string().nullable(),
  total: z.number(),
  paid: z.boolean(),
  to: z.object({ city: z.string() }),
  tags: z.array(z.enum(["rush", "export"])),
});
const fields = fieldsOf(schemaAnswer(invoice));

test("a typed label is made of one column for each field, read as that field's type", async () => {
  const path = csv(
    "text;Number;Due;Total;Paid;to city;tags\na;007;2026-03-04;1.234,50 €;Yes;Oslo;rush, export\nb;8;;;;;\nc;;;;;;\n",
  );
  expect(await labelsOf(path, { fields })).toEqual([
    { number: "007", due: "2026-03-04", total: 1234.5, paid: true, to: { city: "Oslo" }, tags: ["rush", "export"] },
    { number: "8", due: null },
  ]);
});

test("n/a is null where a field may be, and otherwise a label that does not fit is refused", async () => {
  expect(await labelsOf(csv("text,due,total\na,N/A,19%\n"), { fields })).toEqual([{ due: null, total: 19 }]);
  await expect(labelsOf(csv("text,total\na,n/a\n"), { fields })).rejects.toThrow(/line 2: "total" has "n\/a"/);
});

test("a workbook's labels are its dates and numbers, however they are shown", async () => {
  const options = { fields, sheet: "Fields" };
  expect(await labelsOf(workbook("layouts.xlsx"), options)).toEqual([
    { number: "00042", due: "2026-03-04", total: 1234.5, paid: true },
  ]);
  expect(await warningsOf(workbook("layouts.xlsx"), options)).toEqual([
    expect.stringMatching(/no column is named "to.city", "tags", so that is not graded/),
  ]);
  const rows = await rowsOf(workbook("layouts.xlsx"), { sheet: "Labels" });
  const plain = ["2026-03-04", "04/03/2026", "-1234.50", "1.234", "00042", "25%", "36:00"];
  expect(rows.map(({ label }) => label)).toEqual(plain);
  expect(rows[1].alternatives).toEqual(["04/03/2026", "2026-03-04"]);
});

test("--answer-column names the fields' columns, and otherwise a usual name wins", async () => {
  const path = csv('text,answer,Checked sum,total,answer.total\na,"{""total"":1}",2,3,4\n');
  expect(await labelsOf(path, { fields })).toEqual([{ total: 1 }]);
  expect(await labelsOf(path, { fields, answerColumn: "total = Checked sum" })).toEqual([{ total: 2 }]);
  expect(await labelsOf(path, { fields, answerColumn: "total" })).toEqual([{ total: 3 }]);
  await expect(labelsOf(path, { fields, answerColumn: "sum=total" })).rejects.toThrow(/"sum", which is no field/);
  const twice = csv("text,total,answer.total\na,1,2\n");
  await expect(labelsOf(twice, { fields })).rejects.toThrow(/several columns could hold the labels of "total"/);
});

test("each field is graded against its column, which the model never sees", async () => {
  const model = mockModel(() => '{"context": "secret-1", "total": 5}');
  const task = defineTask({ name: "t", answer: z.object({ context: z.string(), total: z.number() }) });
  const path = csv("question,context,total\nOne?,secret-1,5.00\nTwo?,secret-1,6\n");
  const [{ correct, metrics }] = (await evaluate(path, { task, model, methods: ["io"] })).methods;
  expect(correct).toBe(1);
  expect(metrics).toMatchObject({ "field:context": { mean: 1 }, "field:total": { mean: 0.5 } });
  expect(model.calls.map(({ prompt }) => prompt.includes("secret"))).toEqual([false, false]);
});

test("beside a document, a field's column is its label even if it has a question's name", async () => {
  const path = `${folderOf({ "a.txt": "Letter", "rows.csv": "file,claim\na.txt,C-17\n" })}/rows.csv`;
  const options = { fileColumn: "file", fields: fieldsOf(schemaAnswer(z.object({ claim: z.string() }))) };
  expect(await rowsOf(path, options)).toMatchObject([{ question: "Letter", label: { claim: "C-17" } }]);
});

const PICTURE = "data:image/png;base64,AAAA";
const turn = (role, content) => ({ role, content });
const CHAT = [turn("system", "Be brief."), turn("user", "Hi"), turn("assistant", "Hello"), turn("user", "2+2?")];

test("a conversation reaches the model with its roles and pictures, and without the reply that is its label", async () => {
  const model = mockModel(() => "Answer: four");
  const asked = [
    { type: "text", text: "2+2?" },
    { type: "image_url", image_url: { url: PICTURE, detail: "low" } },
  ];
  const messages = [...CHAT.slice(0, -1), turn("user", asked), turn("assistant", "four")];
  expect((await evaluate([{ messages }], { model, methods: ["io"] })).methods[0].correct).toBe(1);
  const sent = model.calls[0].request.messages;
  expect(sent.map(({ role }) => role).slice(-3)).toEqual(["user", "assistant", "user"]);
  expect(sent.at(-1).content).toContainEqual({ type: "image", url: PICTURE, detail: "low" });
  expect(JSON.stringify(sent)).toContain("Be brief.");
  expect(JSON.stringify(sent)).not.toContain("four");
});

test.each([
  ["a list", () => [{ input: CHAT, ideal: 4 }]],
  ["a CSV cell", () => csv(`messages,label\n"${JSON.stringify(CHAT).replaceAll('"', '""')}",4\n`)],
  [
    "ShareGPT",
    () => [
      {
        conversations: ["system", "human", "gpt", "human", "gpt"].map((from, at) => ({
          from,
          value: CHAT[at]?.content ?? "4",
        })),
      },
    ],
  ],
])("a conversation is read from %s", async (_, source) => {
  const [{ messages, label }] = await rowsOf(source());
  expect([messages, String(label)]).toEqual([CHAT, "4"]);
});

test("a conversation keeps its tool calls, takes the row's other parts, and may be asked about as a whole", async () => {
  const call = { id: "c", type: "function", function: { name: "add", arguments: "{}" } };
  const acted = [
    CHAT[3],
    { role: "assistant", content: null, tool_calls: [call] },
    { ...turn("tool", "4"), tool_call_id: "c" },
  ];
  const [row] = await rowsOf([{ messages: acted, options: ["3", "4"], label: "B" }]);
  expect(row.messages).toEqual([
    turn("user", expect.stringMatching(/^2\+2\?\n\nA.*3\nB.*4$/)),
    { ...turn("assistant", ""), toolCalls: [{ id: "c", name: "add", arguments: "{}" }] },
    { ...turn("tool", "4"), toolCallId: "c" },
  ]);
  const folder = folderOf({
    "a.txt": "Terms",
    "rows.jsonl": JSON.stringify({ file: "a.txt", messages: CHAT, label: 4 }),
  });
  const [joined] = await rowsOf(`${folder}/rows.jsonl`, { fileColumn: "file" });
  expect(joined.messages).toEqual(CHAT.with(1, turn("user", "Terms\n\nHi")));

  const ended = [{ messages: CHAT.slice(1, 3), label: "polite" }];
  expect(await warningsOf(ended)).toEqual([expect.stringMatching(/last turn is left out.*"\{messages\}"/)]);
  expect((await rowsOf(ended, { questionTemplate: "{messages}" }))[0].question).toBe("user: Hi\nassistant: Hello");
});

test("conversations that differ only in a role are different rows, and one that cannot be sent fails alone", async () => {
  const open = (...chats) =>
    openDataset(
      chats.map((messages) => ({ messages })),
      { labelled: false },
    );
  expect((await open(CHAT)).fingerprint).not.toBe((await open(CHAT.with(2, turn("user", "Hello")))).fingerprint);
  const bad = [[{ type: "image_url", image_url: { url: "cat.png" } }], [{ type: "input_audio" }], " "];
  const dataset = await open(CHAT, [turn("narrator", "x")], ...bad.map((content) => [turn("user", content)]));
  expect((await collect(dataset.rows())).map(({ fault }) => fault)).toEqual([
    undefined,
    ...[/row 2: the role "narrator"/, /"cat.png" is not an https/, /"input_audio"/, /is empty/].map((cause) =>
      expect.stringMatching(cause),
    ),
  ]);
});
