// Ten-page PDFs through `batch`, beside PDFium's extraction of their text alone: node bench/documents.js [FILES] [ROUNDS]
// Chromium prints the PDFs. The model is simulated and answers at once, and the store and the output are on.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { apart, timed } from "./support/apart.js";
import { median, spread, target } from "./support/targets.js";

const SCRIPT = fileURLToPath(import.meta.url);
const PAGES = 10;
/** Each file is one of these. Its row's own question keeps any two rows from sharing a reply. */
const PRINTED = 20;

const SIDES = {
  async library(folder) {
    const { startPdfium } = await import("../dist/files/formats/pdfium.js");
    const { c, heap } = await startPdfium();
    for (const file of readdirSync(join(folder, "pdfs"))) {
      const bytes = readFileSync(join(folder, "pdfs", file));
      const data = c.malloc(bytes.length);
      heap.HEAPU8.set(bytes, data);
      const document = c.FPDF_LoadMemDocument(data, bytes.length, 0);
      if (c.FPDF_GetPageCount(document) !== PAGES) throw new Error(`${file} does not have ${PAGES} pages.`);
      for (let index = 0; index < PAGES; index++) {
        const page = c.FPDF_LoadPage(document, index);
        const text = c.FPDFText_LoadPage(page);
        const count = c.FPDFText_CountChars(text);
        const buffer = c.malloc(2 * count + 2);
        c.FPDFText_GetText(text, 0, count, buffer);
        Buffer.from(heap.HEAPU8.buffer, buffer, 2 * count).toString("utf16le");
        c.free(buffer);
        c.FPDFText_ClosePage(text);
        c.FPDF_ClosePage(page);
      }
      c.FPDF_CloseDocument(document);
      c.free(data);
    }
  },

  async batch(folder, scratch) {
    const { batch } = await import("../dist/eval/index.js");
    const { openStore } = await import("../dist/store/index.js");
    const { instantModel } = await import("./support/instant.js");
    const store = openStore(scratch);
    const options = { fileColumn: "file", method: "io", store, out: join(scratch, "out.csv") };
    const { rows, data } = await batch(join(folder, "rows.csv"), {
      ...options,
      model: instantModel(() => "Answer: 1"),
    });
    if (rows.answered !== data.rows) throw new Error(`Only ${rows.answered} rows were answered.`);
    store.close();
  },
};

function reportOf(seed) {
  const words = "the supplier delivered all goods on time and each order was checked against its invoice".split(" ");
  const next = () => {
    seed = (seed * 48271) % 2147483647;
    return seed;
  };
  const times = (count, make) => Array.from({ length: count }, make);
  const phrase = (length) => times(length, () => words[next() % words.length]).join(" ");
  const row = () => `<tr><td>${phrase(3)}<td>${next() % 100}<td>${(next() % 90_000) / 100}`;
  const page = (_, at) => `<section style="break-after: page"><h2>Part ${at + 1}</h2>
    ${times(4, () => `<p>${phrase(90)}.</p>`).join("")}
    <table width="100%"><tr><th>Item<th>Quantity<th>Amount${times(10, row).join("")}</table></section>`;
  return times(PAGES, page).join("");
}

async function writeFiles(folder, count) {
  const { launchChromium } = await import("../test/support/chromium.js");
  const browser = await launchChromium();
  const page = await browser.newPage();
  mkdirSync(join(folder, "pdfs"));
  for (let first = 0; first < PRINTED; first++) {
    await page.setContent(reportOf(first + 1));
    const pdf = await page.pdf();
    for (let n = first; n < count; n += PRINTED) writeFileSync(join(folder, "pdfs", `${n}.pdf`), pdf);
  }
  await browser.close();
  const rows = Array.from({ length: count }, (_, n) => `pdfs/${n}.pdf,What is amount ${n}?\n`);
  writeFileSync(join(folder, "rows.csv"), `file,question\n${rows.join("")}`);
}

const [first = 1000, ...rest] = process.argv.slice(2);
if (Object.hasOwn(SIDES, first)) {
  const time = await timed(() => SIDES[first](...rest));
  console.log(JSON.stringify({ ...time, megabytes: process.resourceUsage().maxRSS / 1024 }));
} else {
  const folder = mkdtempSync(join(tmpdir(), "coppice-bench-"));
  try {
    await writeFiles(folder, Number(first));
    const rounds = Array.from({ length: Number(rest[0] ?? 3) }, () => ({
      library: apart(SCRIPT, "library", folder),
      batch: apart(SCRIPT, "batch", folder),
    }));
    const cpu = (side) => median(rounds.map((round) => round[side].cpuSeconds)).toFixed(1);
    const ratio = (figure) => spread(rounds.map(({ library, batch }) => batch[figure] / library[figure]));
    console.log(`${first} PDFs: ${cpu("library")} s of CPU to extract, and ${cpu("batch")} s for the whole batch`);
    console.log(`The whole batch takes ${ratio("cpuSeconds").text} the CPU, and ${ratio("seconds").text} the time`);
    target("CPU time of the whole batch, over the library's", ratio("cpuSeconds").median, { most: 1.2 });
    target("Peak memory in MB", Math.max(...rounds.map(({ batch }) => batch.megabytes)), { most: 500 });
  } finally {
    rmSync(folder, { recursive: true });
  }
}
