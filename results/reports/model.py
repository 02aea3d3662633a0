"""A finished report. Every text is ready to show, so a form only lays it out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from results.reports.pens import Dash
from results.reports.text import joined

Interval = tuple[float, float]
_LETTERS_ACROSS = 100


class Entry(NamedTuple):
    """A table's cell or a chart's bar. A tuple, because a workbook takes a million of them."""

    text: str
    number: float | None = None
    verdict: str = ""
    note: str = ""
    marks: str = ""  # The numbers of the data warnings that concern it: "1,3".
    interval: Interval | None = None
    bound: str | None = None  # above, at_least or at_most, as its text shows.
    hedged: bool = False  # Its text ends in a question mark.

    @property
    def marked(self) -> str:
        return f"{self.text} [{self.marks}]" if self.marks else self.text


BLANK = Entry("")


@dataclass(frozen=True, slots=True)
class Column:
    label: str
    style: str = "text"  # text, short, code, number or percent
    group: str = ""

    @property
    def numeric(self) -> bool:
        return self.style in ("number", "percent")

    @property
    def full_label(self) -> str:
        return joined(self.group, self.label, by=": ")


VERDICT = Column("Verdict", "short")


@dataclass(frozen=True, slots=True)
class Line:
    entries: tuple[Entry, ...]
    group: str = ""  # Neighbouring lines of one group share a heading.
    strong: bool = False

    @classmethod
    def of(cls, *entries: Entry, group: str = "", strong: bool = False) -> "Line":
        return cls(entries, group, strong)


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    columns: tuple[Column, ...]
    lines: tuple[Line, ...]
    note: str = ""
    kind: str = field(default="table", init=False)

    @property
    def placed(self) -> list[tuple[Line, list[tuple[Column, Entry]]]]:
        """Each line, and its entries with their columns."""
        return [(line, list(zip(self.columns, line.entries, strict=True))) for line in self.lines]


@dataclass(frozen=True, slots=True)
class ChartRow:
    group: str
    label: str
    bars: tuple[Entry, ...]  # One for each panel. Numbers are percentages.
    within: str = ""  # The label of the row above that it is a part of.

    @property
    def full_label(self) -> str:
        return joined(self.group, self.within, self.label, by=": ")


@dataclass(frozen=True, slots=True)
class Chart:
    """Panels of horizontal bars that share their rows and their scale."""

    title: str
    note: str
    panels: tuple[str, ...]
    rows: tuple[ChartRow, ...]
    scale: Interval  # It includes zero.
    kind: str = field(default="chart", init=False)

    def as_table(self) -> Table:
        columns = (Column(""), *(Column(panel or "Change", "percent") for panel in self.panels))
        lines = tuple(Line.of(Entry(row.full_label), *row.bars) for row in self.rows)
        return Table(self.title, columns, lines, self.note)


@dataclass(frozen=True, slots=True)
class Curve:
    name: str
    points: tuple[Entry, ...]  # One for each place. Without a number where it has none.
    colour: str
    dash: Dash = "solid"


@dataclass(frozen=True, slots=True)
class LineChart:
    """Lines over places that are evenly spaced."""

    title: str
    note: str
    x_title: str
    y_title: str
    places: tuple[str, ...]
    curves: tuple[Curve, ...]
    ticks: tuple[Entry, ...]  # Rising. The scale runs from the first to the last.
    marks: tuple[tuple[int, str], ...] = ()  # A rule at each of these places, with its text.
    abreast: int = 1  # How many charts share the page's width.
    style: str = "number"  # Of its table's figures, as for a column.
    kind: str = field(default="lines", init=False)

    def as_table(self) -> Table:
        columns = (Column(each.name, self.style, self.y_title) for each in self.curves)
        rows = zip(map(Entry, self.places), *(each.points for each in self.curves), strict=True)
        return Table(
            self.title, (Column(self.x_title), *columns), tuple(map(Line, rows)), self.note
        )

    @property
    def axis(self) -> tuple[float, float, float]:
        """The scale's two ends and its step."""
        low, second, high = (self.ticks[place].number or 0 for place in (0, 1, -1))
        return low, high, second - low

    @property
    def marks_text(self) -> str:
        marks = ", ".join(f"{text} in {self.places[place]}" for place, text in self.marks)
        return f"{self.note} Events: {marks}.".strip() if marks else self.note

    @property
    def rules(self) -> list[tuple[str, float]]:
        return [(text, self._x(place)) for place, text in self.marks]

    @property
    def levels(self) -> list[tuple[Entry, float]]:
        """Here and below, positions are percentages from the plot's top left."""
        return [(tick, self._y(tick)) for tick in self.ticks]

    @property
    def named_places(self) -> list[tuple[str, float]]:
        room = self.abreast + (self.abreast > 1)  # Each chart also loses some to its scale.
        letters = room * sum(len(place) + 3 for place in self.places)
        every = -(-letters // _LETTERS_ACROSS)
        return [(place, self._x(n)) for n, place in enumerate(self.places)][::every]

    @property
    def drawn(self) -> list[tuple[Curve, list[tuple[Entry, float, float]]]]:
        def placed(curve: Curve) -> list[tuple[Entry, float, float]]:
            points = ((n, each) for n, each in enumerate(curve.points) if each.number is not None)
            return [(each, self._x(n), self._y(each)) for n, each in points]

        return [(curve, placed(curve)) for curve in self.curves]

    def _x(self, place: int) -> float:
        return round(100 * (place + 0.5) / len(self.places), 2)

    def _y(self, entry: Entry) -> float:
        low, high, _ = self.axis
        value = entry.number or 0
        return round(100 * (high - value) / (high - low), 2)


@dataclass(frozen=True, slots=True)
class Item:
    label: str
    detail: str = ""
    figure: Entry = BLANK
    number: str = ""  # Of a finding.

    @property
    def full_label(self) -> str:
        return joined(self.number and f"[{self.number}]", self.label, by=" ")


@dataclass(frozen=True, slots=True)
class Listing:
    title: str
    items: tuple[Item, ...]
    note: str = ""  # What is left off, or why there is nothing.
    kind: str = field(default="listing", init=False)


Block = Table | Chart | LineChart | Listing


@dataclass(frozen=True, slots=True)
class Section:
    key: str
    title: str
    lead: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True, slots=True)
class Course:
    """What takes the middle of page one in a history's report."""

    title: str
    note: str
    charts: tuple[LineChart, ...]  # Side by side, with the same curves.
    panels: tuple[Listing, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    title: str
    dateline: str
    scope: str
    question: str
    credit: str
    logo: bytes
    verdict: str
    headline: str
    answer: tuple[str, ...]
    figures: tuple[Item, ...]
    impact: Chart | None
    worst: Listing
    unaffected: Listing
    hosts: Listing
    basis: str  # What the answer rests on.
    trust: Listing
    recommendation: str
    sections: tuple[Section, ...]
    course: Course | None = None
    # Everything, for the workbook. It is built as it is read, being too much to hold.
    sheets: Callable[[], Iterable[Section]] = field(default=tuple, repr=False)

    @property
    def panels(self) -> tuple[Listing, ...]:
        return self.course.panels if self.course else (self.worst, self.unaffected, self.hosts)

    @property
    def trends(self) -> tuple[LineChart, ...]:
        """For the forms that show them one at a time."""
        if not (course := self.course):
            return ()
        return tuple(
            replace(each, title=f"{course.title}: {each.title}", note=each.marks_text, abreast=1)
            for each in course.charts
        )

    def section(self, key: str) -> Section | None:
        return next((section for section in self.sections if section.key == key), None)
