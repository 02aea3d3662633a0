"""An archive into one upload per file. Doing it twice adds nothing twice."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.core.files import File

from benchsite.base.errors import Refusal, not_stored
from benchsite.base.faults import is_disk_full
from benchsite.base.names import storable
from benchsite.base.storage import spool_of
from results.labels.labelling import LABEL_MODELS
from results.models import Member, Upload
from results.parsers.notices import Notice, Notices
from results.studies.locks import admitting, changing
from results.uploads.bursts import MOST_TOGETHER
from results.uploads.documents import document_of
from results.uploads.edits import Intake
from results.uploads.evidence.attachments import attachment_create
from results.uploads.files import archives
from results.uploads.files.archives import ArchiveLimits, Entry
from results.uploads.files.asides import is_named_as_aside
from results.uploads.files.images import raster_type
from results.uploads.members import Match, labels_at, matches_of
from results.uploads.queue import UPLOADS
from results.uploads.storing import check_size, kept_name, storing

_MOST_NOTICES = 50


def archive_limits() -> ArchiveLimits:
    return ArchiveLimits(settings.MAX_ARCHIVE_MEMBERS, settings.MAX_UNPACKED_BYTES)


def unpack(archive: Upload, paths: list[str]) -> list[Notice]:
    """Stores the members that are wanted. It stops if the archive is edited or deleted."""
    if archive.archive_id:
        raise Refusal("Archives are unpacked one level deep. Upload this one by itself.")
    paths = list(map(kept_name, paths))
    matches = matches_of(archive, paths)
    with changing(archive.study):
        if not UPLOADS.still_claimed(archive).update(kind=Upload.Kind.ARCHIVE):
            return []
        members = _rows_for(archive, paths)
    wanted = {member for member in members if member.wanted}
    entries = archives.entries(document_of(archive), archive_limits())
    with ExitStack() as files:
        batch = _Batch(archive, matches, files)
        for entry, member in zip(entries, members, strict=True):
            if member.wanted:
                batch.add(entry, member)
            if batch.is_overtaken:
                return []
        batch.queue()
    return _notices(archive, matches, added=wanted if archive.parsed_at else set())


def _rows_for(archive: Upload, paths: list[str]) -> list[Member]:
    """In the order of the paths, of which some may be the same."""
    known = defaultdict(list)
    for member in archive.members.order_by("-id"):
        known[member.path].append(member)
    rows = [known[p].pop() if known[p] else Member(archive=archive, path=p) for p in paths]
    Member.objects.bulk_create([row for row in rows if not row.pk], batch_size=1000)
    return rows


@dataclass(slots=True)
class _Batch:
    """Members that are on disk, and are queued in one transaction."""

    archive: Upload
    matches: dict[str, Match]
    files: ExitStack  # Removes the bytes of those that are not queued after all.
    stored: dict[Member, Upload] = field(default_factory=dict)
    is_overtaken: bool = False

    def add(self, entry: Entry, member: Member) -> None:
        try:
            with _extracted(entry) as content:
                if raster_type(content):
                    self._attach(content, member)
                else:
                    self._store(content, member)
        except Refusal as refusal:
            self.queue()
            _leave_out(member, refusal)
        if len(self.stored) == MOST_TOGETHER:
            self.queue()

    def queue(self) -> None:
        stored, self.stored = self.stored, {}
        with self.files.pop_all(), self._admitting() as now:
            if now is None:
                return
            intake = Intake(self.archive.study)
            answers = {code: one for code, one in now.settings.items() if code != "pattern"}
            for member, upload in stored.items():
                labels = labels_at(now, member.path, self.matches[member.path])
                upload.provisional = now.provisional or not (labels.host and labels.state)
                try:
                    _note_stored(member, upload=intake.admit(upload, labels, answers))
                except Refusal as refusal:
                    _leave_out(member, refusal)
            intake.announce()

    def _store(self, content: File[Any], member: Member) -> None:
        upload = Upload(study=self.archive.study, uploaded_by=self.archive.uploaded_by)
        upload.archive, upload.facts = self.archive, self.archive.facts
        self.files.enter_context(storing(upload, content, member.path))
        self.stored[member] = upload

    def _attach(self, content: File[Any], member: Member) -> None:
        self.queue()  # Labels are listed in the order in which they come.
        with self._admitting() as now:
            if now:
                attachment, _ = attachment_create(
                    study=self.archive.study,
                    actor=self.archive.uploaded_by,
                    content=content,
                    filename=member.path,
                    labels=labels_at(now, member.path, self.matches[member.path]),
                    upload=self.archive,
                )
                _note_stored(member, attachment=attachment)

    @contextmanager
    def _admitting(self) -> Iterator[Upload | None]:
        """The archive, read again under the lock: its labels may have been renamed meanwhile."""
        with admitting(self.archive.study):
            now = UPLOADS.still_claimed(self.archive).select_related(*LABEL_MODELS).first()
            self.is_overtaken = now is None
            yield now


def _note_stored(member: Member, **file: Any) -> None:
    Member.objects.filter(pk=member.pk).update(wanted=False, problem="", **file)


def _leave_out(member: Member, refusal: Refusal) -> None:
    if refusal.code == "storage_failed":
        raise Refusal(
            f"The server's disk had no room for {member.path}, so unpacking stopped there. "
            "Free some space, then read the archive again to add the rest."
        ) from refusal
    Member.objects.filter(pk=member.pk).update(problem=storable(refusal.detail))


def _notices(archive: Upload, matches: dict[str, Match], added: set[Member]) -> list[Notice]:
    notices = Notices()
    if misfits := [path for path, match in matches.items() if _misfits(path, match)]:
        share, pattern = f"{len(misfits)} of {len(matches)}", archive.options.get("pattern")
        notices.add("remark", f"{share} paths do not fit {pattern}, such as {misfits[0]}.")
    members = archive.members.select_related("upload", "attachment")
    for member in sorted(members, key=lambda member: not member.problem):
        path = member.path
        if member.problem:
            notices.add("member_left_out", f"{path} was left out. {member.problem}", path)
        elif member.outcome == Member.Outcome.SAME:
            notices.add("member_left_out", f"{path} is already here under the same labels.", path)
        elif member in added:
            text = f"{path} was not among the uploads, and has been added."
            notices.add("member_added", text, path)
    if (more := len(notices) - _MOST_NOTICES) > 0:
        notices[_MOST_NOTICES:] = [Notice("remark", f"And {more:,} more like these.")]
    return notices


def _misfits(path: str, match: Match) -> bool:
    return match is None and not is_named_as_aside(path)


def _extracted(entry: Entry) -> File[Any]:
    if entry.problem:
        raise Refusal(entry.problem)
    check_size(entry.size)
    try:
        with entry.open() as source:
            return File(spool_of(source), "member")  # Or its name would be a descriptor.
    except archives.DAMAGE as error:
        if is_disk_full(error):
            raise not_stored(error) from error
        raise Refusal(
            f"It could not be unpacked ({str(error)[:100]}). Send it by itself."
        ) from None
