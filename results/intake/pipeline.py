"""Queued to parsed, needs_input or failed. Running any of it twice writes once."""

import logging
import uuid
from contextlib import nullcontext
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.db import DatabaseError, DataError, IntegrityError, InterfaceError, transaction
from django.db.models import F, Q, QuerySet
from django.dispatch import receiver
from django.http import Http404
from django.utils import timezone

from benchsite import doorbell, logs, memory
from benchsite.child import ChildDied, ChildFailed, run_in_child
from benchsite.errors import Refusal
from benchsite.leases import renewing
from benchsite.queries import Compiled
from results.importing.reading import SavedMappingReading, read_or_list
from results.intake.confirmation import check_saved_mapping
from results.intake.documents import document_of, is_risky
from results.intake.unpacking import archive_limits, unpack
from results.intake.writing import remove_results, write_results
from results.models import Study, Upload
from results.names import storable
from results.parsers.errors import NeedsInput, ParseError
from results.parsers.reading import Reading
from results.services.labelling import LABEL_MODELS
from results.services.studies import changing
from results.services.uploads import UNFINISHED, next_check, ring_for

logger = logging.getLogger(__name__)
MAX_ATTEMPTS = 3
_SWEEP_BATCH = 900
_LEAVES_MEMORY_BYTES = 2**20
Status = Upload.Status
_SETTLED = {"claim": None, "due_at": None, "rereading": False}

# What people can change without taking the claim away.
_EDITABLE = (*(f"{kind}_id" for kind in LABEL_MODELS), "archive_id", "provisional", "answers")

_UPLOAD = Compiled(lambda pk: Upload.objects.filter(pk=pk))
_STUDY = Compiled(lambda pk: Study.objects.filter(pk=pk))


def process(upload_id: int) -> None:
    upload = _claim(upload_id)
    if upload is None:
        return
    held = _still_claimed(upload)
    with logs.about("upload", upload_id), renewing(lambda: held.update(due_at=next_check())):
        logger.info("Reading %s bytes, attempt %s", upload.size, upload.attempts)
        with memory.tidily() if upload.size > _LEAVES_MEMORY_BYTES else nullcontext():
            _settle(upload)


def _settle(upload: Upload) -> None:
    try:
        content = _read(upload)
        if isinstance(content, Reading):
            _write(upload, content)
        else:
            _unpack(upload, content)
    except ChildDied:
        logger.warning("The process that was reading it died")
        _still_claimed(upload).update(due_at=timezone.now())
    except NeedsInput as error:
        _refuse(upload, Status.NEEDS_INPUT, str(error), asdict(error.question))
    except (ParseError, Refusal) as error:
        _refuse(upload, Status.FAILED, str(error))
    except Http404:
        logger.info("It was deleted with its study")
    except (DataError, IntegrityError, OverflowError):
        logger.exception("It holds a value that cannot be stored")
        message = "The file holds a name or number too large to store. Check it for damage."
        _refuse(upload, Status.FAILED, message)
    except (DatabaseError, InterfaceError):
        raise  # Not the file's fault: the sweep hands it out again.
    except Exception:
        logger.exception("It met a fault in Benchsite")
        message = "Benchsite met a fault of its own on this file. Report it, with the server's log."
        _refuse(upload, Status.FAILED, message)


def sweep() -> None:
    """Hand out again what a lost message or a dead worker left behind."""
    overdue = Upload.objects.filter(_overdue(), due_at__isnull=False)
    if not overdue.exists():
        return
    with transaction.atomic():
        # A locked row is being written by a worker that is still alive.
        free = overdue.select_for_update(skip_locked=True, no_key=True)
        uploads = list(free.order_by("id")[:_SWEEP_BATCH])
        spent = [u for u in uploads if u.status == Status.PARSING and u.attempts >= MAX_ATTEMPTS]
        again = [upload for upload in uploads if upload not in spent]
        Upload.objects.filter(pk__in=[upload.pk for upload in again]).update(
            status=Status.QUEUED, claim=None, due_at=next_check()
        )
        for upload in again:
            ring_for(upload)
    for upload in spent:
        message = (
            f"Reading this file stopped the worker {MAX_ATTEMPTS} times. Check the server's "
            "memory and disk space, or split the file; then read it again."
        )
        with logs.about("upload", upload.pk):
            _refuse(upload, Status.FAILED, message)


