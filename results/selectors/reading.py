"""Tables that wait for a mapping, and what reading files again changed."""

from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Q, QuerySet

from benchsite.child import ChildFailed, run_in_child
from benchsite.errors import Refusal
from results.importing.names import Known
from results.importing.reading import SAVED_MAPPINGS
from results.intake.documents import document_of, is_risky
from results.models import Study, Upload
from results.names import key_of
from results.parsers import registry
from results.parsers.errors import ParseError
from results.parsers.tools.mapped_table import Preview, preview
from results.selectors.uploads import files_of


@dataclass(frozen=True, slots=True)
class Rereading:
    pending: int
    same: int
    unread: int  # Still failed, or still waiting for an answer.
    different: list[Upload]  # Changed, or kept as it was because reading failed.

    @property
    def total(self) -> int:
        return self.pending + self.same + self.unread + len(self.different)


def table_preview(upload: Upload) -> Preview:
    document = document_of(upload)
    try:
        table = run_in_child(preview, document) if is_risky(upload) else preview(document)
    except (ParseError, ChildFailed, FileNotFoundError) as error:
        raise Refusal(f"{upload} cannot be mapped. {error}", code="no_table", status=409) from None
    return _with_known_states(table, upload.study)


def _with_known_states(table: Preview, study: Study) -> Preview:
    """So that a column called Before joins the study's Pre, unless two columns would then pool."""
    known = Known({"state": list(study.states.values_list("name", flat=True))})
    guessed = table.suggestion.columns
    names = {column.labels.get("state", "") for column in guessed} - {""}
    own = {name: known.same_state_as(name) or name for name in names}
    if len(set(map(key_of, own.values()))) < len(own):
        return table
    columns = tuple(
        replace(column, labels={**column.labels, "state": own[name]})
        if (name := column.labels.get("state"))
        else column
        for column in guessed
    )
    return replace(table, suggestion=replace(table.suggestion, columns=columns))


def saved_mappings(study: Study) -> list[dict[str, Any]]:
    saved = study.reading_options.get(SAVED_MAPPINGS, {})
    entries = [{"signature": signature, **entry} for signature, entry in saved.items()]
    return sorted(entries, key=lambda entry: entry["name"].casefold())


def outdated(study: Study) -> QuerySet[Upload]:
    """Failed files, and those read by an earlier version of their parser."""
    stale = Q(status=Upload.Status.FAILED)
    for parser in registry.parsers().values():
        stale |= Q(parser=parser.id, parser_version__lt=parser.version)
    return files_of(study).filter(stale)


def last_rereading(study: Study) -> Rereading:
    uploads = list(study.uploads.filter(changes__isnull=False))
    pending = sum(upload.is_pending for upload in uploads)
    read = [upload for upload in uploads if upload.status == Upload.Status.PARSED]
    different = [upload for upload in read if any((upload.changes or {}).values())]
    return Rereading(
        pending, len(read) - len(different), len(uploads) - pending - len(read), different
    )
