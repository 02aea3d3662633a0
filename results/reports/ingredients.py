"""What a study's report is made from."""

import hashlib
from collections.abc import Iterator

from django.conf import settings
from django.db.models import Sum
from django.utils import dateformat, timezone

from benchsite.base.errors import Refusal
from results.analysis.attributes import having, wanted_in
from results.analysis.dataset import Dataset
from results.analysis.formatting import counted
from results.analysis.study import Analysis
from results.analysis.unread import outside
from results.comparisons.capacity import capacity_inputs
from results.comparisons.findings import open_findings
from results.datasets.questions import analysis_for
from results.datasets.unread import PENDING, as_any_state, catch_up
from results.labels.labelling import LabelNames
from results.models import ReportChoices, Study, Upload
from results.reports.asking import Asked, checked, states_outside
from results.reports.brief import SECTIONS, Brief, Screenshot
from results.reports.choices import choices_of
from results.reports.logo import as_logo
from results.reports.text import short_name
from results.studies.baseline import baseline_of
from results.uploads.evidence.screenshots import documenting
from results.uploads.status import uploads_version

_WORKBOOK_EFFORT = 20  # The workbook holds every value, and the other forms a selection.


def is_large(study: Study, form: str) -> bool:
    """Too large to make while a request waits."""
    values = study.uploads.aggregate(total=Sum("value_count"))["total"] or 0
    return values * (_WORKBOOK_EFFORT if form == "xlsx" else 1) > settings.LARGE_REPORT_VALUES


def fingerprint_of(study: Study) -> str:
    """Changes with anything that a report is made from."""
    study, choices = Study.objects.get(pk=study.pk), choices_of(study)
    parts = (
        uploads_version(study),
        (study.name, study.description, study.credit, capacity_inputs(study)),
        (choices.title, choices.recommendation, choices.logo.name, choices.left_out),
        sorted(study.dismissals.values_list("key", flat=True)),
    )
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def ingredients(study: Study, asked: Asked | None = None) -> tuple[Analysis, Brief]:
    queued, choices = catch_up(study, PENDING), choices_of(study)
    analysis = analysis_for(study, {"attribute": (asked or {}).get("attribute")})
    states, systems, sections = (
        set(choices.left_out.get(kind, ())) for kind in ("states", "systems", "sections")
    )
    asked, data = checked(analysis, asked), analysis.dataset
    states -= {asked.get("baseline", data.baseline), asked.get("candidate")}
    states |= states_outside(analysis, asked)
    wanted = set(having(data, wanted_in(asked.get("attribute"))))
    systems |= {each.name for each in data.systems if each not in wanted}
    systems = _with_combined(data, systems)
    still_open = {finding.key for finding in open_findings(study, analysis)}
    return analysis, Brief(
        title=choices.title or study.name,
        dateline=dateformat.format(timezone.localdate(), "j F Y"),
        question=study.description,
        credit=study.credit,
        recommendation=choices.recommendation,
        logo=_logo(choices),
        **asked,
        states=frozenset(analysis.dataset.states) - states,
        systems=frozenset(it.key for it in analysis.dataset.systems if it.name not in systems),
        sections=tuple(key for key in SECTIONS if key not in sections),
        capacity=capacity_inputs(study),
        dismissed=frozenset(finding.key for finding in analysis.findings()) - still_open,
        excluded_runs=tuple(_excluded_runs(study, states, systems)),
        screenshots=tuple(_screenshots(study)),
        being_read=outside(as_any_state(queued, study, data.baseline), states),
        caveats=tuple(_loose_ends(study, states, asked.get("baseline"))),
    )


def _with_combined(data: Dataset, left_out: set[str]) -> set[str]:
    """Twins go with any of their machines, and a total with the last of its members."""
    names = set(left_out)
    for twin in data.twins:
        own = {twin.name, *(machine.name for machine in data.machines_of(twin))}
        if not names.isdisjoint(own):
            names |= own
    gone = (s for s, total in data.totals.items() if all(it.name in names for it in total.members))
    return names | {system.name for system in gone}


def _logo(choices: ReportChoices) -> bytes:
    """Checked again, because an imported study may bring any file. A bad one is left off."""
    try:
        with choices.logo.open("rb") as file:
            return as_logo(file)
    except (Refusal, ValueError, FileNotFoundError):
        return b""


def _excluded_runs(study: Study, states: set[str], systems: set[str]) -> Iterator[tuple[str, str]]:
    """Except in the states and systems that are left out."""
    related = ("host", "guest", "upload", "condition__state", "condition__load")
    for run in study.runs.filter(excluded=True, duplicate_of=None).select_related(*related):
        state, load = run.condition.state.name, run.condition.load.name
        if state not in states and run.system_name not in systems:
            yield f"{run.upload}: {run.system_name}, {state}, {load}", run.exclusion_reason


def _screenshots(study: Study) -> Iterator[Screenshot]:
    for row in documenting(study, LabelNames()):
        at = LabelNames.of(row)
        yield Screenshot(at.state, at.host, at.guest, row.caption or row.filename, row.sha256)


def _loose_ends(study: Study, left_out: set[str], named: str | None) -> Iterator[str]:
    if unread := study.uploads.exclude(status=Upload.Status.PARSED).count():
        yield f"Not included: {counted(unread, 'uploaded file')}, failed or still waiting."
    baseline = baseline_of(study)
    if baseline.state and named not in (None, baseline.state.name):
        return
    if empty := baseline.standing_in_for:
        name = "Another state" if empty.name in left_out else f"“{short_name(empty.name)}”"
        yield f"{name}, the study's baseline, has no results."
    if baseline.state and not baseline.certain:
        yield f"Nobody has confirmed “{short_name(baseline.state.name)}” as the baseline."
