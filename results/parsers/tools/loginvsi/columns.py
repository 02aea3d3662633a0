"""Column names of Login VSI's tables, which come with and without blanks."""

import re
from collections.abc import Iterable
from functools import lru_cache

from results.parsers.errors import ParseError
from results.parsers.tables import Dates, Table

TIME = ("datetime", "datatime", "timestamp")
SESSIONS = ("activesessions", "sessioncount")


@lru_cache(1024)  # Detection asks about the first cells of every table.
def squeeze(name: str) -> str:
    return re.sub(r"\(ms\)|[\W_]", "", name.lower())


def squeezed(names: Iterable[str]) -> set[str]:
    return set(map(squeeze, names))


def find(table: Table, *names: str) -> int | None:
    present = [squeeze(name) for name in table.names]
    return next((present.index(name) for name in names if name in present), None)


def require(table: Table, *names: str) -> int:
    column = find(table, *names)
    if column is None:
        raise unknown_layout(table, f"it has no '{names[0]}' column")
    return column


def dates(table: Table) -> Dates:
    return Dates(table, require(table, *TIME), default="mdy")


def unknown_layout(table: Table, cause: str) -> ParseError:
    seen = ", ".join(name[:30] for name in table.header[:40] if name)
    return ParseError(
        f"This Login VSI table cannot be read: {cause}. Its columns are {seen}. Upload the "
        "Analyzer's summary, or a table with DateTime, ActiveSessions and the timers."
    )
