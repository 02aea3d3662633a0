"""Screenshots and other files that are kept as evidence. Nothing is read from them."""

from typing import Any

from django.core.files import File

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from benchsite.base.names import tidy
from results.labels.edits import drop_unused
from results.labels.labelling import LabelNames
from results.models import Attachment, Study, Upload
from results.studies.activity import record
from results.studies.locks import changing
from results.studies.ownership import remove_on_commit
from results.uploads.evidence.facts import place_of
from results.uploads.storing import storing


def attachment_create(
    *,
    study: Study,
    actor: User | None,
    content: File[Any],
    filename: str,
    labels: LabelNames,
    caption: str = "",
    upload: Upload | None = None,
) -> tuple[Attachment, bool]:
    """The same file in the same place gives the earlier attachment, and False."""
    if upload and upload.study_id != study.pk:
        raise Refusal("That upload belongs to another study.", field="upload")
    row = Attachment(study=study, uploaded_by=actor, caption=tidy(caption)[:500], upload=upload)
    with storing(row, content, filename), changing(study):
        place = place_of(study, labels)
        same = study.attachments.filter(sha256=row.sha256, filename=row.filename, upload=upload)
        if earlier := same.filter(**{kind: x for kind, x in place.items() if x}).first():
            earlier.caption = row.caption or earlier.caption
            earlier.save(update_fields=["caption"])
            return earlier, False
        row.host, row.guest, row.state = place.values()
        row.save()
        record(study, actor, "attached", f"{row} ({labels})")
    return row, True


def attachment_relabel(*, attachment: Attachment, labels: LabelNames) -> None:
    with changing(attachment.study):
        earlier = [attachment.host, attachment.guest, attachment.state]
        place = place_of(attachment.study, labels)
        attachment.host, attachment.guest, attachment.state = place.values()
        attachment.save(update_fields=list(place))
        drop_unused(earlier)


def attachment_edit(
    *, attachment: Attachment, actor: User, labels: LabelNames, caption: str
) -> None:
    with changing(attachment.study):
        attachment_relabel(attachment=attachment, labels=labels)
        attachment.caption = tidy(caption)[:500]
        attachment.save(update_fields=["caption"])
        record(attachment.study, actor, "edited", f"the attachment {attachment}")


def attachment_delete(*, attachment: Attachment, actor: User) -> None:
    with changing(attachment.study):
        attachment.delete()
        drop_unused([attachment.host, attachment.guest, attachment.state])
        record(attachment.study, actor, "deleted", f"the attachment {attachment}")
        remove_on_commit(attachment.file.name)
