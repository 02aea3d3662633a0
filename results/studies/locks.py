"""The transactions in which a study is written."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from results.models import Study
from results.studies import baseline

DELETED = "This study has been deleted."


@contextmanager
def changing(study: Study) -> Iterator[None]:
    """The transaction for any write that analysis could see.

    It shuts out both `admitting` and `adding`, which may run beside each other.
    """
    with transaction.atomic():
        _lock_inbox(study)
        _revise(study, edited_at=timezone.now())
        yield
        baseline.settle(study)


@contextmanager
def admitting(study: Study) -> Iterator[None]:
    """The transaction for queuing a file. It may go on to `changing`.

    The study may have been deleted during the wait.
    """
    with transaction.atomic():
        _lock_inbox(study)
        yield


@contextmanager
def adding(study: Study) -> Iterator[None]:
    """The transaction for a file's first results. It may not remove or rename a label."""
    with transaction.atomic():
        _revise(study)
        yield
        if study.chosen_baseline_id is None:
            baseline.settle(study)


def locked(study: Study) -> Study:
    """As it is now, and kept from other writers until the transaction ends."""
    _lock_inbox(study)
    return get_object_or_404(Study.objects.select_for_update(no_key=True), pk=study.pk)


def _lock_inbox(study: Study) -> None:
    """Always before the study's row, or two writers could deadlock. SQLite has one writer."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [study.pk])


def _revise(study: Study, **stamps: Any) -> None:
    """Replacing the revision both locks the study's row and outdates its caches."""
    stamps |= {"revision": uuid.uuid4(), "changed_at": timezone.now()}
    vars(study).update(stamps)
    if not Study.objects.filter(pk=study.pk).update(**stamps):
        raise Http404(DELETED)
