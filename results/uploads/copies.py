"""When a file that is sent is one that the study already has."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db.models import Q

from benchsite.base.names import key_of
from results.labels.coincidence import is_same_file, same_name
from results.labels.labelling import LABEL_MODELS
from results.models import Upload
from results.models.labels import DEFAULT_LOAD

_LABELLED = Q(provisional=False) | Q(status=Upload.Status.PARSED)


def twin_of(upload: Upload, ignored: Collection[int] = ()) -> Upload | None:
    """The same file under the same labels is one upload."""
    same_bytes = Upload.objects.filter(study=upload.study_id, sha256=upload.sha256)
    others = same_bytes.exclude(pk=upload.pk)
    if passed_over := others.filter(kind=Upload.Kind.OTHER, filename=upload.filename).first():
        return passed_over
    if upload.provisional:
        # Equal bytes at two paths may yet get different labels, so the path stands in for them.
        given = {kind: row for kind in LABEL_MODELS if (row := getattr(upload, kind))}
        return others.filter(filename=upload.filename, archive=upload.archive, **given).first()
    labelled = (other for other in others.filter(_LABELLED) if other.pk not in ignored)
    return _same_file(upload, (other for other in labelled if _place(other) == _place(upload)))


def already_here(uploads: Sequence[Upload]) -> dict[int, Upload]:
    """By the id of each of a study's waiting uploads: the same file, where that has its labels."""
    if not uploads:
        return {}
    study, known = uploads[0].study, defaultdict(list)
    waiting = study.uploads.filter(status=Upload.Status.NEEDS_INPUT).values("sha256")
    read = study.uploads.filter(sha256__in=waiting, status=Upload.Status.PARSED)
    for other in read.filter(kind=Upload.Kind.RESULTS).select_related(*LABEL_MODELS):
        known[other.sha256].append(other)
    found = {}
    for upload in uploads:
        given = [f"{kind}_id" for kind in LABEL_MODELS if getattr(upload, f"{kind}_id")]
        fitting = [
            other
            for other in known[upload.sha256]
            if all(getattr(other, kind) == getattr(upload, kind) for kind in given)
        ]
        if same := _same_file(upload, fitting):
            found[upload.pk] = same
    return found


def _same_file(upload: Upload, others: Iterable[Upload]) -> Upload | None:
    """Among uploads with its bytes. One of its name comes first."""
    ranked = sorted(others, key=lambda other: not same_name(other.filename, upload.filename))
    return next((other for other in ranked if is_same_file(other, upload.filename)), None)


def _place(upload: Upload) -> tuple[Any, ...]:
    load = upload.load.key if upload.load else key_of(DEFAULT_LOAD)
    return upload.host_id, upload.guest_id, upload.state_id, upload.target_id, load
