import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { calculator, documentSearch } from "../../src/built-in-tools.ts";
import { folderOf, use } from "./support.js";

const calculate = (expression) => use([calculator], "calculator", { expression });

test.each([
  ["0.1 + 0.2", "0.3"],
  ["9007199254740993 * 3", "27021597764222979"],
  ["2**100", "1267650600228229401496703205376"],
  ["1/3 - 1", "-2/3 (about -0.666666666667)"],
  ["1/1024", "0.0009765625"],
  ["-2^2 + 2^3^2 + 2^-1", "508.5"],
  ["10 - 4 - 3 + 12 ÷ 3 × 2 =", "11"],
  ["-17 % 5", "3"],
  ["sqrt(144/25) + 27^(2/3)", "11.4"],
  ["sqrt(2)", "about 1.41421356237"],
  ["1.05^360", "about 42476396.4087"],
  ["round(200000 * 0.005 / (1 - 1.005^-360), 2)", "1199.1"],
  ["round(1.005, 2) + round(-2.5)", "-1.99"],
  ["max(1, 5!, 3) + min(2, abs(-1)) + ceil(0.2) + floor(-0.2)", "121"],
  ["log(8, 2) + sin(pi)", "about 3"],
  ["1 - (1 - 1/2^64)^1000000", "about 0"],
  ["(1 + 1/10^15)^(10^15)", "about 2.71828182846"],
  ["floor(sqrt(999999999999)) + floor(ln(1000) / ln(10))", "1000002"],
  ["round(5000000 * 1.004^360, 2)", "21042949.63"],
  ["round(pi, 9)", "3.141592654"],
  ["1.5e3", "1500"],
])("%s is %s", async (expression, result) => {
  expect(await calculate(expression)).toBe(result);
});

test.each([
  ["9^9^9", "too large"],
  ["1000000!", "too large"],
  ["0.1^99999", "too small"],
  ["1/0", "divides by zero"],
  ["sqrt(-1)", "not a real number"],
  ["ln(0)", "undefined"],
  ["max(1,000, 2)", "no commas"],
  ["100 + 10%", "remainder"],
  ["2 3", "expected an operator"],
  ["(1 + 2", "the end"],
  ["", "expected a number"],
  ["constructor(1)", "unknown"],
  ["sqrt(1, 2)", "does not take 2"],
  ["(".repeat(500), "nested"],
  ["1+".repeat(2000), "2000"],
])("the calculator refuses what it cannot work out (%#)", async (expression, message) => {
  await expect(calculate(expression)).rejects.toThrow(message);
});

test("document search gives the passage and its file, and says what it left out", async () => {
  const folder = folderOf({
    "hr/leave.md": "# Holidays\n\nStaff get 27 days.\n\n# Illness\n\nCall by nine.",
    "menu.txt": Buffer.from("\ufeffThe café opens at eight.", "utf16le"),
    "scan.pdf": "%PDF-1.7 holidays",
    ".env": "HOLIDAYS=hidden",
  });
  const onWarning = vi.fn();
  const tools = [await documentSearch(folder, { onWarning })];
  const search = (query) => use(tools, "search_documents", { query });
  expect(await search("holidays")).toBe("[hr/leave.md]\n# Holidays\n\nStaff get 27 days.");
  expect(await search("Café")).toBe("[menu.txt]\nThe café opens at eight.");
  expect(await search("zebra")).toContain("No document");
  expect(onWarning).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("scan.pdf: the PDF is damaged"));
});

test("a folder that is missing, or has no text, is refused", async () => {
  const folder = folderOf({ "scan.pdf": "%PDF-1.7" });
  await expect(documentSearch(folder)).rejects.toThrow(/no text to search.*PDF/s);
  await expect(documentSearch(join(folder, "none"))).rejects.toThrow("cannot be read");
});
