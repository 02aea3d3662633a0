"""Everything that can be asked of a study as a history."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from copy import copy
from functools import cached_property

import numpy as np

from results.analysis import attributes
from results.analysis.cells import Cells
from results.analysis.columns import ints
from results.analysis.dataset import Dataset, System
from results.analysis.formatting import counted, size_text
from results.analysis.history import sentences, trends, unseen
from results.analysis.history.events import events, importance
from results.analysis.history.lapse_events import lapse_events
from results.analysis.history.lapses import lapses
from results.analysis.history.levels import Category, Key, Result, categories
from results.analysis.history.model import Event, TrendLine
from results.analysis.history.moves import (
    ENOUGH_STATES,
    FEWEST_STATES,
    CategoryCourse,
    Course,
    courses,
)
from results.analysis.history.scopes import Scopes
from results.analysis.luck import Past, Pasts
from results.analysis.model import Answer

_MOST_LINES = 8
_ODD_DAYS = 4  # Gives 6.2 standard errors for 40 hosts in three categories.
_LONE_ALARMS = 0.005  # That some system stands apart by chance, in one comparison.


class History:
    """The states with results, in their order, up to `last` if that is given."""

    def __init__(self, dataset: Dataset, cells: Cells, last: str | None = None) -> None:
        self.dataset, self.cells = dataset, cells
        places = np.unique(cells["state"][cells.n > 0])
        if last is not None:
            places = places[places <= cells.labels.position("state", last)]
        self.places = places
        self.states = tuple(dataset.states[place] for place in places)
        self._shown = np.ones(len(dataset.systems), dtype=bool)
        self._earlier: dict[str, History] = {}

    def until(self, state: str) -> "History":
        """As it was known then: later states are not used."""
        if self.states[-1:] == (state,):
            return self
        if state not in self._earlier:
            self._earlier = {state: History(self.dataset, self.cells, state)}
        return self._earlier.get(state) or History(self.dataset, self.cells, state)

    def within(self, systems: Collection[System]) -> "History":
        """The events that touch these systems, and their trends. Nothing is searched anew."""
        touching = tuple(each for each in self.events if any(s in systems for s in each.systems))
        part = copy(self)
        part.events = touching
        part._shown = np.array([each in systems for each in self.dataset.systems])
        return part

    @cached_property
    def scopes(self) -> Scopes:
        return Scopes(self.dataset)

    @cached_property
    def courses(self) -> list[CategoryCourse]:
        found = categories(self.cells, self.places) if len(self.states) > 1 else []
        return courses(found, self.scopes, self.dataset.threshold_pct) if found else []

    def results(self) -> Iterator[tuple[Category, Result, Course]]:
        for each in self.courses:
            for result in (*each.category.headlines, *each.category.results):
                if course := each.course_of(result):
                    yield each.category, result, course

    def pasts(self, *, against_level: bool = False) -> Pasts:
        """The noise of a change between two states, or from a level to the newest state."""
        found: dict[Key, Past] = {}
        for _, result, course in self.results():
            if course.knows_noise:
                noise, weight = course.noise, course.jumps.weight[:, -1]
                variance = course.variance / (weight.clip(min=0.5) if against_level else 0.5)
                # A gate must not let a few odd days, which may be chance, excuse a large loss.
                most = math.log(_ODD_DAYS * course.hosts * len(self.courses))
                bound = course.lone_bound(_LONE_ALARMS / len(self.courses), 1, most)
                found |= dict.fromkeys(result.keys, Past(variance, noise.freedom, bound))
        return found

    @cached_property
    def events(self) -> tuple[Event, ...]:
        """Open ones first, then losses, then by size and reach."""
        data, cells = self.dataset, self.cells
        found = list(lapses(cells, self.places, self._baseline))
        lapsed = lapse_events(data, cells, self.states, found)
        return tuple(sorted((*self.changes, *lapsed), key=importance))

    @cached_property
    def changes(self) -> tuple[Event, ...]:
        """The steps, drifts and suspects."""
        moves = [(each, move) for each in self.courses for move in each.moves()]
        return events(self.dataset, self.states, moves)

    @cached_property
    def grouping(self) -> str | None:
        """The attribute to chart by: the one that most events have, or else the first that fits."""
        used = Counter(name for event in self.events for name in event.attributes)
        most = min(_MOST_LINES, len(self.dataset.systems) // 2)
        names = attributes.names_of(self.dataset)
        fitting = [name for name in names if 1 < len(attributes.groups(self.dataset, name)) <= most]
        return max(fitting, key=used.__getitem__, default=None)

    def trends(self, group_by: str | None = None) -> tuple[TrendLine, ...]:
        """By load and category, then by group."""
        data = self.dataset
        shown = np.flatnonzero(self._shown)
        everyone = "All systems" if self._shown.all() else "These systems"
        everyone = data.systems[shown[0]].name if len(shown) == 1 else everyone
        groups: list[trends.Group] = [(everyone, {}, shown)]
        if group_by:
            place = self.cells.labels.system_places
            found = attributes.groups(data, group_by)
            found[""] = attributes.having(data, {group_by: ""})
            groups = [
                (value or f"No {group_by}", {group_by: value}, ints(place[s.key] for s in systems))
                for value, systems in found.items()
            ]
        groups = [(label, own, rows[self._shown[rows]]) for label, own, rows in groups]
        return tuple(
            line
            for course in self.courses
            for line in trends.lines(course, groups, data.systems, self._baseline, self.events)
        )

    @cached_property
    def _baseline(self) -> int:
        baseline = self.dataset.baseline
        return self.states.index(baseline) if baseline in self.states else 0

    @cached_property
    def _main(self) -> list[CategoryCourse]:
        """Without those that have just begun or soon ended, which must not silence the others."""
        return [
            each
            for each in self.courses
            for seen in [np.flatnonzero(each.average.search.seen.any(axis=0)).tolist()]
            if len(seen) >= FEWEST_STATES or seen == [self._baseline, len(self.states) - 1]
        ]

    @cached_property
    def _blurred(self) -> str:
        return next((each.category.name for each in self._main if each.average.is_blurred), "")

    def _doubts(self) -> Iterator[str]:
        """Why a change could have gone unseen."""
        yield from unseen.young_losses(self.results(), self.changes, self.states, self.dataset)
        if self._blurred:
            yield unseen.too_noisy(self._blurred)
        yield from unseen.breaks(self.courses, self.states, self._baseline)

    @property
    def can_answer(self) -> bool:
        """In a few states that all differ, noise cannot be told from change."""
        if len(self.states) < FEWEST_STATES or not self.courses:
            return False
        known = self._main and all(each.average.knows_noise for each in self._main)
        brief = len(self.states) < ENOUGH_STATES and self._blurred
        return bool(self.changes) or bool(known and not brief)

    def answer(self) -> Answer:
        seen = np.any([course.average.search.seen for course in self.courses], axis=0)
        seen &= self._shown[:, None]
        systems = [self.dataset.systems[row] for row in np.flatnonzero(seen.any(axis=1))]
        noise = np.median([each.average.usual_noise for each in self.courses])
        trust = (
            f"Based on {sentences.systems_text(systems)} over {counted(len(self.states), 'state')}."
            f" From state to state, a system's own noise is about {size_text(100 * noise)}."
        )
        if lacking := int((seen[:, -2] & ~seen[:, -1]).sum()):
            have = "has" if lacking == 1 else "have"
            trust += f" {counted(lacking, 'system')} {have} no result in {self.states[-1]} yet."
        return sentences.answer(self.events, self.states, systems, trust, self._doubts())
