"""Renaming, ordering, merging and removing a study's labels."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError
from django.db.models import Model, QuerySet
from django.dispatch import Signal

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from benchsite.base.names import key_of
from results.labels import acknowledgements, attributes, combinations, dates
from results.labels.coincidence import is_same_file
from results.labels.duplicates import mark_duplicates
from results.labels.former_names import remember_labels, remember_name
from results.labels.labelling import LABEL_MODELS, L, Labeller, checked_name
from results.labels.systems import systems_of
from results.models import (
    Condition,
    FormerLabels,
    FormerName,
    Guest,
    Host,
    Label,
    Load,
    State,
    Study,
    Upload,
    Workload,
)
from results.studies import baseline
from results.studies.activity import record
from results.studies.locks import changing
from results.studies.ownership import remove_on_commit

# Before a person deletes a label: other apps let go of what need not keep it.
label_deleting = Signal()


def kind_of(label: Label) -> str:
    return type(label).__name__.lower()


def siblings_of(label: Label) -> QuerySet[Any]:
    if isinstance(label, Guest):
        return label.host.guests.all()
    return type(label).objects.filter(study=label.study_id)


def label_create(*, study: Study, model: type[L], name: str, host: Host | None = None) -> L:
    with changing(study):
        return Labeller(study).get(model, name, host)


def label_rename(*, label: Label, actor: User, name: str) -> None:
    name = checked_name(name, kind_of(label))
    with _editing(label), baseline.held(label.study):
        if siblings_of(label).filter(key=key_of(name)).exclude(pk=label.pk).exists():
            raise Refusal(
                f"There is already a {kind_of(label)} called {name}. Merge the two instead.",
                code="name_taken",
                status=409,
            )
        record(label.study, actor, "renamed", f"the {kind_of(label)} {label} to {name}")
        remember_name(label, now_means=label, next_key=key_of(name))
        _take_along(label, name, label.host.name if isinstance(label, Guest) else "")
        day = label.date if isinstance(label, State) else None
        label.name, label.key = name, key_of(name)
        label.save(update_fields=["name", "key"])
        if isinstance(label, State):
            if day and not label.date:
                dates.found_on(label, day)
            elif label.date != day:
                dates.put_in_place(label)


def label_move(*, label: Label, index: int) -> None:
    """Put it at a place, counted from 0, among its siblings."""
    with changing(label.study):
        ordered = list(siblings_of(label).exclude(pk=label.pk))
        ordered.insert(max(0, min(index, len(ordered))), label)
        label.renumber(ordered)


def label_merge(*, label: Label, into: Label, actor: User) -> None:
    _check_mergeable(label, into)
    with _editing(label, into):
        record(label.study, actor, "merged", f"the {kind_of(label)} {label} into {into}")
        if isinstance(label, State) and isinstance(into, State):
            baseline.hand_over(label.study, label, into)
            dates.hand_over(label, into)
        _take_along(label, into.name, into.host.name if isinstance(into, Guest) else "")
        _merge(label, into)
        mark_duplicates(into.study.runs.all())


def workload_merge(*, workload: Workload, into: Workload, actor: User) -> None:
    _check_mergeable(workload, into)
    with changing(workload.study):
        for side in (workload, into):
            side.refresh_from_db()
            if side.merged_into_id:
                raise Refusal(f"{side} has itself been merged. Choose another workload.")
        _repoint(workload, into)
        workload.merged_into = into
        workload.save(update_fields=["merged_into"])
        record(workload.study, actor, "merged", f"the workload {workload} into {into}")


def label_delete(*, label: Label, actor: User) -> None:
    with changing(label.study):
        label_deleting.send(type(label), label=label)
        if _is_used(label):
            raise Refusal(
                f"{label} is in use by results, files, facts, an agent or a job that has not "
                "ended. Merge it into another, or relabel or delete those first.",
                code="in_use",
                status=409,
            )
        record(label.study, actor, "deleted", f"the {kind_of(label)} {label}")
        label.delete()


def drop_unused(labels: Iterable[Label | None]) -> None:
    """A mistyped name should not outlive the upload that brought it."""
    distinct = {label for label in labels if label}
    for label in sorted(distinct, key=lambda label: not isinstance(label, Guest)):
        if not _is_used(label) and not (isinstance(label, State) and _is_awaited(label)):
            label.delete()


def _is_awaited(state: State) -> bool:
    """What a person has typed must outlive a file that is deleted and sent again."""
    return bool(state.note or state.typed_date) or baseline.awaits_results(state)


def _take_along(label: Label, name: str, host: str) -> None:
    """What is kept by its name goes to the new one. `host` is where a guest will be."""
    acknowledgements.follow(label, name, host)
    if isinstance(label, Host):
        attributes.follow(label, name)
        combinations.follow(label, name)
    elif isinstance(label, Guest):
        attributes.follow(label, host, name)


def _is_used(row: Model) -> bool:
    if isinstance(row, Host) and FormerName.objects.filter(on_host=row).exists():
        return True  # Files find a guest that has moved away by this host's name.
    for model, field in _references(row):
        rows = model._default_manager.filter(**{field: row})
        if model is Condition:
            if any(map(_is_used, rows)):
                return True
        elif model not in (FormerName, Study) and rows.exists():
            return True
    return False


def _check_mergeable(row: Label | Workload, into: Label | Workload) -> None:
    if type(row) is not type(into) or row.study_id != into.study_id or row == into:
        raise Refusal("Choose another of the same kind in this study to merge into.", field="into")


@contextmanager
def _editing(label: Label, *others: Label) -> Iterator[None]:
    """The transaction for a rename or a merge."""
    study = label.study
    with changing(study), _reports_following(study):
        for each in (label, *others):
            try:
                each.refresh_from_db()
            except ObjectDoesNotExist:
                message = f"{each} has been merged or deleted meanwhile. Load the page again."
                raise Refusal(message, code="not_found", status=404) from None
        if isinstance(label, Host | Guest):
            remember_labels(study)
        yield


@contextmanager
def _reports_following(study: Study) -> Iterator[None]:
    """Reports leave systems and states out by name, and must go on leaving the same ones out."""
    choices = study.report_choices.first()
    before = _names(study) if choices else {}
    yield
    if choices:
        for kind, now in _names(study).items():
            renamed = {name: now.get(key, name) for key, name in before[kind].items()}
            choices.left_out[kind] = [renamed.get(n, n) for n in choices.left_out.get(kind, ())]
        choices.save(update_fields=["left_out"])


def _names(study: Study) -> dict[str, dict[Any, str]]:
    return {
        "states": dict(study.states.values_list("pk", "name")),
        "systems": {system.key: system.name for system in systems_of(study).values()},
    }


def _merge(label: Label, into: Label) -> None:
    if isinstance(label, Host) and isinstance(into, Host):
        for guest in label.guests.all():
            if namesake := into.guests.filter(key=guest.key).first():
                _merge(guest, namesake)
    remember_name(label, now_means=into, next_key=into.key)
    if isinstance(label, State | Load):
        for condition in label.conditions.all():
            sides = {"state": condition.state, "load": condition.load, kind_of(label): into}
            if same := Condition.objects.filter(**sides).first():
                _repoint(condition, same)
                condition.delete()
    _drop_uploads_that_become_twins(label, into)
    _repoint(label, into)
    label.delete()


def _drop_uploads_that_become_twins(label: Label, into: Label) -> None:
    """The same bytes under the same labels are one upload."""
    changed = _changes(Upload, kind_of(label), into)
    for upload in Upload.objects.filter(provisional=False, **{kind_of(label): label}):
        labels = {kind: getattr(upload, f"{kind}_id") for kind in LABEL_MODELS} | changed
        same_bytes = into.study.uploads.filter(sha256=upload.sha256, provisional=False)
        alike = same_bytes.filter(**labels)
        if twin := next((one for one in alike if is_same_file(one, upload.filename)), None):
            if upload.value_count and not twin.value_count:
                absorb(twin, into=upload)
            else:
                absorb(upload, into=twin)


def absorb(upload: Upload, into: Upload) -> None:
    """Of two uploads of one file, `into` stays, with the exclusions and the holders of both."""
    if not upload.archive_id:
        Upload.objects.filter(pk=into.pk).update(archive=None)
    for key, reason in upload.runs.filter(excluded=True).values_list("key", "exclusion_reason"):
        into.runs.filter(key=key, excluded=False).update(excluded=True, exclusion_reason=reason)
    upload.runs.all().delete()
    upload.system_facts.all().delete()
    FormerLabels.objects.filter(upload=upload).delete()
    _repoint(upload, into)
    remove_on_commit(upload.file.name)
    upload.delete()


def _repoint(row: Model, into: Model) -> None:
    try:
        for model, field in _references(row):
            model._default_manager.filter(**{field: row}).update(**_changes(model, field, into))
    except IntegrityError:
        raise Refusal(
            f"{row} and {into} cannot be one: some run has a value for each of them.",
            code="cannot_merge",
            status=409,
        ) from None


def _changes(model: type[Model], field: str, into: Model) -> dict[str, Any]:
    if isinstance(into, Guest) and model is not FormerName and hasattr(model, "host"):
        return {field: into, "host": into.host}
    return {field: into}


def _references(row: Model) -> Iterator[tuple[type[Model], str]]:
    """Every foreign key to the row's model, including those of other apps."""
    for relation in row._meta.get_fields(include_hidden=True):
        if relation.auto_created and (relation.one_to_many or relation.one_to_one):
            yield relation.related_model, relation.remote_field.name  # type: ignore[misc,union-attr]
