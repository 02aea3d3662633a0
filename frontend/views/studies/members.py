"""Who can see and change a study."""

from functools import partial

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from frontend.base.asking import ask_first
from frontend.base.edits import merged
from frontend.base.pages import actor, posted_id, render_study, study_view
from frontend.views.studies.invitations import bound, invitation_step
from results.models import Role, Study
from results.studies.members import member_add, member_remove, member_update, visibility_set


class MemberForm(forms.Form):
    username = forms.CharField(
        label="User name", widget=forms.TextInput({"list": "people", "autocomplete": "off"})
    )
    role = forms.ChoiceField(choices=Role, initial=Role.VIEWER)


@never_cache
@study_view(write=Role.OWNER)
def members(request: HttpRequest, study: Study) -> HttpResponse:
    form = MemberForm(bound(request, "add"))
    if form.is_valid():
        member = member_add(study=study, actor=actor(request), **form.cleaned_data)
        messages.success(request, f"{member.user} is a member now.")
    elif "member" in request.POST:
        member = get_object_or_404(study.memberships, pk=posted_id(request, "member"))
        role = _one_of(request, "role", member.role, Role.values)
        change = partial(member_update, member=member, actor=actor(request), role=role)
        button = f"Change the role of {member.user} to {role}"
        if question := ask_first(request, change, button=button, cancel=request.path):
            return question
        messages.success(request, f"The role of {member.user} is now {role}.")
    elif "visibility" in request.POST:
        visibility = _one_of(request, "visibility", study.visibility, Study.Visibility.values)
        visibility_set(study=study, actor=actor(request), visibility=visibility)
        messages.success(request, "Saved.")
    else:
        return _members_page(request, study, form)
    return redirect("settings-members", study.slug)


@require_POST
@study_view(write=Role.VIEWER)
def remove(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    member = get_object_or_404(study.memberships, pk=pk)
    if question := ask_first(
        request,
        partial(member_remove, member=member, actor=actor(request)),
        button="Leave the study" if member.user == request.user else f"Remove {member.user}",
        cancel=reverse("settings-members", args=[study.slug]),
    ):
        return question
    if member.user == request.user:
        messages.success(request, f"You have left {study}.")
        return redirect("studies")
    messages.success(request, f"{member.user} is no longer a member.")
    return redirect("settings-members", study.slug)


def _members_page(request: HttpRequest, study: Study, form: MemberForm) -> HttpResponse:
    return render_study(
        request,
        study,
        "frontend/studies/members.html",
        "settings",
        **invitation_step(request, study),
        form=form,
        members=study.memberships.select_related("user"),
        others=User.objects.filter(is_active=True).exclude(memberships__study=study)[:1000],
        roles=Role.choices,
        visibilities=Study.Visibility.choices,
    )


def _one_of(request: HttpRequest, name: str, stored: str, choices: list[str]) -> str:
    if request.POST.get(name) not in choices:
        raise Refusal(f"The {name} is one of: {', '.join(choices)}.")
    return str(merged(request, {name: stored})[name])
