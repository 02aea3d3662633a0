"""Small files of one study travel together: one message, one claim and one transaction."""

import time
from collections.abc import Sequence

from django.db.models import Q
from django.utils import timezone

from results.models import Upload
from results.uploads.queue import UPLOADS

MOST_TOGETHER = 25
SMALL_BYTES = 2**16
_PAUSE_SECONDS = 0.06  # A gap this long between two files ends a burst.

# Small and never tried, so that a file which stops its worker is read alone the next time.
SOCIABLE = Q(size__lte=SMALL_BYTES, attempts=0, parsed_at=None, due_at__isnull=False)
_QUEUED = Upload.objects.filter(SOCIABLE, status=Upload.Status.QUEUED)
_QUEUED_IDS = _QUEUED.order_by("id").values_list("id", flat=True)


def _waiting(study_id: int) -> list[int]:
    return list(_QUEUED_IDS.filter(study=study_id)[:MOST_TOGETHER])


def is_sociable(upload: Upload) -> bool:
    return (
        upload.size <= SMALL_BYTES
        and not (upload.attempts or upload.parsed_at)
        and bool(upload.due_at)
    )


def announce(uploads: Sequence[Upload], waiting: int) -> None:
    """Ring for a study's new uploads, inside `admitting`. One message does for the small ones.

    `waiting` is how many small ones were queued before them.
    """
    small = list(filter(is_sociable, uploads))
    for upload in uploads:
        if upload not in small:
            UPLOADS.ring(upload)
    # The worker that comes for earlier files takes these along, if it has room.
    if small and not 0 < waiting <= MOST_TOGETHER - len(small):
        UPLOADS.ring(small[-1])


def gather(upload: Upload, most_seconds: float) -> bool:
    """Wait while more files keep arriving. False if another worker takes this one meanwhile."""
    age = (timezone.now() - upload.created_at).total_seconds()
    earlier = [upload.pk]
    for _ in range(round((most_seconds - max(age, 0)) / _PAUSE_SECONDS)):
        time.sleep(_PAUSE_SECONDS)
        waiting = _waiting(upload.study_id)
        if len(waiting) >= MOST_TOGETHER or waiting == earlier:
            break
        if upload.pk not in waiting:
            return False
        earlier = waiting
    return True
