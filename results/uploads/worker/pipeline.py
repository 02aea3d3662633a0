"""Queued to parsed, needs_input or failed. Running any of it twice writes once."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from typing import Any

from django.db import DatabaseError, DataError, IntegrityError, InterfaceError
from django.db.models import prefetch_related_objects
from django.http import Http404
from django.utils import timezone

from benchsite.base import logs, memory
from benchsite.base.child import ChildDied, ChildFailed, run_in_child
from benchsite.base.errors import Refusal
from benchsite.base.names import storable
from benchsite.base.work.queue import MAX_ATTEMPTS, SETTLED
from results.labels.labelling import LABEL_MODELS
from results.models import Upload
from results.parsers import registry
from results.parsers.errors import NeedsInput, ParseError
from results.parsers.notices import Notice
from results.parsers.reading import Reading
from results.studies.locks import adding, changing
from results.uploads.documents import document_of, is_risky
from results.uploads.files.contents import SavedMappingReading, read_or_list
from results.uploads.queue import UPLOADS
from results.uploads.worker import claims, passing_over
from results.uploads.worker.confirmation import check_saved_mapping
from results.uploads.worker.unpacking import archive_limits, unpack
from results.uploads.worker.writing import Lookups, remove_results, write_results

logger = logging.getLogger(__name__)
GATHER_SECONDS = 1.0
_LEAVES_MEMORY_BYTES = 2**20
Status = Upload.Status
_SETTLED = SETTLED | {"rereading": False}

# What people can change without taking the claim away.
_EDITABLE = (*(f"{kind}_id" for kind in LABEL_MODELS), "archive_id", "provisional")

_Readings = dict[Upload, Reading]


def process(upload_id: int) -> None:
    if upload := claims.claim_one(upload_id):
        _hold_and_settle([upload])


def process_with_others(upload_id: int, gather_seconds: float = GATHER_SECONDS) -> None:
    """Small files of one study share a transaction, which costs more than one of them does."""
    while uploads := claims.claim_with_others(upload_id, gather_seconds):
        _hold_and_settle(uploads, in_turn=True)
        if uploads[-1].pk >= upload_id:
            return


def sweep() -> None:
    """Hand out again what a lost message or a dead worker left behind."""
    for upload in UPLOADS.sweep():
        message = (
            f"Reading this file stopped the worker {MAX_ATTEMPTS} times. Check the server's "
            "memory and disk space, or split the file; then read it again."
        )
        with logs.about("upload", upload.pk):
            _refuse(upload, Status.FAILED, message)


def _hold_and_settle(uploads: list[Upload], *, in_turn: bool = False) -> None:
    tidying = memory.tidily() if uploads[0].size > _LEAVES_MEMORY_BYTES else nullcontext()
    with UPLOADS.holding(uploads), tidying:
        _settle(*uploads, in_turn=in_turn)


def _settle(*uploads: Upload, in_turn: bool = False) -> None:
    readings: _Readings = {}
    archives: dict[Upload, list[str]] = {}
    for upload in uploads:
        with _answering_for(upload):
            logger.info("Reading %s bytes, attempt %s", upload.size, upload.attempts)
            content = _read(upload)
            if content is None:
                logger.info("passed over: not a result")
                passing_over.pass_over(upload)
            elif isinstance(content, Reading):
                readings[upload] = content
            else:
                archives[upload] = content
    if readings and in_turn:
        claims.await_turn(uploads[0])
    if len(readings) < 2 or not _write_together(readings):
        for upload, reading in readings.items():
            with _answering_for(upload):
                _log_parsed(_write({upload: reading}).get(upload))
    for upload, paths in archives.items():
        with _answering_for(upload):
            _unpack(upload, paths)


def _write_together(readings: _Readings) -> bool:
    """If not, nothing is written, and writing them one by one shows which is at fault."""
    try:
        counts = _write(readings)
    except Exception as error:
        logger.debug("%s files could not be written together: %r", len(readings), error)
        return False
    for upload, count in counts.items():
        with logs.about("upload", upload.pk):
            _log_parsed(count)
    return True


def _log_parsed(value_count: int | None) -> None:
    if value_count is not None:
        logger.info("parsed: %s values", value_count)


@contextmanager
def _answering_for(upload: Upload) -> Iterator[None]:
    """What goes wrong in the block becomes the upload's outcome."""
    with logs.about("upload", upload.pk):
        try:
            yield
        except ChildDied:
            logger.warning("The process that was reading it died")
            UPLOADS.hand_back(upload)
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
            message = (
                "Benchsite met a fault of its own on this file. Report it, with the server's log."
            )
            _refuse(upload, Status.FAILED, message)


