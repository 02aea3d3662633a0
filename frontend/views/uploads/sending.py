"""The Uploads page: sending files, and how they stand."""

from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import Max, Q, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect

from benchsite.base import rates
from benchsite.base.errors import Refusal
from benchsite.base.names import tidy
from frontend.base.crowds import shared_by_crowds
from frontend.base.pages import actor, back, page_of, posted_id, render_study, study_view
from frontend.views.uploads.detail import with_labels
from results.analysis.formatting import counted
from results.datasets.unread import PENDING
from results.labels.labelling import LABEL_MODELS, LabelNames
from results.models import Study, Upload
from results.uploads.edits import uploads_delete, uploads_pass_over, uploads_relabel
from results.uploads.receiving import receive
from results.uploads.status import (
    PASSED_OVER,
    awaiting_labels,
    counts_of,
    coverage_of,
    files_of,
    offered_states,
    troubled_archives,
    uploads_version,
)

_FILTERS = {
    "pending": "Reading",
    "parsed": "Read",
    "needs_input": "Need input",
    "failed": "Failed",
    "other": "Passed over",
}


@study_view()
@shared_by_crowds
def uploads(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST" and "action" in request.POST:
        return _act_on_many(request, study)
    if request.method == "POST":
        return _send(request, study)
    if "HX-Request" not in request.headers:
        return render_study(
            request,
            study,
            "frontend/uploads/list.html",
            "uploads",
            most_bytes=settings.MAX_FILE_BYTES,
            most_files=settings.MAX_ARCHIVE_MEMBERS,
            states=offered_states(study)[:2],
            attachment_count=study.attachments.count(),
            **_status(request, study),
        )
    if request.headers.get("X-Revision") == uploads_version(study):
        return HttpResponse(status=204)
    template = "frontend/uploads/status.html"
    return render_study(request, study, template, "uploads", **_status(request, study))


def _send(request: HttpRequest, study: Study) -> HttpResponse:
    files = request.FILES.getlist("file")
    if not files:
        raise Refusal("Choose a file to send.")
    # Browsers and Django both drop a file's folders, so the script sends its path apart.
    path = request.POST.get("path") if len(files) == 1 else None
    must_confirm = False
    for file in files:
        rates.spend("upload", str(request.user.pk))
        received = receive(
            study=study,
            actor=actor(request),
            content=file,
            path=path or file.name or "",
            labels=LabelNames.pick(request.POST),
        )
        must_confirm |= received.must_confirm
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"outcome": received.outcome, "confirm": must_confirm})
    return redirect("upload-labels" if must_confirm else "uploads", study.slug)


def _act_on_many(request: HttpRequest, study: Study) -> HttpResponse:
    form, who = request.POST, actor(request)
    if "matching" in form:
        files = _filtered(files_of(study), form.get("status", ""), tidy(form.get("q", "")))
        # Not those that have arrived since the page was shown.
        files = files.filter(pk__lte=posted_id(request, "matching"))
    else:
        ids = [pk for pk in form.getlist("upload") if pk.isdecimal() and len(pk) < 19]
        files = study.uploads.filter(pk__in=ids)
    if not files.exists():
        raise Refusal("Select at least one file.")
    if form["action"] == "delete":
        done = f"Deleted {counted(uploads_delete(study=study, actor=who, uploads=files), 'file')}."
    elif form["action"] == "pass_over":
        count = uploads_pass_over(study=study, actor=who, uploads=files)
        done = f"Passed over {counted(count, 'file')}."
    elif changes := {k: name for k, name in asdict(LabelNames.pick(form)).items() if name}:
        count = uploads_relabel(study=study, actor=who, uploads=files, changes=changes)
        done = f"Relabelled {counted(count, 'file')}."
    else:
        raise Refusal("Type the label that the selected files are to get.")
    messages.success(request, done)
    return back(request, "uploads", study.slug)


def _status(request: HttpRequest, study: Study) -> dict[str, Any]:
    version = uploads_version(study)  # First, so that it is never newer than the rest.
    files = files_of(study)
    counts = counts_of(files)
    status, search = request.GET.get("status", ""), tidy(request.GET.get("q", ""))
    status = status if status in _FILTERS else ""
    shown = _filtered(files, status, search).select_related("archive", *LABEL_MODELS)
    numbers = counts._asdict() | {"other": files.filter(PASSED_OVER).count()}
    chips = [(name, label, numbers[name]) for name, label in _FILTERS.items()]
    page = page_of(request, shown, 25)
    return {
        "version": version,
        "counts": counts,
        "chips": [("", "All", counts.total), *chips],
        "status": status,
        "search": search,
        "page": page,
        "files": with_labels(page),
        "newest": files.aggregate(newest=Max("pk"))["newest"],
        "passed_over": numbers["other"],
        "unlabelled": awaiting_labels(study).count(),
        "archives": troubled_archives(study),
        "coverage": coverage_of(study),
    }


def _filtered(files: QuerySet[Upload], status: str, search: str) -> QuerySet[Upload]:
    files = files.filter(PASSED_OVER) if status == "other" else files.exclude(PASSED_OVER)
    if status and status != "other":
        files = files.filter(status__in=PENDING if status == "pending" else [status])
    if search:
        fields = ("filename", "tool", *(f"{kind}__name" for kind in LABEL_MODELS))
        files = files.filter(Q.create([(f"{f}__icontains", search) for f in fields], Q.OR))
    return files
