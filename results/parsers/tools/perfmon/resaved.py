"""The numbers of a log that a spreadsheet saved again, in which 2.048 may be 2048."""

import re
from collections.abc import Sequence

from results.parsers.tables import Numbers, Row, Table, quoted
from results.parsers.tables.table import Stored
from results.parsers.tables.timeline import sample
from results.parsers.tools.perfmon.counters import Counter

_TWO_READINGS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_SUMS_OVER_CORES = ("process_cpu", "cpu_ready")
# By unit. No sample is this large, unless its decimal point was taken for a thousands separator.
_IMPOSSIBLE = {"%": 1e6, "s": 1e6, "1/s": 1e12, "IOPS": 1e12, "B/s": 1e12, "B": float("inf")}


class ResavedNumbers:
    """What a counter measures often settles a number that its spelling leaves open."""

    def __init__(self, table: Table, counters: Sequence[Counter]) -> None:
        self._table = table
        self._counters = {counter.column: counter for counter in counters}
        self._numbers = Numbers(table, self._counters)
        sizes = [counter.column for counter in counters if counter.metric.unit == "B"]
        # Sizes are whole numbers, so the mark that stands in one is not the decimal mark.
        self._sizes = {".": Numbers(table, sizes, ","), ",": Numbers(table, sizes, ".")}
        self._pointed: set[int] = set()
        self._taken_as_fractions: dict[int, Row] = {}

    def read(self, row: Row, column: int) -> float:
        text = row.cells[column]
        if _TWO_READINGS.fullmatch(text) and not isinstance(text, Stored):
            return self._settle(row, self._counters[column])
        try:
            value = float(text)
            if "." in text:
                self._pointed.add(column)
        except ValueError:
            value = sample(self._numbers, row, column)
        if value >= _IMPOSSIBLE[self._counters[column].metric.unit]:
            raise self._table.error(
                row,
                column,
                f"{quoted(text)} is too large for this counter. A spreadsheet has probably taken "
                "its decimal point for a thousands separator. Upload the log as it was recorded.",
            )
        return value

    def ask_about_doubts(self) -> None:
        """Spreadsheets format by column, so other columns' decimal points prove nothing."""
        if self._table.delimiter != ",":
            for column, row in self._taken_as_fractions.items():
                if column not in self._pointed:
                    Numbers(self._table, [column]).read(row, column)

    def _settle(self, row: Row, counter: Counter) -> float:
        text = row.cells[counter.column]
        if counter.metric.unit == "B":
            return sample(self._sizes[text[-4]], row, counter.column)
        if _stays_under_a_thousand(counter):
            return float(text.replace(",", "."))
        value = sample(self._numbers, row, counter.column)
        if text[-4] == "." and value < 1000:
            self._taken_as_fractions.setdefault(counter.column, row)
        return value


def _stays_under_a_thousand(counter: Counter) -> bool:
    """A share of the whole machine, or a latency in seconds."""
    metric = counter.metric
    return metric.unit in ("%", "s") and counter.scale == 1 and metric.key not in _SUMS_OVER_CORES
