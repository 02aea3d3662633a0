"""A first guess at a table's mapping, for a person to confirm."""

import hashlib
import re
from dataclasses import dataclass, replace
from itertools import islice

from results.parsers import units
from results.parsers.document import Document
from results.parsers.errors import ParseError
from results.parsers.tables import Table, fold, is_number, is_total, missing_status, tidy
from results.parsers.tables.dates import is_moment
from results.parsers.tables.durations import is_duration
from results.parsers.tables.fields import STATE_WORD
from results.parsers.tables.headings import SETTING, is_state, role_named, without_run
from results.parsers.tools.mapped_table.mapping import Column, TableMapping
from results.parsers.tools.mapped_table.shape import Headless, possible_headers, tables_of

_SHOWN = 10
_SAMPLE = 50
_DERIVED = re.compile(r"\b(?:delta|diff|difference|change|impact)\b|δ|^%$")
_SUMMARY = re.compile(r"(?:^|\b(?:before|after|pre|post) )(?:avg|average|mean|median|std ?dev|sd)$")
_CLOCKS = {"start", "started", "start time", "end", "end time", "finished", "when", "time of day"}
_LAST_NUMBER = re.compile(r"(?<=[^\d.])[-_ (]*\d\d?\)?$")
_ELAPSED = {"time", "elapsed", "elapsed time", "seconds", "t", "timestamp"}


@dataclass(frozen=True, slots=True)
class Preview:
    header: list[str]
    rows: list[list[str]]
    signature: str  # The same for every file with this header, however it was saved.
    suggestion: TableMapping
    header_row: int  # 0 if the table has none.
    header_rows: dict[int, str]  # The lines that could be chosen instead.


def preview(document: Document, header_row: int | None = None) -> Preview:
    tables = tables_of(document, header_row)
    if not tables:
        raise ParseError("The file holds no table with a header row and figures under it.")
    table = tables[0]
    rows = [row.cells for row in islice(table.rows(asking=False), _SAMPLE) if not is_total(row)]
    groups, headings = _groups(table), _headings(table)
    header = [tidy(f"{group} {name}") for group, name in zip(groups, headings, strict=True)]
    signature = hashlib.sha256(ascii(list(map(fold, header))).encode()).hexdigest()
    shown = [list(map(str, cells)) for cells in rows[:_SHOWN]]
    suggestion = replace(_suggest(table, headings, groups, rows), header_row=header_row)
    line = 0 if isinstance(table, Headless) else table.line
    return Preview(header, shown, signature, suggestion, line, possible_headers(document, table))


def _headings(table: Table) -> list[str]:
    if not _has_units_row(table):
        return table.header
    names = zip(table.above[-1].cells, table.header, strict=True)
    return [f"{name} ({unit.strip('()[]')})" if unit else name for name, unit in names]


def _has_units_row(table: Table) -> bool:
    """What was taken for the header holds only the units of the names above it."""
    is_under_names = bool(table.above) and len(table.above[-1].cells) == len(table.header)
    cells = (cell.strip("()[]") for cell in table.header if cell)
    return is_under_names and all(table.above[-1].cells) and all(map(units.known_unit, cells))


def _groups(table: Table) -> list[str]:
    """Where names repeat across the header, the row above usually names their systems."""
    named = [name for name in table.names if name]
    above = table.above[-1].cells if table.above else []
    if len(set(named)) == len(named) or len(above) - above.count("") < 2 or _has_units_row(table):
        return [""] * len(table.names)
    padded = (above + [""] * len(table.names))[: len(table.names)]
    for index in range(1, len(padded)):
        padded[index] = padded[index] or padded[index - 1]
    return padded


def _suggest(
    table: Table, header: list[str], groups: list[str], rows: list[list[str]]
) -> TableMapping:
    columns = [
        [row[index] for row in rows if not missing_status(row[index])]
        for index in range(len(table.names))
    ]
    roles = _roles(list(map(fold, header)), columns)
    values = [index for index, role in enumerate(roles) if role == "value"]
    headings = [tidy(header[index]) for index in values]
    names, are_states = _without_repetitions(headings)
    are_states |= isinstance(table, Headless) and "metric" in roles and len(values) > 1
    labels = {
        index: _labels(name, groups[index], roles, is_a_state=are_states)
        for index, name in zip(values, names, strict=True)
    }
    for index in values:
        if columns[index] and all(map(is_duration, columns[index])) and "better" not in roles:
            labels[index]["better"] = "lower"
    wide = "wide" if len(values) > 1 else "long"
    mapped = tuple(Column(role, labels.get(index, {})) for index, role in enumerate(roles))
    return TableMapping("series" if "time" in roles else wide, mapped)


