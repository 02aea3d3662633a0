"""Text, tables and native charts on a slide. Positions and sizes are in points."""

import io
import math
from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import xlsxwriter
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from results.reports.forms.palette import COLOURS, fill_colour, text_colour
from results.reports.model import Chart, LineChart, Table
from results.reports.text import joined, printable, short_name, width

_DASHES = {"solid": MSO_LINE.SOLID, "dash": MSO_LINE.DASH, "dot": MSO_LINE.ROUND_DOT}
_LETTER, _LEADING = 0.54, 1.2  # Of the font's size. PowerPoint fits text only once it is edited.
_WRAPS_FROM = 30
_PLAIN_TABLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def emu(self) -> list[int]:
        return [Pt(each) for each in self]

    def columns(self, count: int, gap: float) -> list["Box"]:
        each = (self.width - gap * (count - 1)) / count
        return [self._replace(left=self.left + n * (each + gap), width=each) for n in range(count)]

    def inset(self, by: float) -> "Box":
        return Box(self.left + by, self.top + by, self.width - 2 * by, self.height - 2 * by)


class Words(NamedTuple):
    """A paragraph."""

    text: str
    size: float
    colour: str = COLOURS["ink"]
    bold: bool = False
    before: float = 0


def _height(paragraphs: Sequence[Words], room: float, scale: float) -> float:
    def lines(words: Words) -> int:
        return math.ceil(width(words.text) * words.size * scale * _LETTER / room)

    return sum(scale * (each.before + lines(each) * each.size * _LEADING) for each in paragraphs)


def write(frame: Any, box: Box, paragraphs: Sequence[Words], align: Any = PP_ALIGN.LEFT) -> None:
    """Shrinks the text until it fits the box."""
    paragraphs, scale = [each for each in paragraphs if each.text], 1.0
    while scale > 0.3 and _height(paragraphs, box.width, scale) > box.height:
        scale -= 0.04
    frame.word_wrap = True
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    for place, words in enumerate(paragraphs):
        paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
        paragraph.alignment, paragraph.space_before = align, Pt(words.before * scale * bool(place))
        _run(paragraph, words._replace(size=round(words.size * scale * 2) / 2))


def _run(paragraph: Any, words: Words) -> None:
    run = paragraph.add_run()
    shown = words.text.replace(" %", "\xa0%") if len(words.text) > _WRAPS_FROM else words.text
    run.text, run.font.size, run.font.bold = printable(shown), Pt(words.size), words.bold
    run.font.color.rgb = RGBColor.from_string(words.colour)


def text(
    slide: Any, box: Box, *paragraphs: Words, align: Any = PP_ALIGN.LEFT, anchor: Any = None
) -> None:
    if any(each.text for each in paragraphs):
        frame = slide.shapes.add_textbox(*box.emu).text_frame
        frame.vertical_anchor = anchor
        write(frame, box, paragraphs, align)


def paint(fill: Any, colour: str) -> None:
    fill.solid()
    fill.fore_color.rgb = RGBColor.from_string(colour)


def rectangle(slide: Any, box: Box, colour: str) -> None:
    shape = slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *box.emu)
    paint(shape.fill, colour)
    shape.line.fill.background()
    shape.element.remove(shape.element.xpath("p:style")[0])  # With it goes the theme's shadow.


def table(slide: Any, box: Box, data: Table) -> None:
    rows = len(data.lines) + 1
    height = min(box.height / rows, 44)
    grid = slide.shapes.add_table(
        rows, len(data.columns), *box._replace(height=height * rows).emu
    ).table
    grid._tbl.tblPr[0].text = _PLAIN_TABLE
    for place, (column, room) in enumerate(zip(data.columns, _widths(data, box), strict=True)):
        grid.columns[place].width = Pt(room)
        texts = [Words(column.full_label, 13, COLOURS["white"], True)]
        for line in data.lines:
            entry = line.entries[place]
            texts.append(Words(entry.marked, 13, text_colour(entry.verdict), bool(entry.verdict)))
        for row, words in enumerate(texts):
            cell = grid.cell(row, place)
            cell.vertical_anchor, cell.margin_top, cell.margin_bottom = MSO_ANCHOR.MIDDLE, 0, 0
            paint(cell.fill, COLOURS["accent" if not row else "white" if row % 2 else "soft"])
            align = PP_ALIGN.RIGHT if column.numeric else PP_ALIGN.LEFT
            fits = Box(0, 0, room - 14, height if column.style == "text" else 16)
            write(cell.text_frame, fits, [words._replace(text=words.text or " ")], align)


def _widths(data: Table, box: Box) -> list[float]:
    """Text shares what figures and units leave, in proportion to its length."""
    needs = [
        min(max(len(column.label), *(width(line.entries[at].marked) for line in data.lines)), 50)
        for at, column in enumerate(data.columns)
    ]
    prose = [column.style == "text" for column in data.columns]
    fixed = [
        0 if flag else min(need * 8 + 20, 120) for need, flag in zip(needs, prose, strict=True)
    ]
    share = (box.width - sum(fixed)) / sum(compress(needs, prose))
    return [room or need * share for room, need in zip(fixed, needs, strict=True)]


def chart(slide: Any, box: Box, data: Chart) -> None:
    """A chart for each panel, on one scale. The first carries the rows' names."""
    labels = [short_name(row.full_label, 72) for row in data.rows]
    names = min(max(map(width, labels)) * 12 * _LETTER + 16, box.width * 0.34)
    head = 34 * any(data.panels)
    body = Box(box.left + names, box.top + head, box.width - names, box.height - head)
    for place, area in enumerate(body.columns(len(data.panels), 10)):
        title = Words(data.panels[place], 14, bold=True)
        text(slide, area._replace(top=box.top, height=head), title, align=PP_ALIGN.CENTER)
        rectangle(slide, area, COLOURS["soft"])
        margin = 0 if place else names
        whole = area._replace(left=area.left - margin, width=area.width + margin)
        drawn = _panel(slide, whole, data, place, labels)
        _axes(drawn, data, area.width, named=not place)
        drawn.font.size = Pt(12 if max(map(width, labels)) < 46 else 10)
        _set_plot_area(drawn, margin / whole.width)


