"""Tables that wait for a mapping, and the mappings that a study has saved."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from django.http import Http404

from benchsite.accounts.models import User
from benchsite.base.child import ChildFailed, run_in_child
from benchsite.base.errors import Refusal
from benchsite.base.names import key_of, storable, tidy
from results.labels.labelling import LabelNames
from results.models import Study, Upload
from results.parsers.errors import ParseError
from results.parsers.tools.mapped_table import Preview, TableMapping, metric_names, preview
from results.studies.activity import record
from results.studies.locks import changing
from results.uploads.correcting.options import set_option
from results.uploads.documents import document_of, is_risky
from results.uploads.edits import upload_answer, upload_relabel
from results.uploads.files.saved_mappings import SAVED_MAPPINGS, with_mapping
from results.uploads.queue import requeue
from results.uploads.suggestions.known import Known
from results.uploads.worker import meanings

T = TypeVar("T")


def upload_map(
    *,
    upload: Upload,
    actor: User,
    mapping: object,
    labels: LabelNames | None = None,
    save_as: str = "",
) -> Upload:
    """Read a table by a mapping. With a name, later files with its header are read so too."""
    try:
        parsed = TableMapping.from_json(mapping)
    except ParseError as error:
        raise Refusal(str(error), field="mapping") from None
    table, checked = table_preview(upload, parsed.header_row), parsed.to_json()
    if len(checked["columns"]) != len(table.header):
        raise Refusal(f"Give a role to each of the {len(table.header)} columns.", field="mapping")
    name = tidy(save_as)[:200]
    metrics = _looked_at(upload, metric_names, parsed) if name else set()
    study = upload.study
    with changing(study):
        upload.refresh_from_db()
        overrules = {meanings.CODE: meanings.FILE} if is_correction(upload, parsed) else {}
        upload_answer(upload=upload, actor=actor, answers={"mapping": checked, **overrules})
        if labels is not None:
            upload_relabel(upload=upload, actor=actor, labels=labels)
        if name:
            saved = _saved(study)
            entry = saved.get(table.signature, {}) | {"name": name, "header": table.header}
            saved[table.signature] = with_mapping(entry, storable(checked), metrics)
            set_option(study, SAVED_MAPPINGS, saved)
            record(study, actor, "saved", f"the mapping {name}")
            for waiting in study.uploads.filter(question__code="mapping"):
                requeue(waiting)
    return upload


def is_correction(upload: Upload, mapping: TableMapping) -> bool:
    """Whether it changes what the upload's mapping said of direction, category or kind."""
    try:
        earlier = TableMapping.from_json(upload.options.get("mapping"))
    except ParseError:
        return False
    return any(
        (earlier.statements(name), earlier.positions(name))
        != (mapping.statements(name), mapping.positions(name))
        for name in ("better", "category", "kind")
    )


def mapping_forget(*, study: Study, actor: User, signature: str) -> None:
    """Files that were read by it keep their copy."""
    with changing(study):
        saved = _saved(study)
        if signature not in saved:
            raise Http404("There is no such saved mapping.")
        record(study, actor, "deleted", f"the mapping {saved.pop(signature)['name']}")
        set_option(study, SAVED_MAPPINGS, saved)


def _saved(study: Study) -> dict[str, Any]:
    study.refresh_from_db(fields=["reading_options"])
    return dict(study.reading_options.get(SAVED_MAPPINGS, {}))


def table_preview(upload: Upload, header_row: int | None = None) -> Preview:
    return _with_known_states(_looked_at(upload, preview, header_row), upload.study)


def _looked_at(upload: Upload, look: Callable[..., T], *arguments: Any) -> T:
    what = (document_of(upload), *arguments)
    try:
        return run_in_child(look, *what) if is_risky(upload) else look(*what)
    except (ParseError, ChildFailed, FileNotFoundError) as error:
        raise Refusal(f"{upload} cannot be mapped. {error}", code="no_table", status=409) from None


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
    entries = [
        {"signature": key, "name": one["name"], "header": one["header"], **one["uses"][0]}
        for key, one in saved.items()
    ]
    return sorted(entries, key=lambda entry: entry["name"].casefold())
