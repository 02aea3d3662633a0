"""The workbook: a summary, plain tables of everything, and a sheet for each system."""

import io
from tempfile import TemporaryDirectory

import xlsxwriter

from results.reports.forms.palette import OFFICE_FONT
from results.reports.forms.worksheet import Book, Sheet
from results.reports.logo import fitting_scale
from results.reports.model import Chart, Column, Report, Section, Table
from results.reports.text import joined, width

MOST_ROWS = 1_000_000  # Excel's own limit is a little higher.
_FONT = {"font_name": OFFICE_FONT, "font_size": 10}
_LABEL_WIDTH, _FIGURE_WIDTH, _PROSE_COLUMNS = 42, 15, 6
_WIDEST_UNWRAPPED = 120


def render(report: Report) -> bytes:
    content = io.BytesIO()
    # Rows go to disk as they are written, so each sheet is filled from the top down.
    options = {"constant_memory": True, "default_format_properties": _FONT}
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as scratch,  # XlsxWriter litters on errors.
        xlsxwriter.Workbook(content, options | {"tmpdir": scratch}) as workbook,
    ):
        workbook.set_properties({"title": report.title})
        book = Book(workbook)
        _summary(Sheet(book, "Summary"), report)
        plain: dict[str, _PlainSheet] = {}
        for section in report.sheets():
            if section.key == "data":
                plain.setdefault(section.title, _PlainSheet(book, section.title)).add(section)
            else:
                _section(Sheet(book, section.title), section)
    return content.getvalue()


def _summary(sheet: Sheet, report: Report) -> None:
    sheet.cells.fit_to_pages(1, 1)
    sheet.cells.hide_gridlines(2)
    sheet.set_widths([_LABEL_WIDTH, *[_FIGURE_WIDTH] * (_PROSE_COLUMNS - 1)])
    if report.logo:
        scale = fitting_scale(report.logo, 240, 56)
        picture = {"image_data": io.BytesIO(report.logo), "x_scale": scale, "y_scale": scale}
        sheet.cells.insert_image(0, 0, "logo.png", picture | {"description": "Logo"})
        sheet.row = 3
    sheet.prose(report.title, "accent", 20, bold=True)
    sheet.prose(joined(report.dateline, report.scope, by=" · "), "muted")
    sheet.prose(report.question, size=11, italic=True)
    sheet.heading(report.headline)
    sheet.prose(" ".join(report.answer), size=11)
    sheet.items(report.figures)
    if report.recommendation:
        sheet.heading("Recommendation")
        sheet.prose(report.recommendation, size=11)
    for block in filter(None, (report.impact, *report.panels, *report.trends)):
        sheet.block(block)
    sheet.heading(report.trust.title)
    sheet.prose(joined(report.basis, report.trust.note, by=" "))
    sheet.items(report.trust.items)
    sheet.row += 1
    sheet.prose(report.credit and f"Figures from {report.credit}", "muted", 9)


def _section(sheet: Sheet, section: Section) -> None:
    sheet.cells.hide_gridlines(2)
    tables = [block for block in section.blocks if isinstance(block, Table)]
    count = max([len(table.columns) for table in tables], default=0)
    widths = [_LABEL_WIDTH, *[_FIGURE_WIDTH] * (max(count, _PROSE_COLUMNS) - 1)]
    for table in tables:
        for place, needed in enumerate(_widths(table)):
            widths[place] = max(widths[place], needed)
    sheet.set_widths(widths)
    sheet.prose(section.title, "accent", 16, bold=True)
    sheet.prose(section.lead, "muted")
    for block in sorted(section.blocks, key=lambda block: isinstance(block, Chart)):
        sheet.block(block)
    sheet.cells._opt_close()  # Or a fleet would hold a temporary file open for each system.


def _widths(table: Table, *, wraps: bool = True) -> list[int]:
    def needed(place: int, column: Column) -> int:
        if column.numeric:
            return _FIGURE_WIDTH
        texts = {column.label, *(line.entries[place].text for line in table.lines)}
        most = (72 if column.style == "code" else 50) if wraps else _WIDEST_UNWRAPPED
        return min(max(map(width, texts)) + 4, most)

    return [needed(place, column) for place, column in enumerate(table.columns)]


class _PlainSheet:
    """A table to filter and pivot. It arrives in pieces, and goes on in a new sheet when full."""

    def __init__(self, book: Book, title: str) -> None:
        self.book, self.title = book, title
        self.sheet: Sheet | None = None

    def add(self, piece: Section) -> None:
        (table,) = piece.blocks
        assert isinstance(table, Table)
        for line in table.lines:
            if self.sheet is None or self.sheet.row > MOST_ROWS:
                self.sheet = self.start(table)
            for place, entry in enumerate(line.entries):
                self.sheet.entry(place, entry, table.columns[place])
            self.sheet.row += 1
        if self.sheet:
            self.sheet.set_widths(list(map(max, self.sheet.widths, _widths(table, wraps=False))))
            self.sheet.cells.autofilter(0, 0, self.sheet.row - 1, len(table.columns) - 1)

    def start(self, table: Table) -> Sheet:
        sheet = Sheet(self.book, self.title)
        sheet.set_widths(_widths(table))
        sheet.cells.freeze_panes(1, 0)
        sheet.cells.repeat_rows(0)
        sheet.header(table.columns)
        return sheet
