"""Writes the workbooks beside it. Needs LibreOffice, and: pip install openpyxl xlsxwriter pandas xlwt msoffcrypto-tool"""
import datetime as dt, os, shutil, subprocess, tempfile
import openpyxl, pandas, xlsxwriter, xlwt
from msoffcrypto.format.ooxml import OOXMLFile

os.chdir(os.path.dirname(os.path.abspath(__file__)))

HEADER = ["id", "account", "due", "amount", "share", "paid", "question", "answer"]
FORMATS = ["00000", None, "dd/mm/yyyy", '#,##0.00\\ [$€-407]', "0.0%", None, None, None]
ROWS = [
    [42, 123456789012345, dt.date(2026, 3, 4), 1234.5, 0.125, True, "Größe & <Gewicht>?\nZweite Zeile", 18],
    [7, "00123456789012345678", dt.date(2025, 12, 31), -0.5, 1, False, "=1+1 is what?", 0.3],
]
FORMULAS = ["=6*3", "=0.1+0.2"]


def libreoffice(source, target):
    with tempfile.TemporaryDirectory() as folder:
        kind = target.rsplit(".")[-1]
        profile = f"-env:UserInstallation=file://{folder}/profile"
        subprocess.run(["soffice", profile, "--headless", "--convert-to", kind, "--outdir", folder, source], check=True)
        shutil.move(f"{folder}/{source.rsplit('.')[0]}.{kind}", target)


def with_openpyxl(path, formulas=False, epoch=None):
    """A title above the header, an empty first column, a sheet of notes before the rows and a hidden one."""
    book = openpyxl.Workbook()
    if epoch:
        book.epoch = epoch
    book.active.title = "Read me"
    book.active["A1"] = "Checked in March"
    sheet = book.create_sheet("Orders")
    sheet["B1"] = "Open orders"
    sheet.merge_cells("B1:I1")
    for y, row in enumerate([HEADER, *ROWS]):
        for x, value in enumerate(row):
            cell = sheet.cell(y + 3, x + 2, value)
            if isinstance(value, str):
                cell.data_type = "s"
            if y and FORMATS[x]:
                cell.number_format = FORMATS[x]
        if y and formulas:
            sheet.cell(y + 3, 9, FORMULAS[y - 1])
    old = book.create_sheet("Old")
    old.append(HEADER)
    old.sheet_state = "hidden"
    book.save(path)


with_openpyxl("openpyxl.xlsx")
with_openpyxl("mac-1904.xlsx", epoch=openpyxl.utils.datetime.CALENDAR_MAC_1904)
with_openpyxl("uncalculated.xlsx", formulas=True)
libreoffice("uncalculated.xlsx", "libreoffice.xlsx")
libreoffice("openpyxl.xlsx", "libreoffice.ods")

# In this mode, text is written inside the cells and not in a shared table.
with xlsxwriter.Workbook("xlsxwriter.xlsx", {"constant_memory": True, "strings_to_formulas": False}) as book:
    sheet = book.add_worksheet()
    sheet.write_row(0, 0, HEADER)
    for y, row in enumerate(ROWS):
        for x, value in enumerate(row[:-1]):
            sheet.write(y + 1, x, value, FORMATS[x] and book.add_format({"num_format": FORMATS[x]}))
        sheet.write_formula(y + 1, 7, FORMULAS[y], None, [18, 0.1 + 0.2][y])

pandas.DataFrame(
    {"question": ["When?", "And then?"], "answer": pandas.to_datetime(["2026-03-04 00:00", "2026-03-05 14:30"])}
).to_excel("pandas.xlsx", engine="openpyxl")

with xlsxwriter.Workbook("layouts.xlsx") as book:
    shown = lambda pattern: book.add_format({"num_format": pattern})
    sheet = book.add_worksheet("Merged")
    sheet.write_row(0, 0, ["topic", "question", "answer", "note"])
    sheet.merge_range("A2:A3", "billing", None)
    sheet.write_rich_string("B2", "Is it ", book.add_format({"bold": True}), "due", "?")
    sheet.write_column("C2", ["yes", "no"])
    sheet.write_formula("D2", '=IF(TRUE,"","x")', None, " ")
    sheet.write("B3", "Is it paid?")
    sheet.set_row(2, None, None, {"hidden": True})

    sheet = book.add_worksheet("Labels")
    sheet.write_row(0, 0, ["question", "answer"])
    money = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)'
    cells = [(46085, 14), (46085, "dd/mm/yyyy"), (-1234.499, money), (1.234, "0.000"), (42, "00000"), (0.25, "0%"), (1.5, "[h]:mm")]
    for y, (value, pattern) in enumerate(cells):
        sheet.write(y + 1, 0, f"Question {y + 1}?")
        sheet.write(y + 1, 1, value, shown(pattern))

    sheet = book.add_worksheet("Fields")
    sheet.write_row(0, 0, ["text", "Number", "Due", "Total", "Paid"])
    sheet.write("A2", "Invoice 00042")
    for x, (value, pattern) in enumerate([(42, "00000"), (46085, "dd/mm/yyyy"), (1234.5, money), (True, 0)]):
        sheet.write(1, x + 1, value, shown(pattern))

book = xlwt.Workbook()
book.add_sheet("Orders").write(0, 0, "question")
book.save("old.xls")

with open("pandas.xlsx", "rb") as plain, open("encrypted.xlsx", "wb") as locked:
    OOXMLFile(plain).encrypt("secret", locked)

# An output of Coppice's, as a person leaves it: corrected, sorted, reformatted, and behind a sheet of their own.
with tempfile.TemporaryDirectory() as folder:
    write = f"import('jiti').then(j => j.createJiti(process.cwd() + '/').import('./answers.js')).then(m => m.writeAnswers('{folder}/a.xlsx'))"
    subprocess.run(["node", "-e", write], check=True)
    book = openpyxl.load_workbook(f"{folder}/a.xlsx")
sheet = book["Answers"]
column = {cell.value: cell.column for cell in sheet[1]}
sheet.cell(3, column["code"]).value = "00123"
sheet.cell(3, column["total"]).value = 99.5
sheet.cell(2, column["confidence"]).number_format = "0%"
sheet.move_range("A2:Z2", rows=2)
book.create_sheet("Notes", 0)["A1"] = "Ask about the second order"
book.save("corrected-openpyxl.xlsx")
libreoffice("corrected-openpyxl.xlsx", "corrected-libreoffice.xlsx")
