"""A few slides, with text, tables and charts that can be edited."""

import io
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from pptx import Presentation
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.util import Pt

from results.reports.forms import slide_shapes as shapes
from results.reports.forms.palette import COLOURS, OFFICE_FONT, fill_colour, text_colour
from results.reports.forms.slide_shapes import Box, Words
from results.reports.logo import fitting_scale
from results.reports.model import Chart, Item, LineChart, Listing, Report, Table
from results.reports.text import joined, short_text

WIDTH, HEIGHT = 960, 540
TITLE, BODY, NOTE = Box(48, 26, 740, 52), Box(48, 100, 864, 372), Box(48, 478, 864, 30)
ACCENT, MUTED, SOFT, WHITE = (COLOURS[name] for name in ("accent", "muted", "soft", "white"))
_TITLE_ONLY = 5
_OWN_CHARTS = ("capacity", "history")  # Sections whose chart is of the whole study.
_COLOUR_KEY = "Orange is worse, blue is better, grey is neither."
_MARK_KEY = "A number in brackets points to a data warning."


def render(report: Report) -> bytes:
    deck = _Deck(report)
    deck.cover()
    deck.answer()
    if report.impact:
        deck.chart(report.impact.title, report.impact)
    deck.panels()
    for chart in report.trends:
        deck.lines(chart)
    deck.closer_look()
    if (sweeps := report.section("sweeps")) and isinstance(sweeps.blocks[0], LineChart):
        deck.lines(sweeps.blocks[0])
    if changes := report.section("changes"):
        assert isinstance(changes.blocks[0], Table)
        shapes.table(deck.slide(changes.title, changes.lead), BODY, changes.blocks[0])
    deck.trust()
    deck.closing()
    content = io.BytesIO()
    deck.file.save(content)
    return content.getvalue()


