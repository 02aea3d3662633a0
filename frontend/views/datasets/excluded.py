"""The excluded runs that a page's figures would otherwise hold."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from django.db.models import QuerySet

from benchsite.base.names import key_of
from results.analysis.model import Row
from results.labels.systems import key_named, system_key, systems_of
from results.models import Measurement, Run, Study

_MOST_NAMED = 3
_LOOKUPS = {"host": "host__key", "load": "condition__load__key", "tool": "tool__iexact"}


class Excluded:
    def __init__(self, study: Study, about: Mapping[str, str]) -> None:
        """`about` has the page's filters, as its URL names them."""
        runs = study.runs.filter(excluded=True, duplicate_of=None)
        self.runs: QuerySet[Run] = runs
        self.count = 0
        if runs.exists():
            self.runs = _narrowed(study, runs, about)
            self.count = self.runs.count()

    @property
    def first_few(self) -> QuerySet[Run]:
        related = ("host", "guest", "condition__state", "condition__load")
        return self.runs.select_related(*related)[:_MOST_NAMED]

    def of_row(self, row: Row) -> list[int]:
        """The ids of those that measured the row's cells, where it compares two states."""
        if not self.count:
            return []
        workload = row.workload.id if row.workload else None
        found = self._by_cell.get(
            (row.system.key, row.load, row.metric.id, row.target, workload), ()
        )
        states = {row.state, row.baseline.state if row.baseline else ""}
        return [run for state, run in found if state in states]

    @cached_property
    def _by_cell(self) -> dict[tuple[object, ...], list[tuple[str, int]]]:
        values = Measurement.objects.filter(run__in=self.runs).values_list(
            "run", "run__host", "run__guest", "run__condition__state__name",
            "run__condition__load__name", "metric", "target__name", "workload",
        )  # fmt: skip
        found = defaultdict(list)
        for run, host, guest, state, *cell in values.order_by("run"):
            found[(system_key(host, guest), *cell)].append((state, run))
        return found


def _narrowed(study: Study, runs: QuerySet[Run], about: Mapping[str, str]) -> QuerySet[Run]:
    given = {name: value for name, value in about.items() if value and name != about.get("axis")}
    runs = runs.filter(**{_LOOKUPS[n]: key_of(given[n]) for n in _LOOKUPS if n in given})
    if "system" in given:
        systems = systems_of(study)
        key = key_named(systems.values(), given["system"])
        # A system that is made of others has no runs of its own, so it narrows nothing.
        for host, guest in (ids for ids, system in systems.items() if system.key == key):
            runs = runs.filter(host=host, guest=guest)
    return runs
