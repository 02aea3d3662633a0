"""A person's own password and tokens and, for an administrator, everyone's accounts."""

from functools import partial

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from benchsite.accounts import guessing, people, tokens
from benchsite.accounts.models import User
from benchsite.base.names import tidy
from frontend.base.asking import ask_first
from frontend.base.once import shows_a_secret
from frontend.base.pages import actor, back, page_of, posted_id, site_url
from frontend.views.accounts import sso
from frontend.views.accounts.signing_in import word_plainly
from frontend.views.studies.invitations import bound, invitation_step

_CHANGES: dict[str, tuple[dict[str, bool], str]] = {
    "deactivate": ({"active": False}, "can no longer sign in, and has no tokens"),
    "reactivate": ({"active": True}, "can sign in again"),
    "promote": ({"administrator": True}, "is now an administrator"),
    "demote": ({"administrator": False}, "is no longer an administrator"),
}


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"placeholder": "Lab pipeline"}))
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[(7, "In 7 days"), (30, "In 30 days"), (90, "In 90 days"), (365, "In a year"),
                 (0, "Never")],
        coerce=int,
        initial=tokens.DEFAULT_DAYS,
    )  # fmt: skip


@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user = actor(request)
    if "revoke" in request.POST:
        tokens.token_revoke(user=user, key=tidy(request.POST["revoke"]))
        messages.success(request, "The token is revoked.")
        return redirect("account")
    password_form = PasswordChangeForm(user, bound(request, "password"))
    word_plainly(password_form, "new_password")
    password_form.fields["old_password"].widget.attrs.pop("autofocus")
    if password_form.is_bound:
        guessing.count_attempt(request, user.username)
    if password_form.is_valid():
        update_session_auth_hash(request, password_form.save())
        messages.success(request, "Your password is changed, and other browsers are signed out.")
        return redirect("account")
    token_form, secret = TokenForm(bound(request, "token")), ""
    if token_form.is_valid():
        shows_a_secret(request)
        _, secret = tokens.token_create(user=user, **token_form.cleaned_data)
        token_form = TokenForm()
    context = {
        "password_form": password_form,
        "token_form": token_form,
        "tokens": tokens.tokens_of(user),
        "secret": secret,
        "sso": sso.sso_name(),
        "connected": sso.is_connected(user),
    }
    return render(request, "frontend/accounts/account.html", context)


@never_cache
def people_list(request: HttpRequest) -> HttpResponse:
    people.require_administrator(actor(request))
    context = invitation_step(request, None)
    if "person" in request.POST:
        person = get_object_or_404(User, pk=posted_id(request, "person"))
        if request.POST.get("do") != "reset":
            return _change(request, person)
        context |= {"reset_link": site_url(request) + people.reset_path(person), "person": person}
    context["page"] = page_of(request, people.everyone(), 100)
    return render(request, "frontend/accounts/people.html", context)


def _change(request: HttpRequest, person: User) -> HttpResponse:
    if request.POST.get("do") not in _CHANGES:
        raise Http404
    changes, outcome = _CHANGES[request.POST["do"]]
    change = partial(people.person_update, person=person, actor=actor(request), **changes)
    button = f"{request.POST['do'].capitalize()} {person}"
    if question := ask_first(request, change, button=button, cancel=request.get_full_path()):
        return question
    messages.success(request, f"{person} {outcome}.")
    return redirect("account") if person == request.user else back(request, "people")