def _panel(slide: Any, box: Box, data: Chart, place: int, labels: Sequence[str]) -> Any:
    bars = [row.bars[place] for row in data.rows]
    figures = _ChartData(number_format='0.0" %"')  # type: ignore[no-untyped-call]
    figures.categories = [printable(label) for label in labels]
    figures.add_series(printable(data.panels[place] or data.title), [bar.number for bar in bars])  # type: ignore[no-untyped-call]
    frame = slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *box.emu, figures)
    frame.element.xpath(".//p:cNvPr")[0].set("descr", joined(data.title, data.panels[place]))
    drawn = frame.chart
    drawn.has_legend = drawn.has_title = False
    plot = drawn.plots[0]
    plot.gap_width, plot.vary_by_categories = 55 if len(bars) > 4 else 130, False
    series = plot.series[0]
    series.invert_if_negative = False
    for row, bar in enumerate(bars):
        if bar.number is not None:
            point = series.points[row]
            paint(point.format.fill, fill_colour(bar.verdict))
            label = Words(
                bar.marked, 12 if len(data.panels) < 4 else 10, text_colour(bar.verdict), True
            )
            point.data_label.text_frame.word_wrap = False
            _run(point.data_label.text_frame.paragraphs[0], label)
    # Without this on each point, PowerPoint draws a bar below zero in white.
    for index in series._element.xpath("c:dPt/c:idx"):
        index.addnext(parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))
    return drawn


def _axes(drawn: Any, data: Chart, room: float, *, named: bool) -> None:
    rows, values = drawn.category_axis, drawn.value_axis
    rows.reverse_order, rows.major_tick_mark = True, XL_TICK_MARK.NONE
    rows.tick_label_position = XL_TICK_LABEL_POSITION.LOW if named else XL_TICK_LABEL_POSITION.NONE
    rows.format.line.color.rgb = RGBColor.from_string(COLOURS["muted"])
    values.visible = values.has_major_gridlines = False
    bars = [bar for row in data.rows for bar in row.bars if bar.number is not None]
    left, right = (
        8 + 6.2 * max((width(b.marked) for b in bars if ((b.number or 0) < 0) == below), default=0)
        for below in (True, False)
    )
    low, high = data.scale
    per_point = (high - low) / max(room - left - right, room / 5)
    values.minimum_scale, values.maximum_scale = low - left * per_point, high + right * per_point


def _set_plot_area(drawn: Any, left: float) -> None:
    """So that the panels' rows line up."""
    area = drawn._chartSpace.chart.plotArea
    for layout in area.xpath("c:layout"):
        area.remove(layout)
    settings = {"layoutTarget": "inner", "xMode": "edge", "yMode": "edge"}
    settings |= {"x": str(left), "y": "0.01", "w": str(1 - left), "h": "0.98"}
    inner = "".join(f'<c:{name} val="{value}"/>' for name, value in settings.items())
    area.insert(
        0,
        parse_xml(f"<c:layout {nsdecls('c')}><c:manualLayout>{inner}</c:manualLayout></c:layout>"),
    )


def lines(slide: Any, box: Box, data: LineChart) -> None:
    figures = _ChartData()  # type: ignore[no-untyped-call]
    figures.categories = [printable(place) for place in data.places]
    for curve in data.curves:
        figures.add_series(printable(curve.name), [point.number for point in curve.points])  # type: ignore[no-untyped-call]
    frame = slide.shapes.add_chart(XL_CHART_TYPE.LINE_MARKERS, *box.emu, figures)
    frame.element.xpath(".//p:cNvPr")[0].set("descr", printable(data.title))
    drawn = frame.chart
    drawn.has_title, drawn.has_legend, drawn.font.size = False, True, Pt(13)
    drawn.legend.position, drawn.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    drawn._chartSpace.xpath("c:chart/c:dispBlanksAs")[0].set("val", "span")
    for curve, series in zip(data.curves, drawn.plots[0].series, strict=True):
        line, marker = series.format.line, series.marker
        line.width, line.dash_style = Pt(2.5), _DASHES[curve.dash]
        series.smooth, marker.style, marker.size = False, XL_MARKER_STYLE.CIRCLE, 7
        for fill in (line.fill, marker.format.fill, marker.format.line.fill):
            paint(fill, curve.colour)
    across, up = drawn.category_axis, drawn.value_axis
    across.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    paint(up.major_gridlines.format.line.fill, COLOURS["line"])
    low, high, step = data.axis
    up.minimum_scale, up.maximum_scale, up.major_unit = low, high, step
    up.tick_labels.number_format = "#,##0" if high >= 1000 else "General"
    up.tick_labels.number_format_is_linked = False
    for axis, title in ((across, data.x_title), (up, data.y_title)):
        _run(axis.axis_title.text_frame.paragraphs[0], Words(title, 13, COLOURS["muted"]))


class _ChartData(CategoryChartData):
    @property
    def xlsx_blob(self) -> bytes:
        """The library's own workbook would take a name such as =1+1 for a formula."""
        content = io.BytesIO()
        options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
        with xlsxwriter.Workbook(content, options) as workbook:
            sheet = workbook.add_worksheet()
            sheet.write_column(1, 0, [category.label for category in self.categories])
            for place, series in enumerate(self, 1):
                sheet.write_column(0, place, [series.name, *series.values])
        return content.getvalue()
