"""A study's channels, and the messages that they were sent."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from frontend.base.edits import merged
from frontend.base.pages import actor, page_of, render_study, site_url, study_view
from results.models import Role, Study
from results.notifications import channels
from results.notifications.subscriptions import channels_of, channels_set, channels_try


@study_view(write=Role.OWNER)
def notifications(request: HttpRequest, study: Study) -> HttpResponse:
    chosen = channels_of(study)
    if request.method == "POST":
        names = merged(request, {"channels": chosen})["channels"]
        channels_set(study=study, actor=actor(request), names=names, site=site_url(request))
        if "test" in request.POST:
            channels_try(study=study, actor=actor(request))
            messages.success(request, "Saved. The list below shows how the test goes.")
        else:
            messages.success(request, "Saved.")
        return redirect("settings-notifications", study.slug)
    page = page_of(request, study.messages.all(), 20)
    return render_study(
        request,
        study,
        "frontend/studies/notifications.html",
        "settings",
        chosen=chosen,
        available=channels.names(),
        offered=sorted({*channels.names(), *chosen}),
        quiet_seconds=settings.NOTIFY_QUIET_SECONDS,
        page=page,
        under_way=any(message.next_try_at for message in page),
    )
