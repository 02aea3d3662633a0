"""The one way in: everything that can be asked of a study's numbers."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from results.analysis import (
    attributes,
    capacity,
    facts,
    gating,
    mismatches,
    overview,
    rows,
    tables,
    unread,
    views,
)
from results.analysis.answer import composing
from results.analysis.answer.of_history import answer_of_history
from results.analysis.budgets import Budget
from results.analysis.capacity import Capacity, CapacityInputs
from results.analysis.combining import offers
from results.analysis.counting import TestCounts
from results.analysis.dataset import Dataset
from results.analysis.gate import Gate, Terms
from results.analysis.group_map import GroupMap, averages_first, group_map
from results.analysis.history.index import History
from results.analysis.impacts import Impact, impacts, with_pairs
from results.analysis.model import (
    EVERYTHING,
    Answer,
    Axis,
    Comparison,
    Condition,
    ConditionTable,
    Filter,
    Finding,
    Row,
    Summary,
    SystemTable,
)
from results.analysis.summaries import FINEST, Rollups
from results.analysis.sweeps.changes import SweepChanges
from results.analysis.sweeps.curves import Sweeps
from results.analysis.workings import HEAT_CELLS, Remembering, Workings, cached


class Analysis(Remembering):
    """Keep one for as long as the study does not change. Threads may share it.

    Sides are named by state, load or target name, or by system key. They default to the baseline
    and the last other state; on another axis, to the first and the last that have results.
    """

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        self._work = Workings(dataset)
        self.candidates = self._work.candidates

    def restricted(
        self, states: Collection[str] | None = None, systems: Collection[str] | None = None
    ) -> "Analysis":
        """The same study with only these states, its baseline, and the systems with these keys."""
        data = self.dataset
        kept_states = tuple(
            state
            for state in data.states
            if states is None or state in states or state == data.baseline
        )
        kept = tuple(each for each in data.systems if systems is None or each.key in systems)
        if (kept_states, kept) == (data.states, data.systems):
            return self
        runs = {
            key: run
            for key, run in data.runs.items()
            if run.state in kept_states and (systems is None or run.system.key in systems)
        }
        files = tuple(state for state in data.unread if state is None or state in kept_states)
        part = replace(data, states=kept_states, systems=kept, runs=runs, unread=files, apart=None)
        return Analysis(part if kept == data.systems else replace(part, unsummed=()))

    @cached
    def apart(self) -> "Analysis":
        """With the members of its totals each on their own."""
        return Analysis(self.dataset.apart) if self.dataset.apart else self

    @cached
    def overlapping_hosts(self) -> list[tuple[str, ...]]:
        return offers.overlapping_hosts(self.dataset)

    @cached
    def lone_hosts(self) -> offers.TwinOffer | None:
        return offers.lone_hosts(self.dataset)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """Those with results, in display order."""
        return tables.conditions_of(self._work.cells, np.arange(self._work.cells.count))[1]

    def comparison(
        self,
        baseline: str | None = None,
        candidate: str | None = None,
        where: Filter = EVERYTHING,
        *,
        axis: Axis = "state",
        order: rows.Order = "worst",
        with_tails: bool = False,
    ) -> Comparison:
        """`with_tails` keeps the tails that are news, whatever role is asked for."""
        sides = self._work.sides(axis, baseline, candidate)
        tails = self._work.losses(sides).newsworthy_tails if with_tails else None
        return rows.build_comparison(self._work.pairs(sides), where, order, tails)

    def row(
        self,
        key: str,
        baseline: str | None = None,
        candidate: str | None = None,
        *,
        axis: Axis = "state",
    ) -> Row | None:
        return rows.find_row(self._work.pairs(self._work.sides(axis, baseline, candidate)), key)

    def summaries(
        self, baseline: str | None = None, candidate: str | None = None, where: Filter = EVERYTHING
    ) -> tuple[Summary, ...]:
        """Per system, load, tool, category, kind and target."""
        return self.rollups(baseline, candidate, where, by=FINEST)

    def rollups(
        self,
        baseline: str | None = None,
        candidate: str | None = None,
        where: Filter = EVERYTHING,
        *,
        by: tuple[str, ...] = (),
    ) -> tuple[Summary, ...]:
        """Per load, aspect and kind, and per any of "system", "tool", "category" and "target"."""
        return self._work.rollups(self._work.sides("state", baseline, candidate), where, by)

    def grouped(
        self,
        attribute: str,
        baseline: str | None = None,
        candidate: str | None = None,
        where: Filter = EVERYTHING,
        *,
        axis: Axis = "state",
    ) -> tuple[Impact, ...]:
        """Per value of the attribute, load and category. The blank value is for those without."""
        sides = self._work.sides(axis, baseline, candidate)
        return self._work.grouped(
            sides, replace(where, verdict=None), attributes.named(self.dataset, attribute)
        )

    def impacts(
        self,
        baseline: str | None = None,
        candidate: str | None = None,
        where: Filter = EVERYTHING,
        *,
        axis: Axis = "state",
        by: tuple[str, ...] = (),
    ) -> tuple[Impact, ...]:
        """The roll-ups, each with what its average would hide."""
        return self._work.impacts(self._work.sides(axis, baseline, candidate), where, by)

    @cached
    def averages(
        self, baseline: str | None, candidate: str | None, where: Filter, *, axis: Axis
    ) -> Sequence[Impact]:
        """The finest impacts that have pairs. Only those that are read are worked out."""
        sides = self._work.sides(axis, baseline, candidate)
        groups = self._work.groups(sides)
        return with_pairs(self._work.losses(sides), Rollups(groups, groups.matching(where), FINEST))

    def answer(
        self,
        baseline: str | None = None,
        candidate: str | None = None,
        where: Filter = EVERYTHING,
        *,
        axis: Axis = "state",
        inputs: CapacityInputs | None = None,
    ) -> Answer:
        """For every state, unless a side is named. With `inputs`, it counts hosts."""
        return self._answer(baseline, candidate, where, axis, inputs)

    @cached
    def _answer(self, *question: Any) -> Answer:
        """One entry however the question is spelled, which pages and the background share."""
        return composing.answer(self._work, *question)

    def lacking(
        self,
        files: unread.Unread,
        baseline: str | None,
        candidate: str | None,
        where: Filter,
        axis: Axis,
    ) -> int:
        """How many of these files could change that answer."""
        return composing.lacking(self._work, files, baseline, candidate, where, axis)

    def answer_of_history(self, history: History, where: Filter = EVERYTHING) -> Answer:
        return answer_of_history(self._work, history, where)

    @cached
    def mismatch(self) -> mismatches.Mismatch:
        """The settings that leave results of the baseline and another state unpaired."""
        chosen = self._work.against_baseline()
        if len(chosen) > 1:
            others = mismatches.states_with_other_tests(self._work.cells, chosen[0].baseline)
            chosen = [sides for sides in chosen if sides.candidate in others]
        return mismatches.mismatch(list(map(self._work.pairs, chosen)), EVERYTHING)

    @cached
    def heat_map(self, baseline: str | None, candidate: str) -> overview.HeatMap:
        sides = self._work.sides("state", baseline, candidate)
        return overview.heat_map(
            self._work.pairs(sides), self._work.impacts(sides, EVERYTHING, HEAT_CELLS)
        )

    @cached
    def group_map(
        self, name: str | None, baseline: str, candidate: str, where: Filter = EVERYTHING
    ) -> GroupMap:
        """Each category, for all systems and for each value of the attribute with this name."""
        sides = self._work.sides("state", baseline, candidate)
        losses, groups = self._work.losses(sides), self._work.groups(sides)

        def impacts_of(attribute: str | None) -> tuple[Impact, ...]:
            chosen = groups.matching(replace(where, attribute=attribute))
            rollups = Rollups(groups, chosen, ("category",))
            return averages_first(impacts(losses, rollups), rollups.summaries())

        return group_map(self.dataset, name, (baseline, candidate), where.attribute, impacts_of)

    @cached
    def largest_changes(
        self, between: tuple[tuple[str | None, str], ...], where: Filter = EVERYTHING
    ) -> tuple[Row, ...]:
        """`between` has each baseline with its state."""
        by_state = [self._work.losses(self._work.sides("state", *each)) for each in between]
        return overview.largest_changes(by_state, where)

    def tests(self, candidate: str, where: Filter = EVERYTHING) -> TestCounts:
        """How many tests were compared with the baseline, and how they fared."""
        losses = self._work.losses(self._work.sides("state", None, candidate))
        return losses.counts(losses.pairs.selected(where))

    def worst_tests(self, candidate: str, limit: int) -> tuple[Row, ...]:
        """The worst result of each test that is worse than in the baseline."""
        return overview.worst_tests(
            self._work.losses(self._work.sides("state", None, candidate)), limit
        )

    def history(self) -> History:
        """Events and trends. Any study has them, but they mean most where states follow in time."""
        return self._work.history()

    def history_until(self, state: str | None = None) -> History | None:
        """None unless the study is a history, with something to follow up to that state."""
        if not self.dataset.history:
            return None
        history = self.history().until(state) if state else self.history()
        return history if history.can_answer else None

    def system_table(self, system: str) -> SystemTable:
        position = self._work.labels.position("system", system)
        return tables.system_table(self._work.deltas(), position, self.dataset.baseline)

    def condition_table(
        self, state: str, load: str, systems: Collection[str] | None = None
    ) -> ConditionTable:
        """Of all systems, or of those with these keys."""
        position = self._work.labels.position
        places = None if systems is None else [position("system", key) for key in systems]
        return tables.condition_table(
            self._work.deltas(), position("state", state), position("load", load), places
        )

    def capacity(
        self, inputs: CapacityInputs | None = None, attribute: str | None = None
    ) -> Capacity:
        """Of all systems, or of those with this attribute."""
        by_state = self._work.by_state() or [
            self._work.pairs(self._work.sides("state", None, None))
        ]
        found = capacity.capacity(self._work.cells, by_state, inputs or CapacityInputs())
        chosen = set(attributes.having(self.dataset, attributes.wanted_in(attribute)))
        return replace(found, rows=tuple(row for row in found.rows if row.system in chosen))

    def findings(self) -> tuple[Finding, ...]:
        """The most serious first."""
        return self._work.findings().all

    def findings_within(self, part: "Analysis") -> tuple[Finding, ...]:
        """Those that concern a `restricted` part, naming only its systems and states."""
        return (
            self.findings() if part is self else self._work.findings().within(part._work.findings())
        )

    def findings_for(self, row: Row) -> tuple[Finding, ...]:
        """Those that concern a row of this analysis."""
        return self._work.findings().of_row(row)

    def fact_differences(
        self,
        baseline: str | None = None,
        candidate: str | None = None,
        where: Filter = EVERYTHING,
        *,
        axis: Axis = "state",
    ) -> tuple[facts.FactDifference, ...]:
        pairs = self._work.pairs(self._work.sides(axis, baseline, candidate))
        return facts.differences(self.dataset, pairs, where)

    def state_table(self, where: Filter = EVERYTHING) -> views.StateTable:
        """Every state as a percentage of the baseline, in order: a row is also a metric's trend."""
        return views.state_table(self._work.deltas(), self.dataset.baseline, where)

    def trends(
        self, where: Filter = EVERYTHING, *, by: tuple[str, ...] = ("category",)
    ) -> tuple[views.Trend, ...]:
        """Roll-ups over the ordered states, per load and kind, and per "system" or "category"."""
        states = [self.dataset.states[state] for state in self._work.places("state")]
        where = replace(where, verdict=None)
        steps = [self._work.sides("state", *neighbours) for neighbours in pairwise(states)]
        totals, stepwise = (
            [each for sides in series for each in self._work.rollups(sides, where, by)]
            for series in (self._work.against_baseline(), steps)
        )
        return views.trends(states, self.dataset.baseline, totals, stepwise)

    def device_table(
        self, baseline: str | None = None, candidate: str | None = None, where: Filter = EVERYTHING
    ) -> views.DeviceTable:
        return views.device_table(
            self._work.pairs(self._work.sides("state", baseline, candidate)), where
        )

    def sweeps(self) -> Sweeps:
        return self._work.sweeps()

    def sweep_changes(
        self, baseline: str | None = None, candidate: str | None = None
    ) -> SweepChanges:
        return self._work.sweep_changes(self._work.sides("state", baseline, candidate))

    def gate(
        self,
        budgets: Sequence[Budget] = (),
        baseline: str | None = None,
        candidate: str | None = None,
        where: Filter = EVERYTHING,
        *,
        pending: int = 0,
    ) -> Gate:
        """`pending` counts uploads whose values may still be missing; any prevents a pass."""
        return gating.gate(self._work, baseline, candidate, Terms(budgets, where, pending))

    def gate_against_previous(
        self,
        budgets: Sequence[Budget] = (),
        candidate: str | None = None,
        where: Filter = EVERYTHING,
        *,
        pending: int = 0,
    ) -> Gate:
        """The newest state, or this one, against the level before it."""
        return gating.gate_against_previous(self._work, candidate, Terms(budgets, where, pending))

    def states_apart_from(self, baseline: str | None, candidate: str | None) -> set[str]:
        return gating.states_apart_from(self._work, baseline, candidate)