class _Deck:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.file: Any = Presentation()
        self.file.slide_width, self.file.slide_height = Pt(WIDTH), Pt(HEIGHT)
        about = self.file.core_properties
        about.title, about.comments, about.last_modified_by = report.title, "", "Benchsite"
        about.created = about.modified = datetime.now(UTC)
        theme = self.file.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        theme._blob = theme.blob.replace(b'"Calibri"', f'"{OFFICE_FONT}"'.encode())
        # The library's template is 4:3. Its layouts are widened for slides that people add.
        for page in (self.file.slide_master, *self.file.slide_layouts):
            for offset in page.element.xpath(".//p:sp//a:off"):
                offset.x = offset.x * 4 // 3
            for extent in page.element.xpath(".//p:sp//a:xfrm/a:ext"):
                extent.cx = extent.cx * 4 // 3

    def titled(self, box: Box, title: Words) -> Any:
        slide = self.file.slides.add_slide(self.file.slide_layouts[_TITLE_ONLY])
        shape = slide.shapes.title
        shape.left, shape.top, shape.width, shape.height = box.emu
        shape.text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM
        shapes.write(shape.text_frame, box, [title])
        return slide

    def slide(self, title: str, note: str = "", colour: str = ACCENT) -> Any:
        slide = self.titled(TITLE, Words(title, 26, colour, True))
        shapes.rectangle(slide, Box(BODY.left, 84, BODY.width, 1.5), ACCENT)
        shapes.text(slide, NOTE, Words(note, 11, MUTED))
        footer = joined(short_text(self.report.title, 90), self.report.dateline, by=" · ")
        shapes.text(slide, Box(BODY.left, 514, 800, 14), Words(footer, 9, MUTED))
        number = Words(str(len(self.file.slides)), 9, MUTED)
        shapes.text(slide, Box(872, 514, 40, 14), number, align=PP_ALIGN.RIGHT)
        self.logo(slide, Box(802, 34, 110, 38))
        return slide

    def logo(self, slide: Any, box: Box) -> None:
        if logo := self.report.logo:
            picture = slide.shapes.add_picture(io.BytesIO(logo), 0, Pt(box.top))
            scale = fitting_scale(logo, box.width, box.height)
            picture.width, picture.height = (Pt(side * scale) for side in picture.image.size)
            picture.left = Pt(box.left + box.width) - picture.width
            picture.element.xpath(".//p:cNvPr")[0].set("descr", "Logo")

    def cover(self) -> None:
        report = self.report
        slide = self.titled(Box(64, 120, 832, 140), Words(report.title, 44, WHITE, True))
        shapes.paint(slide.background.fill, ACCENT)
        line = COLOURS["line"]
        shapes.text(slide, Box(64, 280, 832, 120), Words(report.question, 22, line))
        shapes.rectangle(slide, Box(0, 420, WIDTH, 120), WHITE)
        shapes.text(
            slide,
            Box(64, 444, 640, 80),
            Words(f"Performance impact report · {report.dateline}", 16, ACCENT, True),
            Words(report.scope, 13, MUTED, before=4),
            Words(report.credit and f"Figures from {report.credit}", 11, MUTED, before=4),
        )
        self.logo(slide, Box(726, 450, 170, 58))

    def answer(self) -> None:
        report = self.report
        slide = self.slide(report.headline, report.basis, text_colour(report.verdict))
        sentences = [Words(each, 21, before=10) for each in report.answer]
        shapes.text(slide, BODY._replace(top=108, height=200), *sentences)
        if report.figures:
            tiles = BODY._replace(top=330, height=130).columns(len(report.figures), 12)
            for box, item in zip(tiles, report.figures, strict=True):
                _tile(slide, box, item)

    def chart(self, title: str, chart: Chart) -> None:
        marked = any(bar.marks for row in chart.rows for bar in row.bars)
        slide = self.slide(title, joined(chart.note, _COLOUR_KEY, _MARK_KEY * marked, by=" "))
        height = min(BODY.height, 60 + 90 * len(chart.rows))
        box = BODY._replace(top=BODY.top + (BODY.height - height) / 3, height=height)
        shapes.chart(slide, box, chart)

    def lines(self, chart: LineChart) -> None:
        shapes.lines(self.slide(chart.title, chart.note), BODY, chart)

    def panels(self) -> None:
        slide = self.slide(
            "What is new, and what is still open"
            if self.report.course
            else "Where it hits, and where it does not"
        )
        for box, panel in zip(BODY.columns(3, 16), self.report.panels, strict=True):
            shapes.rectangle(slide, box, SOFT)
            shapes.text(slide, box.inset(16), *_panel_words(panel))

    def closer_look(self) -> None:
        """At capacity where it was measured, or else at the system with the largest loss."""
        found = [
            (section, block)
            for section in self.report.sections
            for block in section.blocks
            if isinstance(block, Chart)
        ]
        if not found:
            return
        section, chart = min(
            found, key=lambda each: (each[0].key not in _OWN_CHARTS, -_loss(each[1]))
        )
        is_own = section.key in _OWN_CHARTS
        self.chart(chart.title if is_own else f"A closer look: {section.title}", chart)

    def trust(self) -> None:
        trust = self.report.trust
        paragraphs = [Words(joined(self.report.basis, trust.note, by=" "), 20)]
        for item in trust.items:
            colour = COLOURS["warn" if item.number else "muted"]
            paragraphs.append(Words(item.full_label, 18, colour, True, before=18))
            paragraphs.append(Words(item.detail, 16, before=2))
        slide = self.slide(trust.title)
        shapes.text(slide, BODY._replace(top=108), *paragraphs, *self.method(len(trust.items) < 2))

    def method(self, wanted: bool) -> Iterator[Words]:
        section = self.report.section("method")
        if not section or not wanted:
            return
        yield Words(section.title, 18, ACCENT, True, before=24)
        for block in section.blocks:
            for item in block.items if isinstance(block, Listing) else ():
                yield Words(item.label, 14, bold=True, before=8)
                yield Words(item.detail, 14, MUTED)

    def closing(self) -> None:
        report = self.report
        made = bool(report.recommendation)
        slide = self.slide("Recommendation" if made else "In short")
        lines = report.recommendation.splitlines() or [f"{report.headline}."]
        is_long = len(lines) > 6  # Then it takes the answer's room too.
        box = BODY._replace(top=112, height=384 if is_long else 200)
        shapes.rectangle(slide, box, ACCENT)
        words = (Words(each, 26, WHITE, before=8) for each in lines)
        shapes.text(slide, box.inset(28), *words, anchor=MSO_ANCHOR.MIDDLE)
        shapes.text(
            slide,
            BODY._replace(top=336, height=160),
            *(Words(each, 16, before=6) for each in report.answer if not is_long),
            Words("The author has not made a recommendation." * (not made), 14, MUTED, before=12),
        )


def _loss(chart: Chart) -> float:
    bars = (bar for row in chart.rows for bar in row.bars if bar.verdict == "worse")
    return max((abs(bar.number or 0) for bar in bars), default=0)


def _tile(slide: Any, box: Box, item: Item) -> None:
    figure = item.figure
    shapes.rectangle(slide, box, SOFT)
    shapes.rectangle(slide, box._replace(height=4), fill_colour(figure.verdict))
    shapes.text(
        slide,
        box.inset(14),
        Words(figure.marked, 32 - 8 * (len(figure.marked) > 9), text_colour(figure.verdict), True),
        Words(item.label, 14, bold=True),
        Words(item.detail, 12, MUTED),
        Words(figure.note and f"95 % interval {figure.note}", 12, MUTED),
    )


def _panel_words(panel: Listing) -> Iterator[Words]:
    yield Words(panel.title, 21, ACCENT, True)
    for item in panel.items:
        yield Words(item.figure.marked, 27, text_colour(item.figure.verdict), True, before=18)
        yield Words(item.label, 16, bold=True)
        yield Words(item.detail, 14, MUTED)
    yield Words(panel.note, 13 if panel.items else 17, MUTED, before=18)
