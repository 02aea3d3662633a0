from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import F

from results.analysis.budgets import Budget
from results.analysis.gate import Gate
from results.analysis.model import AnalysisError
from results.datasets.questions import analysis_for, question_for
from results.models import Study, Upload
from results.studies.budgets import budgets_of

AGAINST = ("baseline", "previous")


def gate_of(study: Study, query: Mapping[str, Any]) -> Gate:
    """A `budget` in the query stands in for the study's own."""
    # Listed before the values are read, so that an upload cannot slip between the two.
    unread = _unread(study)
    study.refresh_from_db()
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
        pending = sum(state not in later for state in unread)
        return analysis.gate_against_previous(budgets, candidate, where, pending=pending)
    apart = analysis.states_apart_from(baseline, candidate)
    if unread and baseline is None and study.chosen_baseline:
        apart -= {study.chosen_baseline.name}  # Another state may only be standing in for it.
    pending = sum(state not in apart for state in unread)
    return analysis.gate(budgets, baseline, candidate, where, pending=pending)


def _states_after(states: Sequence[str], candidate: str | None) -> Sequence[str]:
    """Unless the candidate is named, any later state would become it."""
    return states[states.index(candidate) + 1 :] if candidate in states else ()


def _unread(study: Study) -> list[str | None]:
    """The state of each upload whose values may be missing, or None if it could be any."""
    uploads = study.uploads.exclude(status=Upload.Status.PARSED)
    rows = list(uploads.values_list("pk", "state__name", "provisional"))
    if not rows:
        return []
    # A table that is being read again may have named states of its own.
    elsewhere = study.runs.filter(upload__in=uploads).exclude(condition__state=F("upload__state"))
    open_ended = set(elsewhere.order_by().values_list("upload", flat=True).distinct())
    return [None if unsure or pk in open_ended else state for pk, state, unsure in rows]
