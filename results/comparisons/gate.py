from collections.abc import Mapping, Sequence
from typing import Any

from results.analysis.budgets import Budget
from results.analysis.gate import Gate
from results.analysis.model import AnalysisError
from results.analysis.unread import outside
from results.datasets.questions import analysis_for, question_for
from results.datasets.unread import PENDING, STUCK, as_any_state, catch_up
from results.models import Study
from results.studies.budgets import budgets_of

AGAINST = ("baseline", "previous")


def gate_of(study: Study, query: Mapping[str, Any]) -> Gate:
    """A `budget` in the query stands in for the study's own."""
    unread = catch_up(study, (*STUCK, *PENDING))
    analysis = analysis_for(study, query)
    baseline, candidate, where, _ = question_for(analysis.dataset, query)
    if query.get("budget") is not None:
        budgets = [Budget(query["budget"])]
    else:
        budgets = [Budget(*each) for each in budgets_of(study)]
    if query.get("against") == "previous":
        if baseline is not None:
            raise AnalysisError("Give either a baseline or against=previous, not both.")
        later = _states_after(analysis.dataset.states, candidate)
        pending = outside(unread, later)
        return analysis.gate_against_previous(budgets, candidate, where, pending=pending)
    if baseline is None:
        unread = as_any_state(unread, study, analysis.dataset.baseline)
    pending = outside(unread, analysis.states_apart_from(baseline, candidate))
    return analysis.gate(budgets, baseline, candidate, where, pending=pending)


def _states_after(states: Sequence[str], candidate: str | None) -> Sequence[str]:
    """Unless the candidate is named, any later state would become it."""
    return states[states.index(candidate) + 1 :] if candidate in states else ()
