import { gzipSync } from "node:zlib";
import iconv from "iconv-lite";
import { decode } from "jpeg-js";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { chromiumPath, launchChromium, NO_CHROMIUM } from "../support/chromium.js";
import { fixture, partsIn, pdfOf, pdfSaying, textIn } from "./support.js";
import { deflatedBlanks, zipOfBlanks } from "./zip.js";

const TABLE = `| Item | Quantity | Discount | Amount |
| --- | --- | --- | --- |
| Oak shelf | 2 |  | 180.00 |
| Brass hinge | 12 | 5% | 34.20 |
| Total |  |  | 214.20 |`;
const INTRO = "Billed to Café Müller, for goods that were delivered to the back door on the third of March.";
const TERMS =
  "Payment is due within 30 days. A late payment bears interest of 2% a month, counted from the first day after that.";
const INVOICE = `# Invoice 0042\n\n${INTRO}\n\n${TABLE}\n\n## Terms\n\n${TERMS}`;
const PAGED = `[Page 1]\n${INVOICE.replace("## Terms", "[Page 2]\n## Terms")}`;

const unwrapped = (text) => text.replace(/([a-z,.])\n(?=\w)/g, "$1 ");
const pixelsOf = ({ url }) => decode(Buffer.from(url.split(",")[1], "base64"));
const inkIn = ({ data }) => data.filter((value) => value < 64).length / 3;

test.each(["libreoffice.pdf", "reportlab.pdf", "no-copying.pdf", "rotated.pdf"])(
  "%s keeps its pages, headings and table",
  async (name) => expect(unwrapped(await textIn(name))).toBe(PAGED),
);

test.each(["python-docx.docx", "libreoffice.docx", "libreoffice.doc", "libreoffice.odt", "libreoffice.html"])(
  "%s keeps its headings and table",
  async (name) => expect(await textIn(name)).toBe(INVOICE),
);

test("the content decides the format, whatever the name", async () => {
  expect(await textIn("invoice", fixture("libreoffice.docx"))).toBe(INVOICE);
  expect(await textIn("invoice.doc", fixture("libreoffice.rtf"))).toContain(TABLE);
  expect(await textIn("a.PDF", Buffer.concat([Buffer.from("\r\n"), pdfSaying("Hello")]))).toBe("Hello");
  expect(await textIn("a.txt.gz", gzipSync("Hello\r\nthere"))).toBe("Hello\nthere");
  expect(await textIn("page.txt", "<html><b>Hello</b></html>")).toBe("<html><b>Hello</b></html>");
});

test("a PDF is read as it looks, in whatever order it was drawn", async () => {
  expect(await textIn("by-column.pdf")).toBe(TABLE);
  expect(await textIn("form.pdf")).toMatch(/Name: \| Ines Okafor.*Town: \| Leeds.*\[x\] Member\s+\[ \] Student/s);
  expect(await textIn("japanese.pdf")).toBe("請求書の合計は三万円です。");
});

test("a Word file gives its header, footer and list numbers, with its changes accepted", async () => {
  expect(await textIn("edited.docx")).toBe(
    "Harbour Joinery Ltd\n\nNotice is three months.\n\nWrite to **first_name** [see 2*3] <soon>.\n\n1. Sign it.\n2. Post it.\n\nVAT number 123 456",
  );
});

describe("pictures", () => {
  test("a picture goes as it is, alone or pasted into a Word file", async () => {
    const png = `data:image/png;base64,${fixture("receipt.png").toString("base64")}`;
    expect(await partsIn("receipt.png")).toEqual([{ type: "image", url: png, name: "receipt.png" }]);
    expect(await partsIn("picture-only.docx")).toEqual([{ type: "image", url: png, name: "picture-only.docx" }]);
    expect((await partsIn("misnamed.png", fixture("receipt.jpg")))[0].url).toMatch(/^data:image\/jpeg;base64,/);
  });

  test("a scanned page is drawn, even under a stamp, and a blank page is not", async () => {
    const parts = await partsIn("mixed.pdf");
    expect(parts.map(({ text, name }) => text ?? name)).toEqual([
      "[Page 1]\nThe receipt is attached.",
      "[Page 2]",
      "[Page 3]\nScanned with a phone",
      "mixed.pdf, page 3",
    ]);
    const [scan] = await partsIn("scan.pdf");
    const pixels = pixelsOf(scan);
    expect([pixels.width, pixels.height]).toEqual([1109, 1568]);
    expect(inkIn(pixels)).toBeGreaterThan(3000);
    expect(inkIn(pixels)).toBeLessThan(20_000);
  });

  test("a page whose letters are outlines is drawn", async () => {
    expect(await partsIn("a.pdf", pdfOf("100 100 20 200 re f"))).toMatchObject([{ type: "image" }]);
  });
});

