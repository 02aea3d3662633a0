"""Which two sides a gate judges: two states, or the newest and the level before it."""

from collections.abc import Sequence
from dataclasses import replace

from results.analysis import doubts, unjudged
from results.analysis.budgets import Budget
from results.analysis.checks import acknowledged_check
from results.analysis.claims import opening
from results.analysis.combining import remarks
from results.analysis.gate import NOTHING_EARLIER, Gate
from results.analysis.gate import checks as all_checks
from results.analysis.history import levelling
from results.analysis.matching import Sides
from results.analysis.model import Filter
from results.analysis.workings import Workings


def gate(
    work: Workings,
    budgets: Sequence[Budget],
    baseline: str | None,
    candidate: str | None,
    where: Filter,
    pending: int,
) -> Gate:
    found = _gate_between(work, budgets, baseline, candidate, where, pending)
    first, second = found.baseline, found.candidate
    states = (work.dataset.states[place] for place in work.places("state"))
    others = [state for state in states if state not in (first, second)]
    # In a history the newest state is what counts, and the earlier ones had their own gates.
    if candidate or work.dataset.history or not (first and second and others):
        return found
    outcomes = {
        state: _gate_between(work, budgets, first, state, where, 0).outcome
        for state in others[-unjudged.MOST_STATES :]
    }
    remark = unjudged.other_states(first, second, len(others), outcomes)
    return replace(found, remarks=(*found.remarks, remark))


def _gate_between(
    work: Workings,
    budgets: Sequence[Budget],
    baseline: str | None,
    candidate: str | None,
    where: Filter,
    pending: int,
) -> Gate:
    sides = work.sides("state", baseline, candidate)
    first, second = work.pairs(sides).side_names
    if work.dataset.history and first and second:
        levelled = levelling.less_acknowledged(work.history(), first, second)
        if levelled:
            return _levelled_gate(work, levelled, budgets, where, pending, admits_new=False)
    return _gate(work, sides, budgets, where, pending)


def gate_against_previous(
    work: Workings, budgets: Sequence[Budget], candidate: str | None, where: Filter, pending: int
) -> Gate:
    previous, candidate = previous_and(work, candidate)
    history = work.history()
    if previous and candidate in history.states:
        levelled = levelling.against_previous(history, candidate)
        return _levelled_gate(work, levelled, budgets, where, pending, admits_new=True)
    if previous:
        return gate(work, budgets, previous, candidate, where, pending)
    return Gate(None, candidate, (NOTHING_EARLIER,))


def previous_and(work: Workings, candidate: str | None) -> tuple[str | None, str]:
    """The state with results before the candidate, and that: by default the newest."""
    states, tested = work.dataset.states, work.places("state")
    if candidate is None and not tested:
        return None, ""
    place = tested[-1] if candidate is None else work.labels.position("state", candidate)
    earlier = work.history().places[work.history().places < place]
    return states[earlier[-1]] if len(earlier) else None, states[place]


def _levelled_gate(
    work: Workings,
    levelled: levelling.Levelled,
    budgets: Sequence[Budget],
    where: Filter,
    pending: int,
    *,
    admits_new: bool,
) -> Gate:
    two = Workings(levelled.dataset, levelled.pasts)
    found = _gate(two, Sides("state", 0, 1), budgets, where, pending, admits_new=admits_new)
    return replace(found, checks=(*found.checks, *map(acknowledged_check, levelled.excused)))


def _gate(
    work: Workings,
    sides: Sides,
    budgets: Sequence[Budget],
    where: Filter,
    pending: int,
    *,
    admits_new: bool = False,
) -> Gate:
    history, losses = work.history(), work.losses(sides)
    checks = all_checks(history, losses, budgets, where, pending, admits_new=admits_new)
    checks = doubts.with_check(checks, work.pairs(sides), where)
    checks = remarks.with_checks(checks, work.dataset, work.pairs(sides), where)
    move = unjudged.without_direction([losses], where)
    return Gate(*work.pairs(sides).side_names, checks, (f"{opening(move)}.",) * bool(move))


def states_apart_from(work: Workings, baseline: str | None, candidate: str | None) -> set[str]:
    """Those whose results, were they to arrive, would not change this comparison.

    Unless the candidate is named, a later state would become it.
    """
    sides = work.sides("state", baseline, candidate)
    return {
        state
        for place, state in enumerate(work.dataset.states)
        if place not in (sides.baseline, sides.candidate)
        and (candidate is not None or place < sides.candidate)
    }
