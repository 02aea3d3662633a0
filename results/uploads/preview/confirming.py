"""Giving many waiting uploads their labels at once."""

from collections.abc import Mapping
from typing import NamedTuple

from benchsite.accounts.models import User
from results.analysis.formatting import counted
from results.labels.labelling import LABEL_MODELS, LabelNames
from results.models import Study, Upload
from results.studies.activity import record
from results.studies.locks import changing
from results.uploads.evidence.screenshots import label_beside
from results.uploads.labelling.relabelling import relabel_each
from results.uploads.preview.new_states import create_states
from results.uploads.status import awaiting_labels


class Confirmed(NamedTuple):
    labelled: int
    duplicates: int  # Dropped, because the same bytes were already there under those labels.
    waiting: int


def labels_confirm(*, study: Study, actor: User, labels: Mapping[int, LabelNames]) -> Confirmed:
    """By upload id. One that still lacks its host or state keeps waiting."""
    with changing(study):
        waiting = awaiting_labels(study).select_related(*LABEL_MODELS)
        wanted = {
            upload: labels[upload.pk]
            for upload in waiting.order_by("archive", "filename")
            if upload.pk in labels and _is_complete(upload, labels[upload.pk])
        }
        uploads = list(wanted)
        for upload in uploads:
            upload.provisional = False
        create_states(study, [(upload, names.state) for upload, names in wanted.items()])
        copies = relabel_each(study, wanted)
        labelled = [upload for upload in uploads if upload.pk]
        label_beside(study, labelled)
        if labelled:
            record(study, actor, "labelled", counted(len(labelled), "file"))
        return Confirmed(len(labelled), len(copies), waiting.count())


def _is_complete(upload: Upload, names: LabelNames) -> bool:
    in_file = (upload.question or {}).get("seen", {}).get("labels", [])
    return all(getattr(names, kind) or kind in in_file for kind in ("host", "state"))