def _read(upload: Upload) -> Reading | list[str] | None:
    """Its results, an archive's paths, or None if it is no result."""
    if passing_over.needs_no_reading(upload):
        return None
    what = document_of(upload), archive_limits()
    try:
        return run_in_child(read_or_list, *what) if is_risky(upload) else read_or_list(*what)
    except ParseError as error:
        if passing_over.is_no_result(upload, error):
            return None
        raise
    except ChildDied:
        raise
    except ChildFailed as error:
        raise ParseError(f"Reading this file {error}. Split it into smaller files.") from None
    except FileNotFoundError:
        raise ParseError("The stored file is missing. Restore it from a backup.") from None


def _unpack(upload: Upload, paths: list[str]) -> None:
    notices = _stored(unpack(upload, paths))
    with changing(upload.study):
        UPLOADS.still_claimed(upload).update(
            status=Status.PARSED, notices=notices, parsed_at=timezone.now(), **_SETTLED
        )


def _write(readings: _Readings) -> dict[Upload, int]:
    """In one transaction. Returns how many values each gave, unless it was taken away."""
    first, *_ = uploads = list(readings)
    for upload, reading in readings.items():
        if upload.provisional:  # The preview of its labels names the tool.
            UPLOADS.still_claimed(upload).update(tool=storable(reading.parsed.tool))
    with changing(first.study) if first.parsed_at else adding(first.study):
        # Read again under the lock: their labels may have been merged meanwhile.
        claimed = Upload.objects.filter(pk__in=[each.pk for each in uploads], claim=first.claim)
        rows = claimed.select_for_update(of=["self"], no_key=True).values("id", *_EDITABLE)
        current, lookups, counts = {row["id"]: row for row in rows}, Lookups(uploads), {}
        kept = [upload for upload in uploads if upload.pk in current]
        for upload in kept:
            for name, value in current[upload.pk].items():
                setattr(upload, name, value)
        prefetch_related_objects(
            kept, *(k for k in LABEL_MODELS if any(r[f"{k}_id"] for r in rows))
        )
        for upload in kept:
            counts[upload] = _write_one(upload, readings[upload], lookups)
        if any(map(passing_over.is_in_folder, uploads)):
            passing_over.fail_lookalikes(first.study)
    return counts


def _write_one(upload: Upload, reading: Reading, lookups: Lookups) -> int:
    """For an upload whose row is locked, and still claimed."""
    if isinstance(reading, SavedMappingReading):
        check_saved_mapping(upload, reading.parsed.runs)
        # Its own copy outlives the saved mapping.
        UPLOADS.still_claimed(upload).update(options=upload.options | {"mapping": reading.mapping})
    written = write_results(upload, reading.parsed, reading.parser.id, lookups)
    Upload.objects.filter(pk=upload.pk).update(
        status=Status.PARSED,
        kind=Upload.Kind.RESULTS,
        tool=storable(reading.parsed.tool),
        parser=reading.parser.id,
        parser_version=reading.parser.version,
        notices=_stored([*reading.parsed.notices, *written.notices]),
        in_doubt=any(each.is_open for each in reading.parsed.notices),
        value_count=written.value_count,
        changes=written.changes,
        parsed_at=timezone.now(),
        **_SETTLED,
    )
    return written.value_count


def _stored(notices: list[Notice]) -> Any:
    return storable([notice.to_json() for notice in notices])


def _refuse(upload: Upload, status: str, message: str, question: Any = None) -> None:
    message = storable(message)
    logger.info("%s: %r", status, message)
    with changing(upload.study):
        claimed = UPLOADS.still_claimed(upload)
        claimed.update(refused_by=registry.edition())
        claimed.filter(kind=Upload.Kind.OTHER).update(kind=Upload.Kind.RESULTS)
        # A reader's new question puts the earlier values in doubt, and they wait for the answer.
        keeps = upload.rereading and not upload.is_passed_over
        if keeps and (not question or question["code"] in ("labels", "mapping")):
            text = f"Reading it again failed, so its earlier values stay. {message}"
            notices = [each for each in upload.notices if each["code"] != "reading_again_failed"]
            notices += _stored([Notice("reading_again_failed", text)])
            claimed.update(
                status=Status.PARSED, notices=notices, changes={"error": message}, **_SETTLED
            )
        elif claimed.update(
            status=status,
            error=message,
            question=storable(question),
            notices=[],
            in_doubt=False,
            value_count=0,
            **_SETTLED,
        ):
            remove_results(upload)
            if question and passing_over.is_in_folder(upload):
                passing_over.fail_lookalikes(upload.study)
