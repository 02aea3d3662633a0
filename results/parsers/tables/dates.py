"""Dates and clock times. What 03/04/2018 means is settled by the rest of its column."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import cached_property, lru_cache

from dateutil import parser as dateutil_parser

from results.parsers.errors import NeedsInput, Question
from results.parsers.tables.numbers import missing_status
from results.parsers.tables.table import Row, Table, quoted

NO_DATE = date(1900, 1, 1)  # Stands in where a cell holds only a clock time.

_DAY_AND_MONTH = re.compile(r"(\d\d?) ?([-/.]) ?(\d\d?) ?[-/.] ?\d", re.ASCII)
_PAST_THE_HOUR = re.compile(r"(?<=\d):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?(?!\d)", re.ASCII)
_SERIAL = re.compile(r"[3-6]\d{4}(?:[.,]\d+)?")
# What dateutil does not know, and the "UTC" of "UTC+1", which it takes for an hour west.
_UNREAD = re.compile(r"[年月日]|(?<=\d)\.(?= )|(?:UTC|GMT)(?=[-+])")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_DEFAULTS = (datetime(1900, 1, 1), datetime(2004, 3, 3))
_LONGEST = 60


def is_moment(text: str) -> bool:
    """True for a date, a clock time or both, but not for a bare number."""
    return not text.replace(".", "", 1).isdigit() and any(
        _moment(text, order) for order in ("mdy", "dmy")
    )


class Dates:
    """Reads one column's dates and times. A cell's own UTC offset is kept.

    `default` ("mdy" or "dmy") is the order that the tool writes, which is taken instead of asking.
    `texts` are the column's cells, if they are at hand: that saves a second pass over the file.
    """

    def __init__(
        self, table: Table, column: int, default: str = "", texts: Iterable[str] | None = None
    ) -> None:
        self._table = table
        self._column = column
        self._default = default
        self._texts = texts

    def read(self, row: Row) -> datetime | None:
        """None where the cell says that there is none. A bare clock time falls on NO_DATE."""
        text = row.cells[self._column]
        orders = _possible_orders(text)
        order = orders[0] if len(orders) == 1 else "mdy"
        if len(orders) > 1:
            order = self._order or self._ask(row)
        moment = _moment(text, order)
        if moment is None and not missing_status(text):
            raise self._table.error(
                row, self._column, f"{quoted(text)} is not a date. Write it as 2018-04-23 14:30."
            )
        return moment

    @cached_property
    def _order(self) -> str:
        answer = self._table.document.answers.get("date_order")
        if answer in ("mdy", "dmy"):
            return str(answer)
        texts = self._texts
        if texts is None:
            records = self._table.records()
            texts = (row.cells[self._column] for row in records if len(row.cells) > self._column)
        proven = {orders[0] for orders in map(_possible_orders, texts) if len(orders) == 1}
        return proven.pop() if len(proven) == 1 else self._default

    def _ask(self, row: Row) -> str:
        text = row.cells[self._column]
        readings = [(order, _moment(text, order)) for order in ("dmy", "mdy")]
        choices = tuple((order, f"{one.day} {one:%B %Y}") for order, one in readings if one)
        if not choices:
            return "mdy"
        raise NeedsInput(
            Question(
                "date_order",
                f"{self._table.where(row, self._column)}: {quoted(text)} could be "
                f"{' or '.join(label for _, label in choices)}, and the rest of the file does "
                "not settle it. Which is meant?",
                choices,
            )
        )


def _possible_orders(text: str) -> tuple[str, ...]:
    """Empty where the order makes no difference."""
    match = _DAY_AND_MONTH.match(text)
    if not match:
        return ()
    first, second = int(match[1]), int(match[3])
    if first == second:
        return ()
    if second > 12:
        return ("mdy",)
    return ("dmy",) if first > 12 or match[2] == "." else ("mdy", "dmy")


def _moment(text: str, order: str) -> datetime | None:
    if len(text) > _LONGEST:
        return None
    if _SERIAL.fullmatch(text):
        days = float(text.replace(",", "."))
        return _SPREADSHEET_EPOCH + timedelta(milliseconds=round(days * 86_400_000))
    clock = _PAST_THE_HOUR.search(text)
    if not clock:
        return _spelled(text, order)
    # dateutil is too slow for every row of a long log, so it reads each hour once.
    hour = _spelled(f"{text[: clock.start()]}:00{text[clock.end() :]}", order)
    seconds = 60 * int(clock[1]) + float((clock[2] or "0").replace(",", "."))
    return hour + timedelta(seconds=seconds) if hour else None


@lru_cache(1024)
def _spelled(text: str, order: str) -> datetime | None:
    """A whole date, or a clock time alone. Two defaults show what dateutil has filled in."""
    try:
        one, other = (
            dateutil_parser.parse(
                _UNREAD.sub(" ", text),
                default=default,
                dayfirst=order == "dmy",
                tzinfos=lambda _name, offset: offset,
            )
            for default in _DEFAULTS
        )
        one.utcoffset()  # Raises for one of over a day.
    except (ValueError, ArithmeticError):
        return None
    if one == other:  # A version such as 5.15.0 has no year.
        return one if one.year > NO_DATE.year and f"{one:%y}" in text else None
    undated = one.date() == NO_DATE and other - one == _DEFAULTS[1] - _DEFAULTS[0]
    return one if undated and ":" in text else None
