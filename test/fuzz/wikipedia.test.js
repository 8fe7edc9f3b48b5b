import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { corpusSource } from "../../src/environments/wikipedia/corpus.ts";
import { readCorpus } from "../../src/environments/wikipedia/corpus-files.ts";
import { resultsFor, summaryOf } from "../../src/environments/wikipedia/page.ts";
import { openText } from "../../src/files/text.ts";
import { fuzz, mutated } from "../support/fuzz.js";
import { wiki } from "../wikipedia/site.js";
import { fileOf, jsonLines, PAGES, player } from "../wikipedia/support.js";

const JSON_FILES = [
  jsonLines(PAGES.slice(1)),
  JSON.stringify({ pages: PAGES.slice(1) }, null, 1),
  JSON.stringify([{ question: "?", context: [["A &amp; B", ["One.", " Two."]]] }]),
  JSON.stringify({ context: { title: ["A"], sentences: [["One."]] } }),
];
const DOCUMENTS = ['---\ntitle: "A"\n---\n# B\n\nOne\n[two](x.md).\n- c\n```js\nd\n```', "A\n===\nOne.", "#  \nOne."];
const ACTIONS = ["search[Orla Venn]", "search[Ell constructor]", "lookup[she]", "finish[Skarn]", "think[so]"];

const sentencesOf = (text) => resultsFor({ text }, "").map((result) => result.replace(/^\(Result \d+ \/ \d+\) /, ""));

async function check(path) {
  const pages = await readCorpus(path).catch((error) => error);
  if (pages instanceof Error) {
    expect(pages, pages.stack).toMatchObject({ name: "CoppiceError", code: "input" });
    return;
  }
  const source = corpusSource(pages);
  for (const page of pages) {
    expect(page.title).toMatch(/^\S(?:.*\S)?$/);
    expect(await source.search(page.title)).toEqual({ page });
  }
}

test.each([
  ["pages.json", fc.oneof(mutated(JSON_FILES), fc.json(), fc.uint8Array())],
  ["page.md", fc.oneof(mutated(DOCUMENTS), fc.string({ unit: "binary" }))],
])("a damaged %s is refused as bad input, or each page opens by its title", (name, contents) => {
  const path = fileOf("", name);
  const property = fc.asyncProperty(contents, (content) => {
    writeFileSync(path, content);
    return check(path);
  });
  return fuzz(property, 120);
});

test("sentences lose no letter of a page", () => {
  const letters = (text) => text.replace(/\s/g, "");
  const texts = fc.oneof(mutated([PAGES[0].text]), fc.string({ unit: "binary" }));
  const unmarked = texts.map((text) => text.replaceAll("[", ""));
  fuzz(fc.property(unmarked, (text) => void expect(letters(sentencesOf(text).join(""))).toBe(letters(text))));
});

test("a long paragraph has the sentences that it was made of, wherever a window ends", () => {
  const sentence = fc.oneof(
    fc.constantFrom("She met Dr. J. R. Holt.", "It is 2.5 m long!", "The end (of it) came."),
    fc.nat(3000).map((count) => `It is ${"so ".repeat(count)}long.`),
  );
  const property = fc.property(fc.array(sentence, { maxLength: 12 }), (sentences) => {
    expect(sentencesOf(sentences.join(" "))).toEqual(sentences);
  });
  fuzz(property, 100);
});

test("any action is answered, and a malformed one changes nothing", async () => {
  const act = await player({ corpus: fileOf() });
  let before = {};
  const property = fc.asyncProperty(fc.oneof(mutated(ACTIONS), fc.string({ unit: "binary" })), async (action) => {
    const { state, observation, fault } = await act(action);
    expect(observation).toMatch(/\w/);
    if (fault === "malformed") expect(state).toEqual(before);
    before = state;
  });
  await fuzz(property, 500);
  expect((await act(`search[${"a (".repeat(50_000)}]`)).fault).toBe("nothing");
});

test("any reply of a wiki is a page, a miss or a failure of the site", async () => {
  const valid = { query: { pages: [{ pageid: 1, title: "A", extract: "== B ==\nOne.", pageprops: {} }] } };
  const bodies = fc.oneof(
    mutated([JSON.stringify(valid)]),
    fc.json(),
    fc.record({ pages: fc.jsonValue(), search: fc.jsonValue() }).map((query) => JSON.stringify({ query })),
  );
  const replies = [];
  const site = await wiki(replies);
  const act = await player(site.options);
  const property = fc.asyncProperty(bodies, async (body) => {
    const sent = site.requests.length;
    replies.splice(sent, 3, ...Array(3).fill([200, body]));
    replies.length = sent + 3;
    const turn = await act(`search[Page ${sent}]`).catch((error) => error);
    expect(turn).toMatchObject(turn instanceof Error ? { code: "provider" } : { observation: expect.any(String) });
  });
  await fuzz(property, 40);
});

test.each([" ", "\n", "[a](", "It is so. ", "Dr. ", ".[1]"])(
  "a document with a long run of %j is read",
  async (piece) => {
    const run = piece.repeat(200_000 / piece.length);
    const [page] = await readCorpus(fileOf(`---\ntitle: a${run.replaceAll("\n", " ")}x\n---\n${run}end`, "page.md"));
    expect(summaryOf(page)).not.toBe("");
    expect(resultsFor(page, "end")).toHaveLength(1);
  },
);

test("JSON that is too deep or too long is refused, even on one line", async () => {
  await expect(readCorpus(fileOf("[".repeat(1e5) + "]".repeat(1e5)))).rejects.toThrow("no title");
  const long = `["${"a".repeat(2 ** 20)}"]`;
  for (const content of [long, gzipSync(long)]) {
    const opened = openText(fileOf(content), { megabytes: 1, advice: "Cut it." });
    await expect(opened).rejects.toThrow("over the limit of 1 MB. Cut it.");
  }
});
