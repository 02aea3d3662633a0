"""Copying a study's set-up, archiving it, and deleting it."""

from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Model, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from benchsite.accounts.models import User
from benchsite.base.consequences import consequences
from benchsite.base.errors import Refusal
from benchsite.base.names import tidy
from results.models import ReportChoices, Role, Study, Subscription
from results.studies import access, baseline
from results.studies.activity import record
from results.studies.edits import study_create
from results.studies.locks import changing, locked
from results.studies.ownership import (
    owned_models,
    references,
    remove_on_commit,
    rows_of,
    stored_names,
    target_of,
)

_SETTINGS = (
    "description",
    "threshold_pct",
    "tags",
    "reading_options",
    "capacity_assumptions",
    "compare_across",
    "history",
    "sum_guests",
)
NewIds = dict[tuple[type[Model], Any], int]
# Sent with `study` and `actor`. Receivers stop its work, and return their `consequences`.
study_archived = Signal()


@transaction.atomic
def study_copy(*, study: Study, actor: User, name: str, members: bool = False) -> Study:
    """A private study with the same names and choices, and nothing that was measured."""
    if members:
        access.require(study, actor, Role.OWNER)
    study = locked(study)
    copy = study_create(actor=actor, name=name, **{f: getattr(study, f) for f in _SETTINGS})
    ids: NewIds = {(Study, study.pk): copy.pk}
    for rows in _set_up(study):
        _copy_rows(rows, ids)
    if members:
        for member in study.memberships.exclude(user=actor):
            copy.memberships.create(user=member.user, role=member.role)
        for each in Subscription.objects.filter(study=study):
            Subscription.objects.create(study=copy, channels=each.channels, site=each.site)
    if chosen := study.chosen_baseline:
        baseline.store(copy, copy.states.get(key=chosen.key), certain=study.baseline_certain)
    _copy_report_choices(study, copy)
    record(copy, actor, "copied", f"the set-up of “{study}”")
    return copy


def _set_up(study: Study) -> list[QuerySet[Any]]:
    """Each after what it refers to. Metrics that nobody edited come from the new files."""
    in_a_window = Q(window__isnull=False) | Q(windows__isnull=False)
    return [
        study.hosts.all(),
        study.guests.all(),
        study.states.all(),
        study.loads.all(),
        study.targets.all(),
        study.conditions.all(),
        study.metrics.filter(Q(edited=True) | in_a_window).distinct(),
        study.windows.all(),
        study.workloads.filter(merged_into=None),
        study.workloads.exclude(merged_into=None),
        study.budgets.all(),
        study.attributes.all(),
        study.acknowledgements.all(),
        study.combinations.all(),
    ]


def _copy_rows(rows: QuerySet[Any], ids: NewIds) -> None:
    originals = {row.pk: row for row in rows}
    for row in originals.values():
        row.pk = None
        for field in references(rows.model):
            setattr(row, field.attname, ids.get((target_of(field), getattr(row, field.attname))))
    rows.model._base_manager.bulk_create(originals.values(), batch_size=1000)
    ids.update({(rows.model, old): row.pk for old, row in originals.items()})


def _copy_report_choices(study: Study, copy: Study) -> None:
    """The title and recommendation were about the last patch."""
    if earlier := study.report_choices.first():
        choices = ReportChoices(study=copy, left_out=earlier.left_out)
        if earlier.logo and default_storage.exists(earlier.logo.name):
            with default_storage.open(earlier.logo.name) as logo:
                choices.logo.save("logo", logo, save=False)
        choices.save()


@transaction.atomic
def study_archive(*, study: Study, actor: User, archived: bool) -> list[str]:
    """Returns what else that ends."""
    if archived == bool(locked(study).archived_at):
        return []
    study.archived_at = timezone.now() if archived else None
    study.save(update_fields=["archived_at"])
    record(study, actor, "archived" if archived else "reopened", "the study")
    return consequences(study_archived, study=study, actor=actor) if archived else []


def study_delete(*, study: Study, confirmation: str) -> None:
    if tidy(confirmation) != study.name:
        raise Refusal(f"To delete the study, type its name: {study.name}", field="confirm")
    with changing(study):
        names = [name for model in owned_models() for name in stored_names(rows_of(model, study))]
        # Leaves first: Django would otherwise load every measurement to check what protects it.
        for model in reversed(owned_models()):
            rows_of(model, study).delete()
        remove_on_commit(*names)