@receiver(doorbell.workers_replaced)
def _end_leases(**_: Any) -> None:
    Upload.objects.filter(due_at__isnull=False).update(due_at=timezone.now())


def _overdue() -> Q:
    """A worker's lease has run out, or a queued upload has probably lost its message."""
    expired = Q(due_at__lte=timezone.now())
    overdue = expired & Q(status=Status.PARSING)
    large = Q(size__gt=settings.HEAVY_FILE_BYTES)
    for heavy, size in ((False, ~large), (True, large)):
        queued = size & Q(status=Status.QUEUED, due_at__isnull=False)
        messages = doorbell.waiting(heavy=heavy)
        if messages == 0:
            overdue |= queued
        # Not while there are messages enough, or a long backlog would grow with every lease.
        elif messages and messages < Upload.objects.filter(queued).count():
            overdue |= queued & expired
    return overdue


def _claim(upload_id: int) -> Upload | None:
    claim = uuid.uuid4()
    if not Upload.objects.filter(pk=upload_id, status=Status.QUEUED).update(
        status=Status.PARSING, claim=claim, attempts=F("attempts") + 1, due_at=next_check()
    ):
        return None
    for upload in _UPLOAD.models(upload_id):
        for study in _STUDY.models(upload.study_id):
            upload.study = study
            return upload if upload.claim == claim else None
    return None


def _still_claimed(upload: Upload) -> QuerySet[Upload]:
    return Upload.objects.filter(pk=upload.pk, claim=upload.claim)


def _read(upload: Upload) -> Reading | list[str]:
    """Its results or, for an archive, its paths."""
    what = document_of(upload), archive_limits()
    try:
        return run_in_child(read_or_list, *what) if is_risky(upload) else read_or_list(*what)
    except ChildDied:
        raise
    except ChildFailed as error:
        raise ParseError(f"Reading this file {error}. Split it into smaller files.") from None
    except FileNotFoundError:
        raise ParseError("The stored file is missing. Restore it from a backup.") from None


def _unpack(upload: Upload, paths: list[str]) -> None:
    warnings = storable(unpack(upload, paths))
    with changing(upload.study):
        _still_claimed(upload).update(
            status=Status.PARSED,
            parser=Upload.ARCHIVE,
            answers={code: one for code, one in upload.answers.items() if code not in UNFINISHED},
            warnings=warnings,
            parsed_at=timezone.now(),
            **_SETTLED,
        )


def _write(upload: Upload, reading: Reading) -> None:
    if upload.provisional:  # The preview of its labels names the tool.
        _still_claimed(upload).update(tool=storable(reading.parsed.tool))
    with changing(upload.study):
        # Read again under the lock: its labels may have been merged meanwhile.
        claimed = _still_claimed(upload).select_for_update(of=["self"], no_key=True)
        current = claimed.values(*_EDITABLE).first()
        if current is None:
            return
        for name, value in current.items():
            setattr(upload, name, value)
        if isinstance(reading, SavedMappingReading):
            check_saved_mapping(upload, reading.parsed.runs)
            # Its own copy outlives the saved mapping.
            _still_claimed(upload).update(answers=upload.answers | {"mapping": reading.mapping})
        written = write_results(upload, reading.parsed, reading.parser.id)
        _still_claimed(upload).update(
            status=Status.PARSED,
            tool=storable(reading.parsed.tool),
            parser=reading.parser.id,
            parser_version=reading.parser.version,
            warnings=storable([*reading.parsed.warnings, *written.warnings]),
            value_count=written.value_count,
            changes=written.changes,
            parsed_at=timezone.now(),
            **_SETTLED,
        )
    logger.info("parsed: %s values", written.value_count)


def _refuse(upload: Upload, status: str, message: str, question: Any = None) -> None:
    message = storable(message)
    logger.info("%s: %r", status, message)
    with changing(upload.study):
        claimed = _still_claimed(upload)
        if upload.rereading:
            warning = f"Reading it again failed, so its earlier values stay. {message}"
            warnings = list(dict.fromkeys([*upload.warnings, warning]))
            claimed.update(
                status=Status.PARSED, warnings=warnings, changes={"error": message}, **_SETTLED
            )
        elif claimed.update(
            status=status,
            error=message,
            question=storable(question),
            warnings=[],
            value_count=0,
            **_SETTLED,
        ):
            remove_results(upload)
