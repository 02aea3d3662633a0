"""The Reports page: the draft, and what has been published."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import cache_control
from django.views.decorators.http import etag, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh, retarget

from frontend.base.edits import bind_edit
from frontend.base.pages import actor, page_of, render_study, site_url, study_view
from frontend.views.comparisons.groups import group_by_of, group_form
from frontend.views.datasets.pages import Select
from frontend.views.reports.choices import ChoicesForm, save_choices
from results.analysis.group_map import usual_grouping
from results.analysis.study import Analysis
from results.models import Role, SavedReport, Study
from results.reports import downloads
from results.reports.asking import asked_in
from results.reports.brief import Brief
from results.reports.building import build_report
from results.reports.forms import FORMS, pdf
from results.reports.ingredients import fingerprint_of, ingredients
from results.reports.publishing import (
    published_reports,
    report_delete,
    report_draft,
    report_publish,
)
from results.reports.share_links import may_share

_MOVED_ON = "The study had changed since you opened the page. Read the report before you share it."


@study_view()
def reports(request: HttpRequest, study: Study) -> HttpResponse:
    form, fingerprint = ChoicesForm(study), fingerprint_of(study)
    bind_edit(request, form)
    if form.is_valid() and save_choices(request, study, form):
        if request.POST.get("fingerprint", fingerprint) != fingerprint:
            messages.warning(request, _MOVED_ON)
        if request.POST.get("download") in FORMS:
            request.session["download"] = study.pk, request.POST["download"]
        if "publish" in request.POST:
            return _publish(request, study)
        messages.success(request, "The report is updated.")
        return redirect(request.get_full_path())
    analysis, brief = ingredients(study, request.GET.dict())
    report = build_report(analysis, brief, sections=False)
    published = published_reports(study).prefetch_related("links")
    response = render_study(
        request,
        study,
        "frontend/reports/page.html",
        "reports",
        form=form,
        report=report,
        **_view_form(request, analysis, brief),
        font_warning="" if pdf.can_draw(repr(report)) else pdf.FONT_WARNING,
        page=page_of(request, published, 10),
        **_about_versions(request, study, fingerprint),
    )
    of_study, wanted = request.session.pop("download", (None, ""))
    if of_study == study.pk:
        file = reverse("report-file", args=[study.slug, wanted], query=asked_in(request.GET))
        response["Refresh"] = f"0; url={file}"
    return response


def _about_versions(request: HttpRequest, study: Study, fingerprint: str) -> dict[str, Any]:
    return {
        "forms": FORMS,
        "fingerprint": fingerprint,
        "may_share": may_share(study, request.user),
        "site": site_url(request),
    }


def _view_form(request: HttpRequest, analysis: Analysis, brief: Brief) -> dict[str, Any]:
    """The states and groups of this report. Unlike its contents, they are not saved."""
    data = analysis.dataset
    history = analysis.history_until()
    usual = history.grouping if history else usual_grouping(data)
    form = group_form(request, data, group_by_of(request, data, usual), has_default=True)
    if len(analysis.candidates) > 1:
        states = [(s, s) for s in data.states if s == data.baseline or s in analysis.candidates]
        newest = history.states[-1] if history else None
        form["group_selects"][:0] = [
            Select("baseline", "Baseline", states, brief.baseline or data.baseline, blank=False),
            Select("candidate", "Report on", states, brief.candidate or newest, blank=not history),
        ]
    return form | {"asked": urlencode(asked_in(request.GET))}


def _publish(request: HttpRequest, study: Study) -> HttpResponse:
    saved = report_publish(study=study, actor=actor(request), asked=asked_in(request.GET))
    if not saved.is_pending:
        messages.success(request, "Published. This version stays as it is, and can be shared.")
    return redirect("reports", study.slug)


@require_safe
@cache_control(private=True, no_cache=True)
@study_view()
@etag(lambda request, study: f"{fingerprint_of(study)}-{timezone.localdate()}")
def preview(request: HttpRequest, study: Study) -> HttpResponse:
    report = build_report(*ingredients(study, request.GET.dict()), sections=False)
    return HttpResponse(pdf.page_one_picture(report), "image/png")


def known_form(form: str) -> str:
    if form not in FORMS:
        raise Http404("A report has no such form.")
    return form


def saved_report(study: Study, pk: int) -> SavedReport:
    return get_object_or_404(study.saved_reports, pk=pk)


@require_safe
@study_view()
def draft_file(request: HttpRequest, study: Study, form: str) -> HttpResponseBase:
    draft = report_draft(
        study=study, actor=actor(request), form=known_form(form), asked=asked_in(request.GET)
    )
    if isinstance(draft, bytes):
        return downloads.draft_file(study, form, draft)
    if draft.is_pending:
        return redirect("report-progress", study.slug, draft.pk)
    return downloads.saved_file(draft, form)


@require_safe
@study_view()
def progress(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    saved = saved_report(study, pk)
    if "HX-Request" in request.headers:
        if not saved.is_pending and saved.published:
            # Only its own entry, as the author may be typing elsewhere on the page.
            context = _about_versions(request, study, fingerprint_of(study))
            entry = "frontend/reports/published.html"
            response = render_study(request, study, entry, "reports", saved=saved, **context)
            return retarget(response, f"#report-{pk}")
        if not saved.is_pending:
            return HttpResponseClientRefresh()
        return render(request, "frontend/reports/bar.html", {"study": study, "saved": saved})
    if saved.published:
        return redirect("reports", study.slug)
    form = FORMS[known_form(saved.draft_form)]
    return render_study(
        request, study, "frontend/reports/progress.html", "reports", saved=saved, form=form
    )


@require_safe
@study_view()
def saved_file(request: HttpRequest, study: Study, pk: int, form: str) -> HttpResponseBase:
    return downloads.saved_file(saved_report(study, pk), form)


@require_POST
@study_view(write=Role.OWNER)
def delete(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    report_delete(saved=saved_report(study, pk), actor=actor(request))
    messages.success(request, "The report and its links are deleted.")
    return redirect("reports", study.slug)
