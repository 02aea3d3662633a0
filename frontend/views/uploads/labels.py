"""One editable preview of the labels for every file that waits for some."""

from dataclasses import replace
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from benchsite.base.errors import Refusal
from frontend.base.pages import actor, render_study, study_view
from frontend.views.uploads.label_form import KINDS, Choices, Row, offer, parts_for, posted_rows
from frontend.views.uploads.label_outline import outline_for
from results.datasets.unread import PENDING
from results.models import Role, Study, Upload
from results.uploads.preview.confirming import labels_confirm
from results.uploads.preview.offering import (
    Preview,
    Suggestion,
    checked_pattern,
    preview_of,
    waiting_in,
)
from results.uploads.status import PASSED_OVER


@study_view(read=Role.EDITOR)
def preview(request: HttpRequest, study: Study) -> HttpResponse:
    posted, choices = posted_rows(request.POST), Choices.of(request.POST or request.GET)
    is_live = "HX-Request" in request.headers
    problem = ""
    try:
        if request.method == "POST" and not is_live and "update" not in request.POST:
            return _confirm(request, study, posted, choices)
    except Refusal as refusal:
        problem = refusal.detail  # Shown with everything that was typed still in place.
    reading = study.uploads.filter(provisional=True, status__in=PENDING).count()
    if is_live and not reading and not posted:
        return HttpResponseClientRefresh()
    if reading and not posted and "now" not in request.GET:
        return render_study(request, study, "frontend/uploads/wait.html", "uploads", left=reading)

    uploads = waiting_in(study)[: settings.MAX_ARCHIVE_MEMBERS]
    if not uploads:
        away = redirect("uploads", study.slug)
        return HttpResponseClientRedirect(away["Location"]) if is_live else away
    page = _page(study, uploads, posted, choices)
    return render_study(
        request, study, "frontend/uploads/labels.html", "uploads", problem=problem, **page
    )


def _page(
    study: Study, uploads: list[Upload], posted: dict[int, Row], choices: Choices
) -> dict[str, Any]:
    found, choices, pattern_problem = _best_preview(study, uploads, choices)
    offered = sorted(found.rows, key=lambda row: (row.upload.archive_id or 0, row.file.path))
    typed = {pk: row.typed for pk, row in posted.items() if row.typed}
    rows = [
        row._replace(labels=replace(row.labels, **typed.get(row.upload.pk, {}))) for row in offered
    ]
    fitting = sum(row.fits_pattern for row in rows)
    if fitting == len(rows):  # The pattern has the say.
        found, choices = found._replace(parts=[]), Choices(choices.pattern, "", {})
    return {
        "rows": [(r, _cells(r), offer(own.labels)) for r, own in zip(rows, offered, strict=True)],
        "kinds": KINDS,
        "choices": choices,
        "typed": bool(typed),
        "fitting": fitting,
        "pattern_problem": pattern_problem,
        **parts_for(found, choices),
        "outline": outline_for(study, [row for row in rows if not row.adds_nothing]),
        "known": sum(row.adds_nothing for row in rows),
        "passed_over": study.uploads.filter(PASSED_OVER).count(),
        "failed": study.uploads.filter(provisional=True, status="failed").count(),
    }


def _best_preview(
    study: Study, uploads: list[Upload], choices: Choices
) -> tuple[Preview, Choices, str]:
    """A faulty pattern is reported. Choices lapse once other files have changed the parts."""
    pattern, problem = choices.pattern, ""
    try:
        if pattern:
            checked_pattern(pattern)
    except Refusal as refusal:
        pattern, problem = "", refusal.detail
    try:
        return preview_of(study, uploads, pattern, choices.roles), choices, problem
    except Refusal:
        return preview_of(study, uploads, pattern), Choices(choices.pattern, "", {}), problem


def _cells(row: Suggestion) -> list[tuple[str, str, bool]]:
    return [(kind, getattr(row.labels, kind), kind in row.file.carries) for kind in KINDS]


def _confirm(
    request: HttpRequest, study: Study, posted: dict[int, Row], choices: Choices
) -> HttpResponse:
    if request.POST.get("shown", choices.shown) != choices.shown:
        raise Refusal("The labels have followed your last change. Look them over, then confirm.")
    labels = {pk: row.labels for pk, row in posted.items()}
    done = labels_confirm(study=study, actor=actor(request), labels=labels)
    if done.duplicates:
        files = f"{done.duplicates} file{pluralize(done.duplicates, ' was,s were')}"
        messages.info(request, f"{files} already here under the same labels, and not added again.")
    if done.waiting and not done.labelled and not done.duplicates:
        raise Refusal("Give each file at least a state and a host.")
    return redirect("uploads", study.slug)
