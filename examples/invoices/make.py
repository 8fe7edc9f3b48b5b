"""Writes the invented invoices and their labels. Needs: pip install reportlab python-docx xlsxwriter"""
import datetime as dt, html, os, random
import docx, xlsxwriter
from reportlab.pdfgen.canvas import Canvas

os.chdir(os.path.dirname(os.path.abspath(__file__)))
os.makedirs("files", exist_ok=True)
random.seed(1)

INVOICES, LABELLED = 30, 24
VENDORS = ["Alder Print", "Brindle Freight", "Corvid Labs", "Dunmore Paper", "Elmstead Foods", "Fennel Studio"]
GOODS = ["Toner", "Pallets", "Cables", "Catering", "Repairs", "Design"]


def invoice(index):
    """Its lines of text, and its label. Some have a second date, or an amount paid, beside the ones that are wanted."""
    vendor, day = random.choice(VENDORS), dt.date(2026, 1, 5) + dt.timedelta(random.randrange(300))
    number = random.choice(["{:06}", "INV-{}", "A/{}"]).format(random.randrange(100, 9999))
    written = lambda date, form=random.choice(["%Y-%m-%d", "%-d %B %Y", "%b %-d, %Y"]): date.strftime(form)
    net, tax = random.randrange(40, 2400) * 100, random.choice([5, 19, 20])
    total = net * (100 + tax) // 100
    money = lambda cents: f"{cents / 100:,.2f}"
    lines = [vendor, f"Invoice {number}", "Bill to: Harbour Books", f"Issued {written(day)}"]
    if index % 2:
        lines.append(f"Due {written(day + dt.timedelta(30))}")
    lines += [f"{random.choice(GOODS)}: {money(net)}", f"Tax {tax}%: {money(total - net)}", f"Total: {money(total)}"]
    if index % 5 == 0:
        lines.append(f"Paid 25.00, still owed {money(total - 2500)}")
    return lines, [vendor, number, day, total / 100]


def save(index, lines):
    path = f"files/{index:02}." + ("docx" if index == 4 else "html" if index % 3 == 0 else "pdf")
    if path.endswith("pdf"):
        page = Canvas(path, invariant=True)
        for at, line in enumerate(lines):
            page.drawString(72, 760 - 24 * at, line)
        page.save()
    elif path.endswith("docx"):
        document = docx.Document()
        for line in lines:
            document.add_paragraph(line)
        document.save(path)
    else:
        body = "".join(f"<p>{html.escape(line)}</p>\n" for line in lines[1:])
        open(path, "w").write(f'<!doctype html>\n<html lang="en">\n<h1>{lines[0]}</h1>\n{body}</html>\n')
    return path


with xlsxwriter.Workbook("labels.xlsx") as book:
    sheet = book.add_worksheet("Checked")
    sheet.set_column(0, 4, 16)
    sheet.write_row(0, 0, ["File", "Vendor", "Number", "Issued", "Total"], book.add_format({"bold": True}))
    formats = [book.add_format({"num_format": one}) for one in ["@", "@", "dd/mm/yyyy", "#,##0.00"]]
    for index in range(1, INVOICES + 1):
        lines, label = invoice(index)
        sheet.write(index, 0, save(index, lines))
        for at, value in enumerate(label if index <= LABELLED else []):
            sheet.write(index, at + 1, value, formats[at])
