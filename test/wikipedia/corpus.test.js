import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readCorpus } from "../../src/environments/wikipedia/corpus-files.ts";
import { resultsFor } from "../../src/environments/wikipedia/page.ts";
import { wikipediaTools } from "../../src/environments/wikipedia/tools.ts";
import { hotpotqa } from "../../src/tasks/hotpotqa.ts";
import { dataPath, dataTest } from "../support/shared.js";
import { fileOf, folderOf, jsonLines, PAGES, player } from "./support.js";

test("a search shows five sentences, and a lookup steps through the page without wrapping round", async () => {
  const act = await player({ corpus: fileOf() });
  expect(await act("lookup[Skarn]")).toMatchObject({ fault: "nothing", state: {} });
  expect(await act("search[Orla Venn]")).toEqual({
    state: { title: "Orla Venn" },
    observation: PAGES[0].text.replace(" She left Skarn in 1990.", ""),
  });
  expect((await act("lookup[skarn]")).observation).toBe("(Result 1 / 2) She was born in Skarn.");
  expect(await act("search[zzz]")).toMatchObject({ observation: "Could not find zzz. Similar: [].", fault: "nothing" });
  expect((await act("lookup[skarn]")).observation).toBe("(Result 2 / 2) She left Skarn in 1990.");
  expect(await act("lookup[skarn]")).toMatchObject({ observation: "No more results.", fault: "nothing" });
  expect((await act("lookup[skarn]")).observation).toBe("No more results.");
  await act("search[Orla Venn]");
  expect((await act("lookup[skarn]")).observation).toMatch("(Result 1 / 2)");
  expect(await act("finish[the [old] town]")).toMatchObject({
    observation: "Episode finished.",
    done: true,
    said: "the [old] town",
  });
});

test.each(["", "login", "search[]", "search[Ell] please", "search[Ell"])("%j is malformed", async (action) => {
  const act = await player({ corpus: fileOf() });
  expect(await act(action)).toMatchObject({
    fault: "malformed",
    observation: expect.stringMatching(/^Invalid action/),
  });
});

test("a title is found without its case, accents or qualifier, but is never guessed", async () => {
  const act = await player({ corpus: fileOf() });
  expect((await act("search[cafe d’ete]")).state.title).toBe("Café d'Été");
  expect((await act('search["Skarn"]')).state.title).toBe("Skarn (town)");
  expect((await act("search[Ell]")).observation).toMatch("Could not find Ell. Similar: ['Ell (river)', 'Ell (unit)'");
  expect((await act("search[Orla Ven]")).observation).toMatch("Similar: ['Orla Venn'");
  expect((await act("search[herring]")).observation).toMatch(`Similar: ["Café d'Été"]`);
  expect((await act("search[C++]")).fault).toBe("nothing");
});

test.each([
  ["Mr. Lee met J. R. R. Tolkien in the U.S. Army.", "He left."],
  ["Ed Roe Jr. (born 1924) fought in World War I.", "The war ended."],
  ["Oklahoma! is a musical of 2.5 hours.", "Was it good?"],
  ["東京は都市です。", "大きいです。"],
])("%s is one sentence", (first, second) => {
  const results = resultsFor({ title: "", text: `${first}[1][citation needed] ${second}` }, "");
  expect(results).toEqual([`(Result 1 / 2) ${first}`, `(Result 2 / 2) ${second}`]);
});

const ROWS = [
  { title: "Salt & Pepper", text: "Café one. Two." },
  { title: "1984", text: "Three." },
];
const TITLES = ["Salt &amp; Pepper", "1984"];
const SENTENCES = [["Café one.", " Two."], ["Three."]];
const asked = { question: "Which?", answer: "secret" };
const paired = { ...asked, context: TITLES.map((title, i) => [title, SENTENCES[i]]) };

