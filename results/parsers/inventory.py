"""An inventory: a row for each host or guest, and a column for each attribute."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.tables import Row, Table, find_tables, fold, is_total, quoted, tidy
from results.parsers.tables.finding import unread_sheets, workbook_problem

# The surest first. vCenter and Hyper-V export their hosts under "Name".
_HOST = (
    *("host", "hostname", "vmhost", "servername", "computername", "fqdn", "name"),
    *("server", "computer", "machine", "node", "system"),
)
_GUEST = ("guest", "guestname", "vm", "vmname", "virtualmachine")
_NOTHING = re.compile(r"[-–—]?|n/a|nan|#[a-z/0]+[!?]|#n/a")
_RULE = re.compile(r"[-=:+_ ]*|```\w*")


class Listing(NamedTuple):
    values: dict[tuple[str, str], dict[str, str]]  # By host and guest; a blank says "none".
    warnings: list[str]


def read_inventory(document: Document) -> Listing:
    if problem := workbook_problem(document):
        raise ParseError(problem)
    tables = find_tables(document, _is_header)
    if not tables:
        raise ParseError(
            "No inventory was found. It needs a header with a 'host' column, and a column for "
            "each attribute, such as 'model'."
        )
    values: dict[tuple[str, str], dict[str, str]] = {}
    for table in tables:
        _read(table, values)
    if not values:
        raise ParseError("The inventory has a header, and no host under it.")
    notices = [*(n for table in tables for n in table.notices), *unread_sheets(document, tables)]
    return Listing(values, [notice.text for notice in notices])


def _is_header(names: list[str]) -> bool:
    return _column(names, _HOST) is not None and len(names) - names.count("") > 1


def _column(names: list[str], headings: tuple[str, ...]) -> int | None:
    words = [re.sub(r"[\W_]", "", name) for name in names]
    return next((words.index(heading) for heading in headings if heading in words), None)


def _read(table: Table, values: dict[tuple[str, str], dict[str, str]]) -> None:
    names = table.names
    if "metric" in names and "value" in names:
        raise ParseError("This table holds results, not attributes. Upload it as results.")
    host, guest = _column(names, _HOST) or 0, _column(names, _GUEST)
    columns = [
        n for n, name in enumerate(names) if name not in ("", "#") and n not in (host, guest)
    ]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise ParseError(f"The header has the column {quoted(twice)} twice. Rename one.")
    if not columns:
        raise ParseError("The inventory has no attribute. Add a column, such as 'model'.")
    for row in _rows(table):
        if not row.cells[host]:
            raise table.error(row, host, "the host is blank. Name it on every row.")
        own = values.setdefault(
            (fold(row.cells[host]), "" if guest is None else _text(row, guest).casefold()), {}
        )
        for column in columns:
            earlier, value = own.get(names[column], ""), _text(row, column)
            if earlier and value and fold(earlier) != fold(value):
                raise table.error(
                    row,
                    column,
                    f"{quoted(row.cells[host])} has {quoted(value)} here and {quoted(earlier)} on "
                    "an earlier row. Give each host, or each guest, one row.",
                )
            own[names[column]] = earlier or value


def _text(row: Row, column: int) -> str:
    return "" if _NOTHING.fullmatch(fold(row.cells[column])) else tidy(row.cells[column])


def _rows(table: Table) -> Iterator[Row]:
    """Unlike a row of results, one of an inventory may be nearly empty, and hold no number."""
    width = len(table.names)
    for row in table.records():
        filled = [cell for cell in row.cells if cell]
        if all(map(_RULE.fullmatch, filled)) or table.repeats_header(filled):
            continue
        is_remark = len(filled) == 1 and " " in filled[0] and width > 2
        if filled[0].startswith("#") or is_total(row) or is_remark:
            text = f"{table.where(row)} names no host and was left out: {quoted(filled[0])}."
            table.warn("left_out", text)
        else:
            yield table.fitted(row)
