"""Reading a published report, as a member or through a link, and making and revoking links."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from benchsite.base import rates
from benchsite.base.errors import Refusal
from frontend.base.pages import View, actor, study_view
from frontend.views.reports.publishing import saved_report
from results.models import Role, SavedReport, Study
from results.reports import downloads, share_links
from results.reports.forms import FORMS
from results.reports.share_links import link_with

# A stored page may have come in another server's archive, so it gets no script and no origin.
_SEALED = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; sandbox allow-downloads"
)


class LinkForm(forms.Form):
    label = forms.CharField(max_length=100, required=False)
    days = forms.IntegerField(min_value=1, max_value=share_links.MOST_DAYS, required=False)


def _frozen_page(saved: SavedReport, *, member: bool) -> HttpResponse:
    """The stored page, under a bar with its other forms."""
    context = {"saved": saved, "forms": FORMS, "member": member}
    bar = render_to_string("frontend/reports/reading_bar.html", context)
    with downloads.opened(saved, "html") as file:
        page = file.read().replace(b"<body>", b"<body>" + bar.encode(), 1)
    return HttpResponse(page, headers={"Content-Security-Policy": _SEALED})


@require_safe
@never_cache
@study_view()
def read(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    return _frozen_page(saved_report(study, pk), member=True)


@require_POST
@study_view(write=Role.VIEWER)
def create(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    share_links.require_sharing(study, request.user)
    report, form = saved_report(study, pk), LinkForm(request.POST)
    if not form.is_valid():
        raise Refusal(f"Give at most 100 characters and 1 to {share_links.MOST_DAYS} days.")
    share_links.link_create(report=report, actor=actor(request), **form.cleaned_data)
    messages.success(request, "The link is ready to copy. Anyone who has it can read that report.")
    return redirect("reports", study.slug)


@require_POST
@study_view(write=Role.VIEWER)
def revoke(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    share_links.require_sharing(study, request.user)
    share_links.link_revoke(link=get_object_or_404(study.share_links, pk=pk), actor=actor(request))
    messages.success(request, "The link no longer works.")
    return redirect("reports", study.slug)


def _by_link(view: View) -> Callable[..., HttpResponseBase]:
    """Turns the token into its report. Unknown, expired and revoked links look the same."""

    @login_not_required
    @require_safe
    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, token: str, **kwargs: Any) -> HttpResponseBase:
        link = link_with(token)
        # Behind a proxy all readers share one address, so bad tokens must not use up a link's rate.
        rates.spend("share link", f"{request.META.get('REMOTE_ADDR')} {link and link.pk}")
        if link is None:
            return render(request, "frontend/reports/no_link.html", status=404)
        response = view(link.report, **kwargs)
        response.headers["Referrer-Policy"] = "no-referrer"
        response.headers["X-Robots-Tag"] = "noindex, nofollow"
        return response

    return guarded


@_by_link
def shared(report: SavedReport) -> HttpResponse:
    return _frozen_page(report, member=False)


@_by_link
def shared_file(report: SavedReport, form: str) -> HttpResponseBase:
    return downloads.saved_file(report, form, stem="report")
