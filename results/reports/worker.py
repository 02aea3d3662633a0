"""Making a large report in a worker. Running any of it twice writes once."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DatabaseError, InterfaceError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from benchsite.base import logs
from benchsite.base.child import ChildDied, ChildFailed, run_in_child, tell_progress
from benchsite.base.errors import Refusal, not_stored
from benchsite.base.faults import is_disk_full
from benchsite.base.work.queue import MAX_ATTEMPTS, SETTLED, WorkQueue, next_check
from results.models import SavedReport, Study
from results.models.reports import report_file_name
from results.reports.forms import FORMS, Rendered, render_apart
from results.reports.ingredients import fingerprint_of, ingredients
from results.studies.ownership import remove_files, remove_on_commit

logger = logging.getLogger(__name__)
DRAFT_LIFE = timedelta(hours=1)
Status = SavedReport.Status
REPORTS = WorkQueue(SavedReport, task="results.tasks.render_report", working=Status.RENDERING)


class _Superseded(Exception):
    """The row was deleted, or handed to another worker."""


def enqueue(saved: SavedReport) -> SavedReport:
    saved.due_at = next_check()
    saved.save()
    REPORTS.ring(saved)
    return saved


def process(pk: int) -> None:
    for saved in REPORTS.claim(Q(pk=pk)):
        with logs.about("report", pk), REPORTS.holding([saved]):
            _settle(saved, REPORTS.still_claimed(saved))


def _settle(saved: SavedReport, claimed: QuerySet[SavedReport]) -> None:
    try:
        with stored(_render(saved, claimed)) as outcome:
            _update(claimed, **outcome)
    except (_Superseded, Study.DoesNotExist):
        logger.info("The report is no longer wanted from this worker")
    except ChildDied:
        REPORTS.hand_back(saved)
    except ChildFailed as error:
        _fail(claimed, f"Making the report {error}. Choose fewer systems or states.")
    except Refusal as error:
        _fail(claimed, error.detail)
    except (DatabaseError, InterfaceError):
        raise  # The sweep hands it out again.
    except Exception as error:
        if is_disk_full(error):
            return _fail(claimed, not_stored(error).detail)
        logger.exception("The report met a fault in Benchsite")
        _fail(claimed, "Benchsite met a fault of its own. Report it, with the server's log.")


def _render(saved: SavedReport, claimed: QuerySet[SavedReport]) -> Rendered:
    analysis, brief = ingredients(saved.study, saved.asked)
    if saved.published and fingerprint_of(saved.study) != saved.fingerprint:
        raise Refusal(
            "The study changed before the report could be frozen, so nothing was published. "
            "Check the report and publish it again."
        )
    forms = list(FORMS) if saved.published else [saved.draft_form]

    def heartbeat(share: float) -> None:
        _update(claimed, progress=5 + int(94 * share))

    return run_in_child(
        render_apart, analysis.dataset, brief, forms, tell_progress, heartbeat=heartbeat
    )


def _update(claimed: QuerySet[SavedReport], **fields: Any) -> None:
    if not claimed.update(**fields):
        raise _Superseded


def _fail(rows: QuerySet[SavedReport], message: str) -> None:
    rows.update(status=Status.FAILED, error=message, **SETTLED)


@contextmanager
def stored(rendered: Rendered) -> Iterator[dict[str, Any]]:
    """Put the files on disk and give the row's new fields. If the block refuses, they go again."""
    names: dict[str, str] = {}
    try:
        for form, content in rendered.files.items():
            name = report_file_name(SavedReport(), form)
            names[form] = default_storage.save(name, ContentFile(content))
        yield (
            {"status": Status.READY, "progress": 100, "answer": rendered.answer} | SETTLED | names
        )
    except Exception as error:
        if isinstance(error, _Superseded | Refusal) or is_disk_full(error):
            remove_files(names.values())
        raise


@transaction.atomic
def discard(saved: SavedReport) -> None:
    # Read again under a lock: a worker may just have added the files.
    for row in SavedReport.objects.select_for_update().filter(pk=saved.pk):
        remove_on_commit(*map(str, row.files.values()))
        row.delete()


def sweep() -> None:
    """Hand out again what a lost message or a dead worker left behind, and drop old drafts."""
    drafts = SavedReport.objects.exclude(draft_form="")
    for draft in drafts.filter(due_at=None, created_at__lt=timezone.now() - DRAFT_LIFE):
        discard(draft)
    for saved in REPORTS.sweep():
        stopped = f"Making the report stopped the worker {MAX_ATTEMPTS} times."
        _fail(REPORTS.still_claimed(saved), f"{stopped} Check the server's memory.")
