"""What an author chooses for a study's report: its words, its contents and its logo."""

from collections.abc import Collection
from typing import IO

from django.core.files.base import ContentFile
from django.db import transaction

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from benchsite.base.names import storable, tidy
from results.labels.systems import systems_of
from results.models import ReportChoices, Study
from results.reports.brief import SECTIONS
from results.reports.logo import as_logo
from results.studies.activity import record
from results.studies.baseline import baseline_of
from results.studies.ownership import remove_on_commit


def choices_of(study: Study) -> ReportChoices:
    return study.report_choices.first() or ReportChoices(study=study)


def options_of(study: Study) -> dict[str, list[str]]:
    """What an author can leave out, by name. The baseline is always in."""
    states = list(study.states.all())
    baseline = baseline_of(study).state
    measured = set(study.runs.order_by().values_list("host", "guest").distinct())
    return {
        "states": [state.name for state in states if state != baseline],
        "systems": [each.name for ids, each in systems_of(study).items() if ids in measured],
        "sections": list(SECTIONS),
    }


def chosen(choices: ReportChoices, options: dict[str, list[str]]) -> dict[str, list[str]]:
    return {
        kind: [name for name in names if name not in choices.left_out.get(kind, ())]
        for kind, names in options.items()
    }


def _locked_choices(study: Study) -> ReportChoices:
    return ReportChoices.objects.select_for_update().get_or_create(study=study)[0]


@transaction.atomic
def report_choose(
    *,
    study: Study,
    actor: User,
    title: str | None = None,
    recommendation: str | None = None,
    **wanted: Collection[str],
) -> None:
    """`wanted` names the states, systems or sections to show. What is not given stays."""
    choices, options = _locked_choices(study), options_of(study)
    if title is not None:
        choices.title = tidy(title)
    if recommendation is not None:
        choices.recommendation = storable(recommendation).replace("\r\n", "\n").strip()
    for kind, names in wanted.items():
        if unknown := [name for name in names if name not in options[kind]]:
            raise Refusal(f"“{unknown[0]}” is not one of the {kind} to choose from.", field=kind)
        if options[kind] and not names and kind != "sections":
            raise Refusal(f"Choose at least one of the {kind}.", field=kind)
        choices.left_out[kind] = [name for name in options[kind] if name not in names]
    choices.full_clean()
    choices.save()
    record(study, actor, "changed", "the report's contents")


@transaction.atomic
def report_logo_set(*, study: Study, actor: User, file: IO[bytes] | None) -> None:
    """No file removes the logo."""
    logo = as_logo(file) if file else b""
    choices = _locked_choices(study)
    if former := choices.logo.name:
        remove_on_commit(former)
    choices.logo = ContentFile(logo, "logo.png") if logo else ""
    choices.save()
    record(study, actor, "changed" if logo else "removed", "the report's logo")
