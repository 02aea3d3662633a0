"""Find a table by its header. Cheap enough for detection, and never raises."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import groupby, islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cachetools import cached

from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.notices import Notice
from results.parsers.tables.logged import Unlogged, in_a_log
from results.parsers.tables.table import Row, Table, fold, quoted
from results.parsers.tables.text import ALIGNED, TextTable, split
from results.parsers.tables.workbook import Sheet, SheetTable, is_workbook, read_sheets
from results.parsers.terminal import plain

IsHeader = Callable[[list[str]], bool]  # Is given a row's cells, folded.

_SEARCHED_ROWS = 100
_LINES_IN_A_HEADER = 20
_DELIMITERS = ("\t", ";", ",", "|", ALIGNED)
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"])"?[,;\t ]*', re.IGNORECASE)
_CONTENT = re.compile(r"[^\s,;|\"]")


class _Split(NamedTuple):
    delimiter: str
    names: list[str]


class _Line:
    def __init__(self, number: int, text: str, delimiters: tuple[str, ...]) -> None:
        self.number = number
        self.text = plain(text)
        self._delimiters = [one for one in delimiters if one in text] or ["\t"]

    @cached_property
    def splits(self) -> list[_Split]:
        """Most cells first."""
        splits = [_Split(d, list(map(fold, split(self.text, d)))) for d in self._delimiters]
        ranked = sorted(splits, key=lambda one: (one.delimiter == ALIGNED, -len(one.names)))
        return [one for one in ranked if any(one.names)]

    def shape(self) -> tuple[str, int, int] | None:
        """Its delimiter, its width and the place of its first bare number, if it has one."""
        delimiter = self._delimiters[0]
        cells = self.text.split(delimiter)
        for place, cell in enumerate(cells):
            if cell.replace(".", "", 1).isdecimal():
                return delimiter, len(cells), place
        return None


class _Workbook(NamedTuple):
    sheets: list[Sheet]
    problem: str = ""


class _Opening(NamedTuple):
    is_logged: bool
    lines: list[_Line]
    outside_data: list[_Line]


def find_table(document: Document, is_header: IsHeader) -> Table | None:
    return next(iter(find_tables(document, is_header)), None)


def tools_table(document: Document, is_header: IsHeader) -> Table:
    """The table that detection found. A tool writes one, so other sheets only get a warning."""
    table, *others = find_tables(document, is_header)
    for other in others:
        table.warn(
            "left_out",
            f"Sheet {quoted(other.sheet)} was left out: only one sheet of this tool's results is "
            "read. Save it as a file of its own.",
            other.sheet,
        )
    table.notices += unread_sheets(document, [table, *others])
    return table


def find_tables(document: Document, is_header: IsHeader) -> list[Table]:
    """The table of a text file, or of each sheet of a workbook that has such a header."""
    return [
        table
        for candidates in candidate_tables(document, is_header, within_data=False)
        for table in islice(candidates, 1)
    ]


def as_siblings(tables: list[Table]) -> list[Table]:
    """For the sheets of a workbook that are read together."""
    for table in tables:
        table.has_siblings = len(tables) > 1
    return tables


def candidate_tables(
    document: Document, is_header: IsHeader, *, within_data: bool = True
) -> list[Iterator[Table]]:
    """For the file or each of its sheets, a table for every row that could be the header."""
    if not is_workbook(document):
        return [_in_text(document, is_header, within_data)]
    return [_in_sheet(document, sheet, is_header) for sheet in _workbook(document).sheets]


def workbook_problem(document: Document) -> str:
    """Why a workbook cannot be opened. Blank if it can, or if the file is none."""
    return _workbook(document).problem


def unread_sheets(document: Document, tables: list[Table]) -> list[Notice]:
    """A notice for each visible sheet that holds something, but none of these tables."""
    text = "Sheet {} was left out: it does not have the table's header."
    read = {table.sheet for table in tables}
    return [
        Notice("left_out", text.format(quoted(sheet.name)), sheet.name)
        for sheet in _workbook(document).sheets
        if sheet.rows and sheet.name not in read
    ]


@cached(WeakKeyDictionary(), key=lambda document: document)
def _workbook(document: Document) -> _Workbook:
    try:
        return _Workbook(read_sheets(document) if is_workbook(document) else [])
    except ParseError as error:
        return _Workbook([], str(error))


@cached(WeakKeyDictionary(), key=lambda document: document)
def _opening(document: Document) -> _Opening:
    is_logged = in_a_log(document)
    head = Unlogged(document).head if is_logged else document.head
    lines = list(islice(_filled_lines(head), _SEARCHED_ROWS))
    return _Opening(is_logged, lines, list(_outside_data(lines)))


def _in_sheet(document: Document, sheet: Sheet, is_header: IsHeader) -> Iterator[Table]:
    for index, row in enumerate(sheet.rows[:_SEARCHED_ROWS]):
        if is_header(list(map(fold, row.cells))):
            yield SheetTable(document, sheet, index)


def _in_text(document: Document, is_header: IsHeader, within_data: bool) -> Iterator[Table]:
    is_logged, lines, outside_data = _opening(document)
    for line in lines if within_data else outside_data:
        for delimiter, names in line.splits:
            if is_header(names):
                earlier = lines[: lines.index(line)]
                above = [Row(one.number, split(one.text, delimiter)) for one in earlier]
                source = Unlogged(document) if is_logged else document
                yield TextTable(source, line.number, above, delimiter, is_header)


def _outside_data(lines: list[_Line]) -> Iterator[_Line]:
    """A line with a number under those of the three lines above it is not a header."""
    for shape, alike in groupby(lines, _Line.shape):
        yield from islice(alike, 3 if shape else None)


def _filled_lines(head: str) -> Iterator[_Line]:
    delimiters: tuple[str, ...] = _DELIMITERS
    lines = head.split("\n", 10 * _SEARCHED_ROWS)[: 10 * _SEARCHED_ROWS]
    for index, text in enumerate(lines):
        if "=" in text and (separator := _SEPARATOR_LINE.fullmatch(text)):
            delimiters = tuple(dict.fromkeys((separator[1], *_DELIMITERS)))
        elif _CONTENT.search(text):
            record = _record(lines[index : index + _LINES_IN_A_HEADER]) if '"' in text else text
            yield _Line(index + 1, record, delimiters)


def _record(lines: list[str]) -> str:
    """The first line, with those that a quoted cell wraps onto."""
    quotes = 0
    for count, line in enumerate(lines, 1):
        quotes += line.count('"')
        if quotes % 2 == 0:
            return " ".join(lines[:count])
    return lines[0]
