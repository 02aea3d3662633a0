"""Taking files in, and what people can do to them afterwards."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, QuerySet

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from benchsite.base.names import storable
from benchsite.base.work.queue import next_check
from results.analysis.formatting import counted
from results.labels.duplicates import mark_duplicates, runs_under
from results.labels.edits import drop_unused
from results.labels.labelling import LABEL_MODELS, Labeller, LabelNames, UnknownLabel
from results.models import Study, Upload
from results.studies.activity import record
from results.studies.locks import admitting, changing
from results.uploads import bursts, members
from results.uploads.copies import twin_of
from results.uploads.inbox import inbox_for
from results.uploads.labelling.corrections import correct, in_effect, names_on_runs
from results.uploads.labelling.relabelling import relabel_each
from results.uploads.labelling.resending import follow_earlier_form
from results.uploads.queue import requeue
from results.uploads.status import IS_RESULT
from results.uploads.storing import storing

logger = logging.getLogger(__name__)


def upload_create(
    *,
    study: Study,
    actor: User | None,
    content: File[Any],
    filename: str,
    labels: LabelNames,
    answers: Mapping[str, Any] | None = None,
    facts: Mapping[str, str] | None = None,
    provisional: bool = False,
) -> tuple[Upload, bool]:
    """Store a file and queue it. The same bytes and labels give the earlier upload, and False.

    A provisional upload waits for someone to confirm its labels, unless it carries its own.
    """
    upload = Upload(study=study, uploaded_by=actor, provisional=provisional)
    upload.facts = storable(dict(facts or {}))
    with storing(upload, content, filename), admitting(study):
        intake = Intake(study)
        kept = intake.admit(upload, labels, answers or {})
        intake.announce()
    return kept, kept is upload


class Intake:
    """Queues stored files within one `admitting`, and looks up once what they share."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self._labeller = Labeller(study, creates=False)
        self._admitted: list[Upload] = []
        self._waiting_before = 0

    def admit(self, upload: Upload, labels: LabelNames, answers: Mapping[str, Any]) -> Upload:
        """Returns the upload, which is then to be announced, or an earlier one of the same."""
        upload.due_at = next_check()
        upload.apply(answers)
        inbox = inbox_for(upload)
        if not self._admitted:
            self._waiting_before = inbox.waiting
        is_new = not inbox.could_know_it
        self._label(upload, labels if is_new else follow_earlier_form(upload, labels))
        if not is_new and (earlier := twin_of(upload)):
            self._repeat(earlier, upload, answers)
            return earlier
        upload.save()
        self._admitted.append(upload)
        record(self.study, upload.uploaded_by, "uploaded", f"{upload} ({labels})")
        logger.info("upload=%s stored: %s bytes", upload.pk, upload.size)
        return upload

    def announce(self) -> None:
        bursts.announce(self._admitted, self._waiting_before)

    def _label(self, upload: Upload, names: LabelNames) -> None:
        try:
            rows = self._labeller.labels(names)
        except UnknownLabel:
            with changing(self.study):
                rows = Labeller(self.study).labels(names)
        for kind, row in rows.items():
            setattr(upload, kind, row)

    def _repeat(self, earlier: Upload, upload: Upload, answers: Mapping[str, Any]) -> None:
        if earlier.archive_id and not upload.archive_id:
            self.study.uploads.filter(pk=earlier.pk).update(archive=None)
            earlier.archive = None
        if earlier.is_passed_over:
            with changing(self.study):
                drop_unused(getattr(upload, kind) for kind in LABEL_MODELS)
        elif answers and _is_open_to(earlier, answers):
            upload_answer(upload=earlier, actor=upload.uploaded_by, answers=answers)
        elif earlier.is_archive:
            members_restore(archive=earlier, actor=upload.uploaded_by)
        self._labeller = Labeller(self.study, creates=False)  # Some labels may be gone.


def upload_relabel(*, upload: Upload, actor: User | None, labels: LabelNames) -> Upload:
    with changing(upload.study):
        upload.refresh_from_db()
        before = LabelNames.of(upload)
        correct(upload, labels, names_on_runs([upload])[upload.pk])
        upload.provisional = upload.provisional and upload.is_archive
        for twin in relabel_each(upload.study, {upload: labels}):
            raise Refusal(
                f"The same file is already here under those labels, as {twin}. "
                "Delete this copy instead.",
                code="duplicate",
                status=409,
            )
        if upload.is_archive:
            members.follow_labels(upload, before)
        record(upload.study, actor, "relabelled", f"{upload} from ({before}) to ({labels})")
    return upload


