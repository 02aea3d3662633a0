"""The home page: each study's stored answer and what needs a person, worst first."""

from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from benchsite.base.names import tidy
from frontend.base.pages import page_of
from frontend.charts.sparklines import Sparkline, sparkline
from frontend.views.studies.needs import Need, needs_of
from results.models import Run, Standing, Study
from results.notifications.standings import BEING_READ
from results.studies import access
from results.studies.search import matching
from results.studies.standing import current_standing

_UNSETTLED = ("changed", "inconclusive", "not_comparable")


class Row(NamedTuple):
    study: Study
    standing: Standing | None
    trend: Sparkline | None
    needs: list[Need]


def study_list(request: HttpRequest) -> HttpResponse:
    query, tag = (tidy(request.GET.get(name, "")) for name in ("q", "tag"))
    found = matching(access.studies_for(request.user), query, tag)
    counts = {"open": found.filter(archived_at=None).count(), "all": found.count()}
    # A search that finds only archived studies shows those.
    archived = "archived" in request.GET or bool((query or tag) and not counts["open"])
    studies = found.filter(archived_at__isnull=not archived)
    needs = needs_of(studies)
    page = page_of(request, _worst_first(studies, needs), 30)
    shown = Study.objects.select_related("standing").defer("standing__events")
    shown = shown.annotate(
        being_read=BEING_READ, has_runs=Exists(Run.objects.filter(study=OuterRef("pk")))
    )
    by_id = shown.in_bulk(list(page))
    rows = [_row(by_id[pk], needs.get(pk, [])) for pk in page if pk in by_id]
    context = {
        "page": page,
        "rows": rows,
        "catching_up": any(
            study.being_read or not current_standing(study) for study in by_id.values()
        ),
        "query": query,
        "tag": tag,
        "archived": archived,
        "open_count": counts["open"],
        "archived_count": counts["all"] - counts["open"],
    }
    return render(request, "frontend/studies/list.html", context)


def _worst_first(studies: QuerySet[Study], needs: dict[int, list[Need]]) -> list[int]:
    """By the last known verdict, so that a row keeps its place while it is worked out again.

    Equals stay in their order, the last changed first. Demos follow people's own studies.
    """
    ranks = {
        pk: (
            bool(demo),
            min(worst, 0) - 1 if verdict == "worse" else 0,
            pk not in needs,
            verdict not in _UNSETTLED,
        )
        for pk, demo, verdict, worst in studies.values_list(
            "pk", "demo", "standing__verdict", "standing__worst_pct"
        )
    }
    return sorted(ranks, key=ranks.__getitem__)


def _row(study: Study, needs: list[Need]) -> Row:
    standing = current_standing(study)
    trend = sparkline(standing.trend, study.threshold_pct) if standing and standing.trend else None
    return Row(study, standing, trend, needs)
