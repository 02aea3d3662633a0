"""The CSV that PerformanceTest for Windows exports: a column a test, a row a computer."""

import re
from collections.abc import Iterator

from results.parsers.document import Document
from results.parsers.errors import NeedsInput, Question
from results.parsers.model import Measurement, MetricSpec, ParsedFile, Run
from results.parsers.pasted import cut_line
from results.parsers.tables import Numbers, Row, Table, find_table, fold, tools_table
from results.parsers.tables.dates import is_moment
from results.parsers.tools.passmark.catalogue import metric_labelled
from results.parsers.tools.passmark.scores import NEW_TESTS, OLD_TESTS, parsed_file, score

_LABEL_COLUMNS = {"state", "load", "condition", "guest", "metric"}
_MOST_CHOICES = 30
_PERCENTILE = re.compile(r"\(-?\d{1,3} ?%\)$")
_EXPORTED_LABEL = re.compile(r"\(composite average\)|/sec\.?\)|^(?:cpu|memory|disk) - ")


def _is_header(names: list[str]) -> bool:
    """A table that someone typed, with bare labels or a state column, is theirs to map."""
    tests = [name for name in names if metric_labelled(name)]
    return len(tests) >= 2 and not _LABEL_COLUMNS & set(names)


def detect(document: Document) -> bool:
    table = find_table(document, _is_header)
    if table is None:
        return False
    exported = sum(bool(_EXPORTED_LABEL.search(name)) for name in table.names) >= 2
    return exported or "this computer" in document.head.lower()


def parse(document: Document) -> ParsedFile:
    table = tools_table(document, _is_header)
    metrics = {n: metric for n, name in enumerate(table.names) if (metric := metric_labelled(name))}
    numbers = Numbers(table, metrics)
    # Only version 8 puts the suite's name before a label.
    facts = {"test_version": "8"} if any(name.startswith("cpu - ") for name in table.names) else {}
    runs = [
        Run(str(n), _scores(table, row, metrics, numbers), (), facts, generation=_generation(table))
        for n, row in enumerate(_own_rows(table), 1)
    ]
    return parsed_file(runs, table.notices)


def _own_rows(table: Table) -> Iterator[Row]:
    column = table.column("Computer") or next(n for n, name in enumerate(table.names) if name)
    rows = [
        row
        for row in table.measured_rows(asking=False)
        if not fold(row.cells[column]).startswith("baseline")
    ]
    own = [row for row in rows if fold(row.cells[column]).startswith("this computer")]
    for row in own or _chosen(rows, column, table.document):
        cells = [_without_percentile(cell) for cell in row.cells]
        if table.open_row and row.line == table.open_row.line and not _is_whole(row.cells[-1]):
            table.notices.append(cut_line(row.line))
            cells[-1] = ""
        yield Row(row.line, cells)


def _chosen(rows: list[Row], column: int, document: Document) -> list[Row]:
    """With no 'This Computer', any row may be a stranger's baseline, unless it bears a date."""
    names = [row.cells[column] or f"Line {row.line}" for row in rows]
    answer = document.answers.get("passmark_computer")
    if (
        answer == "all"
        or all(map(is_moment, names))
        or (len(rows) == 1 and not rows[0].cells[column])
    ):
        return rows
    if chosen := [row for row, name in zip(rows, names, strict=True) if name == answer]:
        return chosen
    choices = [(name, name) for name in dict.fromkeys(names)][:_MOST_CHOICES]
    choices += [("all", "Every row is a run of the tested computer")] * (len(choices) > 1)
    text = (
        "No row of this PassMark table is called 'This Computer', and an export also lists other "
        "people's baselines. Which is the tested computer? If none is, export the results again."
    )
    raise NeedsInput(Question("passmark_computer", text, tuple(choices)))


def _is_whole(cell: str) -> bool:
    """Every score is printed with one decimal."""
    return bool(re.search(r"(?:[.,]\d|\)|N/A)$", cell))


def _without_percentile(cell: str) -> str:
    if fold(cell) == "incomplete":
        return ""
    return _PERCENTILE.sub("", cell).rstrip() if cell.endswith(")") else cell


def _scores(
    table: Table, row: Row, metrics: dict[int, MetricSpec], numbers: Numbers
) -> tuple[Measurement, ...]:
    return tuple(score(m, numbers.read(row, n), table.names[n]) for n, m in metrics.items())


def _generation(table: Table) -> str:
    """No version is printed, but some tests exist in one generation only."""
    header = "\n".join(table.names)
    if any(label in header for label in ("32kqd20", "4kqd1", "cross-platform mark")):
        return NEW_TESTS
    return OLD_TESTS if "random seek" in header or "cpu - " in header else ""