def _roles(names: list[str], columns: list[list[str]]) -> list[str]:
    roles: list[str] = []
    for index, (name, cells) in enumerate(zip(names, columns, strict=True)):
        role = _role(name, cells, first=not any(map(any, columns[:index])))
        if role in roles and role not in ("value", "text", "workload"):
            role = "text" if role == "metric" else "ignore"
        roles.append(role)
    values = [name for name, role in zip(names, roles, strict=True) if role == "value"]
    if any(without_run(name) != name or _LAST_NUMBER.search(name) for name in values):
        summaries = {name for name in values if _SUMMARY.search(name)}
        if 2 * len(summaries) <= len(values):  # Such as the mean of the runs beside it.
            roles = ["ignore" if n in summaries else r for n, r in zip(names, roles, strict=True)]
    if "state" in roles and len(values) > 1:
        # In "Kernel | 5.15 | 6.1", the corner names the columns and not the rows.
        state = roles.index("state")
        is_corner = _without_repetitions(values)[1] and not any(map(is_state, columns[state]))
        if is_corner or all(map(STATE_WORD.search, values)):
            roles[state] = "text"
    if "time" in roles:
        time = roles.index("time")
        if "value" not in roles and all(map(is_duration, columns[time])):
            roles[time] = "value"
        elif "metric" in roles or len(columns[time]) < 3:
            is_short = all(cell.startswith(("0:", "00:")) for cell in columns[time])
            roles[time] = "value" if is_short and time else "ignore"
    for index in (index for index, role in enumerate(roles) if role == "text"):
        free = "metric" if "time" not in roles else "target"
        if free not in roles:
            roles[index] = free
        else:
            tells_apart = "time" not in roles and _tells_rows_apart(index, roles, columns)
            roles[index] = "workload" if tells_apart else "ignore"
    return roles


def _tells_rows_apart(index: int, roles: list[str], columns: list[list[str]]) -> bool:
    """Whether rows would pass for repetitions without this column."""
    others = [columns[n] for n, role in enumerate(roles) if role not in ("value", "ignore", "text")]
    return len(set(zip(*others, columns[index], strict=False))) > len(
        set(zip(*others, strict=False))
    )


def _role(name: str, cells: list[str], *, first: bool) -> str:
    if not cells:
        return "value" if STATE_WORD.search(name) else "ignore"
    named = role_named(name)
    if 2 * sum(map(is_duration, cells)) > len(cells):
        is_clock = name in _CLOCKS or units.split_unit(name)[0] in _ELAPSED
        if not is_clock and (not first or is_state(name) or named == "value"):
            return "value"
    if named != "state" and 2 * sum(map(is_moment, cells)) > len(cells):
        return "time"
    if named:
        return "workload" if named == SETTING else named
    if 2 * sum(is_number(cell) or is_duration(cell) for cell in cells) <= len(cells):
        return "state" if all(map(is_state, cells)) else "text"
    if first and units.split_unit(name)[0] in _ELAPSED:
        return "time"
    return "ignore" if _DERIVED.search(name) else "value"


def _without_repetitions(headings: list[str]) -> tuple[list[str], bool]:
    """The headings without their run numbers, and whether each is then the name of a state.

    "Before 1" is a repetition, but "Server 1" is a host.
    """
    names = list(map(without_run, headings))
    bare = [units.split_unit(name)[0] for name in names]
    stems = [_LAST_NUMBER.sub("", name) for name in bare]
    if any(map(STATE_WORD.fullmatch, stems)) or (
        len(set(stems)) < len(stems) and _all_states(stems)
    ):
        names = [
            name.replace(old, new, 1) for name, old, new in zip(names, bare, stems, strict=True)
        ]
        bare = stems
    # Beside "Baseline", the columns "Retpoline" and "IBRS" are states too.
    worded = [name for name in bare if STATE_WORD.search(name)]
    is_comparison = (
        bool(worded) and all(map(STATE_WORD.fullmatch, worded)) and len(set(worded)) == 1
    )
    return names, len(set(bare)) > 1 and (is_comparison or (not worded and _all_states(bare)))


def _all_states(names: list[str]) -> bool:
    return all(map(is_state, names))


def _labels(heading: str, group: str, roles: list[str], *, is_a_state: bool) -> dict[str, str]:
    name, unit = units.split_unit(heading)
    labels = {"unit": unit, "state" if is_state(group) else "host": group}
    if "state" not in roles and is_a_state and "+" not in name:
        labels["state"], name = name, ""
    elif "state" not in roles and (state := STATE_WORD.search(name)):
        labels["state"] = state[0]
        name = tidy(name.replace(state[0], " ")).replace("()", "").strip(" +-_,:/")
    if "metric" not in roles:
        labels["metric"] = name or "Value"
    elif roles.count("value") == 1:  # A lone column's heading names no system.
        labels["unit"] = unit or (name if units.known_unit(name) else "")
    elif role_named(name) != "value":
        rest = "load" if "+" in heading or "host" in roles or labels.get("host") else "host"
        if name:
            labels[rest if rest == "host" or labels.get("state") else "state"] = name
    return {field: text for field, text in labels.items() if text}
