"""Mitigation state set by hand."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from benchsite.base.errors import Refusal
from frontend.base.edits import merged
from frontend.base.pages import actor, page_of, posted_id, render_study, study_view
from frontend.views.uploads.screenshots import attach_posted
from results.analysis.facts import MITIGATION, WORDING, combined
from results.labels.labelling import LabelNames
from results.models import Study, SystemFacts
from results.parsers.tools.mitigations import MITIGATIONS, STATES
from results.uploads.evidence.facts import facts_delete, facts_set, typed_facts
from results.uploads.evidence.screenshots import in_order

_PLACE = ("host", "guest", "state")


@study_view()
def facts(request: HttpRequest, study: Study) -> HttpResponse:
    if "delete" in request.POST:
        row = get_object_or_404(study.system_facts, pk=posted_id(request, "delete"))
        facts_delete(facts=row, actor=actor(request))
        return redirect("facts", study.slug)
    labels, problem = LabelNames.pick(request.GET), ""
    typed = combined((), (row.facts for row in typed_facts(study, labels)))
    edited = labels if typed else None
    stored = {key: typed.get(key, "") for key in MITIGATIONS}
    if request.method == "POST":
        try:
            _set_facts(request, study, edited, stored)
            return redirect("facts", study.slug)
        except Refusal as error:
            labels, problem = LabelNames.pick(request.POST), str(error)
            typed |= {key: request.POST.get(key, "") for key in MITIGATIONS if key in request.POST}
    rows = study.system_facts.select_related("upload", *_PLACE).order_by(*_PLACE, "id")
    page = page_of(request, rows, 50)
    return render_study(
        request,
        study,
        "frontend/uploads/facts.html",
        "uploads",
        labels=labels,
        mitigations=[(key, label, typed.get(key, "")) for key, label in MITIGATIONS.items()],
        states=STATES,
        edited=edited,
        stored=stored,
        problem=problem,
        page=page,
        rows=[(row, _mitigation_cells(row)) for row in page],
        attachments=in_order(study).filter(upload=None).exclude(state=None)[:12],
    )


def _set_facts(
    request: HttpRequest, study: Study, edited: LabelNames | None, stored: dict[str, str]
) -> None:
    labels = LabelNames.pick(request.POST)
    values = merged(request, stored, labels=MITIGATIONS, words=STATES)
    given = {key: value for key, value in values.items() if key in request.POST}
    moved_from = edited if labels != edited and "copy" not in request.POST else None
    # A blank clears a value only in a form that showed it.
    if labels != edited and not moved_from:
        given = {key: value for key, value in given.items() if value}
    if request.FILES and not (given or moved_from):
        attach_posted(request, study)
        messages.success(request, "Attached the screenshot.")
        return
    facts_set(study=study, actor=actor(request), labels=labels, facts=given, moved_from=moved_from)
    attach_posted(request, study)
    messages.success(request, f"Saved the mitigations of {labels}.")


def _mitigation_cells(row: SystemFacts) -> list[tuple[str, str, str]]:
    """Each flaw's state, the word for it, and what the kernel said after that word."""
    cells = []
    for key in MITIGATIONS:
        state, wording = (row.facts.get(k, "") for k in (key, key.replace(MITIGATION, WORDING)))
        cells.append((state, STATES.get(state, state), wording.partition(" ")[2]))
    return cells