def uploads_relabel(
    *, study: Study, actor: User | None, uploads: QuerySet[Upload], changes: Mapping[str, str]
) -> int:
    """Their other labels stay. One that is already here under its new labels gives way."""
    with changing(study):
        rows = list(uploads.filter(kind=Upload.Kind.RESULTS).select_related(*LABEL_MODELS))
        names, wanted = names_on_runs(rows), {}
        for upload in rows:
            labels = wanted[upload] = replace(in_effect(upload, names[upload.pk]), **changes)
            correct(upload, labels, names[upload.pk])
            upload.provisional = upload.provisional and not (labels.host and labels.state)
        relabel_each(study, wanted)
        record(
            study, actor, "relabelled", f"{counted(len(rows), 'file')} ({LabelNames(**changes)})"
        )
    return len(rows)


def upload_answer(*, upload: Upload, actor: User | None, answers: Mapping[str, Any]) -> Upload:
    """Takes its reading options too. None takes an earlier one back."""
    with changing(upload.study):
        upload.refresh_from_db()
        upload.apply(answers)
        requeue(upload)
        if upload.is_archive and "pattern" in answers:
            members.follow_pattern(upload)
        record(upload.study, actor, "answered", f"a question about {upload}")
    return upload


def members_restore(*, archive: Upload, actor: User | None) -> None:
    """Unpack again those of its files that people have deleted."""
    deleted = archive.members.filter(wanted=False, upload=None, attachment=None)
    if deleted.exists():
        with changing(archive.study):
            archive.refresh_from_db()
            files = counted(deleted.update(wanted=True), "deleted file")
            requeue(archive)
            record(archive.study, actor, "restored", f"{files} of {archive}")


def upload_reread(*, upload: Upload) -> Upload:
    with changing(upload.study):
        upload.refresh_from_db()
        parsed = upload.status == Upload.Status.PARSED
        if not upload.is_pending and not (upload.is_archive and parsed):
            requeue(upload, rereading=parsed)
            upload.changes = {}  # Asks the worker to note what changes.
            upload.save(update_fields=["changes"])
    return upload


def upload_delete(*, upload: Upload, actor: User | None) -> None:
    """An archive takes along the uploads that nothing else holds."""
    with changing(upload.study):
        record(upload.study, actor, "deleted", f"{upload} (SHA-256 {upload.sha256[:12]})")
        uploads = upload.study.uploads
        members.hand_over(upload.files.all(), leaving=uploads.filter(pk=upload.pk))
        _remove(upload.study, uploads.filter(Q(pk=upload.pk) | Q(archive=upload)))


def uploads_delete(*, study: Study, actor: User | None, uploads: QuerySet[Upload]) -> int:
    with changing(study):
        rows = list(uploads.exclude(kind=Upload.Kind.ARCHIVE))
        for upload in rows:
            record(study, actor, "deleted", f"{upload} (SHA-256 {upload.sha256[:12]})")
        _remove(study, study.uploads.filter(pk__in=[upload.pk for upload in rows]))
    return len(rows)


def uploads_pass_over(*, study: Study, actor: User | None, uploads: QuerySet[Upload]) -> int:
    """Those that have given no results."""
    with changing(study):
        stuck = uploads.filter(status__in=(Upload.Status.FAILED, Upload.Status.NEEDS_INPUT))
        rows = list(stuck.exclude(kind=Upload.Kind.ARCHIVE))
        for upload in rows:
            upload.apply({IS_RESULT: False})
            requeue(upload)
        record(study, actor, "passed over", counted(len(rows), "file"))
    return len(rows)


def _remove(study: Study, uploads: QuerySet[Upload]) -> None:
    """With their values, their bytes and the labels that only they used."""
    rows = list(uploads.select_related(*LABEL_MODELS))
    runs = study.runs.filter(upload__in=uploads)
    runs = runs.select_related("host", "guest", "condition__state", "condition__load")
    labels = [getattr(row, kind) for row in rows for kind in LABEL_MODELS]
    labels += [x for r in runs for x in (r.host, r.guest, r.condition.state, r.condition.load)]
    had_copies = study.runs.filter(duplicate_of__upload__in=uploads).exists()
    had_events = runs.filter(series_set__events__gt="").exists()
    uploads.delete()
    if had_copies or had_events:
        mark_duplicates(runs_under(study, labels))
    drop_unused(labels)
    for row in rows:
        transaction.on_commit(partial(default_storage.delete, row.file.name))


def _is_open_to(earlier: Upload, answers: Mapping[str, Any]) -> bool:
    """Sending a file again may answer its question, or give an archive another pattern."""
    new_pattern = answers.get("pattern") not in (None, earlier.options.get("pattern"))
    return new_pattern or earlier.status == Upload.Status.NEEDS_INPUT
