import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { decodeText, readText, readWholeText } from "../../src/files/text.ts";
import { fuzz } from "../support/fuzz.js";
import { fileOf } from "./files.js";

test.each([
  ["windows-1252", "Wie groß ist die Fläche? It’s 5 €"],
  ["windows-1250", "Ile kosztuje żółta łódź?"],
  ["windows-1251", "Сколько"],
  ["windows-1253", "Ποια είναι η πρωτεύουσα;"],
  ["windows-1254", "Kaç yaşındasın?"],
  ["windows-1255", "מהי בירת צרפת?"],
  ["windows-1256", "ما هي عاصمة فرنسا؟"],
  ["windows-874", "เมืองหลวงของไทยคืออะไร"],
  ["shift_jis", "りんごは何個ありますか？"],
  ["gbk", "小明有几个苹果"],
  ["big5", "台灣的首都是哪裡？"],
  ["euc-jp", "日本の首都はどこですか"],
  ["windows-1257", "Kuri upė ilgiausia Lietuvoje? Ačiū už jūsų atsakymą"],
  ["utf-32le", "Café"],
  ["utf-32be", "Café"],
  ["euc-kr", "한국의 수도는 어디입니까?"],
  ["utf-16be", "Café"],
])("a short file in %s reads as it was written", async (encoding, question) => {
  const text = `question,answer\n${question},1\n`;
  const path = fileOf("a.csv", iconv.encode(text, encoding));
  expect([await readWholeText(path), readText(path)]).toEqual([text, text]);
});

test.each([
  ...["Perché è così?", "tâche-é", "Più o meno?", "¿Qué año?", "Who is José Muñoz?", "Área de 5 m²", "Mørkegrå"],
  ...["Zoë’s naïve résumé", "What is ½ + ¼?", "5 × 3 ÷ 2?", "5 µm ± 1", "§ 5", "What costs £5?", "à", "Größe"],
])("%s in Windows-1252 is not taken for another code page", (question) => {
  for (const text of [question, `question,answer\n${question},1\n`]) {
    expect(decodeText("a", iconv.encode(text, "windows-1252"))).toBe(text);
  }
});

test("valid UTF-8 is never read as anything else", () => {
  const start = fc.constantFrom("", "BMW ", "ID3,", "+ADw-", "~{", "\x1b$B", '<meta charset="windows-1252">', "\ufffd");
  fuzz(
    fc.property(start, fc.string({ unit: "grapheme" }), (first, rest) => {
      expect(decodeText("a", Buffer.from(first + rest))).toBe(first + rest);
    }),
  );
});

test.each([
  ["utf-8", 65_535],
  ["utf-8", 500_000],
  ["windows-1252", 500_000],
])("in %s, a first accent after %i bytes is read", async (encoding, length) => {
  const text = `${"Where is the station? ".repeat(25_000).slice(0, length)}Était-ce près du café ?`;
  expect(await readWholeText(fileOf("a.txt", iconv.encode(text, encoding)))).toBe(text);
});

test.each([
  ["near the start", "question\nCafé près d’ici\nréponse ", /a\.txt: some of the text is in another encoding/],
  ["far below", "é\n".repeat(100_000), /line 100001: some of the text is in another encoding/],
])("UTF-8 with a legacy line %s is refused, not garbled", async (_, text, message) => {
  const path = fileOf("a.txt", Buffer.concat([Buffer.from(text), Buffer.from("\xe9 or not\n", "latin1")]));
  await expect(readWholeText(path)).rejects.toThrow(message);
});
