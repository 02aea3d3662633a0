"""Prose, tables and charts on a sheet. Text is never taken for a formula."""

import math
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from results.reports.forms.palette import COLOURS, SERIES, fill_colour, text_colour
from results.reports.model import Block, Chart, Column, Entry, Item, LineChart, Listing, Table
from results.reports.text import one_line, printable, short_name, width

_NAME_ROOM, _A4 = 31, 9
_PERCENT = '{0}+#,##0.0" %"{1};{0}-#,##0.0" %"{1};{0}0.0" %"{1}'
_GRID = {"visible": True, "line": {"color": f"#{COLOURS['line']}"}}


class Book:
    def __init__(self, workbook: Any) -> None:
        self.workbook = workbook
        self.style = cache(self._style)
        self.names = {"history"}  # Excel keeps that name for itself.

    def _style(self, colour: str = COLOURS["ink"], **more: Any) -> Any:
        return self.workbook.add_format({"font_color": f"#{colour}", "valign": "top", **more})

    def add_sheet(self, title: str) -> Any:
        clean = one_line(re.sub(r"[\[\]:*?/\\'\U00010000-\U0010ffff]", " ", title))
        name, number = short_name(clean, _NAME_ROOM) or "System", 1
        while name.casefold() in self.names:
            number += 1
            name = f"{short_name(clean, _NAME_ROOM - 7)} ({number})"
        self.names.add(name.casefold())
        sheet = self.workbook.add_worksheet(name)
        sheet.set_paper(_A4)
        sheet.fit_to_pages(1, 0)
        return sheet


