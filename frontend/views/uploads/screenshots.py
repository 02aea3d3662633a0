"""Screenshots: attaching, correcting and showing them."""

from dataclasses import asdict

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize

from benchsite.base import rates
from benchsite.base.errors import Refusal
from frontend.base.edits import merged
from frontend.base.pages import actor, back, page_of, posted_id, render_study, study_view
from results.labels.labelling import LabelNames
from results.models import Attachment, Study, Upload
from results.studies import access
from results.uploads import downloads
from results.uploads.evidence import screenshots
from results.uploads.evidence.attachments import (
    attachment_create,
    attachment_delete,
    attachment_edit,
)


@study_view()
def attachments(request: HttpRequest, study: Study) -> HttpResponse:
    """Labels in the URL narrow the gallery and fill the form. `edit` names one to correct."""
    if "delete" in request.POST:
        row = get_object_or_404(study.attachments, pk=posted_id(request, "delete"))
        attachment_delete(attachment=row, actor=actor(request))
        return back(request, "attachments", study.slug)
    place, edited, problem = LabelNames.pick(request.GET), _edited(request, study), ""
    labels, caption = (LabelNames.of(edited), edited.caption) if edited else (place, "")
    if request.method == "POST":
        labels, caption = LabelNames.pick(request.POST), request.POST.get("caption", "")
        try:
            _save(request, study, labels, caption)
            return redirect("attachments", study.slug)
        except Refusal as refusal:
            problem = refusal.detail
    is_narrowed = bool(place.host or place.state)
    rows = screenshots.documenting(study, place) if is_narrowed else screenshots.in_order(study)
    return render_study(
        request,
        study,
        "frontend/uploads/attachments.html",
        "uploads",
        page=page_of(request, rows, 24),
        place=place if is_narrowed else None,
        edited=edited,
        stored=edited and _stored(edited),
        labels=labels,
        caption=caption,
        problem=problem,
    )


def attachment_file(request: HttpRequest, pk: int) -> FileResponse:
    """Shown in the browser only if its bytes are a raster image; anything else is a download."""
    row = access.get_row(Attachment.objects.all(), request.user, pk=pk)
    if media_type := screenshots.image_type(row):
        return FileResponse(row.file.open("rb"), content_type=media_type, filename="screenshot")
    return downloads.original(row)


def attach_posted(request: HttpRequest, study: Study, upload: Upload | None = None) -> int:
    """Attach a form's `screenshot` files under its labels."""
    files = request.FILES.getlist("screenshot")
    for file in files:
        rates.spend("upload", str(request.user.pk))
        attachment_create(
            study=study,
            actor=actor(request),
            content=file,
            filename=file.name or "",
            labels=LabelNames.pick(request.POST),
            caption=request.POST.get("caption", ""),
            upload=upload,
        )
    return len(files)


def _edited(request: HttpRequest, study: Study) -> Attachment | None:
    pk = request.GET.get("edit", "")
    return study.attachments.filter(pk=pk).first() if pk.isdecimal() and len(pk) < 19 else None


def _stored(row: Attachment) -> dict[str, str]:
    return asdict(LabelNames.of(row)) | {"caption": row.caption}


def _save(request: HttpRequest, study: Study, labels: LabelNames, caption: str) -> None:
    if "edit" in request.POST:
        row = get_object_or_404(study.attachments, pk=posted_id(request, "edit"))
        values = merged(request, _stored(row))
        labels, caption = LabelNames.pick(values), values["caption"]
        attachment_edit(attachment=row, actor=actor(request), labels=labels, caption=caption)
        messages.success(request, f"Saved {row}.")
    elif count := attach_posted(request, study):
        messages.success(request, f"Attached {count} file{pluralize(count)}.")
    else:
        raise Refusal("Choose a file to attach.")
