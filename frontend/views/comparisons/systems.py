"""A system's consolidated table, and its transpose: one condition across the systems."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string

from frontend.base.crowds import shared_by_crowds
from frontend.base.csv_downloads import csv_response, wants_csv
from frontend.base.facts import fact_label, fact_text
from frontend.base.kept import kept
from frontend.base.pages import page_of, study_view
from frontend.templatetags.analysis import page_links
from frontend.views.comparisons.csv_tables import consolidated_table
from frontend.views.comparisons.groups import group_by_of, group_form
from frontend.views.datasets.excluded import Excluded
from frontend.views.datasets.pages import render_analysis
from results.analysis.attributes import having, wanted_in
from results.analysis.combining.shares import share_tables
from results.analysis.dataset import Dataset, System
from results.analysis.study import Analysis
from results.datasets.analyses import analysis_of, is_at_hand
from results.datasets.combining import is_combined
from results.labels.attributes import inventory_of
from results.labels.systems import key_named, system_key, systems_of
from results.models import Condition, Study

ROWS_PER_PAGE = 250
MOST_COLUMNS = 50
MOST_CELLS = 1000
_MOST_STATES = 4


@study_view()
@shared_by_crowds
def systems(request: HttpRequest, study: Study) -> HttpResponse:
    context = side_list(request, study)
    measured, everyone = context["measured"], context["everyone"]
    if not measured:
        template = "frontend/comparisons/systems.html"
        return render_analysis(request, study, template, "systems", **context)
    if "state" in request.GET:
        return _condition(request, study, context)
    first = next(each.key for each in [*context["systems"], *everyone] if each.key in measured)
    key = key_named([*context["systems"], *everyone], request.GET.get("system", first))
    if key not in measured:
        raise Http404
    return _system(request, study, key, context)


def side_list(request: HttpRequest, study: Study) -> dict[str, Any]:
    """The systems that the filter lets through, under their groups, and the conditions."""
    runs = study.runs.filter(excluded=False, duplicate_of=None).order_by()
    places = set(runs.values_list("host", "guest", "condition").distinct())
    conditions = Condition.objects.filter(pk__in={condition for *_, condition in places})
    shown = everyone = list(systems_of(study).values())
    groups: dict[str, Sequence[System]] = {"By system": shown}
    asked = {name: text for name in ("attribute", "group_by") if (text := request.GET.get(name))}
    form = {}
    combined: list[System] = []
    # A single system's page must not wait for the analysis of a large study.
    needs_all = bool(asked) or is_combined(request.GET.get("system", ""))
    if is_whole := needs_all or is_at_hand(study) or study.attributes.exists():
        dataset = analysis_of(study).dataset
        combined = [*dataset.totals, *dataset.twins]
        shown = [*combined, *everyone]
        groups = {"By system": shown}
        group_by = group_by_of(request, dataset)
        form = group_form(request, dataset, group_by, "state", "load")
        if asked:
            shown = list(having(dataset, wanted_in(asked.get("attribute"))))
            groups = {} if group_by else {"By system": shown}
        for system in shown if group_by else ():
            value = dataset.attributes.get(system, {}).get(group_by or "") or f"No {group_by}"
            groups[value] = [*groups.get(value, ()), system]
    return {
        "systems": [system for name in sorted(groups) for system in groups[name]],
        "everyone": everyone,
        "is_whole": is_whole,
        "side_groups": sorted(groups.items()),
        "measured": {system_key(host, guest) for host, guest, _ in places}
        | {system.key for system in combined},
        "asked": urlencode(asked),
        "conditions": conditions.select_related("state", "load").order_by(
            "state__position", "state_id", "load__position"
        ),
        **form,
    }


def _system(request: HttpRequest, study: Study, key: str, context: dict[str, Any]) -> HttpResponse:
    analysis = analysis_of(study, None if context["is_whole"] else key)
    if not is_combined(key) and (analysis.dataset.totals or analysis.dataset.twins):
        analysis = analysis_of(study, key)  # With all its own values, and under its own name.
    table = analysis.system_table(key)
    if wants_csv(request):
        columns, deltas = ([c.label for c in each] for each in (table.conditions, table.deltas))
        rows = consolidated_table(columns, deltas, table.rows)
        return csv_response(f"{study.slug}-{table.system.name}", *rows)
    attributes = _attributes(study, analysis, table.system)
    # Of the rows' numbers, so that a page that is kept builds no rows.
    page = page_of(request, range(len(table.rows)), ROWS_PER_PAGE)

    def rendered() -> str:
        shown = {"study": study, "table": table, "page": [table.rows[row] for row in page]}
        shown |= {"left_out_runs": Excluded(study, {"system": key}), **page_links(study.slug)}
        return render_to_string("frontend/comparisons/parts/system_rows.html", shown)

    return render_analysis(
        request,
        study,
        "frontend/comparisons/system.html",
        "systems",
        about={"system": key},
        table=table,
        page=page,
        rows=kept(request, analysis, rendered),
        facts=_facts(analysis, table.system),
        **_combined(analysis.dataset, table.system),
        typed_attributes={name: value for name, value, _ in attributes},
        own_attributes=attributes,
        states=analysis.dataset.states,
        **context,
    )


def _condition(request: HttpRequest, study: Study, context: dict[str, Any]) -> HttpResponse:
    analysis = analysis_of(study)
    chosen = [each.key for each in context["systems"]] if context["asked"] else None
    table = analysis.condition_table(request.GET["state"], request.GET.get("load", ""), chosen)
    has_deltas = table.condition.state != analysis.dataset.baseline
    if wants_csv(request):
        names = [system.name for system in table.systems]
        rows = consolidated_table(names, names * has_deltas, table.rows)
        return csv_response(f"{study.slug}-{table.condition.label}", *rows)
    groups = Paginator(table.systems, MOST_COLUMNS)
    group = groups.get_page(request.GET.get("group"))
    if group.has_other_pages():
        keys = [system.key for system in group]
        table = analysis.condition_table(table.condition.state, table.condition.load, keys)
    per_page = min(ROWS_PER_PAGE, MOST_CELLS // max(len(table.systems), 1))
    return render_analysis(
        request,
        study,
        "frontend/comparisons/condition.html",
        "systems",
        table=table,
        page=page_of(request, table.rows, per_page),
        baseline=analysis.dataset.baseline,
        has_deltas=has_deltas,
        group=group,
        groups=[(each.number, each[0].name, each[-1].name) for each in groups if each],
        **context,
    )


def _attributes(study: Study, analysis: Analysis, system: System) -> list[tuple[str, str, str]]:
    """Each name, what was typed for this system, and what holds if nothing was."""
    inventory, known = inventory_of(study), analysis.dataset.attributes.get(system, {})
    own = inventory.own(system.host, system.guest)
    names = sorted({name for each in inventory.values.values() for name in each})
    return [
        (name, own.get(name, ""), "" if name in own else known.get(name, ""))
        for name in dict.fromkeys([*names, *known])
    ]


def _combined(data: Dataset, system: System) -> dict[str, Any]:
    """`machines` are those whose screenshots show it."""
    states = [state for state in data.states if state != data.baseline][1 - _MOST_STATES :]
    return {
        "is_combined": is_combined(system.key),
        "machines": data.machines_of(system),
        "twin_of": data.twins.get(system),
        "shares": list(share_tables(data, [*filter(None, [data.baseline]), *states], {system})),
    }


def _facts(analysis: Analysis, system: System) -> list[tuple[str, list[str]]]:
    """The system's facts down, and its states across."""
    data = analysis.dataset
    by_state = [data.system_facts.get((system, state), {}) for state in data.states]
    return [
        (fact_label(name), [fact_text(name, facts.get(name, "–")) for facts in by_state])
        for name in sorted({name for facts in by_state for name in facts})
    ]
