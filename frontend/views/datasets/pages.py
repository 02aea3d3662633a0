"""What the pages that show a study's analysis share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse

from frontend.base.pages import render_study
from frontend.templatetags.analysis import page_links
from frontend.views.datasets.excluded import Excluded
from results.analysis import attributes
from results.analysis.dataset import Dataset, System
from results.analysis.formatting import CATEGORY_WORDS, capitalised
from results.analysis.model import Axis, Filter, Finding, Row
from results.analysis.study import Analysis
from results.comparisons.findings import open_findings
from results.datasets.questions import Question, question_for, twins_by_machine
from results.models import Study, Upload
from results.uploads.status import counts_of

ROWS_PER_PAGE = 100
_VIEW = ("axis", "details", "verdict", "members")
_WITHOUT_SELECT = ("host", "guest", "metric", "role")


@dataclass(frozen=True, slots=True)
class Select:
    name: str
    label: str
    options: list[tuple[str, str]]
    chosen: str | None
    blank: bool = True


def render_analysis(
    request: HttpRequest, study: Study, template: str, tab: str, **context: Any
) -> HttpResponse:
    """Also says which files and runs the figures lack, so that a partial answer looks partial.

    `about` gives the filters of a page that its URL does not name.
    """
    unread = study.uploads.filter(status__in=set(Upload.Status) - {Upload.Status.PARSED})
    counts = counts_of(unread)
    shared = {"files_stuck": counts.failed + counts.needs_input, "files_pending": counts.pending}
    if "left_out_runs" not in context:
        context["left_out_runs"] = Excluded(study, request.GET.dict() | context.pop("about", {}))
    return render_study(
        request, study, template, tab, **shared, **page_links(study.slug), **context
    )


def options_of(dataset: Dataset) -> dict[str, list[tuple[str, str]]]:
    metrics = dataset.metrics.values()
    categories = {metric.category for metric in metrics}
    return {
        "system": [(system.key, system.name) for system in _systems(dataset)],
        "attribute": attribute_options(dataset),
        "state": [(name, name) for name in dataset.states],
        "load": [(name, name) for name in dataset.loads],
        "target": [(name, name) for name in dataset.targets.values()],
        "tool": list({metric.tool: metric.tool_name for metric in metrics}.items()),
        "category": [(k, capitalised(w)) for k, w in CATEGORY_WORDS.items() if k in categories],
        "kind": [(kind, kind.capitalize()) for kind in sorted({m.kind for m in metrics})],
    }


def _systems(dataset: Dataset) -> list[System]:
    """Totals and twins come first, and twins stand in for their machines."""
    paired = twins_by_machine(dataset)
    stored = (each for each in dataset.all_systems if each not in paired)
    return [*dataset.totals, *dataset.twins, *stored]


def attribute_options(dataset: Dataset) -> list[tuple[str, str]]:
    return [
        (f"{name}:{value}", f"{attributes.label_of(name)}: {value or 'none'}")
        for name in attributes.telling(dataset)
        for value in [*attributes.groups(dataset, name), ""]
        if value or attributes.having(dataset, {name: ""})
    ]


def question_of(request: HttpRequest, dataset: Dataset) -> Question:
    """Where a URL puts one name on both sides, the other side goes back to its default."""
    question = question_for(dataset, request.GET)
    usual = dataset.baseline if question.axis == "state" else None
    if question.candidate is None or question.candidate != (question.baseline or usual):
        return question
    if question.candidate != usual:
        return question._replace(candidate=usual)
    measured = {run.state for run in dataset.runs.values()} - {usual}
    others = [state for state in dataset.states if state in measured]
    if not others:
        return question._replace(candidate=None)
    return question._replace(baseline=others[-1])


def filter_form(
    request: HttpRequest,
    where: Filter,
    options: dict[str, list[tuple[str, str]]],
    *without: str,
    sides: Mapping[str, str | None] | None = None,
    axis: Axis = "state",
) -> dict[str, Any]:
    """For comparisons/parts/filters.html, which shows and keeps every filter that is in force."""
    selects = [
        Select(name, label, options[axis], sides.get(name), blank=False)
        for name, label in (("baseline", "Baseline"), ("candidate", "Compared with"))
        if sides is not None
    ]
    for name, choices in options.items():
        chosen = getattr(where, name)
        if name != axis and (chosen or (len(choices) > 1 and name not in without)):
            unknown = [(chosen, chosen)] if chosen and chosen not in dict(choices) else []
            selects.append(Select(name, name.capitalize(), choices + unknown, chosen))
    query = request.GET.dict()
    given = {name: query[name] for name in (*_VIEW, *_WITHOUT_SELECT) if query.get(name)}
    return {
        "selects": selects,
        "carried": list(given.items()),
        "narrowed": [
            (name, value, "?" + urlencode({k: v for k, v in query.items() if k != name}))
            for name, value in given.items()
            if name in _WITHOUT_SELECT
        ],
    }


def with_findings(
    study: Study, analysis: Analysis, rows: list[Row], still_open: list[Finding] | None = None
) -> list[tuple[Row, list[Finding]]]:
    findings = open_findings(study, analysis) if still_open is None else still_open
    keys = {finding.key for finding in findings}
    return [(row, [f for f in analysis.findings_for(row) if f.key in keys]) for row in rows]