class Sheet:
    def __init__(self, book: Book, title: str) -> None:
        self.style, self.book, self.cells = book.style, book, book.add_sheet(title)
        self.row = 0
        self.widths: list[float] = []

    def set_widths(self, widths: Sequence[float]) -> None:
        self.widths = list(widths)
        for place, each in enumerate(widths):
            self.cells.set_column(place, place, each)
        if sum(widths) > 140:
            self.cells.set_landscape()

    def fit_row(self, *texts: tuple[str, float], size: float = 10) -> None:
        """Each text with the columns' width that it wraps in. Excel does not fit merged cells."""
        lines = max(
            sum(math.ceil(width(line) * size / 10.5 / room) or 1 for line in text.split("\n"))
            for text, room in texts
        )
        self.cells.set_row(self.row, min(lines * size * 1.3 + 3, 409))

    def merged(self, first: int, text: str, style: Any) -> None:
        self.cells.merge_range(self.row, first, self.row, len(self.widths) - 1, "", style)
        self.cells.write_string(self.row, first, printable(text), style)

    def prose(self, text: str, colour: str = "ink", size: float = 10, **more: Any) -> None:
        if text:
            self.fit_row((text, sum(self.widths)), size=size)
            self.merged(
                0, text, self.style(COLOURS[colour], font_size=size, text_wrap=True, **more)
            )
            self.row += 1

    def heading(self, text: str) -> None:
        self.row += 1
        self.prose(text, "accent", 13, bold=True)

    def entry(self, place: int, entry: Entry, column: Column, **more: Any) -> None:
        colour = text_colour(entry.verdict)
        if entry.number is not None:
            style = self.style(colour, num_format=_number_format(entry, column), **more)
            # Without the last bits' noise, a tie such as 2.25 shows as it does in the other forms.
            number = round(entry.number, 9) if column.style == "percent" else entry.number
            self.cells.write_number(self.row, place, number, style)
        elif entry.text:
            align = "right" if column.numeric else "left"
            style = self.style(colour, align=align, indent=int(column.style == "short"), **more)
            self.cells.write_string(self.row, place, printable(entry.text), style)

    def header(self, columns: Sequence[Column]) -> None:
        labels = [printable(column.full_label) for column in columns]
        self.fit_row(*((text, room * 0.7) for text, room in zip(labels, self.widths, strict=False)))
        look = {"bold": True, "text_wrap": True, "bg_color": f"#{COLOURS['accent']}"}
        for place, (column, label) in enumerate(zip(columns, labels, strict=True)):
            align, indent = "right" if column.numeric else "left", int(column.style == "short")
            style = self.style(COLOURS["white"], align=align, indent=indent, **look)
            self.cells.write_string(self.row, place, label, style)
        self.row += 1

    def table(self, table: Table) -> None:
        self.header(table.columns)
        group = ""
        for line in table.lines:
            if line.group and line.group != group:
                self.prose(line.group, "muted", bold=True, bg_color=f"#{COLOURS['soft']}")
            group = line.group
            self.fit_row(*((e.text, w) for e, w in zip(line.entries, self.widths, strict=False)))
            for place, (entry, column) in enumerate(zip(line.entries, table.columns, strict=True)):
                self.entry(place, entry, column, bold=line.strong, text_wrap=not column.numeric)
            self.row += 1

    def items(self, items: Sequence[Item]) -> None:
        for item in items:
            if not (label := item.full_label):
                self.prose(item.detail)
                continue
            first = 2 if item.figure.text else 1
            self.fit_row((label, self.widths[0] * 0.9), (item.detail, sum(self.widths[first:])))
            self.entry(0, Entry(label), Column(""), bold=True, text_wrap=True)
            self.entry(1, item.figure, Column("", "percent"), bold=True)
            self.merged(
                first, item.detail, self.style(text_wrap=True, align="left", indent=first - 1)
            )
            self.row += 1

    def block(self, block: Block) -> None:
        self.heading(block.title)
        if isinstance(block, Listing):
            self.items(block.items)
        else:
            top = self.row
            self.table(block if isinstance(block, Table) else block.as_table())
        self.prose(block.note, "muted", 9)
        if isinstance(block, Chart):
            self.chart(block, top)
        elif isinstance(block, LineChart):
            self.lines(block, top)

    def lines(self, data: LineChart, top: int) -> None:
        chart = self.book.workbook.add_chart({"type": "line"})
        for place, curve in enumerate(data.curves):
            colour = {"color": f"#{curve.colour}"}
            line = colour | {"width": 2, "dash_type": curve.dash.replace("dot", "round_dot")}
            marker = {"type": "circle", "fill": colour, "border": colour}
            chart.add_series(self._series(top, len(data.places), place, line=line, marker=marker))
        chart.set_x_axis({"name": data.x_title, "label_position": "low"})
        low, high, step = data.axis
        chart.set_y_axis({"major_gridlines": _GRID, "min": low, "max": high, "major_unit": step})
        chart.set_legend({"position": "bottom"})
        chart.show_blanks_as("span")
        self._insert(chart, data.title, 17)

    def chart(self, data: Chart, top: int) -> None:
        chart, single = self.book.workbook.add_chart({"type": "bar"}), len(data.panels) == 1
        verdicts = [{"fill": {"color": f"#{fill_colour(r.bars[0].verdict)}"}} for r in data.rows]
        for place in range(len(data.panels)):
            look = {"fill": {"color": f"#{SERIES[place]}"}, "points": verdicts if single else None}
            chart.add_series(self._series(top, len(data.rows), place, gap=60, **look))
        chart.set_y_axis({"reverse": True, "label_position": "low", "major_tick_mark": "none"})
        low, high = data.scale
        ends = {"min": None if low else 0, "max": None if high else 0}
        chart.set_x_axis({"num_format": 'General" %"', "major_gridlines": _GRID, **ends})
        chart.set_legend({"none": True} if single else {"position": "bottom"})
        rows = 5 + math.ceil(len(data.rows) * (1 + 0.25 * len(data.panels)))
        self._insert(chart, data.title, rows)

    def _series(self, top: int, rows: int, place: int, **look: Any) -> dict[str, Any]:
        """A column of figures, from the table whose header is in row `top`."""
        name, column = self.cells.name, place + 1
        return look | {
            "name": [name, top, column],
            "categories": [name, top + 1, 0, top + rows, 0],
            "values": [name, top + 1, column, top + rows, column],
        }

    def _insert(self, chart: Any, description: str, rows: int) -> None:
        chart.set_title({"none": True})
        chart.set_chartarea({"border": {"none": True}})
        chart.set_size({"width": min(sum(self.widths) * 7, 820), "height": rows * 20})
        self.cells.insert_chart(self.row, 0, chart, {"description": description})
        self.row += rows


def _number_format(entry: Entry, column: Column) -> str:
    """A bound's sign, a doubt and a warning's number show beside the number, which stays one."""
    before = {"above": '"> "', "at_least": '"≥ "', "at_most": '"≤ "'}.get(entry.bound or "", "")
    if column.style != "percent":
        return before + ("#,##0" if abs(entry.number or 0) >= 1000 else "General")
    after = " ?" * entry.hedged + (entry.marks and f" [{entry.marks}]")
    return _PERCENT.format(before, after and f'"{after}"')
