"""The ways in: signing in, the first administrator, an invitation and a password-reset link."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm, UsernameField
from django.contrib.auth.views import LoginView
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from benchsite.accounts import first_use, guessing, people
from benchsite.accounts.models import User
from benchsite.base.errors import Refusal
from frontend.views.accounts.sso import sso_name
from results.models import Invitation
from results.studies.invitations import adds_nothing, invitation_accept, invitation_for


class SignIn(LoginView):
    template_name = "frontend/accounts/sign_in.html"
    redirect_authenticated_user = True
    http_method_names = ["get", "head", "post"]

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        guessing.count_attempt(request, request.POST.get("username", ""))
        return super().post(request, *args, **kwargs)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        needs_setup = bool(first_use.setup_path())
        return super().get_context_data(needs_setup=needs_setup, sso=sso_name(), **kwargs)


def word_plainly(form: BaseForm, password: str) -> None:
    """Django's pair of password fields, by what their names start with."""
    form.fields[f"{password}1"].help_text = "At least 8 characters, and not a common one."
    form.fields[f"{password}2"].help_text = ""
    form.fields[f"{password}2"].label = "Repeat it"


class NewUserForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ("username",)
        field_classes = {"username": UsernameField}
        help_texts = {"username": ""}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        word_plainly(self, "password")


@login_not_required
def setup(request: HttpRequest, code: str) -> HttpResponse:
    if not first_use.accepts(code):
        raise Refusal("This link has been used or is not valid. Sign in instead.", status=404)
    form = NewUserForm(request.POST or None, instance=User(is_superuser=True, is_staff=True))
    if form.is_valid():
        login(request, form.save(), people.BACKEND)
        return redirect("studies")
    return render(request, "frontend/accounts/setup.html", {"form": form})


@never_cache
@login_not_required
def invitation(request: HttpRequest, code: str) -> HttpResponse:
    """Opening the link changes nothing, so a chat program's preview does not use it up."""
    found = invitation_for(code)
    if isinstance(request.user, User):
        if request.method == "POST" and found.study:
            invitation_accept(invitation=found, user=request.user)
            return _welcome(found)
        needless = adds_nothing(found, request.user)
        shown = {"invitation": found, "needless": needless}
        return render(request, "frontend/accounts/invitation.html", shown)
    form = NewUserForm(request.POST or None)
    if form.is_valid():
        invitation_accept(invitation=found, user=form.save(commit=False))
        login(request, form.instance, people.BACKEND)
        return _welcome(found)
    context = {"invitation": found, "form": form, "code": code, "sso": sso_name()}
    return render(request, "frontend/accounts/invitation.html", context)


def _welcome(invitation: Invitation) -> HttpResponse:
    return redirect("overview", invitation.study.slug) if invitation.study else redirect("studies")


@never_cache
@login_not_required
def password_reset(request: HttpRequest, pk: int, code: str) -> HttpResponse:
    person = people.person_to_reset(pk, code)
    form = SetPasswordForm(person, request.POST or None)
    word_plainly(form, "new_password")
    if form.is_valid():
        login(request, form.save(), people.BACKEND)
        messages.success(request, "Your password is set.")
        return redirect("studies")
    return render(request, "frontend/accounts/reset.html", {"form": form, "person": person})
