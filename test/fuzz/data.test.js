import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openKnowledge } from "../../src/config/knowledge-files.ts";
import { openJson, parseExact, readMembers } from "../../src/files/json.ts";
import { passagesOf } from "../../src/files/passages.ts";
import { filledLines, readWholeText } from "../../src/files/text.ts";
import { collect, fileOf, folderOf, labelsOf, rowsOf } from "../data/files.js";
import { fuzz, mutated } from "../support/fuzz.js";
import { unlessRefused } from "./refusal.js";

const FILES = {
  "a.csv": [
    'id,question,answer\n1,"What is ""5 / 2""?\nSay.",2.5\n2,Two?,"{""a"": [1]}"\n',
    "sep=;\r\nTitle;;\r\nquestion;answer;\r\nOne?;1.234,5;\r\nTwo?;2,05;x\r\n",
    "question, choices, label\nWhich?, \"['a', 'b']\", 0\n",
  ],
  "a.txt": ["Question\tA\tB\tC\tD\tAnswer\nWhich?\t1\t2\t3\t4\tB\n", "One?\n\nTwo?\n"],
  "a.jsonl": [
    '{"id": 12345678901234567890, "question": "One?", "answer": "So. #### 1,250"}\n{"question": "Two?", "answer": NaN}\n',
  ],
  "a.json": [
    '[{"question": [{"role": "user", "content": "One?"}], "choices": {"text": ["a"], "label": ["1"]}, "answer": 1}]',
    '{"version": 1,\n"rows": [{"question": "One?", "answer": "1"}]}',
    '{"columns": ["question", "answer"], "data": [["One?", 1]]}',
    '{"question": {"0": "One?"}, "answer": {"0": 1}}',
  ],
};

const filled = fc.string({ unit: "grapheme", minLength: 1 }).map((text) => `Q ${text}?`);

/** Writes each input over one file, and gives what `read` makes of it, unless it is refused. */
function reader(name, read) {
  const path = fileOf(name, "");
  return (content) => {
    writeFileSync(path, content);
    return unlessRefused(() => read(path));
  };
}

function expectSound(rows = []) {
  for (const [at, { index, question, fault }] of rows.entries()) {
    expect(index).toBe(at);
    expect(fault ?? question).toMatch(/\S/);
  }
}

test.each(Object.entries(FILES))(
  "a damaged %s is refused, or gives rows that have a question or a fault",
  (name, examples) => {
    const read = reader(
      name,
      async (path) => (await unlessRefused(() => rowsOf(path))) ?? rowsOf(path, { labelled: false }),
    );
    return fuzz(
      fc.asyncProperty(mutated(examples), async (content) => {
        expectSound(await read(content));
      }),
      40,
    );
  },
);

test("rows with any JSON in their usual columns are refused, or have questions", () => {
  const key = fc.constantFrom("title", "sentences", "text", "label", "role", "content", "toString", "__proto__");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom("a", "", "1", 0, null, true),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(key, tie("value"), { maxKeys: 3 }),
    ),
  }));
  const row = fc.record({ question: value, answer: value, context: value, choices: value, id: value });
  return fuzz(fc.asyncProperty(row, async (fields) => expectSound(await unlessRefused(() => rowsOf([fields])))));
});

test("any bytes are refused, or decoded to text with no carriage return", () => {
  const read = reader("a.txt", readWholeText);
  const start = fc.constantFrom("", "fffe", "feff", "efbbbf", "fffe0000", "0000feff", "1f8b08");
  return fuzz(
    fc.asyncProperty(start, fc.uint8Array({ maxLength: 40 }), async (mark, bytes) => {
      expect((await read(Buffer.concat([Buffer.from(mark, "hex"), bytes]))) ?? "").not.toContain("\r");
    }),
    100,
  );
});

test("questions come back as they were written, in any format and encoding", () => {
  const cell = (text) => `"${text.replaceAll('"', '""')}"`;
  const delimited = (separator) => (rows) =>
    [`question${separator}answer`, ...rows.map(({ question }) => `${cell(question)}${separator}x`)].join("\r\n");
  const format = fc.constantFrom(...[..."\t,;|"].map(delimited), JSON.stringify, (rows) =>
    rows.map((row) => JSON.stringify(row)).join("\n"),
  );
  const encode = fc.constantFrom(Buffer.from, gzipSync, (text) => Buffer.from(`\ufeff${text}`, "utf16le"));
  const read = reader("data", rowsOf);
  return fuzz(
    fc.asyncProperty(fc.array(filled, { minLength: 1 }), format, encode, async (questions, write, bytesOf) => {
      const rows = await read(bytesOf(write(questions.map((question) => ({ question, answer: "x" })))));
      expect(rows?.map(({ question }) => question)).toEqual(questions);
    }),
    50,
  );
});