test.each([
  ["JSON Lines", jsonLines(ROWS)],
  ["a list", JSON.stringify(ROWS, null, 2)],
  ["a wrapped list", JSON.stringify({ pages: ROWS })],
  ["UTF-16 with CRLF", Buffer.from(`\ufeff${jsonLines(ROWS).replace("\n", "\r\n")}`, "utf16le")],
  ["gzip", gzipSync(jsonLines(ROWS))],
  ["HotpotQA's own layout, with repeats", JSON.stringify([paired, paired])],
  ["Hugging Face's layout", jsonLines([{ ...asked, context: { title: TITLES, sentences: SENTENCES } }])],
])("a corpus may be %s", async (_, content) => {
  expect(await readCorpus(fileOf(content))).toEqual(ROWS);
});

test("a folder's pages are titled by front matter, heading or name, and wrapped lines are joined", async () => {
  const folder = folderOf({
    "a.md": "# Notes\n\nIt is wrapped\nover three\n[lines](x.md).\n\n## More\n- one\n- two\n",
    "deep/b.md": "---\ntitle: Notes\n---\nOther.",
    "Plain_name.txt": "Text.",
    ".hidden/c.md": "No.",
    "logo.png": Buffer.alloc(9),
  });
  expect(await readCorpus(folder)).toEqual([
    { title: "Plain name", text: "Text." },
    { title: "Notes (a.md)", text: "It is wrapped over three lines.\n\nMore\n- one\n- two" },
    { title: "Notes (deep/b.md)", text: "Other." },
  ]);
});

test.each([
  ["", /there are no pages/],
  ["title,text\na,b", /line 1: this is not JSON/],
  [`${jsonLines(ROWS)}\n{"title": "x"`, /line 3: this is not valid JSON/],
  ['[\n{"title": "x",}\n]', /pages.jsonl, line 2: this is not valid JSON/],
  [JSON.stringify([ROWS[0], { name: "x" }]), /row 2: there is no title/],
  ['{"title": "x", "text": null}', /line 1: "x" has no text/],
])("the corpus %j is refused", async (content, message) => {
  await expect(readCorpus(fileOf(content))).rejects.toMatchObject({
    code: "input",
    message: expect.stringMatching(message),
  });
});

test("the environment's id follows the corpus's contents", () => {
  const corpus = fileOf();
  const before = hotpotqa({ corpus }).environment.id;
  expect(hotpotqa({ corpus }).environment.id).toBe(before);
  writeFileSync(corpus, jsonLines(ROWS));
  expect(hotpotqa({ corpus }).environment.id).not.toBe(before);
});

test("the tools keep no place, and refuse a bad set-up at once", async () => {
  const [search, lookup] = await wikipediaTools({ corpus: fileOf() });
  const use = { signal: new AbortController().signal };
  expect([search.readOnly, lookup.readOnly]).toEqual([true, true]);
  expect(await lookup.run({ title: "orla venn", keyword: "Skarn" }, use)).toBe(
    "Orla Venn\n(Result 1 / 2) She was born in Skarn.\n(Result 2 / 2) She left Skarn in 1990.",
  );
  expect(await search.run({ title: "Skarn" }, use)).toBe("Skarn (town)\nSkarn is a town on the river Ell.");
  expect(() => lookup.validate({ title: "Skarn" })).toThrow('It needs "keyword"');
  await expect(wikipediaTools({ corpus: "nowhere.jsonl" })).rejects.toThrow("no such file");
  await expect(wikipediaTools({ corpus: fileOf('{"name":"Skarn"}') })).rejects.toMatchObject({ code: "input" });
});

dataTest("each of the 991 pages of the published contexts opens by its title", async () => {
  const corpus = dataPath("hotpotqa/distractor-dev-first-100.json");
  const pages = await readCorpus(corpus);
  const act = await player({ corpus });
  expect(pages).toHaveLength(991);
  for (const { title } of pages) expect((await act(`search[${title}]`)).state.title).toBe(title);
});
