"""The results table: one value a row, from any tool."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import date
from operator import itemgetter

from results.parsers.catalogue import snake_case
from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.model import ParsedFile
from results.parsers.parser import Parser, Tool
from results.parsers.tables import (
    Numbers,
    Row,
    Table,
    find_table,
    find_tables,
    fold,
    is_total,
    quoted,
)
from results.parsers.tables.asking import REPETITIONS, ask_meaning, meaning_given
from results.parsers.tables.dates import is_moment
from results.parsers.tables.evident_tools import typed_file
from results.parsers.tables.fields import FIELDS, PLACE, SUBJECT
from results.parsers.tables.finding import as_siblings, workbook_problem
from results.parsers.tables.headings import ASIDE, SETTING, role_named
from results.parsers.tables.state_dates import days_as_states, state_dates
from results.parsers.tables.typed import TypedValues
from results.parsers.tables.workloads import workload_text

ID = "results_table"
_COLUMNS = (*FIELDS, "value")
_UNIX_TIME = re.compile(r"1\d{9}(?:\d{3}|\.\d+)?")


def _is_header(names: list[str]) -> bool:
    return "metric" in names and "value" in names


def detect(document: Document) -> bool:
    # A workbook that cannot be opened is claimed so that its refusal says why.
    return bool(find_table(document, _is_header) or workbook_problem(document))


def parse(document: Document) -> ParsedFile:
    if problem := workbook_problem(document):
        raise ParseError(problem)
    tables = as_siblings(find_tables(document, _is_header))
    roles = list(map(_roles, tables))

    def fill(values: TypedValues) -> None:
        for table, its_roles in zip(tables, roles, strict=True):
            _read(table, its_roles, values)

    dates: dict[str, date] = {}
    for table, its_roles in zip(tables, roles, strict=True):
        state = its_roles.index("state") if "state" in its_roles else None
        if (column := table.column("date")) is not None:
            for name, day in state_dates(table, column, state).items():
                dates[name] = min(day, dates.get(name, day))
    return replace(typed_file(ID, tables, fill), dates=dates)


def _read(table: Table, roles: list[str], values: TypedValues) -> None:
    # A column that the table lacks reads the None that is put at the end of each row.
    at = {name: roles.index(name) if name in roles else -1 for name in _COLUMNS}
    settings, asides = ([n for n, r in enumerate(roles) if r == role] for role in (SETTING, ASIDE))
    if settings:
        settings = [at["workload"], *settings] if "workload" in roles else settings
        at["workload"] = len(roles)
    place, subject = (itemgetter(*[at[name] for name in names]) for names in (PLACE, SUBJECT))
    value, metric = at["value"], at["metric"]
    numbers = Numbers(table, [value])
    days = {} if "state" in roles else days_as_states(table)
    date_column = table.column("date") or 0
    for row in table.rows():
        cells = [*row.cells, None]
        if (not cells[metric] and is_total(row)) or (asides and _sums_up(table, row, asides)):
            table.leave_out(row)
            continue
        if settings:
            cells.insert(-1, workload_text(table, row, settings))
        labels = place(cells)
        if days:
            labels = (*labels[:2], days[row.cells[date_column]], *labels[3:])
        values.add(table, numbers, row, value, labels, subject(cells))


def _sums_up(table: Table, row: Row, columns: list[int]) -> bool:
    """Such as the row whose run is "mean". A note may say so of a row that counts."""
    numbering = (n for n in columns if not table.names[n].startswith(("note", "comment", "remark")))
    return any(is_total(Row(row.line, [row.cells[n]])) for n in numbering)


def _roles(table: Table) -> list[str]:
    """What each column gives: a field, a setting of the test, or nothing."""
    for name in _COLUMNS:
        if table.names.count(name) > 1:
            raise ParseError(f"The header has the column '{name}' twice. Remove or rename one.")
    roles = [name if name in _COLUMNS else "" for name in table.names]
    for column in (n for n, role in enumerate(roles) if not role):
        roles[column] = _further_role(table, column, roles)
    unknown = [column for column, role in enumerate(roles) if not role]
    if unknown:
        _ask_about_differences(table, roles, unknown)
    if unread := [quoted(table.header[n]) for n in unknown if table.names[n] not in ("", "date")]:
        table.warn(
            "left_out",
            f"These columns were not read: {', '.join(unread[:10])}. "
            f"The columns that are read: {', '.join(_COLUMNS)}, date.",
        )
    return roles


def _further_role(table: Table, column: int, roles: list[str]) -> str:
    if given := meaning_given(table.document, _code(table, column)):
        return (
            ASIDE if given == REPETITIONS else SETTING if given in (*roles, "workload") else given
        )
    named = role_named(table.names[column])
    is_unit = named == "unit" and named not in roles
    return named if is_unit or named in (SETTING, ASIDE) else ""


def _ask_about_differences(table: Table, roles: list[str], columns: list[int]) -> None:
    """Rows that differ in a column of unknown meaning may well be different tests."""
    labels = [n for n, role in enumerate(roles) if role not in ("", ASIDE, "value")]
    firsts: dict[int, dict[int, str]] = defaultdict(dict)
    for row in table.rows(asking=False):
        cell = hash(fold("\n,".join([row.cells[n] for n in labels])))
        for column in columns:
            text = row.cells[column]
            first = firsts[column].setdefault(cell, text)
            if first != text and fold(first) != fold(text) and not _are_times(first, text):
                raise ask_meaning(
                    _code(table, column),
                    f"{table.where(row, column)}: rows that have the same labels differ here, "
                    f"as {quoted(first)} and {quoted(text)}.",
                    roles,
                )


def _are_times(*texts: str) -> bool:
    return all(is_moment(text) or _UNIX_TIME.fullmatch(text) for text in texts if text)


def _code(table: Table, column: int) -> str:
    return f"column_{snake_case(table.names[column]) or column + 1}"


TOOLS: tuple[Tool, ...] = ()
PARSERS = (Parser(ID, "Results table", 2, detect, parse, fallback=True),)