test("a JSON list or object is cut into its parts wherever its chunks end", () => {
  const value = fc.jsonValue({ maxDepth: 3 });
  const whole = fc.oneof(fc.array(value), fc.dictionary(fc.string(), value));
  return fuzz(
    fc.asyncProperty(whole, fc.integer({ min: 1, max: 9 }), async (json, size) => {
      const text = JSON.stringify(json, null, 1);
      const file = await openJson({
        path: "a.json",
        head: text,
        chunks: () => text.match(new RegExp(`.{1,${size}}`, "gs")),
      });
      const items = async () => (await collect(file.parts())).map((part) => part.value);
      expect(JSON.stringify(file.shape === "list" ? await items() : await readMembers(file))).toBe(
        JSON.stringify(parseExact(text)),
      );
    }),
    100,
  );
});

test("passages hold all of a document's text, in order", () => {
  const document = mutated([`# Title\n\n${"Some words. ".repeat(150)}\n \n## Next\n${"x".repeat(1_300)}`]);
  const squeezed = (text) => text.replace(/\s/g, "");
  fuzz(fc.property(document, (text) => squeezed(passagesOf(text).join("")) === squeezed(text)));
});

test("a folder of any files is refused, or is a knowledge base that can be searched", () => {
  const folder = folderOf({ "a.md": "Eggs are sold by the dozen.", "b/c.txt": "" });
  return fuzz(
    fc.asyncProperty(fc.oneof(mutated(["# Milk\n\nIt is sold by the litre."]), fc.uint8Array()), async (content) => {
      writeFileSync(join(folder, "b/c.txt"), content);
      const retrieve = await unlessRefused(() => openKnowledge(folder));
      if (retrieve) expect((await retrieve("a dozen eggs", 1))[0].text).toContain("Eggs");
    }),
    40,
  );
});

const DEEP = `${"[".repeat(20_000)}${"]".repeat(20_000)}`;

test.each([`{"question": "Q", "answer": ${DEEP}}`, `[{"question": ${DEEP}, "answer": 1}]`])(
  "a row that nests without end is refused (%#)",
  (content) => expect(rowsOf(fileOf("a.json", content))).rejects.toThrow("nests more than 100 deep"),
);

test("a cell that nests without end stays text", async () => {
  expect(await labelsOf(fileOf("a.csv", `question,answer\nQ,${DEEP}\n`))).toEqual([DEEP]);
});

test("objects where a name or a sentence belongs become text", async () => {
  const odd = { toString: 1 };
  const frame = { columns: ["question", "answer", odd], data: [[{ title: ["T"], sentences: [[odd]] }, 1, 2]] };
  const [{ question }] = await rowsOf(fileOf("a.json", JSON.stringify(frame)));
  expect(question).toBe('T: [{"toString":1}]');
});

test("a number too large for a double keeps its digits", async () => {
  expect(await labelsOf(fileOf("a.jsonl", '{"question": "Q", "answer": 1e999}'))).toEqual(["1e999"]);
});

// At this size a search that takes quadratic time stalls the test.
test("long runs of one thing are read to their end", async () => {
  const [list, quotes, digits] = [`(${"1,".repeat(100_000)}`, "\\'".repeat(100_000), `1.1${"0".repeat(200_000)}1`];
  expect(await labelsOf([{ question: "Q", choices: `[${quotes}`, answer: list }])).toEqual([list]);
  expect(await labelsOf(fileOf("a.json", `[{"question": "Q", "answer": ${digits}}]`))).toEqual([digits]);
  const unclosed = `{"question": NaN, "answer": "${'\\"'.repeat(100_000)}\n{}`;
  await expect(rowsOf(fileOf("a.jsonl", unclosed))).rejects.toThrow("line 1");
  const [{ fields }] = await rowsOf(fileOf("a.csv", `question,answer${",x".repeat(12_000)}\nQ,1\n`));
  expect(fields).toHaveProperty(["x (12000)"]);
});

test.each([
  ["a line", (file) => collect(filledLines(file))],
  ["a JSON value", openJson],
])("%s that never ends is refused at the limit", async (_, read) => {
  const chunks = () => ['{"question": "', ...Array(600).fill("x".repeat(2 ** 20))];
  await expect(read({ path: "a.jsonl", head: "{", chunks })).rejects.toThrow(/line 1: .* limit of 64 MB/);
});
