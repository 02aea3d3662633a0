"""Opening typed values again, and correcting them."""

from contextlib import suppress

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from benchsite.base.names import key_of
from results.labels.labelling import LABEL_MODELS, Labeller, LabelNames, UnknownLabel
from results.models import State, Study, Upload
from results.models.labels import DEFAULT_LOAD
from results.parsers.errors import ParseError
from results.studies.activity import record
from results.studies.locks import changing
from results.studies.ownership import remove_on_commit
from results.uploads.copies import twin_of
from results.uploads.documents import document_of
from results.uploads.edits import upload_relabel
from results.uploads.files.grid import Grid, GridRow, grid_in, laid_out
from results.uploads.queue import requeue
from results.uploads.storing import storing

_LARGEST = 100_000  # Bytes. No one has typed more.
_SEARCHED = 50


def grid_of(upload: Upload) -> Grid | None:
    """With its states under their present names. What came in an archive stays as it came."""
    grid = None
    if upload.size <= _LARGEST and not upload.archive_id:
        with suppress(OSError, ParseError):
            grid = grid_in(document_of(upload))
    if not grid:
        return None
    labeller = Labeller(upload.study, upload.created_at, creates=False)
    states = list(grid.states)
    for index, name in enumerate(states):
        with suppress(UnknownLabel, Refusal):
            states[index] = labeller.get(State, name).name
    return grid._replace(states=states)


def typed_before(study: Study, grid: Grid, labels: LabelNames) -> tuple[Upload, Grid] | None:
    """The latest typed values that this grid repeats, and their grid with it in their place."""
    cells = grid.cells()
    uploads = study.uploads.filter(host__key=key_of(labels.host), state=None, size__lte=_LARGEST)
    for upload in uploads.select_related("study", *LABEL_MODELS)[:_SEARCHED]:
        if _place(LabelNames.of(upload)) != _place(labels):
            continue
        earlier = grid_of(upload)
        if not earlier or key_of(earlier.tool) != key_of(grid.tool):
            continue
        if earlier.cells() == cells:
            return None  # Sent twice.
        if (both := _in_place_of(earlier.cells(), cells)) and (merged := laid_out(grid.tool, both)):
            return upload, merged
    return None


def typed_values_replace(*, upload: Upload, actor: User, table: bytes, labels: LabelNames) -> None:
    """The upload stays, and with it its exclusions and its screenshots."""
    with changing(upload.study):
        upload.refresh_from_db()
        earlier, before = upload.file.name, upload.sha256
        with storing(upload, ContentFile(table), upload.filename):
            upload.created_at = timezone.now()  # Its names are those of today.
            if twin := twin_of(upload):
                default_storage.delete(upload.file.name)
                raise Refusal(f"These very values are already here, as {twin}.", status=409)
            upload.save(update_fields=["file", "size", "sha256", "created_at"])
        if labels != LabelNames.of(upload):
            upload_relabel(upload=upload, actor=actor, labels=labels)
        requeue(upload)
        record(upload.study, actor, "corrected", f"{upload} (it was SHA-256 {before[:12]})")
        remove_on_commit(earlier)


def _in_place_of(
    old: list[tuple[str, GridRow]], new: list[tuple[str, GridRow]]
) -> list[tuple[str, GridRow]]:
    """Empty unless the new cells give a value that the old ones do."""

    def subject(cell: tuple[str, GridRow]) -> tuple[str, ...]:
        return key_of(cell[0]), key_of(cell[1].metric), key_of(cell[1].workload)

    given = set(map(subject, new))
    kept = [cell for cell in old if subject(cell) not in given]
    if len(kept) == len(old):
        return []
    order = {subject(cell)[1:]: None for cell in old + new}
    states = {subject(cell)[0]: None for cell in old + new}
    rank = {key: n for keys in (order, states) for n, key in enumerate(keys)}
    return sorted(kept + new, key=lambda cell: (rank[subject(cell)[1:]], rank[subject(cell)[0]]))


def _place(labels: LabelNames) -> list[str]:
    load = labels.load or DEFAULT_LOAD
    return [key_of(name) for name in (labels.host, labels.guest, load, labels.target)]
