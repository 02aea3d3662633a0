"""Pass, regression or inconclusive against budgets, for pipelines. Missing data never passes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from results.analysis.budgets import Budget
from results.analysis.checks import (
    Check,
    Outcome,
    failures_check,
    row_check,
    runs_check,
    summary_check,
    unsettled,
    value_check,
)
from results.analysis.claims import joined
from results.analysis.columns import ABSENT, Flags, Floats, greatest
from results.analysis.fleets import Fleet
from results.analysis.formatting import counted
from results.analysis.history.excuses import Excuses
from results.analysis.history.index import History
from results.analysis.labels import PRIMARY
from results.analysis.losses import Found, LosingSides, Losses, longer
from results.analysis.model import Filter, turned
from results.analysis.summary_checks import SummaryChecks

# 2 is left to usage errors, as in most commands.
EXIT_CODES: dict[Outcome, int] = {"regression": 1, "inconclusive": 3, "pass": 0}
_MOST_LISTED = 100  # Of one kind of check that can only fail.
_NO_MATCH = "No result with a direction falls under this budget."


@dataclass(frozen=True, slots=True)
class Terms:
    """What a gate is asked, whichever sides it judges."""

    budgets: Sequence[Budget]
    where: Filter
    pending: int  # Uploads whose values may still be missing.
    admits_new: bool = False  # A result that has no earlier one does not hold up a pass.
    excuses: Excuses | None = None  # Nor does an acknowledged zero, bound or failure.
    brief: bool = False  # Of the results that lack a side, the first stands for all.


@dataclass(frozen=True, slots=True)
class Gate:
    baseline: str | None
    candidate: str | None
    checks: tuple[Check, ...]  # Worst first; never empty.
    remarks: tuple[str, ...] = ()  # Sentences on what was not judged.

    @property
    def outcome(self) -> Outcome:
        return self.checks[0].outcome

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.outcome]

    @property
    def counts(self) -> dict[Outcome, int]:
        outcomes = [check.outcome for check in self.checks]
        return {outcome: outcomes.count(outcome) for outcome in EXIT_CODES}

    @property
    def text(self) -> str:
        counts = self.counts
        tally = (
            f"{self.outcome.capitalize()}: {counts['regression']} over budget, "
            f"{counts['inconclusive']} inconclusive, {counts['pass']} within budget."
        )
        return " ".join([tally, *self.remarks])


def checks(history: History, losses: Losses, terms: Terms) -> tuple[Check, ...]:
    """The narrowest budget on a result applies, and the study's threshold where there is none."""
    found = list(_Checker(history, losses, terms).checks())
    if not found:
        found.append(unsettled("the study", _NO_MATCH))
    if terms.pending:
        message = f"{counted(terms.pending, 'upload')} not read yet, or in need of attention."
        found.append(unsettled("uploads", message))
    order = list(EXIT_CODES)
    return tuple(sorted(found, key=lambda each: (order.index(each.outcome), -(each.loss_pct or 0))))