describe("HTML", () => {
  test.each([
    ["<style>p{}</style><script>x()</script><p>One<br>two &amp; a_b</p><p hidden>No</p>", "One\ntwo & a_b"],
    [
      '<p style="display: none">No</p><a href="https://a.example/?t=1">Yes</a> <img src="a.png" alt="logo">',
      "Yes logo",
    ],
    ["<p>Was <s>10</s> 8 m<sup>2</sup></p>", "Was ~~10~~ 8 m^2"],
    ["<ol start=3><li>Three<li>Four</ol>", "3.  Three\n4.  Four"],
    ["<table><tr><td><h1>Hello</h1><td><table><tr><td>a<td>b</table></table>", "# Hello\n\n| a | b |\n| --- | --- |"],
    [
      "<table><caption>Rates</caption><tr><th colspan=2>Where<th>Rate<tr><td rowspan=2>UK<td>a|b<td>1<tr><td><td>2</table>",
      "Rates\n\n| Where |  | Rate |\n| --- | --- | --- |\n| UK | a\\|b | 1 |\n| UK |  | 2 |",
    ],
  ])("%s", async (html, text) => expect(await textIn("a.html", html)).toBe(text));

  test.each(["win1252", "utf16"])("saved as %s", async (encoding) => {
    expect(await textIn("a.htm", iconv.encode(fixture("libreoffice.html").toString(), encoding))).toBe(INVOICE);
  });
});

describe("a file that cannot be read is refused with its name and the cause", () => {
  const deflated = (megabytes) => Buffer.concat([Buffer.from("789c", "hex"), deflatedBlanks(megabytes)]);
  test.each([
    ["password.pdf", undefined, "protected by a password"],
    ["password.docx", undefined, "protected by a password"],
    ["receipt.tif", undefined, "do not take TIFF"],
    ["cut.pdf", fixture("libreoffice.pdf").subarray(0, 9000), "damaged, or was cut short"],
    ["cut.docx", fixture("libreoffice.docx").subarray(0, 9000), "damaged"],
    ["login.pdf", "<html>Sign in</html>", "named as a PDF file, but is not one"],
    ["none.pdf", "", "is empty"],
    ["blank.pdf", pdfOf(""), "is empty"],
    ["app.html", "<script>draw()</script>", "is empty"],
    ["a.zip", zipOfBlanks("a.txt", 1), "an archive"],
    ["bomb.docx", zipOfBlanks("word/document.xml", 3000), "unpacks to more than the limit of 200 MB"],
    ["bomb.pdf", pdfOf(deflated(1000), "/Filter /FlateDecode"), "reading it takes over the limit of"],
    ["bomb.gz", gzipSync(Buffer.alloc(3 * 2 ** 20, "a")), "limit of 2 MB"],
  ])("%s", async (name, bytes, cause) => {
    await expect(textIn(name, bytes)).rejects.toMatchObject({
      code: "input",
      message: expect.stringMatching(new RegExp(`^${name}: .*${cause}`)),
    });
    expect(await textIn("next.pdf", pdfSaying("The next file is read."))).toBe("The next file is read.");
  });
});

test.runIf(!chromiumPath)("printed by Chromium", ({ skip }) => skip(NO_CHROMIUM));

describe.skipIf(!chromiumPath)("printed by Chromium", () => {
  let browser;
  let page;
  beforeAll(async () => {
    browser = await launchChromium();
    page = await browser.newPage();
  });
  afterAll(() => browser?.close());

  async function printed(html, options) {
    await page.setContent(html);
    return textIn("printed.pdf", await page.pdf(options));
  }

  const rows = `<tr><th>Item<th>Quantity<th>Discount<th>Amount<tr><td>Oak shelf<td>2<td><td>180.00
    <tr><td>Brass hinge<td>12<td>5%<td>34.20<tr><td>Total<td><td><td>214.20`;
  const invoice = `<h1>Invoice 0042</h1><p>${INTRO}</p><table>${rows}</table>
    <h2 style="break-before: page">Terms</h2><p>${TERMS}</p>`;

  test.each([
    ["as it is", "", {}],
    ["with a wide table of centred headings", "table { width: 100% }", { landscape: true }],
    ["with figures on the right", "table { width: 100% } th { text-align: left } td + td { text-align: right }", {}],
    ["ruled and justified", "td, th { border: 1px solid; padding: 6px } p { text-align: justify }", { tagged: true }],
    ["small, and with spaced letters", "body { font-family: sans-serif } h1 { letter-spacing: 1px }", { scale: 0.6 }],
  ])("%s", async (_, style, options) => {
    expect(unwrapped(await printed(`<style>${style}</style>${invoice}`, options))).toBe(PAGED);
  });

  test.each(["top", "middle"])("a cell of several lines stays one cell, aligned to the %s", async (align) => {
    const long = "Oak shelf with two brackets, oiled and sanded";
    const style = `<style>td { vertical-align: ${align}; padding: 8px; max-width: 130px }</style>`;
    const text = await printed(`${style}<table>${rows.replace("Oak shelf", long)}</table>`);
    expect(text).toBe(TABLE.replace("Oak shelf", long));
  });

  test("a description under an item does not end the table", async () => {
    const text = await printed(`<table>${rows.replace("<tr><td>Brass", "<tr><td>oiled<tr><td>Brass")}</table>`);
    expect(text).toBe(TABLE.replace("| Brass", "| oiled |  |  |  |\n| Brass"));
  });

  test("a raised figure does not join the number before it", async () => {
    const text = await printed(
      "<p>It is 10<sup>12</sup> at most, and the fee is 500<sup>1</sup> for H<sub>2</sub>O</p>",
    );
    expect(text).toMatch(/^It is 10\^12 at most, and the fee is 500\^1 for H2 ?O$/);
  });

  test("two columns of prose are read one after the other", async () => {
    const prose = Array.from({ length: 30 }, (_, n) => `The clerk wrote down entry ${n} in the book.`).join(" ");
    expect(unwrapped(await printed(`<p style="columns: 2">${prose}</p>`)).replace(/\s+/g, " ")).toBe(prose);
  });
});
