"""The delta table, and the runs behind one of its rows."""

from dataclasses import replace
from itertools import zip_longest
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string

from frontend.base.crowds import shared_by_crowds
from frontend.base.csv_downloads import csv_response, wants_csv
from frontend.base.kept import kept
from frontend.base.pages import page_of, study_view
from frontend.charts.changes import change_bars, run_dots
from frontend.templatetags.analysis import page_links
from frontend.views.comparisons.csv_tables import comparison_table
from frontend.views.comparisons.groups import group_by_of, group_select
from frontend.views.datasets.excluded import Excluded
from frontend.views.datasets.pages import (
    ROWS_PER_PAGE,
    filter_form,
    options_of,
    question_of,
    render_analysis,
    with_findings,
)
from results.analysis.dataset import Run
from results.analysis.formatting import VERDICT_WORDS
from results.analysis.model import Cell, Comparison
from results.analysis.study import Analysis
from results.datasets.analyses import analysis_of, is_at_hand
from results.datasets.questions import analysis_for
from results.models import Study

MAIN_ROLES = ("headline", "primary")
MOST_SUMMARIES = 12


@study_view()
@shared_by_crowds
def compare(request: HttpRequest, study: Study) -> HttpResponse:
    analysis, whole = _enough_analysis(request, study)
    if wants_csv(request):
        shown, _ = _shown(request, analysis)
        return csv_response(f"{study.slug}-comparison", *comparison_table(shown))
    left_out = {"left_out_runs": Excluded(study, request.GET.dict())}

    def rendered() -> tuple[str, bool]:
        """The comparison as HTML, and whether it has a chart."""
        shown = _comparison(request, study, analysis, whole)
        context = {"study": study, **page_links(study.slug), **left_out, **shown}
        html = render_to_string("frontend/comparisons/parts/comparison.html", context, request)
        return html, bool(shown["figure"])

    body, figure = kept(request, analysis, rendered) if analysis.dataset.runs else ("", False)
    template = "frontend/comparisons/compare.html"
    return render_analysis(
        request, study, template, "compare", body=body, figure=figure, **left_out
    )


def _shown(request: HttpRequest, analysis: Analysis) -> tuple[Comparison, int]:
    """The table's rows, and how many rows of detail metrics are folded away."""
    baseline, candidate, where, axis = question_of(request, analysis.dataset)
    everything = analysis.comparison(baseline, candidate, where, axis=axis)
    if request.GET.get("details") or where.search or where.metric or where.role:
        return everything, 0
    where = replace(where, role=MAIN_ROLES)
    main = analysis.comparison(baseline, candidate, where, axis=axis, with_tails=True)
    if not any(main.counts.values()):
        return everything, 0
    return main, len(everything.rows) - len(main.rows)


def _comparison(
    request: HttpRequest, study: Study, analysis: Analysis, whole: bool
) -> dict[str, Any]:
    baseline, candidate, where, axis = question_of(request, analysis.dataset)
    comparison, folded = _shown(request, analysis)
    page = page_of(request, comparison.rows, ROWS_PER_PAGE)
    rows = list(page)
    options = options_of(analysis.dataset)
    sides = _sides(comparison, options[axis])
    summaries = analysis.impacts(
        baseline, candidate, replace(where, verdict=None), axis=axis, by=("category",)
    )
    group_by = group_by_of(request, analysis.dataset) if axis == "state" else None
    form = filter_form(request, where, options, sides=sides, axis=axis)
    form["selects"] += group_select(analysis.dataset, group_by) * (axis == "state")
    if group_by and comparison.baseline and comparison.candidate:
        between = comparison.baseline, comparison.candidate
        form["group_map"] = analysis.group_map(group_by, *between, replace(where, verdict=None))
    return {
        "comparison": comparison,
        "page": page,
        "rows": with_findings(study, analysis, rows) if whole else [(row, []) for row in rows],
        "findings_follow": not whole,
        "figure": change_bars(rows, with_state=axis != "state"),
        "with_state": axis != "state",
        "sides": sides,
        **form,
        "verdicts": [
            (k, VERDICT_WORDS[k], count)
            for k, count in comparison.counts.items()
            if count or k == where.verdict
        ],
        "folded": folded,
        "has_totals": bool(analysis.dataset.totals),
        "is_apart": whole and analysis is not analysis_of(study),
        "summaries": summaries[:MOST_SUMMARIES],
        "differences": analysis.fact_differences(baseline, candidate, where, axis=axis),
    }


@study_view()
def pair(request: HttpRequest, study: Study) -> HttpResponse:
    analysis = analysis_for(study, request.GET)
    baseline, candidate, _, axis = question_of(request, analysis.dataset)
    row = analysis.row(request.GET.get("row", ""), baseline, candidate, axis=axis)
    if row is None:  # It may be a member's.
        analysis = analysis.apart()
        row = analysis.row(request.GET.get("row", ""), baseline, candidate, axis=axis)
    if row is None:
        raise Http404
    comparison = analysis.comparison(baseline, candidate, axis=axis, order="display")
    sides = [(comparison.baseline or "", row.baseline), (comparison.candidate or "", row.candidate)]
    if wants_csv(request):
        values = [
            [name, "; ".join(each.filename for each in parts), parts[0].id, value, row.metric.unit]
            for name, cell in sides
            for _, parts, value, _ in _runs(analysis, cell)
        ]
        return csv_response(f"{study.slug}-runs", ["side", "file", "run", "value", "unit"], values)
    axis_title = f"{row.metric.label}, {row.metric.unit} ({row.direction_text})"
    return render_analysis(
        request,
        study,
        "frontend/comparisons/pair.html",
        "compare",
        about={"system": row.system.key, "load": row.load, "tool": row.metric.tool},
        row=row,
        comparison=comparison,
        side_runs=[(name, cell, _runs(analysis, cell)) for name, cell in sides],
        figure=run_dots(sides, axis_title) if row.evidence == "repeated" else None,
        findings=with_findings(study, analysis, [row])[0][1],
    )


def _enough_analysis(request: HttpRequest, study: Study) -> tuple[Analysis, bool]:
    """And whether it is of the whole study.

    One system's figures need only its own runs. Findings need them all, and follow later.
    """
    query = request.GET
    one_system = query.get("system") and query.get("axis", "state") == "state"
    needs_all = "findings" in query or query.get("attribute") or query.get("group_by")
    if one_system and not needs_all and not is_at_hand(study):
        analysis = analysis_of(study, query["system"])
        # With every state present, its default sides are those of the whole study.
        if analysis.dataset.runs and len(analysis.candidates) == len(analysis.dataset.states) - 1:
            return analysis, False
    return analysis_for(study, query), True


def _sides(comparison: Comparison, options: list[tuple[str, str]]) -> dict[str, str]:
    """The URL parameters that name this comparison."""
    values = {label: value for value, label in options}
    named = {"baseline": comparison.baseline, "candidate": comparison.candidate}
    return {"axis": comparison.axis} | {k: values.get(v, v) for k, v in named.items() if v}


def _runs(analysis: Analysis, cell: Cell | None) -> list[tuple[Run, list[Run], Any, str]]:
    """Each with the stored runs behind it, and its value."""
    if cell is None:
        return []
    known = analysis.dataset.runs
    found = zip_longest(map(known.__getitem__, cell.run_ids), cell.values, cell.value_texts)
    return [
        (run, [known[part] for part in run.parts] or [run], value, text or "no value")
        for run, value, text in found
    ]
