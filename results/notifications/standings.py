"""Working out each study's answer in the background, once its uploads have paused."""

import logging
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError, transaction
from django.db.models import Exists, OuterRef, Q, Sum
from django.utils import timezone

from benchsite.base import logs
from benchsite.base.child import ChildDied, ChildFailed, run_in_child
from benchsite.base.work.queue import SETTLED, WorkQueue, next_check
from results.datasets.unread import PENDING
from results.models import Standing, Study, Upload
from results.notifications import apart
from results.notifications.assessing import assess
from results.studies.standing import EDITION, IS_CURRENT

logger = logging.getLogger(__name__)
Status = Standing.Status
STANDINGS = WorkQueue(Standing, task="results.tasks.assess_study", working=Status.ANALYSING)
BEING_READ = Exists(Upload.objects.filter(study=OuterRef("pk"), status__in=PENDING))
_MOST_QUEUED = 20  # After an upgrade, a report should not wait behind every study.
_PAUSE = timedelta(seconds=1)
_VALUES_PER_PAUSE = 50_000  # A large study waits longer, or a trickle would keep a worker busy.
_NO_ANSWER = {"status": Status.FAILED, "headline": "", "verdict": "", "open_events": 0}


def sweep() -> None:
    for standing in STANDINGS.sweep():
        STANDINGS.still_claimed(standing).update(**_NO_ANSWER, **_stamp(standing.study))
    in_hand = Standing.objects.filter(due_at__isnull=False).values("study")
    now, current = timezone.now(), Study.objects.filter(IS_CURRENT).values("pk")
    outdated = Study.objects.exclude(pk__in=current).exclude(pk__in=in_hand)
    paused = outdated.filter(~BEING_READ, changed_at__lte=now - _PAUSE).only("changed_at")
    for study in paused[: max(_MOST_QUEUED - in_hand.count(), 0)]:
        if now - study.changed_at >= _PAUSE * _values_of(study) / _VALUES_PER_PAUSE:
            _enqueue(study)


def _values_of(study: Study) -> int:
    return int(study.uploads.aggregate(all=Sum("value_count", default=0))["all"])


@transaction.atomic
def _enqueue(study: Study) -> None:
    # A locked study is being written or deleted.
    if Study.objects.select_for_update(skip_locked=True, no_key=True).filter(pk=study.pk):
        queued = {"status": Status.QUEUED, "attempts": 0, "claim": None, "due_at": next_check()}
        STANDINGS.ring(Standing.objects.update_or_create(queued, study=study)[0])


def process(pk: int) -> None:
    for standing in STANDINGS.claim(Q(pk=pk)):
        with logs.about("study", standing.study_id), STANDINGS.holding([standing]):
            # It may have been deleted since.
            for study in Study.objects.filter(pk=standing.study_id):
                STANDINGS.still_claimed(standing).update(**_outcome(study), **_stamp(study))


def _stamp(study: Study) -> dict[str, Any]:
    return {"revision": study.revision, "edition": EDITION, **SETTLED}


def _outcome(study: Study) -> dict[str, Any]:
    try:
        if _values_of(study) > settings.LARGE_REPORT_VALUES:
            return run_in_child(apart.assess, study.pk)
        return assess(study.pk)
    except (DatabaseError, InterfaceError, ChildDied):
        raise  # The sweep hands it out again.
    except (Study.DoesNotExist, ChildFailed) as error:
        logger.warning("The study's answer was not worked out: %s", error)
        return _NO_ANSWER
    except Exception:
        logger.exception("The study's answer met a fault in Benchsite")
        return _NO_ANSWER
