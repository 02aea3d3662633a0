"""The uploads whose values a study's dataset may lack."""

from collections.abc import Collection

from django.db.models import F

from results.analysis.unread import Unread
from results.models import Study, Upload

# A file gets to these, and leaves them, only with a new revision.
STUCK = (Upload.Status.FAILED, Upload.Status.NEEDS_INPUT)
PENDING = (Upload.Status.QUEUED, Upload.Status.PARSING)


def unread_of(study: Study, statuses: Collection[str]) -> Unread:
    uploads = study.uploads.filter(status__in=statuses)
    rows = list(uploads.order_by().values_list("pk", "state__name", "provisional"))
    if not rows:
        return ()
    # A table that is being read again may have named states of its own.
    elsewhere = study.runs.filter(upload__in=uploads).exclude(condition__state=F("upload__state"))
    open_ended = set(elsewhere.order_by().values_list("upload", flat=True).distinct())
    return tuple(None if unsure or pk in open_ended else state for pk, state, unsure in rows)


def catch_up(study: Study, statuses: Collection[str]) -> Unread:
    """List the unread files and then refresh `study`, so that none slips between the two."""
    unread = unread_of(study, statuses)
    study.refresh_from_db()
    return unread


def as_any_state(unread: Unread, study: Study, baseline: str | None) -> Unread:
    """Files of the study's baseline concern every comparison, while another state stands in."""
    chosen = study.chosen_baseline if unread else None
    awaited = chosen.name if chosen and chosen.name != baseline else None
    return tuple(None if state == awaited else state for state in unread)
