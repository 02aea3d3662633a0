"""What the questions about a study share. Each part is worked out once, when it is first needed."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import numpy as np
from cachetools import LRUCache

from results.analysis import attributes, tables
from results.analysis.cells import Cells
from results.analysis.columns import ABSENT, tally
from results.analysis.dataset import Dataset
from results.analysis.findings.case import Case
from results.analysis.findings.index import Findings
from results.analysis.fleets import Fleet
from results.analysis.history.index import History
from results.analysis.impacts import Impact, impacts
from results.analysis.losses import Losses
from results.analysis.luck import Pasts, Witnesses
from results.analysis.matching import Sides
from results.analysis.model import AnalysisError, Axis, Filter, Summary
from results.analysis.pairs import Pairs
from results.analysis.summaries import Groups, Rollups
from results.analysis.sweeps.changes import SweepChanges
from results.analysis.sweeps.curves import Sweeps

P = ParamSpec("P")
T = TypeVar("T")
S = TypeVar("S", bound="Remembering")
HEAT_CELLS = ("system", "category")
_SPARE_ENTRIES = 48
_FEWEST_IN_GROUP = 3  # Hosts that give it an interval.


class Remembering:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.lock = dataset, threading.RLock()
        self.cache: LRUCache[Hashable, Any] = LRUCache(_SPARE_ENTRIES + 12 * len(dataset.states))


def cached(method: Callable[Concatenate[S, P], T]) -> Callable[Concatenate[S, P], T]:
    """Like lru_cache, but freed with its owner, and worked out by one thread only."""

    @wraps(method)
    def wrapper(self: S, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (method.__name__, args, *kwargs.items())
        with self.lock:
            if key not in self.cache:
                self.cache[key] = method(self, *args, **kwargs)
            return cast(T, self.cache[key])

    return wrapper


class Workings(Remembering):
    def __init__(self, dataset: Dataset, pasts: Pasts | None = None) -> None:
        """`pasts` is the noise that a longer history has shown."""
        super().__init__(dataset)
        self._pasts, self.cells = pasts, Cells(dataset)
        self.labels = self.cells.labels
        tested = (dataset.states[state] for state in np.unique(self.cells["state"]))
        self.candidates = tuple(state for state in tested if state != dataset.baseline)

    def sides(self, axis: Axis, baseline: str | None, candidate: str | None) -> Sides:
        if axis == "state" and baseline is None:
            baseline = self.dataset.baseline
        first, second = (
            ABSENT if name is None else self.labels.position(axis, name)
            for name in (baseline, candidate)
        )
        if first == second != ABSENT:
            raise AnalysisError(f"Both sides are the same {axis}. Choose two different ones.")
        free = [
            place
            for place in self.places(axis)
            if place not in (first, second) and (axis != "target" or place)
        ]
        if first == ABSENT and free and axis != "state":
            first = free.pop(0)
        if second == ABSENT and free:
            second = free[-1]
        return Sides(axis, first, second)

    @cached
    def places(self, axis: Axis) -> list[int]:
        counts = tally(self.cells[axis], 0) if self.labels.names(axis) else ()
        return [place for place, count in enumerate(counts) if count]

    def against_baseline(self) -> list[Sides]:
        if self.dataset.baseline is None:
            return []
        return [self.sides("state", None, state) for state in self.candidates]

    def by_state(self) -> list[Pairs]:
        return [self.pairs(sides) for sides in self.against_baseline()]

    @cached
    def pairs(self, sides: Sides) -> Pairs:
        return Pairs(self.cells, sides, self.witnesses() if sides.axis == "state" else None)

    @cached
    def witnesses(self) -> Witnesses:
        data = self.dataset
        return Witnesses(
            host=self.labels.host_of,
            is_guest=np.array([bool(system.guest) for system in data.systems], dtype=bool),
            attributes=list(attributes.codes_of(data).values()),
            pasts=self.history().pasts() if data.history else self._pasts or {},
        )

    @cached
    def groups(self, sides: Sides) -> Groups:
        return Groups(self.pairs(sides))

    @cached
    def rollups(self, sides: Sides, where: Filter, by: tuple[str, ...]) -> tuple[Summary, ...]:
        groups, losses = self.groups(sides), self.losses(sides)
        return Rollups(groups, groups.matching(where), by, losses.in_averages).summaries()

    @cached
    def losses(self, sides: Sides) -> Losses:
        return Losses(self.groups(sides))

    @cached
    def impacts(self, sides: Sides, where: Filter, by: tuple[str, ...]) -> tuple[Impact, ...]:
        groups = self.groups(sides)
        return impacts(self.losses(sides), Rollups(groups, groups.matching(where), by))

    @cached
    def sweep_changes(self, sides: Sides) -> SweepChanges:
        return SweepChanges(self.sweeps(), self.pairs(sides))

    def fleet(self, sides: Sides, where: Filter) -> Fleet:
        groups = self.groups(sides)
        return Fleet(self.history(), groups, groups.matching(where))

    @cached
    def grouped(self, sides: Sides, where: Filter, attribute: str) -> tuple[Impact, ...]:
        data, groups, losses = self.dataset, self.groups(sides), self.losses(sides)
        members = attributes.groups(data, attribute)
        members[""] = attributes.having(data, {attribute: ""})
        found = []
        for value, systems in members.items():
            places = [self.labels.system_places[system.key] for system in systems]
            chosen = groups.matching(where) & np.isin(groups.columns["system"], places)
            rollups = Rollups(groups, chosen, ("category",), fewest_hosts=_FEWEST_IN_GROUP)
            found += [replace(it, attributes={attribute: value}) for it in impacts(losses, rollups)]
        return tuple(found)

    @cached
    def deltas(self) -> tables.Deltas:
        return tables.Deltas(self.cells, self.by_state())

    @cached
    def findings(self) -> Findings:
        groups = [self.groups(sides) for sides in self.against_baseline()]
        return Findings(Case(self.dataset, self.cells, groups))

    @cached
    def history(self) -> History:
        return History(self.dataset, self.cells)

    @cached
    def sweeps(self) -> Sweeps:
        return Sweeps(self.cells, self.by_state)
