"""The settings for reading files."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from frontend.base.edits import merged
from frontend.base.pages import actor, page_of, render_study, study_view
from results.models import Study
from results.parsers.tools.loginvsi.weights import TIMERS, in_force
from results.uploads.correcting import mappings
from results.uploads.correcting.mappings import saved_mappings
from results.uploads.correcting.options import vsi_weights_set
from results.uploads.correcting.rereading import last_rereading, uploads_reread
from results.uploads.status import files_of
from results.uploads.worker.outdated import outdated


@study_view()
def settings(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        _act(request, study)
        return redirect("settings-reading", study.slug)
    last = last_rereading(study)
    return render_study(
        request,
        study,
        "frontend/uploads/settings.html",
        "settings",
        file_count=files_of(study).count(),
        outdated_count=outdated(study).count(),
        last=last,
        page=page_of(request, last.different, 50),
        weights=_weights(study),
        mappings=saved_mappings(study),
    )


def _weights(study: Study) -> dict[str, str]:
    weights = in_force(study.reading_options)
    return {timer: f"{weights.get(timer, 0):g}" for timer in TIMERS}


def _act(request: HttpRequest, study: Study) -> None:
    who, form = actor(request), request.POST
    if "forget" in form:
        mappings.mapping_forget(study=study, actor=who, signature=form.get("forget", ""))
    elif "weights" in form:
        typed = {timer: form.get(timer) or 0 for timer in TIMERS}
        is_typed = form["weights"] == "typed"
        weights = merged(request, _weights(study), typed=typed) if is_typed else {}
        vsi_weights_set(study=study, actor=who, weights=weights)
        messages.success(request, "Saved the Login VSI weights.")
    else:
        uploads = outdated(study) if form.get("reread") == "outdated" else files_of(study)
        uploads_reread(study=study, actor=who, uploads=uploads)
