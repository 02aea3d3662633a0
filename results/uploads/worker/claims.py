"""Which uploads a worker takes: one by itself, or a burst of a study's small ones."""

import time
from datetime import timedelta

from django.db.models import Q

from benchsite.base.work.queue import next_check
from results.models import Study, Upload
from results.studies.locks import admitting
from results.uploads import bursts
from results.uploads.queue import UPLOADS

Status = Upload.Status
_TURN_SECONDS = 2
_LOOKS_PER_SECOND = 25


def claim_one(upload_id: int) -> Upload | None:
    return next(iter(_with_study(UPLOADS.claim(Q(pk=upload_id)))), None)


def claim_with_others(upload_id: int, gather_seconds: float) -> list[Upload]:
    """For a small file, the study's oldest small ones. With a long backlog it is not among them."""
    for upload in Upload.objects.filter(pk=upload_id, status=Status.QUEUED):
        if not bursts.is_sociable(upload):
            return [alone] if (alone := claim_one(upload_id)) else []
        if bursts.gather(upload, gather_seconds):
            # No file is halfway in, counting on this claim. Waiting for rows could deadlock.
            with admitting(Study(pk=upload.study_id)):
                small = bursts.SOCIABLE & Q(study=upload.study_id)
                uploads = UPLOADS.claim(small, most=bursts.MOST_TOGETHER, skip_locked=True)
            return _with_study(uploads)
    return []


def await_turn(upload: Upload) -> None:
    """Let a worker that has just taken earlier small files write first.

    States and hosts are listed, and a baseline is guessed, in the order in which they are written.
    """
    earlier = Upload.objects.filter(
        study=upload.study_id, status=Status.PARSING, pk__lt=upload.pk, size__lte=bursts.SMALL_BYTES
    )
    for _ in range(_TURN_SECONDS * _LOOKS_PER_SECOND):
        if not earlier.filter(due_at__gt=next_check() - timedelta(seconds=_TURN_SECONDS)).exists():
            return
        time.sleep(1 / _LOOKS_PER_SECOND)


def _with_study(uploads: list[Upload]) -> list[Upload]:
    """Read after the claim, since a later change of its reading options takes the claim away."""
    for study in Study.objects.filter(pk=uploads[0].study_id) if uploads else ():
        for upload in uploads:
            upload.study = study
        return uploads
    return []
