"""Which systems and states a screenshot documents."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from django.db.models import F, Q, QuerySet

from benchsite.base.names import key_of
from results.labels.labelling import LabelNames
from results.models import Attachment, Study, Upload
from results.uploads.evidence.facts import PLACE
from results.uploads.files.images import raster_type
from results.uploads.suggestions.pieces import plain


def in_order(study: Study) -> QuerySet[Attachment]:
    """By state, then system."""
    order = ("state__position", "host__key", F("guest__key").asc(nulls_first=True), "id")
    return study.attachments.select_related(*PLACE).order_by(*order)


def documenting(
    study: Study, place: LabelNames, uploads: Collection[int] = ()
) -> QuerySet[Attachment]:
    """A host's also speak for its guests, and one that names only a state for all systems in it.

    A place without a state or host takes any. Those that back up these uploads come too.
    """
    fits = Q(host__isnull=False) | Q(state__isnull=False)
    for kind in PLACE:
        if (name := getattr(place, kind)) or (kind == "guest" and place.host):
            fits &= Q(**{kind: None}) | Q(**{f"{kind}__key": key_of(name)})
    return in_order(study).filter(fits | Q(upload__in=uploads, host=None, state=None))


def image_type(row: Attachment) -> str | None:
    with suppress(FileNotFoundError), row.file.storage.open(row.file.name) as stream:
        return raster_type(stream)
    return None


def label_beside(study: Study, uploads: Sequence[Upload]) -> None:
    """An image that came with logs gets the labels on which the nearest of them agree."""
    for image in study.attachments.filter(state=None):
        logs = [upload for upload in uploads if upload.archive_id == image.upload_id]
        folder, near = _nearest(image.filename, logs)
        named = _named(image.filename.removeprefix(folder), near)
        if not (folder or image.upload_id) and named == near:
            continue  # Nothing ties a loose image to loose files.
        agreed = {k: getattr(named[0], k) for k in PLACE if len(_labels(named, k)) == 1}
        if image.host_id or "host" not in agreed:
            agreed = {kind: label for kind, label in agreed.items() if kind == "state"}
        # A chart of the whole study documents no one part of it.
        if "state" in agreed or len(named) < len(logs):
            study.attachments.filter(pk=image.pk).update(**agreed)


def _nearest(path: str, logs: list[Upload]) -> tuple[str, list[Upload]]:
    """The innermost folder around the path that holds logs, and those."""
    while path := path.rpartition("/")[0]:
        if near := [log for log in logs if log.filename.startswith(f"{path}/")]:
            return f"{path}/", near
    return "", logs


def _named(path: str, logs: list[Upload]) -> list[Upload]:
    """Those whose labels the path spells out, as zeus-after.png does."""
    text = f" {plain(path.rpartition('.')[0].replace('/', ' '))} "
    for kind in PLACE:
        names = {name: f" {plain(name)} " for name in _labels(logs, kind) if name}
        found = {name for name, words in names.items() if words in text}
        # "db-2" holds "db".
        found -= {one for one in found for other in found - {one} if names[one] in names[other]}
        if found:
            logs = [log for log in logs if str(getattr(log, kind) or "") in found]
    return logs


def _labels(logs: list[Upload], kind: str) -> set[str]:
    return {str(getattr(log, kind) or "") for log in logs}
