"""Which two sides a gate judges: two states, or the newest and the level before it."""

from dataclasses import replace

from results.analysis import doubts, unjudged
from results.analysis.budgets import Budget
from results.analysis.checks import acknowledged_check, unsettled
from results.analysis.claims import opening
from results.analysis.combining import remarks
from results.analysis.gate import Gate, Terms
from results.analysis.gate import checks as all_checks
from results.analysis.history import levelling
from results.analysis.matching import Sides
from results.analysis.model import EVERYTHING, Filter
from results.analysis.workings import Workings


def gate(work: Workings, baseline: str | None, candidate: str | None, terms: Terms) -> Gate:
    found = _gate_between(work, baseline, candidate, terms)
    first, second = found.baseline, found.candidate
    states = (work.dataset.states[place] for place in work.places("state"))
    others = [state for state in states if state not in (first, second)]
    # In a history the newest state is what counts, and the earlier ones had their own gates.
    if candidate or work.dataset.history or not (first and second and others):
        return found
    outcomes = {
        state: _gate_between(work, first, state, replace(terms, pending=0)).outcome
        for state in others[-unjudged.MOST_STATES :]
    }
    remark = unjudged.other_states(first, second, len(others), outcomes)
    return replace(found, remarks=(*found.remarks, remark))


def _gate_between(
    work: Workings, baseline: str | None, candidate: str | None, terms: Terms
) -> Gate:
    sides = work.sides("state", baseline, candidate)
    first, second = work.pairs(sides).side_names
    if work.dataset.history and first and second:
        levelled = levelling.less_acknowledged(work.history(), first, second)
        if levelled:
            return _levelled_gate(levelled, terms)
    return _gate(work, sides, terms)


def gate_against_previous(work: Workings, candidate: str | None, terms: Terms) -> Gate:
    previous, candidate = _previous_and(work, candidate)
    history = work.history()
    if previous and candidate in history.states:
        levelled = levelling.against_previous(history, candidate)
        return _levelled_gate(levelled, replace(terms, admits_new=True))
    if previous:
        return gate(work, previous, candidate, terms)
    return Gate(None, candidate, (unsettled("the study", "No earlier state has results."),))


def _previous_and(work: Workings, candidate: str | None) -> tuple[str | None, str]:
    """The state with results before the candidate, and that: by default the newest."""
    states, tested = work.dataset.states, work.places("state")
    if candidate is None and not tested:
        return None, ""
    place = tested[-1] if candidate is None else work.labels.position("state", candidate)
    earlier = work.history().places[work.history().places < place]
    return states[earlier[-1]] if len(earlier) else None, states[place]


def _levelled_gate(levelled: levelling.Levelled, terms: Terms) -> Gate:
    terms = replace(terms, excuses=levelled.excuses)
    found = _gate(Workings(levelled.dataset, levelled.pasts), Sides("state", 0, 1), terms)
    return replace(found, checks=(*found.checks, *map(acknowledged_check, levelled.excused)))


def own_gate(work: Workings, sides: Sides, where: Filter, pending: int) -> Gate:
    return _gate(work, sides, replace(own_terms(work, sides, where), pending=pending))


def finds_a_loss(work: Workings, sides: Sides, where: Filter, own: Gate) -> bool:
    """By the answer's `own` gate, or by the threshold where a budget allows more."""
    if own.outcome == "regression" or not work.dataset.budgets:
        return own.outcome == "regression"
    return _gate(work, sides, Terms((), where, pending=0, brief=True)).outcome == "regression"


def own_terms(work: Workings, sides: Sides, where: Filter) -> Terms:
    """What the answer is held to. A filter sets aside the budgets on what it leaves out."""
    pairs, budgets = work.pairs(sides), [Budget(*each) for each in work.dataset.budgets]
    if where != EVERYTHING:
        asked = pairs.matching(where)
        budgets = [each for each in budgets if (asked & pairs.matching(each.covers)).any()]
    return Terms(budgets, where, pending=0, brief=True)


def _gate(work: Workings, sides: Sides, terms: Terms) -> Gate:
    losses, pairs, where = work.losses(sides), work.pairs(sides), terms.where
    checks = all_checks(work.history(), losses, terms)
    checks = doubts.with_check(checks, pairs, where)
    checks = remarks.with_checks(checks, work.dataset, pairs, where)
    move = unjudged.without_direction([losses], where)
    return Gate(*pairs.side_names, checks, (f"{opening(move)}.",) * bool(move))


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
