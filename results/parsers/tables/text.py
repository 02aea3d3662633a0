"""Tables in text files, read as a stream."""

import csv
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

from results.parsers.document import Document
from results.parsers.errors import BadRow
from results.parsers.tables import ending
from results.parsers.tables.table import Row, Table, fold
from results.parsers.terminal import plain

ALIGNED = "  "  # Columns lined up with runs of blanks, as in a console or an e-mail.
_GAP = re.compile(r"\s{2,}|\t")


def split(line: str, delimiter: str) -> list[str]:
    if delimiter == ALIGNED:
        return _GAP.split(line.strip())
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


class TextTable(Table):
    def __init__(
        self,
        document: Document,
        line: int,
        above: list[Row],
        delimiter: str,
        is_header: Callable[[list[str]], bool] | None = None,
    ) -> None:
        super().__init__(document, line, above)
        self._is_header = is_header
        self.delimiter = delimiter

    @cached_property
    def header(self) -> list[str]:
        row = next(self._split_from_header(), Row(self.line, [""]))
        # The search for it joins lines by counting quotes, which a stray one misleads.
        if self._is_header and not self._is_header(list(map(fold, row.cells))):
            raise self.error(row, None, "the header has a stray quote or line break. Remove it.")
        return row.cells

    def records(self) -> Iterator[Row]:
        width = len(self.header)
        for row in islice(self._split_from_header(), 1, None):
            if len(row.cells) < width:
                if len(row.cells) == 1:
                    self._refuse_other_delimiter(row)
                elif self.delimiter == ALIGNED:
                    self._refuse_gaps(row)
            yield row

    def check_ending(self, table: Table) -> None:
        if self.open_row and self.document.answers.get(ending.CODE) != ending.WHOLE:
            ending.check_ending(table, self.open_row)

    def _split_from_header(self) -> Iterator[Row]:
        unended: list[str] = []
        lines = self._lines(unended)
        if self.delimiter == ALIGNED:
            for row in (Row(n, split(text, ALIGNED)) for n, text in enumerate(lines, self.line)):
                if not (
                    unended and row.line > self.line and self._is_cut(row, unended[0], 0, True)
                ):
                    yield row
            return
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        line, width, ragged, strip = self.line, 0, False, str.strip
        try:
            for cells in reader:
                row = Row(line, list(map(strip, cells)))
                next_line = self.line + reader.line_num
                width = width or len(cells)
                if next_line > line + 1 and (len(cells) != width or "\n" in cells[-1][-1:]):
                    raise self.error(row, None, "a quote is opened but not closed. Close it.")
                if unended and line > self.line and self._is_cut(row, unended[0], width, ragged):
                    return
                if len(cells) < width and len(cells) > 1:
                    ragged = True
                yield row
                line = next_line
        except csv.Error as error:
            cause = f"it cannot be split into cells ({error}). Check its quotes."
            raise BadRow(line, f"Line {line}", cause) from None

    def _lines(self, unended: list[str]) -> Iterator[str]:
        for line in islice(self.document.lines(), self.line - 1, None):
            if "\x1b" in line:
                line = plain(line)
            if line[-1:] != "\n":
                unended.append(line)
            yield line

    def _is_cut(self, row: Row, text: str, width: int, ragged: bool) -> bool:
        """Judge a last line that has no line end."""
        if not text.strip():
            return False
        is_open, text = not text.endswith(('"', " ", "\t")), text.rstrip()
        if self.document.answers.get(ending.CODE) == ending.CUT:
            self.warn("cut_short", f"Line {row.line}, the last, is cut short and was left out.")
            return True
        unclosed = text.count('"') % 2 == 1 and f'"{row.cells[-1]}' in text[-200:]
        if unclosed or (len(row.cells) < width and not ragged):
            if unclosed or not self.is_aside(row):
                self.warn(
                    "cut_short", f"Line {row.line}, the last, is incomplete and was left out."
                )
            return True
        if is_open:
            self.open_row = row
        return False

    def _refuse_gaps(self, row: Row) -> None:
        if any(cell[:1].isdigit() for cell in row.cells):
            raise self.error(
                row,
                None,
                "it has fewer cells than the header, and blanks alone do not show which one is "
                "missing. Separate the columns with tabs or commas.",
            )

    def _refuse_other_delimiter(self, row: Row) -> None:
        gaps = len(self.header) - 1
        text = row.cells[0]
        if gaps > 1 and any(text.count(other) == gaps for other in ",;\t"):
            raise self.error(row, None, "its separator is not the header's. Use one throughout.")
