"""Which of a file's runs the study already has."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any

from django.db.models import Q, QuerySet

from results.labels.corrected_tables import MOST_CHANGED
from results.labels.duplicates import has_clock, mark_duplicates, restamps, runs_under
from results.models import Label, Measurement, Run, Series, Upload
from results.parsers import model as parsed
from results.parsers.notices import Notice

_Place = tuple[int, int, str]  # A run's host, condition and tool.
_Numbers = list[float | None]  # A run's values.


class Neighbours:
    """The values of the runs beside new ones, read once for all the files of a transaction."""

    def __init__(self) -> None:
        self._runs: dict[_Place, list[_Numbers]] = {}

    def could_repeat(self, rows: list[Run], values: Sequence[Sequence[parsed.Measurement]]) -> bool:
        """Whether a new run mostly has its neighbours' values, or the reverse.

        No copy or correction does with less, so most files are saved the search for those.
        """
        own: dict[_Place, list[_Numbers]] = defaultdict(list)
        for row, measurements in zip(rows, values, strict=True):
            own[_place(row)].append([each.value for each in measurements])
        self._read([row for row in rows if _place(row) not in self._runs])
        found = False
        for place, runs in own.items():
            known = self._runs.setdefault(place, [])
            found = found or _mostly_among(runs, known) or _mostly_among(known, runs)
            known += runs
        return found

    def forget(self) -> None:
        """For when runs are written without being shown here."""
        self._runs.clear()

    def _read(self, rows: list[Run]) -> None:
        if not rows:
            return
        stored = Measurement.objects.filter(run__in=_alike(rows).exclude(upload=rows[0].upload_id))
        columns = ("run", "value", "run__host", "run__condition", "run__tool")
        found: dict[_Place, dict[int, _Numbers]] = defaultdict(lambda: defaultdict(list))
        for run, value, host, condition, tool in stored.values_list(*columns).iterator():
            found[host, condition, tool][run].append(value)
        self._runs |= {place: list(runs.values()) for place, runs in found.items()}


def _place(row: Run) -> _Place:
    return row.host_id, row.condition_id, row.tool


def _mostly_among(runs: list[_Numbers], others: list[_Numbers]) -> bool:
    known = set(chain.from_iterable(others))
    return bool(known) and any(
        len(run) - sum(map(known.__contains__, run)) <= MOST_CHANGED * len(run) for run in runs
    )


def _alike(rows: list[Run], **more: Any) -> QuerySet[Run]:
    hosts, conditions, tools = map(set, zip(*map(_place, rows), strict=True))
    return Run.objects.filter(host__in=hosts, condition__in=conditions, tool__in=tools, **more)


def _began_with_a_log(rows: list[Run]) -> bool:
    """Then 0:00 is a time and no bare date, and a copy's figures need only be close."""
    times = {row.time for row in rows if row.time}
    return bool(times) and Series.objects.filter(run__in=_alike(rows, time__in=times)).exists()


def mark_copies(
    upload: Upload,
    rows: list[Run],
    values: Sequence[Sequence[parsed.Measurement]],
    series: list[parsed.Series],
    earlier: list[Label | None],
    neighbours: Neighbours,
) -> list[Notice]:
    """`values` are each row's, and `earlier` the labels that they had before this reading."""
    is_snapshot = any(each.events for each in series)
    is_timed = any(has_clock(row.time, row.tool) for row in rows)
    if upload.parsed_at or is_snapshot:
        neighbours.forget()
        runs = runs_under(upload.study, [*earlier, *(row.host for row in rows)])
    elif is_timed or series:
        neighbours.forget()
        times = [row.time for row in rows if row.time and has_clock(row.time, row.tool)]
        has_range = len(times) == len(rows) and not restamps(rows[0].tool)
        runs = _alike(rows, time__range=(min(times), max(times))) if has_range else _alike(rows)
        if not runs.exclude(upload=upload.pk).exists():
            return []
    elif neighbours.could_repeat(rows, values) or _began_with_a_log(rows):
        runs = _alike(rows)
    else:
        return []
    corrected_by = mark_duplicates(runs)
    linked = runs.filter(Q(duplicate_of__upload=upload) | Q(duplicates__upload=upload))
    what = "A session" if is_snapshot else "A run"
    texts = {
        name: f"This file corrects values in the earlier {name}, and counts in its place."
        if upload.pk in corrected_by.get(pk, ())
        else f"{what} in this file is also in {name}. It counts once."
        for pk, name in linked.order_by("upload")
        .values_list("upload", "upload__filename")
        .distinct()
    }
    return [Notice("copy", text, name) for name, text in texts.items()]
