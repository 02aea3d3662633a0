"""A header and the rows under it, whatever kind of file they came from."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from results.parsers.document import Document
from results.parsers.errors import BadRow
from results.parsers.notices import Code, Doubt, Notice, Notices
from results.parsers.tables.fields import STATE_WORD

_RULE = re.compile(r"[-=:+_ ]*")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\u00ad\ufeff"))
_TOTALS = {"total", "totals", "grand total", "sum", "average", "avg", "mean", "median"}
_MOST_NOTICES = 10
_AND_MORE = Notice("left_out", "More lines were left out or doubtful than are listed here.")


@dataclass(slots=True)  # Made in half the time of a named tuple.
class Row:
    line: int
    cells: list[str]


class Stored(str):
    """A workbook's own number, whose point is always the decimal mark."""


def tidy(text: str) -> str:
    """Text without stray blanks or invisible characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def fold(text: str) -> str:
    """What is left of a name when case and stray blanks are ignored."""
    if text.isascii():
        return " ".join(text.lower().split())
    return tidy(unicodedata.normalize("NFKC", text)).casefold()


def is_total(row: Row) -> bool:
    """True for a row that a spreadsheet's user adds to sum up the others."""
    return fold(next(filter(None, row.cells), "")).rstrip(":") in _TOTALS


def quoted(text: str) -> str:
    return f"'{text}'" if len(text) <= 60 else f"'{text[:57]}...'"


class Table(ABC):
    """`notices` is complete once `rows` has been read to its end."""

    delimiter = ""  # Blank in a workbook.
    sheet = ""  # Blank in a text file.
    has_siblings = False  # Other sheets are read with it.
    open_row: Row | None = None  # The last, once reached, if it lacks a line end and closing quote.
    unchecked: Row | None = None  # The last row, if nothing shows whether its number is whole.
    section = ""  # The last title above the row that `rows` has reached.

    def __init__(self, document: Document, line: int, above: list[Row]) -> None:
        self.document = document
        self.line = line
        self.above = above  # Titles and other filled rows before the header.
        self.notices = Notices()
        self.is_aside: Callable[[Row], bool] = lambda _: False  # Left out without a notice.

    @property
    @abstractmethod
    def header(self) -> list[str]: ...

    @abstractmethod
    def records(self) -> Iterator[Row]:
        """Everything under the header, stripped but not padded or filtered."""

    @cached_property
    def names(self) -> list[str]:
        return [fold(cell) for cell in self.header]

    @property
    def part(self) -> str:
        """The sheet or section that `rows` has reached, which may be what its rows share."""
        return f"{self.sheet} {self.section}".strip() if self.has_siblings else self.section

    def column(self, *names: str) -> int | None:
        """The position of the first of these columns that the table has."""
        return next((self.names.index(n) for n in map(fold, names) if n in self.names), None)

    def cell(self, row: Row, name: str) -> str:
        """Blank if the table has no such column."""
        column = self.column(name)
        return "" if column is None else row.cells[column]

    def rows(self, *, asking: bool = True) -> Iterator[Row]:
        """The data rows as a stream, each as wide as the header.

        Empty rows, rules and repeated headers are passed over; remarks too, with a warning.
        Without `asking`, no question is raised at the end.
        """
        title = [cell for row in self.above[-1:] for cell in row.cells if cell]
        self.section = title[0].strip("# :") if len(title) == 1 and not self.has_siblings else ""
        names, width = self.names, len(self.names)
        first = next((index for index, name in enumerate(names) if name), 0)
        name, marks = names[first], {"#", "-", "=", ":"}
        for row in self.records():
            cells = row.cells
            odd = len(cells) != width or cells.count("") >= width - 1
            suspect = odd or cells[first][:1] in marks or cells[first].casefold() == name
            if suspect and not self._is_data(row, first):
                continue
            yield self.fitted(row) if odd else row
        if asking:
            self.check_ending(self)

    def measured_rows(self, *, asking: bool = True) -> Iterator[Row]:
        """The same, without the totals that someone added in a spreadsheet."""
        for row in self.rows(asking=asking):
            if is_total(row):
                self.leave_out(row)
            else:
                yield row

    def check_ending(self, table: "Table") -> None:  # noqa: B027
        """Raises NeedsInput if the file may be cut. `table` is how its rows are being read."""

    def where(self, row: Row, column: int | None = None) -> str:
        place = f"Sheet {quoted(self.sheet)}, row" if self.sheet else "Line"
        if column is None:
            return f"{place} {row.line}"
        name = self.header[column]
        return f"{place} {row.line}, column {quoted(name) if name else column + 1}"

    def error(self, row: Row, column: int | None, message: str) -> BadRow:
        return BadRow(row.line, self.where(row, column), message)

    def warn(self, code: Code, text: str, subject: str = "", doubt: Doubt | None = None) -> None:
        has_room = doubt or len(self.notices) < _MOST_NOTICES
        notice = Notice(code, text, subject, doubt) if has_room else _AND_MORE
        if notice not in self.notices:
            self.notices.append(notice)

    def leave_out(self, row: Row) -> None:
        if self.is_aside(row):
            return
        text = quoted(" ".join(filter(None, row.cells)))
        self.warn(
            "left_out", f"{self.where(row)} is not a row of results and was left out: {text}."
        )

    def _is_data(self, row: Row, first: int) -> bool:
        cells = row.cells
        filled = len(cells) - cells.count("")
        if not filled:
            return False
        lead = cells[first] if first < len(cells) else ""
        if lead.casefold() == self.names[first] and self.repeats_header(cells):
            return False
        if lead[1:2] in ("-", "=") and all(map(_RULE.fullmatch, cells)):
            return False
        if lead.startswith("# ") or self._is_remark(cells, filled):
            self.leave_out(row)
            if filled == 1:
                self.section = next(filter(None, cells)).strip("# :")
            return False
        return True

    def repeats_header(self, cells: list[str]) -> bool:
        return [fold(cell) for cell in cells if cell] == [name for name in self.names if name]

    def _is_remark(self, cells: list[str], filled: int) -> bool:
        if filled > 1 and len(cells) >= len(self.names):
            return False
        named = len(self.names) - self.names.count("")
        if filled == 1:
            return named > 2 or len(cells) < named or bool(STATE_WORD.fullmatch(cells[0]))
        return filled < named - 1 and not any(cell.lstrip("+->")[:1].isdigit() for cell in cells)

    def fitted(self, row: Row) -> Row:
        width = len(self.names)
        if any(row.cells[width:]):
            raise self.error(
                row,
                None,
                f"it has {len(row.cells)} cells but the header has {width}. Put quotes around "
                "any cell that holds the separator, or give every column a name.",
            )
        return Row(row.line, row.cells[:width] + [""] * (width - len(row.cells)))
