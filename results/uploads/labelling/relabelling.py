"""Moving uploads to other labels. Call it inside `changing`."""

from collections.abc import Mapping

from benchsite.base.errors import Refusal
from results.labels.duplicates import mark_duplicates
from results.labels.edits import absorb, drop_unused
from results.labels.former_names import note_relabelling
from results.labels.labelling import LABEL_MODELS, Labeller, LabelNames
from results.models import Study, Upload
from results.uploads.copies import twin_of
from results.uploads.queue import requeue


def relabel_each(study: Study, wanted: Mapping[Upload, LabelNames]) -> list[Upload]:
    """One that is already here under its new labels gives way. Returns those given way to."""
    labeller = Labeller(study)
    earlier = [getattr(upload, kind) for upload in wanted for kind in LABEL_MODELS]
    for upload, names in wanted.items():
        try:
            rows = labeller.labels(names)
        except Refusal as refusal:
            raise Refusal(f"{upload}: {refusal.detail}", field=refusal.field) from None
        for kind, row in rows.items():
            setattr(upload, kind, row)
    note_relabelling(study, wanted)

    # Until it has moved, an upload holds no place: two of them may be changing places.
    moving, twins = {upload.pk for upload in wanted}, []
    study.uploads.filter(pk__in=moving).update(provisional=True)
    for upload in wanted:
        moving.remove(upload.pk)
        if twin := twin_of(upload, ignored=moving):
            earlier += [getattr(upload, kind) for kind in LABEL_MODELS]
            absorb(upload, into=twin)
            twins.append(twin)
        else:
            requeue(upload)
    if twins:
        mark_duplicates(study.runs.all())
    drop_unused(earlier)
    return twins
