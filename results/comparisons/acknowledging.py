"""Accepting an event of a history, and taking that back."""

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from benchsite.base.names import tidy
from results.analysis.history.model import Event
from results.datasets.analyses import analysis_of
from results.labels.acknowledgements import acknowledged, row_of
from results.models import Study
from results.studies.activity import record
from results.studies.locks import changing

MOST_REASON = 1000


def event_acknowledge(
    *, study: Study, actor: User, event_id: str, reason: str, seen: str = ""
) -> None:
    """A second time, it replaces the reason. `seen` is the event's extent as it was shown."""
    event = _event(study, event_id)
    if seen and _has_grown(event, seen):
        message = f"Nothing was acknowledged: the event has grown since it was shown. {event.text}"
        raise Refusal(message, code="event_changed", status=409)
    if not 0 < len(reason := tidy(reason)) <= MOST_REASON:
        raise Refusal(
            f"Say why it is accepted, in {MOST_REASON:,} characters or fewer.", field="reason"
        )
    with changing(study):
        key, rows = event.acknowledged_as or event.key, acknowledged(study)
        if event.outgrew and (former := rows.get(event.outgrew)):
            former.delete()
        row = rows.get(key) or row_of(study, key)
        row.reason, row.by = reason, str(actor)
        row.save()
        record(study, actor, "acknowledged", f"the event “{event.text}”: {reason}")


def event_reopen(*, study: Study, actor: User, event_id: str) -> None:
    event = _event(study, event_id)
    with changing(study):
        if event.acknowledged_as and (row := acknowledged(study).get(event.acknowledged_as)):
            row.delete()
            record(study, actor, "reopened", f"the event “{event.text}”")


def _has_grown(event: Event, seen: str) -> bool:
    try:
        return event.exceeds(seen)
    except (ValueError, RecursionError):
        raise Refusal("Send the event's extent as it was given.", field="extent") from None


def _event(study: Study, event_id: str) -> Event:
    for event in analysis_of(study).history().events:
        if event.id == event_id:
            return event
    message = "The data no longer gives this event. Look at the events again."
    raise Refusal(message, code="event_changed", status=409)