class _Checker:
    def __init__(self, history: History, losses: Losses, terms: Terms) -> None:
        self.history, self.losses, self.pairs = history, losses, losses.pairs
        self.budgets = budgets = list(dict.fromkeys(terms.budgets))
        self.brief = terms.brief
        self.new = terms.admits_new & (self.pairs.baseline == ABSENT)
        self.failing = losses.failing
        if terms.excuses:
            self.new |= terms.excuses.results(self.pairs)
            self.failing = self.failing & ~terms.excuses.failures(self.pairs)
        groups, self.asked = losses.groups, self.pairs.matching(terms.where)
        self.chosen = groups.matching(terms.where)
        self.group_limits = np.full(groups.count, self.pairs.cells.threshold)
        for budget in sorted(budgets, key=lambda each: bool(each.category)):
            if not budget.metric:
                self.group_limits[groups.matching(budget.covers)] = budget.limit_pct
        # A metric with a budget of its own leaves its summary, or its loss could not be allowed.
        self.named = np.zeros(self.pairs.count, dtype=bool)
        self.limits = self.group_limits[groups.of_pair]
        allowed = np.full(self.pairs.count, np.nan)
        for budget in budgets:
            if budget.metric:
                rows = self.pairs.matching(budget.covers)
                self.named |= rows
                if budget.limit_pct is not None:
                    allowed[rows] = budget.limit_pct
        self._widen_tails(np.where(np.isnan(allowed), self.limits, allowed))
        self.limits = np.where(np.isnan(allowed), self.limits, allowed)
        self.by_value = self.named & np.isnan(allowed)
        self.groups = groups.only(~self.named) if self.named.any() else groups

    def _widen_tails(self, limits: Floats) -> None:
        """Whoever allows a test to be slower allows its latency to rise as much."""
        losses, tail = self.losses, self.losses.tail
        if tail.any():
            members, tests = losses.groups.member, losses.tests
            of_test = greatest(tests[members], limits[members], self.pairs.count)[tests]
            widest = longer(np.maximum(of_test, self.limits).clip(max=99)).round(1)
            self.limits = np.where(tail, np.maximum(losses.thresholds, widest), self.limits)

    def checks(self) -> Iterator[Check]:
        for budget in self.budgets:
            yield from self._of_metric(budget) if budget.metric else self._unused(budget)
        groups, pairs, losses = self.groups, self.pairs, self.losses
        summaries = SummaryChecks(Fleet(self.history, groups, self.chosen))
        yield from summaries.of_fleets(self.group_limits)
        yield from summaries.of_the_rest(self.group_limits)
        rest = self.chosen[groups.of_pair] & ~self.named
        # What a summary leaves out is judged alone, so that it cannot slip through.
        # A total that lacks a side only repeats the reads and writes that lack it too.
        alone = rest & losses.left_out & ~self.new
        lacking = alone & ~pairs.compared
        main = lacking & (pairs["role"] == PRIMARY)
        if main.any():
            alone &= ~lacking | main | ~np.isin(losses.tests, losses.tests[main])
        if self.brief:
            alone[np.flatnonzero(alone & lacking)[1:]] = False
        for row in np.flatnonzero(alone).tolist():
            yield row_check(pairs, row, float(self.limits[row]))
        yield from self._sides()
        yield from self._results(rest & ~self.new, summaries.failed[groups.of_pair] & groups.member)
        yield from self._runs(self.asked & ~self.by_value)

    def _of_metric(self, budget: Budget) -> Iterator[Check]:
        pairs = self.pairs
        rows = self.asked & pairs.matching(budget.covers)
        directed = rows & (pairs["direction"] != 0)
        if budget.is_absolute:
            yield from (value_check(pairs, row, budget) for row in np.flatnonzero(rows).tolist())
        if budget.limit_pct is not None:
            alone = directed & ~self.new
            if (directed & pairs.among_peers).any():
                groups = self.losses.groups.of_rows(directed)
                fleets = SummaryChecks(Fleet(self.history, groups, groups.size > 0))
                # The budget is on the metric's own change, and a summary's on performance.
                as_speed = round(-turned(budget.limit_pct), 2)
                limits = np.where(groups.higher == 0, as_speed, budget.limit_pct)
                for check in fleets.of_fleets(limits):
                    yield replace(check, name=f"{check.name}, {budget.metric}")
                alone &= ~(groups.member & fleets.in_fleet[groups.of_pair])
            for row in np.flatnonzero(alone).tolist():
                yield row_check(pairs, row, budget.limit_pct)
        if not (rows if budget.limit_pct is None else directed).any():
            yield unsettled(budget.scope, _NO_MATCH, budget)

    def _unused(self, budget: Budget) -> Iterator[Check]:
        rows = self.asked & self.pairs.matching(budget.covers)
        if budget.category and not (rows & (self.losses.watched | self.losses.left_out)).any():
            yield unsettled(budget.scope, _NO_MATCH, budget)

    def _sides(self) -> Iterator[Check]:
        losses = self.losses
        sides = LosingSides(self.groups, losses.traits) if self.named.any() else losses.sides
        for group in sides.groups:
            if self.chosen[group]:
                index, name = sides.rollups.of_group[group], sides.name(group)
                side = joined(name.subject, name.where)
                check = summary_check(sides.rollups, index, float(self.group_limits[group]), side)
                if check.outcome == "regression":
                    yield check

    def _results(self, among: Flags, in_failed_summary: Flags) -> Iterator[Check]:
        """One finding is one check: a failed summary names its worst result itself."""
        losses = self.losses
        found = losses.results(self.limits)
        failed = (found.sure & among & self.groups.member) | (in_failed_summary & losses.clear.sure)
        echo = losses.tail & ~losses.telling_tails & np.isin(losses.tests, losses.tests[failed])
        as_time = (self.pairs["direction"] < 0) & ~losses.tail
        listed, more = self._listed(found, among & ~in_failed_summary & ~echo, "result")
        for row, outcome in listed:
            limit = float(self.limits[row])
            yield row_check(self.pairs, row, limit, outcome, as_time=bool(as_time[row]))
        yield from more

    def _runs(self, among: Flags) -> Iterator[Check]:
        losses = self.losses
        listed, more = self._listed(losses.runs(self.limits), among, "intermittent result")
        for row, outcome in listed:
            yield runs_check(losses, row, float(self.limits[row]), outcome)
        yield from more
        for row in np.flatnonzero(self.failing & self.asked)[:_MOST_LISTED].tolist():
            yield failures_check(self.pairs, row)

    def _listed(
        self, found: Found, among: Flags, noun: str
    ) -> tuple[list[tuple[int, Outcome]], list[Check]]:
        """The worst rows with their outcomes, and a check that counts any others."""
        rows = np.flatnonzero(found.any & among)
        rows = rows[np.lexsort((self.pairs.rank[rows], ~found.sure[rows]))]
        judged: list[tuple[int, Outcome]] = [
            (row, "regression" if found.sure[row] else "inconclusive")
            for row in rows[: _MOST_LISTED + 1].tolist()
        ]
        if len(rows) <= _MOST_LISTED:
            return judged, []
        message = f"{counted(len(rows) - _MOST_LISTED, f'more {noun}')} over budget, not listed."
        more = Check(system="", name=f"further {noun}s", outcome=judged[-1][1], message=message)
        return judged[:-1], [more]
