"""What a `Standing` keeps of an analysis."""

from typing import Any

from results.analysis.history.index import History
from results.analysis.study import Analysis
from results.datasets.analyses import kept_analysis
from results.datasets.loading import load_dataset
from results.models import Standing, Study
from results.notifications.sightings import sightings


def assess(study_id: int) -> dict[str, Any]:
    """It adds nothing to the cache, which is for the studies that people are reading."""
    study = Study.objects.get(pk=study_id)
    return assessment(kept_analysis(study) or Analysis(load_dataset(study)))


def assessment(analysis: Analysis) -> dict[str, Any]:
    answer, history = analysis.answer(), analysis.history_until()
    still_open = [event for event in history.events if event.open] if history else []
    changes = still_open if history else analysis.summaries()
    return {
        "status": Standing.Status.READY,
        "headline": answer.sentences[0],
        "verdict": answer.verdict,
        "worst_pct": min((each.performance_pct or 0 for each in changes), default=0),
        "open_events": len(still_open),
        "events": sightings(history) if history else [],
        "trend": _trend(history) if history else None,
    }


def _trend(history: History) -> dict[str, Any] | None:
    """Of the systems and category of the leading event, or else the category that stands lowest."""
    event = next((each for each in history.events if each.open and each.parts), None)
    lines = history.within(event.systems).trends() if event else history.trends()
    if event:
        part = event.parts[0]
        lines = tuple(it for it in lines if (it.category, it.load) == (part.category, part.load))
    if not lines:
        return None
    line = min(lines, key=lambda each: each.newest_pct)
    return {
        "category": line.category,
        "scope": event.scope_text if event else "",
        "first": history.states[0],
        "performance_pct": line.performance_pct,
    }
