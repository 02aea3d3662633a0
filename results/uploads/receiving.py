"""A file dropped on a page: passed over, kept as evidence, or uploaded."""

from typing import Any, Literal, NamedTuple

from django.core.files import File

from benchsite.accounts.models import User
from results.labels.labelling import LabelNames
from results.models import Study, Upload
from results.uploads.edits import upload_create
from results.uploads.evidence.attachments import attachment_create
from results.uploads.files.archives import clean_path, is_litter
from results.uploads.files.images import raster_type
from results.uploads.members import unless_contradicted

_ARCHIVE_ENDINGS = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz")


class Received(NamedTuple):
    outcome: Literal["added", "known", "attached", "ignored"]
    upload: Upload | None = None

    @property
    def must_confirm(self) -> bool:
        upload = self.upload
        return bool(upload and upload.provisional and (upload.is_pending or not upload.parsed_at))


def receive(
    *, study: Study, actor: User | None, content: File[Any], path: str, labels: LabelNames
) -> Received:
    path = clean_path(path)
    if is_litter(path):
        return Received("ignored")
    if raster_type(content):
        attachment_create(study=study, actor=actor, content=content, filename=path, labels=labels)
        return Received("attached")
    labels = unless_contradicted(labels, path)
    is_folder = "/" in path or path.lower().endswith(_ARCHIVE_ENDINGS)
    upload, created = upload_create(
        study=study,
        actor=actor,
        content=content,
        filename=path,
        labels=labels,
        provisional=is_folder or not (labels.host and labels.state),
    )
    restored = upload.is_archive and upload.is_pending
    return Received("added" if created or restored else "known", upload)
