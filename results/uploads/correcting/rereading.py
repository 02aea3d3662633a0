"""Reading stored files again, and what that changed."""

from collections.abc import Iterable
from dataclasses import dataclass

from benchsite.accounts.models import User
from results.analysis.formatting import counted
from results.models import Study, Upload
from results.studies.activity import record
from results.studies.locks import changing
from results.uploads.edits import upload_reread
from results.uploads.worker.outdated import untried


@dataclass(frozen=True, slots=True)
class Rereading:
    pending: int
    same: int
    unread: int  # Still failed, or still waiting for an answer.
    different: list[Upload]  # Changed, or kept as it was because reading failed.
    outdated: int

    @property
    def total(self) -> int:
        return self.pending + self.same + self.unread + len(self.different)


def last_rereading(study: Study) -> Rereading:
    uploads = list(study.uploads.filter(changes__isnull=False))
    pending = sum(upload.is_pending for upload in uploads)
    read = [upload for upload in uploads if upload.status == Upload.Status.PARSED]
    different = [upload for upload in read if any((upload.changes or {}).values())]
    return Rereading(
        pending,
        len(read) - len(different),
        len(uploads) - pending - len(read),
        different,
        untried(study).count(),
    )


def uploads_reread(*, study: Study, actor: User | None, uploads: Iterable[Upload]) -> int:
    """Returns how many were queued. The summary of the time before makes way."""
    with changing(study):
        chosen = [upload for upload in uploads if not upload.is_pending]
        if chosen:
            study.uploads.filter(due_at=None).update(changes=None)
            record(study, actor, "queued", f"{counted(len(chosen), 'file')} to be read again")
        for upload in chosen:
            upload_reread(upload=upload)
    return len(chosen)
