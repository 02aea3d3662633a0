"""A study's notes beside its activity log."""

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from benchsite.base.names import tidy
from frontend.base.csv_downloads import csv_response, wants_csv
from frontend.base.edits import merged
from frontend.base.pages import actor, page_of, posted_id, render_study, study_view
from results.models import Study
from results.models.teamwork import MOST_NOTE
from results.studies.notes import note_create, note_delete, note_update


@study_view()
def notes(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        _write(request, study)
        return redirect("notes", study.slug)
    activity, search = study.activities.all(), tidy(request.GET.get("search", ""))
    for word in search.split()[:10]:
        activity = activity.filter(
            Q(actor__icontains=word) | Q(verb__icontains=word) | Q(text__icontains=word)
        )
    if wants_csv(request):
        rows = activity.values_list("at", "actor", "verb", "text").iterator()
        return csv_response(f"{study.slug}-activity", ("when", "who", "did", "what"), rows)
    return render_study(
        request,
        study,
        "frontend/studies/notes.html",
        "notes",
        notes=study.notes.all(),
        most=MOST_NOTE,
        search=search,
        page=page_of(request, activity, 30),
    )


def _write(request: HttpRequest, study: Study) -> None:
    text = request.POST.get("text", "")
    if "note" not in request.POST:
        note_create(study=study, actor=actor(request), text=text)
        return
    note = get_object_or_404(study.notes, pk=posted_id(request, "note"))
    if "delete" in request.POST:
        note_delete(note=note, actor=actor(request))
    else:
        note_update(note=note, actor=actor(request), **merged(request, {"text": note.text}))
