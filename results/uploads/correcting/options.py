"""The reading options that hold for all of a study's files."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from benchsite.base.names import storable
from results.models import Study, Upload
from results.parsers.tools.loginvsi import weights as vsi
from results.studies.activity import record
from results.studies.locks import changing
from results.uploads.correcting.rereading import uploads_reread
from results.uploads.queue import requeue
from results.uploads.status import files_of


def vsi_weights_set(*, study: Study, actor: User, weights: Mapping[str, Any]) -> None:
    """Its Login VSI files are read again, so that no two estimates differ by their weights."""
    try:
        option = vsi.as_option(weights)
    except ValueError as error:
        raise Refusal(str(error), field=vsi.OPTION) from None
    with changing(study):
        set_option(study, vsi.OPTION, option)
        record(study, actor, "changed", "the Login VSI weights")
        for upload in study.uploads.filter(status=Upload.Status.PARSING):
            requeue(upload, rereading=upload.rereading)  # Its worker has the earlier weights.
        # A file that failed names no tool, and may have failed for want of these weights.
        concerned = files_of(study).filter(Q(tool=vsi.TOOL) | Q(status=Upload.Status.FAILED))
        uploads_reread(study=study, actor=actor, uploads=concerned)


def set_option(study: Study, name: str, value: Any) -> None:
    study.refresh_from_db(fields=["reading_options"])
    study.reading_options[name] = storable(value)
    study.save(update_fields=["reading_options"])
